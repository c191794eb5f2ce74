"""Fit each thing again to more frames, and make the layout one that can stand."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations

import numpy as np

from rigfarm.ground.human.changes import obstruction
from rigfarm.ground.human.footings import FLOOR, WALLED
from rigfarm.ground.human.naming import is_lid
from rigfarm.ground.human.regions import overlap, tidy
from rigfarm.ground.human.shapes import CYLINDER, SHAPES, Outline, fit, place
from rigfarm.ground.human.sightings import Sighting
from rigfarm.ground.human.things import Rest, Story, Thing
from rigfarm.ground.human.views import Footage
from rigfarm.ground.imaging import distance_to
from rigfarm.ground.moments import farthest_first

FRAMES, MOST_FRAMES = 4, 28
"""Further frames that are looked at: for one thing, and for all together."""
CLEAR = 0.2
PLATE_WEIGHT = 2.0
"""For the plate's own frame. The head's poses are off by some pixels, and things are drawn in that frame."""
CLEARANCE, MOST_NUDGE = 0.002, 0.025


def refine(story: Story, footage: Footage, plate_frame: int, say: Callable[[str], None]) -> None:
    """Lower things come first, since the others stand on them."""
    count = min(max(MOST_FRAMES // len(story.things), 1), FRAMES)
    for number, thing in enumerate(sorted(story.things, key=lambda it: it.rests[0].body.foot[2]), 1):
        say(f"fitting thing {number} of {len(story.things)} to more frames")
        for rest in thing.rests:
            rest.body = replace(rest.body, foot=np.array([*rest.body.foot[:2], _level(story, rest)]))
        for frame in _frames(footage, thing, plate_frame, count):
            if (then := thing.at(frame)) and then.outlines and (outline := _look(story, footage, thing, then, frame)):
                then.outlines.append(replace(outline, weight=PLATE_WEIGHT if frame == plate_frame else 1.0))
        shown = [rest for rest in (thing.rests[:1] if thing.turned else thing.rests) if rest.outlines]
        bodies = fit([rest.stay for rest in shown], [CYLINDER] if is_lid(thing) else WALLED if thing.hollow else SHAPES)
        for rest in thing.rests:
            if rest in shown:
                rest.body = bodies[shown.index(rest)]
            else:
                rest.body = place(rest.stay, bodies[0]) if rest.outlines else replace(bodies[0], foot=rest.body.foot)


def _level(story: Story, rest: Rest) -> float:
    under = rest.support and (rest.support.at(rest.since) or rest.support.at(rest.until))
    if not under:
        return float(rest.body.foot[2]) if rest.support else story.height
    return float(under.body.foot[2] + FLOOR if rest.relation == "inside" else under.body.seat)


def _frames(footage: Footage, thing: Thing, plate_frame: int, count: int) -> list[int]:
    """The plate's, and clear ones from as different places and times as there are."""
    clear = [
        frame
        for frame in np.unique(np.linspace(0, footage.count - 1, 60).astype(int)).tolist()
        if (rest := thing.at(frame)) and obstruction(footage, frame, rest.body.middle, 0.6 * rest.body.radius) < CLEAR
    ]
    frames = list(dict.fromkeys([plate_frame, *clear]))
    places = np.column_stack([footage.person.world_from_camera[frames, :3, 3], 0.1 * np.divide(frames, footage.count)])
    return list(dict.fromkeys([plate_frame, *(frames[index] for index in farthest_first(places, count))]))[:count]


def _look(story: Story, footage: Footage, thing: Thing, rest: Rest, frame: int) -> Outline | None:
    """The region that points spread over a thing's expected outline belong to, if it is at all like that outline."""
    view = footage.close(frame, rest.body.middle, 1.3 * rest.body.radius + 0.03)
    behind = story.before(thing, rest, view)
    known = ~(view.hidden | behind)
    expected = view.eye.outline(rest.body.points)
    depth = distance_to(~(expected & known))
    if np.count_nonzero(depth) < 0.4 * expected.sum() or depth.max() < 3:
        return None
    inner = np.argwhere(depth >= 0.3 * depth.max())[::3, ::-1].astype(float)
    answers = view.ask(inner[None, farthest_first(inner, 4)])[0]
    mask = max((tidy(mask) & ~view.hidden for mask, _ in answers), key=lambda it: overlap(it & known, expected & known))
    return Outline(Sighting(view, mask & known), behind) if overlap(mask & known, expected & known) > 0.5 else None


def settle(story: Story) -> list[tuple[Thing, str]]:
    """Shift things, as they start, to rest on what bears them and to clear each other. Returns what is left wrong."""
    faults = []
    for thing in sorted(story.things, key=lambda it: it.rests[0].body.foot[2]):
        rest = thing.rests[0]
        if rest.support and (under := rest.support.at(0)):
            # What is in a container lies wholly within it, and what is on something has its middle over that.
            inside, foot = rest.relation == "inside", rest.body.foot
            for step in np.linspace(0, 1, 21):
                body = replace(rest.body, foot=foot + step * (under.body.foot - foot) * (1, 1, 0))
                if max(map(under.body.beyond, body.points if inside else [body.foot])) < -2 * CLEARANCE:
                    break
            if np.linalg.norm(body.foot - foot) > MOST_NUDGE:
                faults.append((thing, "does not rest on what seems to bear it"))
            rest.body = body
    for pair in combinations(story.things, 2):
        small, large = (it.rests[0] for it in sorted(pair, key=lambda it: it.rests[0].body.radius))
        start, away = small.body.foot, (small.body.foot - large.body.foot) * (1, 1, 0)
        while small.support is large.support and small.body.gap(large.body) < CLEARANCE:
            if np.linalg.norm(small.body.foot - start) > MOST_NUDGE or not away.any():
                faults.append((pair[0], "overlaps another thing at the start"))
                break
            small.body = replace(small.body, foot=small.body.foot + 0.001 * away / np.linalg.norm(away))
    return faults

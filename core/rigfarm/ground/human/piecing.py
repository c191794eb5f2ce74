"""From moves in pictures to things in space: their shapes, and what they stood on or in."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from rigfarm.ground.human.changes import Move, Visit, gap_of, worth
from rigfarm.ground.human.doubting import manner_of
from rigfarm.ground.human.footings import (
    AROUND,
    FIT,
    FLOOR,
    SHALLOW,
    TOUCH,
    WALLED,
    Footing,
    footings_of,
    strangeness,
    thing_at,
)
from rigfarm.ground.human.regions import share
from rigfarm.ground.human.shapes import BOX, Body, Stay, fit, place
from rigfarm.ground.human.sightings import GONE, Sighting, change_of
from rigfarm.ground.human.stops import Stop
from rigfarm.ground.human.things import Deed, Rest, Story, Thing
from rigfarm.ground.human.views import MISS, Footage
from rigfarm.ground.moments import farthest_first

BESIDE = 0.05
RIGID = 0.2
"""The overlap that a thing may lose by being given the size that it had elsewhere."""
PLAINLY_GONE, CHANGED = 0.75, 0.55
"""How little of something another view may have, for it to count with no second sighting to pair it with."""


def piece_together(
    footage: Footage,
    moves: Sequence[Move],
    visits: Sequence[Visit],
    stops: Sequence[Stop],
    height: float,
    say: Callable[[str], None],
) -> Story:
    """Low moves are taken first, so that what bears a thing is known before it."""
    story = Story(height)
    for number, move in enumerate(sorted(moves, key=lambda it: max(it.start.stop.place[2], it.end.stop.place[2])), 1):
        say(f"fitting shapes to move {number} of {len(moves)}")
        _add(story, footage, move)
    odd = [(visit, seen) for visit in visits if (seen := _unexplained(story, visit))]
    for visit, seen in odd:
        following = next(
            (it for it in visits if it.stop.hand == visit.stop.hand and it.stop.first > visit.stop.last), None
        )
        if following and seen in visit.left and seen.change > PLAINLY_GONE and not _busy(story, following.stop):
            _add_dropped(story, footage, visit, following, seen)
    moved = bool(story.deeds)
    for visit, seen in (pair for pair in odd if _unexplained(story, pair[0])):
        if not moved:
            _add_changed(story, footage, visit, seen)
        elif seen.change > PLAINLY_GONE:
            when = f"the {visit.stop.hand} hand stops at {visit.stop.slowest / footage.fps:.1f} s"
            story.remarks.append(f"Something else changes where {when}, and is in no subgoal. --agent can add it.")
    for deed in (each for each in story.deeds if each.action == "move"):
        deed.landmark = None if deed.destination.support else _landmark(story, footage, deed, moves)
        deed.manner = manner_of(deed, footage.person, stops, footage.fps)
    story.deeds = sorted([*story.deeds, *_holds(story, stops)], key=lambda deed: deed.start.first)
    return story


def _add(story: Story, footage: Footage, move: Move) -> None:
    visits, sightings, last = (move.start, move.end), (move.taken, move.put), footage.count - 1
    known = [story.recognise(each) for each in sightings]
    bare = (move.start.after.frame, move.end.before.frame)
    choices = []
    for seen, visit, frame, it in zip(sightings, visits, bare, known, strict=True):
        if it:
            under = it[1].support.at(seen.view.frame) if it[1].support else None
            choices.append([Footing(it[1].body.foot[2], it[1].support, under.body if under else None, it[1].relation)])
        else:
            choices.append(
                list(footings_of(story, footage.close(frame, visit.stop.place, AROUND), seen, visit.stop, known))
            )
    footings = min(product(*choices), key=lambda pair: strangeness(pair, sightings, move, choices))
    stays = [footing.stay(seen) for footing, seen in zip(footings, sightings, strict=True)]
    bodies, alone = fit(stays), fit(stays[:1])[0]
    turned = stays[0].iou(alone) - stays[0].iou(bodies[0]) > 2 * FIT
    reshaped = (turned or stays[1].iou(bodies[1]) < 1 - RIGID) and not _could_be(alone, stays[1])
    turned |= reshaped
    bodies = [alone, place(stays[1], alone)] if turned else bodies
    thing = next((each[0] for each in known if each), None) or Thing([], turned=turned)
    thing.reshaped |= reshaped
    if known[0] and known[1] and known[1][0] is not thing:
        _merge(story, thing, known[1][0])
    rests = []
    for footing, stay, body, it in zip(footings, stays, bodies, known, strict=True):
        body = place(stay, thing.rests[0].body) if any(known) else body
        rests.append(it[1] if it else Rest(body, list(stay.outlines), 0, last, footing.support, footing.relation))
        if footing.support:
            footing.support.hollow |= footing.relation == "inside"
            story.things += [footing.support] * (footing.support not in story.things)
    rests[0].until, rests[1].since = move.start.stop.last, move.end.stop.first
    thing.rests = sorted({*thing.rests, *rests}, key=lambda rest: rest.since)
    story.things += [thing] * (thing not in story.things)
    story.deeds.append(Deed("move", thing, move.start.stop, move.end.stop, rests[0], rests[1]))


def _could_be(body: Body, stay: Stay) -> bool:
    """Whether a rigid thing, on one of its sides, fits some outlines nearly as well as any shape does."""
    sides = [replace(body, form=BOX, size=np.roll(body.size, steps)) for steps in (1, 2)]
    return max(stay.iou(place(stay, side)) for side in (body, *sides)) > stay.iou(fit([stay])[0]) - RIGID


def _merge(story: Story, kept: Thing, same: Thing) -> None:
    kept.rests, kept.hollow = kept.rests + same.rests, kept.hollow or same.hollow
    story.things.remove(same)
    for deed in (each for each in story.deeds if each.thing is same):
        deed.thing = kept
    for rest in (each for thing in story.things for each in thing.rests if each.support is same):
        rest.support = kept


def _busy(story: Story, stop: Stop) -> bool:
    return any(it.start.hand == stop.hand and it.start.first <= stop.first <= it.end.last for it in story.deeds)


def _unexplained(story: Story, visit: Visit) -> Sighting | None:
    """The plainest change under an idle hand that no known thing accounts for."""
    bodies = [rest.body for thing in story.things for rest in thing.rests]

    def new(seen: Sighting) -> bool:
        pairs = [(seen.mask, seen.view.eye.outline(body.points)) for body in bodies]
        clear = share(seen.mask, visit.before.drawn(MISS) | visit.after.drawn(MISS)) < 0.3
        return clear and all(max(share(a, b), share(b, a)) < 0.25 for a, b in pairs)

    plain = [it for it in (*visit.left, *visit.came) if it.change > CHANGED and gap_of(it) < MISS and new(it)]
    return None if _busy(story, visit.stop) else max(plain, key=worth, default=None)


def _add_dropped(story: Story, footage: Footage, start: Visit, end: Visit, seen: Sighting) -> None:
    """What is never seen again is in the vessel that the hand went to next, if there is one that can hide it."""
    stay, place = Footing(story.height).stay(seen), end.stop.place
    body, view = fit([stay])[0], footage.close(end.before.frame, place, AROUND)

    def hides(rest: Rest) -> bool:
        it = rest.body
        return (
            it.form in WALLED and it.beyond(place) < TOUCH and it.size[2] > body.size[2] and it.size[1] > body.size[1]
        )

    below = view.eye.project(np.linspace(place, (*place[:2], story.height), 8))[0]
    vessel = next((thing for thing, rest in story.standing(view.frame) if hides(rest)), None)
    if (vessel := vessel or thing_at(story, view, below, hides)) and (under := vessel.at(view.frame)):
        inside = replace(body, foot=under.body.foot + np.array([0, 0, FLOOR]))
        source, destination = (
            Rest(body, list(stay.outlines), 0, start.stop.last),
            Rest(inside, [], end.stop.first, footage.count - 1, vessel, "inside"),
        )
        vessel.hollow, thing = True, Thing([source, destination])
        story.things += [each for each in (vessel, thing) if each not in story.things]
        story.deeds.append(Deed("move", thing, start.stop, end.stop, source, destination))


def _add_changed(story: Story, footage: Footage, visit: Visit, seen: Sighting) -> None:
    """Something is opened, folded or taken away. Its shape is that of what changed, as it first was if that shows."""
    stay = Footing(story.height).stay(max(visit.left, key=worth, default=seen))
    rest = Rest(fit([stay])[0], list(stay.outlines), 0, visit.stop.first)
    story.things.append(Thing([rest]))
    story.deeds.append(Deed("change", story.things[-1], visit.stop, visit.stop, rest, rest))


def _landmark(story: Story, footage: Footage, deed: Deed, moves: Sequence[Move]) -> Thing | None:
    """What a thing was put down right beside."""
    body, visit = deed.destination.body, next(move.end for move in moves if move.end.stop is deed.end)
    before = visit.before
    others = [(it.body.gap(body), thing) for thing, it in story.standing(deed.end.last) if thing is not deed.thing]
    if (nearest := min(others, key=lambda each: each[0], default=None)) and nearest[0] < BESIDE:
        return nearest[1]
    ring = replace(body, size=body.size + np.array([2 * BESIDE, 2 * BESIDE, 0]))
    around = before.eye.outline(ring.points) & ~before.eye.outline(body.points)
    points = np.argwhere(around)[::7, ::-1].astype(float)
    spots = points[farthest_first(points, 12)] if len(points) else points

    def beside(rest: Rest) -> bool:
        clear = all(rest.body.gap(it.body) > -0.01 for thing in story.things for it in thing.rests if not it.support)
        change = change_of(rest.outlines[0].sighting, visit.after)
        stayed = change is not None and change < GONE
        return clear and stayed and rest.body.gap(body) < BESIDE and rest.body.size[2] > SHALLOW

    if found := thing_at(story, before, spots, beside):
        story.things.append(found)
    return found


def _holds(story: Story, stops: Sequence[Stop]) -> Iterator[Deed]:
    """A hand that came to a thing and stayed on it, while the other took something from it or put something to it."""
    ends = [each for deed in story.deeds for each in ((deed.start, deed.source), (deed.end, deed.destination))]
    for stop in stops:
        supports = {rest.support: None for other, rest in ends if other.hand != stop.hand and other.during(stop)}
        for thing in () if _busy(story, stop) else (each for each in supports if each):
            if (rest := thing.at(stop.slowest)) and rest.body.distance(stop.place) < TOUCH:
                yield Deed("hold", thing, stop, stop, rest, rest)

"""From moves in pictures to things in space: their shapes, and what they stood on or in."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

import cv2
import numpy as np

from rigfarm.ground.fixed.moments import farthest_first
from rigfarm.ground.human.changes import GONE, Move, Sighting, Visit, change_of, is_crisp, regions_at
from rigfarm.ground.human.regions import share
from rigfarm.ground.human.shapes import BOX, CYLINDER, SHAPES, Body, Outline, Stay, fit, place
from rigfarm.ground.human.stops import Stop
from rigfarm.ground.human.things import Deed, Rest, Story, Thing
from rigfarm.ground.human.views import MISS, Footage, View
from rigfarm.ground.tabletop.smoothing import distance_to
from rigfarm.model import Array, Floats

AROUND = 0.34
"""Metres round a thing in which its container or support must lie."""
SHAPELY = 0.75
"""The overlap with a fitted shape that a region needs to count as a thing that nobody moved."""
FLAT, SHALLOW, FLOOR = 0.005, 0.018, 0.003
"""Metres: what is lower is a pattern on the table; what is lower holds nothing in it; a container's floor."""
RISE = 0.015
"""Metres by which a hand's rise between its two stops may differ from the thing's."""
FIT = 0.04
"""The loss of overlap that is as unlikely as one standard deviation of anything else."""
WALLED = tuple(form for form in SHAPES if (form.points[:, 2] == 1).sum() > 2 and "bottle" not in form.kinds)
TOUCH, BESIDE = 0.02, 0.05


@dataclass(frozen=True)
class Footing:
    """A guess at what a thing stands on."""

    height: float
    support: Thing | None = None
    under: Body | None = None
    relation: Literal["on", "inside"] = "on"

    def stay(self, sighting: Sighting) -> Stay:
        """What a sighting shows if this is so."""
        wall = self.under.front(sighting.view.eye) if self.under and self.relation == "inside" else False
        return Stay([Outline(sighting, wall)], self.height)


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
    for deed in story.deeds:
        deed.landmark = None if deed.destination.support else _landmark(story, footage, deed, moves)
    story.deeds = sorted([*story.deeds, *_holds(story, stops)], key=lambda deed: deed.start.first)
    return story


def _add(story: Story, footage: Footage, move: Move) -> None:
    assert move.put
    visits, sightings, last = (move.start, move.end), (move.taken, move.put), footage.count - 1
    known = [story.recognise(each) for each in sightings]
    bare = (move.start.after.frame, move.end.before.frame)
    choices = []
    for seen, visit, frame, it in zip(sightings, visits, bare, known, strict=True):
        if it:
            under = it[1].support.at(seen.view.frame) if it[1].support else None
            choices.append([Footing(it[1].body.foot[2], it[1].support, under and under.body, it[1].relation)])
        else:
            choices.append(
                list(_footings(story, footage.close(frame, visit.stop.place, AROUND), seen, visit.stop, known))
            )
    footings = min(product(*choices), key=lambda pair: _strangeness(pair, sightings, move, choices))
    stays = [footing.stay(seen) for footing, seen in zip(footings, sightings, strict=True)]
    bodies, alone = fit(stays), fit(stays[:1])[0]
    turned = stays[0].iou(alone) - stays[0].iou(bodies[0]) > 2 * FIT
    bodies = [alone, place(stays[1], alone)] if turned else bodies
    thing = next((each[0] for each in known if each), None) or Thing([], turned=turned)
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
    story.deeds.append(Deed("move", thing, move.start.stop, move.end.stop, *rests))


def _merge(story: Story, kept: Thing, same: Thing) -> None:
    kept.rests, kept.hollow = kept.rests + same.rests, kept.hollow or same.hollow
    story.things.remove(same)
    for deed in (each for each in story.deeds if each.thing is same):
        deed.thing = kept
    for rest in (each for thing in story.things for each in thing.rests if each.support is same):
        rest.support = kept


def _footings(
    story: Story, view: View, seen: Sighting, stop: Stop, own: Sequence[tuple[Thing, Rest] | None]
) -> Iterator[Footing]:
    """The table, and whatever shows behind a sighting in a view without it."""
    yield Footing(story.height)
    spot = _carried_over(seen, view, float(stop.place[2]))
    standing = [pair for pair in story.standing(view.frame) if all(not it or it[0] is not pair[0] for it in own)]
    near = [
        pair for pair in standing if pair[1].body.beyond(stop.place) < MISS and pair[1].body.foot[2] < stop.place[2]
    ]
    if not near and (found := _thing_at(story, view, _spots_on(spot), lambda it: _bears(it, spot, stop))):
        near = [(found, found.rests[0])]
    for thing, rest in near:
        yield Footing(rest.body.top, thing, rest.body)
        if rest.body.size[2] > SHALLOW and rest.body.form in WALLED:
            yield Footing(rest.body.foot[2] + FLOOR, thing, rest.body, "inside")


def _carried_over(seen: Sighting, view: View, height: float) -> Array:
    return cv2.warpPerspective(seen.mask.view(np.uint8), view.eye.from_other(seen.view.eye, height), view.eye.size) > 0


def _spots_on(mask: Array) -> Floats:
    """In it, and round about it, where a rim may be."""
    away, rings = distance_to(mask), []
    for near, far, count in ((-1, 0, 4), (3, 6, 6), (14, 18, 6)):
        if len(points := np.argwhere((away > near) & (away <= far))[::5, ::-1].astype(float)):
            rings.append(points[farthest_first(points, count)])
    return np.concatenate([np.zeros((0, 2)), *rings])


def _bears(rest: Rest, spot: Array, stop: Stop) -> bool:
    """Whether it is under the hand, and behind much of the thing, or else under a thing that is wider."""
    outline = rest.outlines[0].sighting.view.eye.outline(rest.body.points)
    return rest.body.beyond(stop.place) < MISS and max(share(spot, outline), share(outline, spot)) > 0.15


def _thing_at(story: Story, view: View, spots: Floats, wanted: Callable[[Rest], bool]) -> Thing | None:
    """The largest new thing on the table, with a shape, that some points lie on."""
    best, most = None, 0.0
    for sighting in sorted(regions_at(view, spots), key=lambda each: -each.girth)[:8]:
        stay = Stay([Outline(sighting)], story.height)
        if sighting.girth > most and is_crisp(sighting) and not story.recognise(sighting):
            body = fit([stay])[0]
            rest, iou = Rest(body, list(stay.outlines), 0, view.footage.count - 1), stay.iou(body)
            merit = sighting.girth * (iou * sighting.sureness) ** 3
            if iou > SHAPELY and body.size[2] > FLAT and body.radius < AROUND and merit > most and wanted(rest):
                best, most = Thing([rest]), merit
    return best


def _strangeness(
    footings: Sequence[Footing], sightings: Sequence[Sighting], move: Move, choices: Sequence[Sequence[Footing]]
) -> float:
    """Squared standard deviations by which pictures, hands and solidity speak against a pair of footings."""
    if all(len(each) == 1 for each in choices):
        return 0.0
    stays, stops = (
        [it.stay(seen) for it, seen in zip(footings, sightings, strict=True)],
        (move.start.stop, move.end.stop),
    )
    bodies = fit(stays, (BOX, CYLINDER))
    fall = (stops[1].place[2] - stops[0].place[2] - footings[1].height + footings[0].height) / RISE
    # A thing may be dropped, or held lower down as it is put, but it does not jump up.
    cost = min(fall**2, 4 + fall / 2) if fall > 0 else min(fall**2, 4 - 2 * fall)
    for footing, stay, body, stop, others in zip(footings, stays, bodies, stops, choices, strict=True):
        cost += 2 * (1 - stay.iou(body)) / FIT + min((body.distance(stop.place) / TOUCH) ** 2, 12)
        if under := footing.under:
            cost += (max(under.beyond(body.foot), 0) / 0.01) ** 2
            if footing.relation == "inside":
                cost += (max(body.size[1] - 0.95 * under.size[1], 0) / 0.004) ** 2
        else:
            cost += max([0, *((-min(it.under.gap(body), 0) / 0.012) ** 2 for it in others if it.under)])
    return float(cost)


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
        return clear and stayed and rest.body.gap(body) < BESIDE and rest.body.size[2] > 2 * FLAT

    if found := _thing_at(story, before, spots, beside):
        story.things.append(found)
    return found


def _holds(story: Story, stops: Sequence[Stop]) -> Iterator[Deed]:
    """A hand that came to a thing and stayed on it, while the other took something from it or put something to it."""
    ends = [each for deed in story.deeds for each in ((deed.start, deed.source), (deed.end, deed.destination))]
    for stop in stops:
        busy = any(it.start.hand == stop.hand and it.start.first <= stop.first <= it.end.last for it in story.deeds)
        supports = {rest.support: None for other, rest in ends if other.hand != stop.hand and other.during(stop)}
        for thing in () if busy else (each for each in supports if each):
            if (rest := thing.at(stop.slowest)) and rest.body.distance(stop.place) < TOUCH:
                yield Deed("hold", thing, stop, stop, rest, rest)

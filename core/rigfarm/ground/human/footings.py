"""What a thing stood on or in: the table, or something that shows behind it once it has gone."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rigfarm.ground.human.changes import Move
from rigfarm.ground.human.regions import share
from rigfarm.ground.human.shapes import BOX, CYLINDER, SHAPES, Body, Outline, Stay, fit
from rigfarm.ground.human.sightings import Sighting, is_crisp, regions_at, warped
from rigfarm.ground.human.stops import Stop
from rigfarm.ground.human.things import Rest, Story, Thing
from rigfarm.ground.human.views import MISS, View
from rigfarm.ground.imaging import distance_to
from rigfarm.ground.moments import farthest_first
from rigfarm.model import Array, Floats

AROUND = 0.34
"""Metres round a thing in which its container or support must lie."""
SHAPELY = 0.75
"""The overlap with a fitted shape that a region needs to count as a thing that nobody moved."""
FLAT, SHALLOW, FLOOR = 0.005, 0.018, 0.003
"""Metres: what is lower is a pattern on the table; what is lower holds nothing in it; a container's floor."""
PATTERN = 0.1
"""Metres of width below which something shallow is more likely a check of a cloth than a plate or a book."""
RISE = 0.015
"""Metres by which a hand's rise between its two stops may differ from the thing's."""
FIT = 0.04
"""The loss of overlap that is as unlikely as one standard deviation of anything else."""
WALLED = tuple(form for form in SHAPES if (form.points[:, 2] == 1).sum() > 2 and "bottle" not in form.kinds)
TOUCH = 0.02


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


def footings_of(
    story: Story, view: View, seen: Sighting, stop: Stop, own: Sequence[tuple[Thing, Rest] | None]
) -> Iterator[Footing]:
    """The table, and whatever shows behind a sighting in a view without it."""
    yield Footing(story.height)
    spot = warped(seen, view, float(stop.place[2]))
    standing = [pair for pair in story.standing(view.frame) if all(not it or it[0] is not pair[0] for it in own)]
    near = [
        pair for pair in standing if pair[1].body.beyond(stop.place) < MISS and pair[1].body.foot[2] < stop.place[2]
    ]
    if not near and (found := thing_at(story, view, _spots_on(spot), lambda it: _bears(it, spot, stop))):
        near = [(found, found.rests[0])]
    for thing, rest in near:
        yield Footing(rest.body.seat, thing, rest.body)
        if rest.body.size[2] > SHALLOW and rest.body.form in WALLED and not rest.body.dished:
            yield Footing(rest.body.foot[2] + FLOOR, thing, rest.body, "inside")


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


def thing_at(story: Story, view: View, spots: Floats, wanted: Callable[[Rest], bool]) -> Thing | None:
    """The largest new thing on the table, with a shape, that some points lie on."""
    best, most = None, 0.0
    for sighting in sorted(regions_at(view, spots), key=lambda each: -each.girth)[:8]:
        stay = Stay([Outline(sighting)], story.height)
        if sighting.girth > most and is_crisp(sighting) and not story.recognise(sighting):
            body = fit([stay])[0]
            rest, iou = Rest(body, list(stay.outlines), 0, view.footage.count - 1), stay.iou(body)
            merit = sighting.girth * (iou * sighting.sureness) ** 3
            solid = body.size[2] > (FLAT if body.size[1] > PATTERN else SHALLOW)
            if iou > SHAPELY and solid and body.radius < AROUND and merit > most and wanted(rest):
                best, most = Thing([rest]), merit
    return best


def strangeness(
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

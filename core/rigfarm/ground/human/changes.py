"""What left one stop of a hand and came to a later one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product

import cv2
import numpy as np

from rigfarm.ground.human.regions import overlap
from rigfarm.ground.human.sightings import (
    GONE,
    Sighting,
    best_shift,
    change_of,
    is_crisp,
    is_finger,
    regions_at,
    warped,
)
from rigfarm.ground.human.stops import Stop
from rigfarm.ground.human.views import MISS, PIXELS, Footage, View
from rigfarm.model import Floats

RADIUS = 0.2
"""Metres round a stop that are looked at."""
PIXEL = 2 * RADIUS / PIXELS
REACH = 0.07
"""Metres from the tracked grip within which the thing that it holds must be seen."""
SAME_PLACE = 0.07
PATIENCE = 4.0
"""Seconds before and after a stop in which a clear sight of it is looked for."""
SMALLEST, SHORTEST = 0.012, 0.03
"""Metres: of a thing, and of a move."""
ALIKE = 0.3


@dataclass(frozen=True, eq=False)
class Visit:
    """A stop, with its place as it was before and after."""

    stop: Stop
    before: View
    after: View
    left: Sequence[Sighting] = ()
    came: Sequence[Sighting] = ()


@dataclass(frozen=True, eq=False)
class Move:
    """One thing, taken at one stop and let go at another."""

    start: Visit
    end: Visit
    taken: Sighting
    put: Sighting
    merit: float


def visit(footage: Footage, stop: Stop, stops: Sequence[Stop]) -> Visit | None:
    """What changed at a stop. None where the video begins with it."""
    if not stop.first:
        return None
    same = [
        each for each in stops if np.linalg.norm(each.place - stop.place) < SAME_PLACE and _parted(each, stop, footage)
    ]
    patience = round(PATIENCE * footage.fps)
    earliest = max(stop.first - patience, 0, *(each.last for each in same if each.last < stop.first))
    latest = min(stop.last + patience, footage.count - 1, *(each.first for each in same if each.first > stop.last))
    ranges = range(stop.first, earliest - 1, -1), range(stop.last, latest + 1)
    before, after = (footage.close(clearest(footage, stop.place, REACH, each), stop.place, RADIUS) for each in ranges)
    spots = _changed_spots(before, after)
    if not len(spots):
        return Visit(stop, before, after)
    return Visit(stop, before, after, _only_in(before, after, spots), _only_in(after, before, spots))


def _parted(a: Stop, b: Stop, footage: Footage) -> bool:
    """Whether enough time lies between two stops for a hand to have gone away."""
    return max(a.first - b.last, b.first - a.last) > 0.5 * footage.fps


def obstruction(footage: Footage, frame: int, place: Floats, radius: float) -> float:
    """From 0 for a ball that is in view with nobody near, to 1 for one that is hidden."""
    view = footage.close(frame, place, 2 * radius, 32)
    weights = np.exp(-((np.hypot(*(np.indices((32, 32)) - 15.5)) / 9) ** 2))
    hidden = np.maximum(view.outside, 0.6 * view.drawn(0.005) + 0.3 * view.drawn(MISS) + 0.1 * view.drawn(3 * MISS))
    return float(np.average(hidden, weights=weights))


def clearest(footage: Footage, place: Floats, radius: float, frames: range) -> int:
    """The frame that shows a place best; of those that do equally, an early one in the range."""
    tried = [*frames[:: max(round(footage.fps / 10), len(frames) // 40, 1)], frames[-1]]
    return min(tried, key=lambda at: obstruction(footage, at, place, radius) + 0.01 * abs(at - frames[0]) / footage.fps)


def _changed_spots(before: View, after: View) -> Floats:
    """Points near the grip where the two views differ most, some way apart."""
    a, b = before.tones, after.tones
    shift = best_shift(before.edges, after.edges, ~(before.outside | after.outside | before.drawn(0) | after.drawn(0)))[
        1
    ]
    b = np.roll(b, -shift, axis=(0, 1))
    apart = a - b - np.median(a - b, axis=(0, 1))
    distances = np.hypot(*(np.indices(apart.shape[:2]) - PIXELS / 2)) * PIXEL
    strength = cv2.GaussianBlur(np.linalg.norm(apart, axis=2).clip(0, 0.3), (0, 0), 2.5)
    strength *= ~(before.outside | after.outside) * (distances < 1.5 * REACH) * np.exp(-((distances / REACH / 2) ** 2))
    spots: list[Sequence[int]] = []
    while len(spots) < 14 and strength.max() > 0.06:
        spots.append(cv2.minMaxLoc(strength)[3])
        cv2.circle(strength, spots[-1], 14, 0, cv2.FILLED)
    return np.array(spots, float).reshape(-1, 2)


def gap_of(sighting: Sighting) -> float:
    """In a view of a stop, the metres by which something lies beside the grip."""
    return float(np.linalg.norm(np.argwhere(sighting.mask) - PIXELS / 2, axis=1).min() * PIXEL)


def _only_in(view: View, other: View, spots: Floats) -> list[Sighting]:
    near = [each for each in regions_at(view, spots) if gap_of(each) < REACH and each.girth * PIXEL > SMALLEST]
    changes = [
        replace(each, change=change_of(each, other) or 0.0) for each in near if is_crisp(each) and not is_finger(each)
    ]
    return [each for each in changes if each.change > GONE]


def worth(sighting: Sighting) -> float:
    """More for a whole than for its part, and for what the grip is on."""
    nearness = 1 / (1 + (gap_of(sighting) / MISS) ** 2)
    return float((sighting.change - GONE / 2) * sighting.sureness * np.sqrt(sighting.girth) * nearness)


def _place(sighting: Sighting, stop: Stop) -> Floats:
    """Where it is, if it is as far from the head as the grip was."""
    eye = sighting.view.eye
    return np.asarray(stop.place + eye.world_from_camera[:3, :2] @ (sighting.middle - PIXELS / 2) * PIXEL)


def find_moves(footage: Footage, stops: Sequence[Stop], say: Callable[[str], None]) -> tuple[list[Move], list[Visit]]:
    """The moves that explain most of what changed, one at a time for each hand; and every visit."""
    visits = []
    for number, stop in enumerate(stops, 1):
        say(f"looking at stop {number} of {len(stops)} of the hands")
        if found := visit(footage, stop, stops):
            visits.append(found)
    moves = [move for side in footage.person.hands for move in _chain([v for v in visits if v.stop.hand == side])]
    moves = [it for it in moves if not any(rival.merit > it.merit and _same(it, rival) for rival in moves)]
    return sorted(moves, key=lambda each: each.start.stop.last), visits


def _chain(visits: Sequence[Visit]) -> list[Move]:
    """The best series of moves that do not overlap."""
    best: list[list[Move]] = [[]]
    for index, end in enumerate(visits):
        options = [best[index]]
        for first, start in list(enumerate(visits[:index]))[-6:]:
            if move := _move(start, end):
                options.append([*best[first], move])
        best.append(max(options, key=lambda moves: sum(each.merit for each in moves)))
    return best[-1]


def _move(start: Visit, end: Visit) -> Move | None:
    """The pair that looks most alike, and went as far as the hand did."""
    moves = []
    for a, b in product(start.left, end.came):
        way = _place(b, end.stop) - _place(a, start.stop)
        like = a.likeness(b) * np.exp(-((np.log(a.girth / b.girth) / 0.6) ** 2))
        slip = np.linalg.norm(way - end.stop.place + start.stop.place) / (MISS + a.girth * PIXEL)
        if like > ALIKE and np.linalg.norm(way) > SHORTEST:
            moves.append(Move(start, end, a, b, float(like * np.sqrt(worth(a) * worth(b)) / (1 + slip**2))))
    return max(moves, key=lambda each: each.merit, default=None)


def _same(a: Move, b: Move) -> bool:
    """Whether two hands were at the one move."""
    ends = ((a.taken, b.taken, a.start.stop), (a.put, b.put, a.end.stop))
    near = any(overlap(warped(one, other.view, at.place[2]), other.mask) > 0.3 for one, other, at in ends)
    return near and a.start.stop.first <= b.end.stop.last and b.start.stop.first <= a.end.stop.last

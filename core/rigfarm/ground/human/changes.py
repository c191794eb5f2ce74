"""What left one stop of a hand and came to a later one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

from rigfarm.ground.human.regions import overlap, share, tidy
from rigfarm.ground.human.stops import Stop
from rigfarm.ground.human.views import MISS, PIXELS, Footage, View
from rigfarm.ground.tabletop.smoothing import grown
from rigfarm.model import Array, Floats

RADIUS = 0.2
"""Metres round a stop that are looked at."""
PIXEL = 2 * RADIUS / PIXELS
REACH = 0.07
"""Metres from the tracked grip within which the thing that it holds must be seen."""
SAME_PLACE = 0.07
PATIENCE = 4.0
"""Seconds before and after a stop in which a clear sight of it is looked for."""
PLAY = 14
"""Pixels by which something that stood still may seem to shift between two views."""
SURE, GONE = 0.72, 0.4
"""The least sureness of a region, and the least share of its edges that the other view must lack."""
SMALLEST, CRISP = 0.012, 0.3


@dataclass(frozen=True, eq=False)
class Sighting:
    """Something in one view."""

    view: View
    mask: Array
    sureness: float = 1.0
    change: float = 0.0
    """How little of it the other view of that stop has, from 0 to 1."""

    @cached_property
    def colors(self) -> Array:
        """A smooth histogram."""
        lab = cv2.cvtColor(self.view.image, cv2.COLOR_RGB2LAB)[self.mask].astype(float)
        tones = np.column_stack([np.log(lab[:, 0] + 20) * 3, (lab[:, 1:] - 128) / (lab[:, :1] + 40) * 16])
        counts = np.histogramdd(tones.clip(-11.9, 17), (16, 24, 24), ((9, 17), (-12, 12), (-12, 12)))[0]
        return np.asarray(gaussian_filter(counts, 0.8) / max(counts.sum(), 1))

    @property
    def gap(self) -> float:
        """In a view of a stop, the metres by which it lies beside the grip."""
        return float(np.linalg.norm(np.argwhere(self.mask) - PIXELS / 2, axis=1).min() * PIXEL)

    @property
    def girth(self) -> float:
        """The side of a square with its area, in pixels."""
        return float(np.sqrt(np.count_nonzero(self.mask)))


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
    put: Sighting | None
    """None for what is not seen again."""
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
    shift = _shift(before.edges, after.edges, ~(before.outside | after.outside | before.drawn(0) | after.drawn(0)))[1]
    b = np.roll(b, -shift, axis=(0, 1))
    apart = a - b - np.median(a - b, axis=(0, 1))
    distances = np.hypot(*(np.indices(apart.shape[:2]) - PIXELS / 2)) * PIXEL
    strength = cv2.GaussianBlur(np.linalg.norm(apart, axis=2).clip(0, 0.3), (0, 0), 2.5)
    strength *= ~(before.outside | after.outside) * (distances < 1.5 * REACH) * np.exp(-((distances / REACH / 2) ** 2))
    spots = []
    while len(spots) < 14 and strength.max() > 0.06:
        spots.append(cv2.minMaxLoc(strength)[3])
        cv2.circle(strength, spots[-1], 14, 0, cv2.FILLED)
    return np.array(spots, float).reshape(-1, 2)


def _shift(edges: Array, others: Array, where: Array) -> tuple[float, Array]:
    """How well the edges under a mask are found in another view at best, up to 1, and at what shift (rows first)."""
    left, top, width, height = cv2.boundingRect(where.view(np.uint8))
    if not width:
        return 1.0, np.zeros(2, int)
    weights = where[top : top + height, left : left + width].astype(np.float32)
    own = edges[top : top + height, left : left + width] * weights[..., None]
    room = np.pad(others, ((PLAY, PLAY), (PLAY, PLAY), (0, 0)))[top:, left:][: height + 2 * PLAY, : width + 2 * PLAY]
    products = sum(cv2.matchTemplate(room[..., at : at + 3], own[..., at : at + 3], cv2.TM_CCORR) for at in (0, 3))
    energies = cv2.matchTemplate((room**2).sum(axis=2), weights, cv2.TM_CCORR).clip(0)
    floor = 0.01 * weights.sum()
    likeness = (products + floor) / np.sqrt((energies + floor) * ((own**2).sum() + floor))
    return float(likeness.max()), np.array(np.unravel_index(likeness.argmax(), likeness.shape)) - PLAY


def regions_at(view: View, spots: Floats) -> list[Sighting]:
    """The distinct things that some points may lie on: not the person, nor what runs on out of the view."""
    columns, rows = np.rint(spots).astype(int).clip(0, np.subtract(view.eye.size, 1)).T
    answers = [each for options in view.ask(spots[~view.hidden[rows, columns], None]) for each in options]
    found: list[Sighting] = []
    for whole, sureness in sorted(answers, key=lambda each: -each[1]):
        if sureness > SURE and share(whole, view.hidden) < 0.3 and np.count_nonzero(whole) > 40:
            mask = tidy(whole) & ~view.hidden
            bounded = np.count_nonzero(mask) - np.count_nonzero(mask[2:-2, 2:-2]) < 0.25 * PIXELS
            if mask.any() and bounded and all(overlap(mask, each.mask) < 0.88 for each in found):
                found.append(Sighting(view, mask, sureness))
    return found


def is_crisp(sighting: Sighting) -> bool:
    """Whether its outline is sharp, as that of a shadow or a blur is not."""
    rim = grown(sighting.mask, 2) & grown(~sighting.mask, 2) & ~grown(sighting.view.hidden, 3)
    return bool(rim.any() and np.linalg.norm(sighting.view.edges[rim], axis=1).mean() > CRISP)


def change_of(sighting: Sighting, other: View) -> float | None:
    """How little of it another view of the same place has, from 0 to 1. None where the person hides it there."""
    known = ~grown(sighting.view.hidden | other.hidden, 3)
    if share(sighting.mask, known) < 0.25:
        return None
    return 1 - _shift(sighting.view.edges, other.edges, grown(sighting.mask, 3) & known)[0]


def _only_in(view: View, other: View, spots: Floats) -> list[Sighting]:
    near = [each for each in regions_at(view, spots) if each.gap < REACH and each.girth * PIXEL > SMALLEST]
    changes = [replace(each, change=change_of(each, other) or 0.0) for each in near if is_crisp(each)]
    return [each for each in changes if each.change > GONE]


def _worth(sighting: Sighting) -> float:
    """More for a whole than for its part, and for what the grip is on."""
    nearness = 1 / (1 + (sighting.gap / MISS) ** 2)
    return float((sighting.change - GONE / 2) * sighting.sureness * np.sqrt(sighting.girth) * nearness)


def _likeness(a: Sighting, b: Sighting) -> float:
    colors = float(np.sqrt(a.colors * b.colors).sum())
    return colors**2 * float(np.exp(-((np.log(a.girth / b.girth) / 0.6) ** 2)))


def find_moves(footage: Footage, stops: Sequence[Stop], say: Callable[[str], None]) -> tuple[list[Move], list[Visit]]:
    """The moves that explain most of what changed, one at a time for each hand; and every visit."""
    visits = []
    for number, stop in enumerate(stops, 1):
        say(f"looking at stop {number} of {len(stops)} of the hands")
        if found := visit(footage, stop, stops):
            visits.append(found)
    moves = [move for side in footage.person.hands for move in _chain([v for v in visits if v.stop.hand == side])]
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
    pairs = [(a, b, _likeness(a, b)) for a in start.left for b in end.came]
    moves = [Move(start, end, a, b, like * np.sqrt(_worth(a) * _worth(b))) for a, b, like in pairs if like > 0.3]
    return max(moves, key=lambda each: each.merit, default=None)

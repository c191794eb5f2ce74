"""Where the hands slow down, which is where things are taken and let go, and the table that they stay above."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from rigfarm.model import Floats, Person, Provenance, TrackedHand
from rigfarm.model.human import FINGERTIPS, Side

SMOOTHING = 0.05
"""Seconds."""
SLOW, DIP = 0.35, 0.06
"""Metres a second: the most at a stop, and how much faster the hand must be on both sides of it."""
STILL = 0.022
"""Metres that a hand may stray while it stops."""
PALM = (0.11, 0.04, 0.0)
"""Where a hand without tracked fingers is taken to grip, from its wrist."""
FLESH = 0.01
"""Metres from a joint to the skin under it."""
LAP = 0.08
"""Metres below the hands in view from which one that is out of view is taken to be off the table."""
UNTOUCHED = 0.03
"""The deviation, in metres, of the height of a table that no hand rests on."""


@dataclass(frozen=True)
class Stop:
    """A while in which a hand stayed in one place."""

    hand: Side
    first: int
    last: int
    slowest: int
    place: Floats

    def during(self, other: "Stop") -> bool:
        """Whether the two overlap in time."""
        return self.first <= other.last and other.first <= self.last


def grips_of(hand: TrackedHand) -> Floats:
    """For each frame, the point between the thumb and the two fingers that oppose it. NaN where it is not known."""
    if not hand.has_fingers:
        return np.asarray(hand.world_from_wrist[:, :3] @ (*PALM, 1))
    thumb, index, middle = hand.joints[:, FINGERTIPS[:3]].transpose(1, 0, 2)
    return np.asarray(thumb / 2 + (index + middle) / 4)


def find_stops(person: Person, fps: float) -> list[Stop]:
    """Those of both hands, in the order in which they begin."""
    stops = []
    for side, hand in person.hands.items():
        grips = grips_of(hand)
        for start, end in np.flatnonzero(np.diff(hand.known, prepend=False, append=False)).reshape(-1, 2).tolist():
            if end - start > 2:
                stops += _stops(side, grips[start:end], start, fps)
    return sorted(stops, key=lambda each: each.first)


def _stops(side: Side, grips: Floats, start: int, fps: float) -> list[Stop]:
    path = gaussian_filter1d(grips, SMOOTHING * fps, axis=0, mode="nearest")
    speeds = np.linalg.norm(np.gradient(path, axis=0), axis=1) * fps
    dips = find_peaks(-np.pad(speeds, 1, constant_values=10), height=-SLOW, prominence=DIP)[0] - 1
    taken, stops = np.zeros(len(path), bool), []
    for dip in sorted(dips.tolist(), key=lambda each: speeds[each]):
        if not taken[dip]:
            away = np.flatnonzero(taken | (np.linalg.norm(path - path[dip], axis=1) > STILL))
            first, last = int(away[away < dip].max(initial=-1)) + 1, int(away[away > dip].min(initial=len(path))) - 1
            taken[first : last + 1] = True
            stops.append(Stop(side, start + first, start + last, start + dip, path[dip]))
    return stops


def table_under(person: Person, stops: list[Stop], fps: float) -> tuple[float, Provenance]:
    """The table's height, from the lowest that the hands came while they stopped."""
    lows, in_sight, resting = np.zeros(len(stops)), np.zeros(len(stops), bool), np.zeros(len(stops), bool)
    for index, stop in enumerate(stops):
        heights, eye = person.hands[stop.hand].joints[stop.first : stop.last + 1, :, 2], person.world_from_camera
        way = (stop.place - eye[stop.slowest, :3, 3]) @ eye[stop.slowest, :3, :3]
        lows[index], in_sight[index] = np.quantile(np.nanmin(heights, axis=1), 0.25), np.hypot(*way[:2]) < 1.2 * way[2]
        resting[index] = stop.first == 0 or stop.last == len(eye) - 1 or stop.last - stop.first > 2 * fps
    above = lows > (lows[in_sight].min() - LAP if in_sight.any() else -np.inf)
    lowest = above & (lows < lows[above].min() + 2 * FLESH)
    if (lowest & resting).any():
        note, doubt = "To the hands that rest on it.", 0.008 + 0.012 / lowest.sum()
    else:
        note, doubt = "To the lowest that a hand reached, as none rests on it.", UNTOUCHED
    origin = Provenance(label="fitted", note=note, uncertainty={"m": round(doubt, 4)})
    return float(np.median(lows[lowest])) - FLESH, origin

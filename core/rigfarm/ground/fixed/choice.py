"""Which frames of a recording are looked at. How many does not depend on its length."""

from collections.abc import Sequence

import numpy as np

from rigfarm.ground.fixed.figure import Figure
from rigfarm.ground.moments import Moment, farthest_first, length_of
from rigfarm.model import Floats, Recording, Rig

CANDIDATES = 600
PACED, PACED_AMONG = 210, 2400
"""Points are followed through at most so many frames, of so many at the start of an episode."""
LEAST_PACE, MOST_PACE = 0.008, 0.02
"""Metres that the fastest part goes between two of them."""


def varied_moments(rig: Rig, recordings: Sequence[Recording], count: int) -> list[Moment]:
    """Up to `count`, in an order whose every beginning has the robots in varied places."""
    share = max(CANDIDATES // len(recordings), 2)
    moments = [
        Moment(episode, frame)
        for episode, length in enumerate(map(length_of, recordings))
        for frame in np.linspace(0, length - 1, min(length, share)).round().astype(int).tolist()
    ]
    places = places_of(Figure(rig, recordings, moments)).reshape(len(moments), -1)
    return [moments[index] for index in farthest_first(places, count)]


def paced_moments(rig: Rig, recordings: Sequence[Recording]) -> list[Moment]:
    """Frames of the first episode between which the robots move about equally far. None of stills."""
    if not recordings[0].fps:
        return []
    moments = [Moment(0, frame) for frame in range(min(length_of(recordings[0]), PACED_AMONG))]
    places = places_of(Figure(rig, recordings, moments))
    way = np.linalg.norm(np.diff(places, axis=0), axis=2).max(axis=1).sum()
    pace, chosen = np.clip(way / PACED, LEAST_PACE, MOST_PACE), [0]
    for frame in range(len(places)):
        if np.linalg.norm(places[frame] - places[chosen[-1]], axis=1).max() >= pace:
            chosen.append(frame)
    return [moments[frame] for frame in chosen[:PACED]]


def places_of(figure: Figure) -> Floats:
    """Moments x parts x 3: the origin of each part, by the rig file."""
    return figure.posed(np.zeros(len(figure.unknowns))).world_from_part[..., :3, 3]

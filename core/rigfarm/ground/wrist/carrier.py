"""Whether a camera stands or rides, and on which arm, from its pictures alone."""

from collections.abc import Sequence

import numpy as np

from rigfarm.ground.tracks import STILL, Tracks
from rigfarm.ground.wrist.footage import Footage
from rigfarm.ground.wrist.motion import FEWEST_SHOTS, filmed
from rigfarm.ground.wrist.ride import Ride
from rigfarm.ground.wrist.search import search
from rigfarm.model import Recording, Rig

LONG_SIDE, SHOTS = 320, 60
CELLS = 6
MOSTLY, WHOLLY = 0.45, 0.8
"""Shares of the picture that move: more than an arm before a fixed camera usually fills, and than it ever does."""
EXPLAINED = 0.25


def carrier_of(recordings: Sequence[Recording], rig: Rig, name: str) -> str | None:
    """The arm that the camera `name` rides on, or None for a fixed camera.

    A camera on an arm that never moves looks fixed. There the recording's own guess stands.
    """
    guess, moved, riding = next(each.cameras[name].mount for each in recordings if name in each.cameras), [], {}
    for arm in rig.arms:
        own = filmed(recordings, name, arm.name)
        if not own or len(ride := Ride.of(rig, arm, own, SHOTS)) < FEWEST_SHOTS:
            continue
        moved.append(arm.name)
        footage = Footage(own, name, LONG_SIDE)
        if (explained := _riding(ride, footage)) is not None:
            riding[arm.name] = explained
    if riding:
        return max(riding, key=lambda arm: riding[arm])
    return None if guess in moved else guess


def _riding(ride: Ride, footage: Footage) -> float | None:
    """How much of the pictures' motion a camera on this arm explains. None if the camera is not on it."""
    tracks = footage.tracks(ride)
    if (share := _moving_share(tracks, footage.size)) < MOSTLY:
        return None

    def explained(watching: bool) -> float:
        found = search(ride, tracks, footage, watching)
        return found.explained if found else 0.0

    riding = explained(watching=False)
    return riding if share > WHOLLY or riding > max(EXPLAINED, explained(watching=True)) else None


def _moving_share(tracks: Tracks, size: tuple[int, int]) -> float:
    """In how much of the picture most points move, at the shots with more motion than most."""
    first, second = tracks.steps()
    if not len(first):
        return 0.0
    moving = np.linalg.norm(tracks.pixels[second] - tracks.pixels[first], axis=1) > 2 * STILL
    column, row = (tracks.pixels[first] * CELLS // size).astype(int).T
    votes = np.zeros((tracks.frames.max(), CELLS, CELLS, 2))
    np.add.at(votes, (tracks.frames[first], row, column, moving.astype(int)), 1)
    seen = votes.any(axis=3).sum(axis=(1, 2))
    shares = (votes[..., 1] > votes[..., 0]).sum(axis=(1, 2))[seen > 0] / seen[seen > 0]
    return float(np.quantile(shares, 0.7))

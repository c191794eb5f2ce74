"""MPS's hand tracking, in each generation of its CSV file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rigfarm.model import SIDES, Floats, Side, matrices
from rigfarm_sources.aria.columns import Columns, check_quaternions, pose_names, rising_seconds

LANDMARKS = 21
_STORED_FROM_WRIST = {"left": np.diag([1.0, -1, -1, 1]), "right": np.diag([-1.0, -1, 1, 1])}
"""On either of Aria's hands, y leaves the back and z is on the thumb's side."""


@dataclass(frozen=True, kw_only=True)
class Sightings:
    """The rows in which one hand was found, in the device's frame."""

    times: Floats
    confidence: Floats
    landmarks: Floats
    """Rows x 21 x 3 in Aria's order; from the oldest files, rows x 2 x 3: the wrist and the middle of the palm."""
    device_from_wrist: Floats | None
    """Rows x 4 x 4 with Rigfarm's axes, where there are 21 landmarks."""
    normal: Floats | None
    """The way that the palm faces, where there are two and the file gives it."""


@dataclass(frozen=True)
class HandTracking:
    """One file."""

    times: Floats
    """Of every row, with a hand or without."""
    hands: dict[Side, Sightings]


def read_hands(path: Path) -> HandTracking:
    """The columns tell the generation."""
    table = Columns(path)
    times = rising_seconds(path, table.numbers(["tracking_timestamp_us"])[:, 0])
    return HandTracking(times, {side: _sightings(table, side, times) for side in SIDES})


def _sightings(table: Columns, side: Side, times: Floats) -> Sightings:
    fingers = f"tx_{side}_palm_device" not in table.names
    points = [f"landmark_{n}" for n in range(LANDMARKS)] if fingers else ["wrist", "palm"]
    normal = [name for axis in "xyz" if (name := f"n{axis}_{side}_wrist_device") in table.names]
    turn = pose_names(f"{side}_device_wrist") if fingers else normal
    positions = [f"t{axis}_{side}_{point}_device" for point in points for axis in "xyz"]
    values = table.numbers([f"{side}_tracking_confidence", *positions, *turn])
    # A hand that is absent has a confidence of -1 or, where a writer misplaced that, of 0.
    found, rest = values[:, 0] > 0, values[:, 1 + len(positions) :]
    if fingers:
        check_quaternions(table.path, rest, f"{side}_device_wrist", found)
    return Sightings(
        times=times[found],
        confidence=values[found, 0],
        landmarks=values[found, 1 : 1 + len(positions)].reshape(-1, len(points), 3),
        device_from_wrist=matrices(rest[found]) @ _STORED_FROM_WRIST[side] if fingers else None,
        normal=rest[found] if not fingers and len(normal) == 3 else None,
    )

"""What an encoder's steps give away: a reading that was scaled from whole ticks still lies on their lattice."""

import numpy as np

from rigfarm.model.conventions import TICKS
from rigfarm.model.data import Floats

LEAST_VALUES = 8
TOLERANCE = 0.02
"""Of a tick: what float32 keeps of it, and some."""
DEGREES_A_TICK = 360 / (TICKS - 1)


def ticks_between(values: Floats, low: float, high: float) -> int | None:
    """How many ticks a motor travels between two readings; None where the values do not show it."""
    shares = (np.unique(values) - low) / (high - low)
    if len(shares) < LEAST_VALUES or (step := float(np.diff(shares).min())) < 1 / (TICKS + 8):
        return None
    # A motor that only ever moved quickly may show no two neighbouring ticks.
    counts = [round(skipped / step) + error for skipped in (1, 2, 3, 4) for error in (0, -1, 1, -2, 2)]
    count = next((n for n in counts if TICKS // 8 < n <= TICKS and _whole(shares * n)), None)
    # Numbers that were rounded to decimals lie on a lattice too.
    return count if count and count % 100 else None


def are_servo_degrees(values: Floats) -> bool:
    """Whether these are ticks in degrees, counted from a whole or a half tick."""
    distinct = np.unique(values)
    return len(distinct) >= LEAST_VALUES and _whole(2 * distinct / DEGREES_A_TICK)


def _whole(values: Floats) -> bool:
    return bool(np.abs(values - np.rint(values)).max() < TOLERANCE)

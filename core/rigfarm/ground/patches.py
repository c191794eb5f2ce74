"""PatchMatch (Barnes et al. 2009): for each patch about a hole, a similar patch elsewhere in the picture."""

import numba
import numpy as np

from rigfarm.model import Array

RADIUS = 4
"""A patch reaches this many pixels from its middle."""


@numba.njit(cache=True, fastmath=True)  # type: ignore[untyped-decorator]
def _distance(rows: Array, trust: Array, y: int, x: int, from_y: int, from_x: int, limit: float) -> float:
    """`rows` is the picture with each row's channels in one line."""
    total = np.float32(0)
    for dy in range(-RADIUS, RADIUS + 1):
        here, there = rows[y + dy, 3 * (x - RADIUS) :], rows[from_y + dy, 3 * (from_x - RADIUS) :]
        weights = trust[y + dy, 3 * (x - RADIUS) :]
        for index in range(3 * (2 * RADIUS + 1)):
            total += weights[index] * (here[index] - there[index]) ** 2
        if total > limit:
            break
    return float(total)


@numba.njit(cache=True, fastmath=True)  # type: ignore[untyped-decorator]
def improve(rows: Array, trust: Array, targets: Array, allowed: Array, offsets: Array, chance: Array, way: int) -> None:
    """One sweep over the targets, forwards or back, which betters `offsets` in place.

    Each tries its neighbours' offsets, and then places ever closer about its own; `chance` holds those jumps.
    """
    height, width = allowed.shape
    for step in range(len(targets)):
        index = step if way > 0 else len(targets) - 1 - step
        y, x, best = targets[index, 0], targets[index, 1], 1e30
        for attempt in range(3 + chance.shape[1]):
            origin = offsets[y - way * (attempt == 1), x - way * (attempt == 2)]
            dy, dx = origin[0], origin[1]
            if attempt > 2:
                dy, dx = dy + chance[index, attempt - 3, 0], dx + chance[index, attempt - 3, 1]
            if 0 <= y + dy < height and 0 <= x + dx < width and allowed[y + dy, x + dx]:
                # What is near is more likely to belong here.
                remoteness = 1 + 4 * np.sqrt(dy * dy + dx * dx) / width
                cost = (_distance(rows, trust, y, x, y + dy, x + dx, best) + 1) * remoteness
                if cost < best:
                    best, offsets[y, x, 0], offsets[y, x, 1] = cost, dy, dx


@numba.njit(cache=True, fastmath=True)  # type: ignore[untyped-decorator]
def vote(picture: Array, targets: Array, offsets: Array) -> Array:
    """For each pixel, the sum of what the patches over it propose, and then their number."""
    sums = np.zeros((picture.shape[0], picture.shape[1], 4), np.float32)
    for index in range(len(targets)):
        y, x = targets[index, 0], targets[index, 1]
        dy, dx = offsets[y, x, 0], offsets[y, x, 1]
        for row in range(y - RADIUS, y + RADIUS + 1):
            for column in range(x - RADIUS, x + RADIUS + 1):
                for channel in range(3):
                    sums[row, column, channel] += picture[row + dy, column + dx, channel]
                sums[row, column, 3] += 1
    return sums

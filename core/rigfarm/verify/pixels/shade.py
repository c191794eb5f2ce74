"""Where on the table may shadows lie? The video tells where its lamps are, and the Rollout what is in their light."""

import numpy as np

from rigfarm.model import Array
from rigfarm.optics.lanes import kernel
from rigfarm.verify.pixels.cast import Cast
from rigfarm.verify.pixels.light import LIT, SHADED

SURVEYED, FITTED_POINTS, MOST_LAMPS = 14, 160, 3
LONGEST, STEP = 2.6, 0.13
"""A lamp is known by its slope: how far aside a point's shadow is, over its height. The most, and a search's step."""
DARKER = 0.06
"""The share of its brightness that a spot must lose to count as shaded."""
LEAST_SPOTS, LEAST_SHARE = 100, 0.15
"""How many spots, and what share of all that darken, must be unexplained for a lamp to be looked for."""
SURE, AS_GOOD = 5.0, 0.8
"""Deviations by which the best slope must lead the rest, and the share of its score that leaves doubt."""
PENUMBRA, BLUR = 0.015, 0.08
"""A shadow may be wider by these metres, and by this share of the way from what casts it."""

_STEPS = np.arange(-LONGEST, LONGEST + STEP, STEP)
_SLOPES = np.array([(x, y) for x in _STEPS for y in _STEPS if np.hypot(x, y) <= LONGEST], np.float32)


def lights_on_table(cast: Cast, samples: Array, spots: Array) -> Array | None:
    """Samples x spots: `LIT` or `SHADED`, if one camera's pictures show shadows that follow what moves."""
    surveyed = np.unique(np.linspace(0, len(samples) - 1, SURVEYED).astype(int))
    moving = np.flatnonzero(np.ptp(cast.clouds[surveyed], axis=0).max(axis=1) * cast.plan.spot > 2 * PENUMBRA)
    if not len(moving):
        return None
    points = np.ascontiguousarray(cast.clouds[surveyed][:, moving[:: -(-len(moving) // FITTED_POINTS)]])
    darkness = _darkness(samples[surveyed], spots[surveyed], cast.plan.shape)
    lights = np.full((len(samples), *cast.plan.shape), LIT, np.uint8)
    least = max(LEAST_SPOTS, LEAST_SHARE * np.count_nonzero(darkness > DARKER))
    for _ in range(MOST_LAMPS):
        if np.count_nonzero(darkness > DARKER) < least or not (lamp := _lamp(points, darkness)):
            break
        slope, doubt = lamp
        _cast(cast.clouds, slope, PENUMBRA / cast.plan.spot, BLUR * float(np.sqrt(1 + slope @ slope)) + doubt, lights)
        darkness[lights[surveyed] == SHADED] = 0
    return lights.reshape(len(samples), -1) if lights.max() == SHADED else None


def _lamp(points: Array, darkness: Array) -> tuple[Array, float] | None:
    """The slope that puts the points' shadows where it is darkest, and by how much it may be wrong."""
    scores = np.zeros(len(_SLOPES), np.float32)
    _score(points, darkness, np.ascontiguousarray(_SLOPES.T), scores)
    if scores.max() - np.median(scores) <= SURE * scores.std():
        return None
    good = _SLOPES[scores >= scores.max() - (1 - AS_GOOD) * abs(scores.max())]
    return (good.min(axis=0) + good.max(axis=0)) / 2, float(np.ptp(good, axis=0).max() / 2)


def _darkness(samples: Array, spots: Array, shape: tuple[int, int]) -> Array:
    """Samples x the plan: the share by which each spot is darker than it is on average, and 0 where it is unseen."""
    sums = np.zeros((2, len(samples), shape[0] * shape[1]), np.float32)
    _sum_levels(samples.reshape(len(samples), -1, 3), spots.reshape(len(samples), -1), sums)
    seen = sums[1] > 0
    seen[:, 0] = False
    levels = sums[0] / np.maximum(sums[1], 1)
    usual = levels.sum(axis=0) / np.maximum(seen.sum(axis=0, dtype=np.float32), 1)
    return np.asarray(((usual - levels) / (usual + 30)).clip(-0.3, 0.3) * seen).reshape(-1, *shape)


@kernel
def _sum_levels(pixels: Array, spots: Array, sums: Array) -> None:
    for sample in range(len(pixels)):
        for k in range(spots.shape[1]):
            color = pixels[sample, k]
            sums[0, sample, spots[sample, k]] += np.float32(color[0]) + np.float32(color[1]) + np.float32(color[2])
            sums[1, sample, spots[sample, k]] += 1


@kernel
def _score(clouds: Array, darkness: Array, slopes: Array, scores: Array) -> None:
    rows, columns = np.float32(darkness.shape[1] - 1), np.float32(darkness.shape[2] - 1)
    for sample in range(len(clouds)):
        plan = darkness[sample]
        for x, y, z in clouds[sample]:
            for k in range(len(scores)):
                row = min(max(x + z * slopes[0, k], np.float32(0)), rows)
                column = min(max(y + z * slopes[1, k], np.float32(0)), columns)
                scores[k] += plan[np.uint32(row), np.uint32(column)]


@kernel
def _cast(clouds: Array, slope: Array, margin: float, blur: float, maps: Array) -> None:
    rows, columns = maps.shape[1:]
    for sample in range(len(clouds)):
        for x, y, z in clouds[sample]:
            if z < -1:
                continue
            row, column, half = x + z * slope[0], y + z * slope[1], margin + blur * z
            left, right = max(int(column - half), 0), min(int(column + half) + 1, columns)
            for each in range(max(int(row - half), 0), min(int(row + half) + 1, rows)):
                line = maps[sample, each]
                for k in range(left, right):
                    line[k] = SHADED

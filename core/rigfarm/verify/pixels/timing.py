"""Is each piece on time? The parts of its outline that move must fit their own frame better than any other."""

from collections.abc import Iterator

import numpy as np

from rigfarm.model import Array
from rigfarm.verify.pixels.findings import Finding, spells, with_neighbours
from rigfarm.verify.pixels.kernels import UNIT, find_moving, match_times
from rigfarm.verify.pixels.shots import Shot

SOON, LATE, LONGEST_LAG = 1, 3, 15
"""Steps by which a piece may be off, from which it is out of time, and how many are searched."""
LEAST_POINTS, LEAST_SAMPLES = 12, 2
"""Moving pixels of outline that a sample needs, and how long a fault must last."""
FOUND, BETTER, LUCK = 0.5, 0.15, 0.8
"""How well the other frame must fit, and by how much better: more, as luck goes with the root of the pixels' number."""
_LAGS = np.arange(-LONGEST_LAG, LONGEST_LAG + 1)


def lags(shot: Shot) -> Iterator[Finding]:
    """For each piece, the spells in which it is late or early."""
    view = shot.view
    fits, counts = _fits(shot)
    now, then = (fits[..., chosen].max(axis=-1) for chosen in (abs(_LAGS) <= SOON, abs(_LAGS) >= LATE))
    faults = (counts >= LEAST_POINTS) & (then > FOUND) & (then > now + BETTER + LUCK / np.sqrt(counts + 1))
    for label, piece in view.cast.pieces.items():
        for first, last in spells(faults[:, label], LEAST_SAMPLES):
            lag = np.median(_LAGS[fits[first : last + 1, label][faults[first : last + 1, label]].argmax(axis=-1)])
            detail = f"{piece.name} is about {abs(lag):.0f} frames {'late' if lag > 0 else 'early'}."
            yield view.finding("timing", first, last, detail)


def _fits(shot: Shot) -> tuple[Array, Array]:
    """Samples x labels x lags, over each sample and its neighbours; and the least of those three counts of pixels."""
    view, steps = shot.view, shot.view.cast.steps
    sums, counts = np.zeros((*view.areas.shape, len(_LAGS))), np.zeros(view.areas.shape)
    for sample in range(1, len(steps) - 1):
        points = view.outlines[sample]
        moving = np.empty(len(points), np.bool_)
        find_moving(points, view.labels[sample - 1], view.labels[sample + 1], moving)
        match_times(points[moving], shot.edges, (steps[sample] + _LAGS).clip(0, steps[-1]), sums[sample])
        counts[sample] = np.bincount(points[moving, 0], minlength=len(view.cast.things))
    fits = sums / (UNIT**2 * np.maximum(counts, 1)[..., None])
    return with_neighbours(fits).mean(axis=0), with_neighbours(counts).min(axis=0)

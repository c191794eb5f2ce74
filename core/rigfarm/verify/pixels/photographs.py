"""Where a video shows the table of a photograph, however cluttered, it must show nothing more on it."""

from collections.abc import Iterator

import numpy as np

from rigfarm.model import Array
from rigfarm.verify.pixels.cast import TABLE
from rigfarm.verify.pixels.findings import Finding
from rigfarm.verify.pixels.kernels import compare_pairs
from rigfarm.verify.pixels.shots import Shot
from rigfarm.verify.pixels.strangers import LEAST_SAMPLES, SHADOW, Patch, invented, largest_thing
from rigfarm.verify.pixels.transport import shrink

SURVEYED = 9
"""Samples. A thing that is there for only a few of them comes and goes, and is found by that."""
LEAST_PLACES, LEAST_PIXELS = 500, 24
SAME_TABLE = 0.85
"""The share of its pixels that the photograph must explain."""


def additions(shot: Shot, photograph: Array) -> Iterator[Finding]:
    """Things on the table that are neither in the Rollout nor in the photograph."""
    view = shot.view
    known = shrink(photograph, (view.camera.width, view.camera.height))
    things: list[Patch | None] = [None] * len(shot.samples)
    for sample in np.unique(np.linspace(0, len(things) - 1, SURVEYED).astype(int)):
        seen = (view.labels[sample] == TABLE) & view.clear[sample]
        if np.count_nonzero(seen) < LEAST_PLACES:
            continue
        colors, strangeness = shot.samples[sample][seen], np.empty(np.count_nonzero(seen), np.float32)
        compare_pairs(colors, _graded(known[seen], colors), SHADOW, 1.2, strangeness)
        if (strangeness < 1).mean() >= SAME_TABLE:
            seen[seen] = strangeness > 1.5
            things[sample] = largest_thing(shot, sample, seen, LEAST_PIXELS)
    if sum(thing is not None for thing in things) >= 2 * LEAST_SAMPLES:
        what = "something lies on the table that its photograph does not have"
        yield from invented(shot, things, "invented", what, gap=len(things))


def _graded(known: Array, colors: Array) -> Array:
    """The photograph's colours under the curves that bring most of them nearest to the video's."""
    levels = known.astype(np.float32) / 255
    terms = np.column_stack([levels, levels**2, np.ones(len(levels), np.float32)])
    some, wanted = terms[::7], colors[::7].astype(np.float32)
    kept = np.ones(len(some), np.bool_)
    for _ in range(3):
        curves = np.linalg.lstsq(some[kept], wanted[kept], rcond=1e-4)[0]
        errors = np.abs(some @ curves - wanted).sum(axis=1)
        kept = errors <= np.quantile(errors, 0.8)
    return np.asarray((terms @ curves).clip(0, 255), np.uint8)

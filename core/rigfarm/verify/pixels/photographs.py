"""Where a video shows the table or the room of a photograph, however cluttered, it must show nothing more."""

from collections.abc import Iterator

import numpy as np

from rigfarm.model import Array
from rigfarm.verify.pixels.cast import ROOM, TABLE
from rigfarm.verify.pixels.findings import Finding
from rigfarm.verify.pixels.light import LIT, STRANGE, mark_changed
from rigfarm.verify.pixels.patches import LEAST_SAMPLES, Patch, invented, largest_thing
from rigfarm.verify.pixels.shots import Shot
from rigfarm.verify.pixels.transport import shrink

SURVEYED = 9
"""Samples. A thing that is there for only a few of them comes and goes, and is found by that."""
LEAST_PLACES, LEAST_PIXELS = 500, 24
SAME_TABLE, SAME_ROOM = 0.85, 0.93
"""The share of their pixels that the photograph must explain."""


def additions(shot: Shot, photograph: Array) -> Iterator[Finding]:
    """Things that are neither in the Rollout nor in the photograph."""
    view = shot.view
    known = shrink(photograph, (view.camera.width, view.camera.height))
    things: list[Patch | None] = [None] * len(shot.samples)
    for sample in np.unique(np.linspace(0, len(things) - 1, SURVEYED).astype(int)):
        marks = np.zeros(known.shape[:2], np.uint8)
        for label, same in ((TABLE, SAME_TABLE), (ROOM, SAME_ROOM)):
            seen = (view.labels[sample] == label) & view.clear[sample]
            if np.count_nonzero(seen) >= LEAST_PLACES:
                marks[seen] = _differences(shot.samples[sample][seen], shot.lights[sample][seen], known[seen], same)
        things[sample] = largest_thing(shot.still(sample), marks, LEAST_PIXELS)
    if sum(thing is not None for thing in things) >= 2 * LEAST_SAMPLES:
        what = "something is there that the cell's photograph does not have"
        yield from invented(view, things, "invented", what, gap=len(things))


def _differences(colors: Array, lights: Array, known: Array, same: float) -> Array:
    """Marks for N x 3 colours. There are none unless this share of them is as in the photograph."""
    graded, lit, marks = _graded(known, colors), np.full_like(lights, LIT), np.zeros((2, len(colors)), np.uint8)
    for tolerance, out in zip((1.0, 1.3), marks, strict=True):
        mark_changed(colors, lights, graded, lit, tolerance, True, out)
    return np.asarray(marks[1] * ((marks[0] != STRANGE).mean() >= same))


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

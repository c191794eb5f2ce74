"""Does anything stand on the table that the Rollout does not have, even for the whole episode?"""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from rigfarm.model import Array
from rigfarm.verify.pixels.cast import TABLE
from rigfarm.verify.pixels.findings import Finding
from rigfarm.verify.pixels.light import DIM, LIT, NOISE, ODD, STRANGE, UNKNOWN
from rigfarm.verify.pixels.palette import Palette
from rigfarm.verify.pixels.patches import BUSY, LEAST_PIXELS, SHARP_STEP, Patch, invented, largest_thing
from rigfarm.verify.pixels.plan import Plan
from rigfarm.verify.pixels.shots import Shot, Still, edges_of, sharpness_of
from rigfarm.verify.pixels.transport import shrink
from rigfarm.verify.pixels.views import View

LEAST_SIDE = 0.015
"""Metres below which a patch may be a knot or a vein."""
MOST_SURVEYED, TILES = 12, 4
BUSY_CAUTION = 2.0
"""How much stranger a colour must be on a patterned table, where its own colours mix."""
MOST_CLUTTER, MOST_BLOTS = 0.4, 0.2
"""The share of a table beyond which what is not of its colours is taken for a look, and not for a thing."""
_WHAT = "something lies on the table that the rollout does not have"


def intruders(shot: Shot, bare: Array) -> Iterator[Finding]:
    """Patches on the table that are not of its colours. `bare` tells by spot where it is known to be free of such."""
    view, count = shot.view, len(shot.samples)
    things = _things(view, [shot.still(sample) for sample in range(count)], bare)
    found = list(invented(view, things, "invented", _WHAT))
    # What is as dark as a shadow shows once the shadows have been away from all its parts.
    if not found and len(view.rests(TABLE)) == 1:
        found += invented(view, [_blot(shot.cleared(), bare)] * count, "invented", _WHAT)
    yield from found


def _blot(still: Still, bare: Array) -> Patch | None:
    """A patch in the light that is darker or brighter than a table that is otherwise of one colour."""
    still = still._replace(lights=still.lights * bare.take(still.spots))
    lit, marks = still.lights == LIT, np.zeros_like(still.lights)
    if not lit.any():
        return None
    usual = np.median(still.pixels[lit], axis=0)
    marks[lit] = ODD * (np.linalg.norm(still.pixels[lit] - usual, axis=1) > NOISE + (1 - DIM) * np.linalg.norm(usual))
    return largest_thing(still, marks) if np.count_nonzero(marks) < MOST_BLOTS * np.count_nonzero(lit) else None


def _things(view: View, stills: list[Still], bare: Array) -> list[Patch | None]:
    stills = [still._replace(lights=still.lights * bare.take(still.spots)) for still in stills]
    surveyed = [stills[k] for k in np.unique(np.linspace(0, len(stills) - 1, MOST_SURVEYED).astype(int))]
    # Of many pictures, every other pixel of every other row will do for counting.
    stride = 2 if len(surveyed) > 4 else 1
    some, rows, columns = np.nonzero([still.lights[::stride, ::stride] for still in surveyed])
    rows, columns = stride * rows, stride * columns
    colors, steps, spots = (
        np.array(each)[some, rows, columns]
        for each in zip(*((s.pixels, s.steps, s.spots) for s in surveyed), strict=True)
    )
    # What rides along with a camera sweeps over the table, but keeps its place in the picture.
    tiles = TILES * (TILES * rows // view.camera.height) + TILES * columns // view.camera.width
    busy = bool(np.count_nonzero(steps >= SHARP_STEP) > BUSY * len(steps))
    xy, tolerance = view.cast.plan.xy[spots], BUSY_CAUTION if busy else 1.0
    palette = Palette(colors, xy, tolerance, None if view.camera.fixed else tiles, busy)
    marks = palette.marks(colors, np.full(len(colors), UNKNOWN, np.uint8))
    if np.count_nonzero(marks == STRANGE) >= MOST_CLUTTER * len(marks):
        return [None] * len(stills)
    return [
        largest_thing(
            each, palette.marks(each.pixels, each.lights), max(LEAST_PIXELS, (LEAST_SIDE / each.pixel_size) ** 2)
        )
        for each in stills
    ]


def bare_map(plan: Plan, photographs: Sequence[tuple[View, Array]]) -> Array:
    """By spot: whether it is judged. With photographs of the empty cell, they must show it with nothing on it."""
    if not photographs:
        return plan.inner
    shown, cluttered = np.zeros(plan.shape, np.uint8), np.zeros(plan.shape, np.uint8)
    for view, photograph in photographs:
        small = shrink(photograph, (view.camera.width, view.camera.height))
        spots = np.empty(small.shape[:2], np.uint16)
        plan.locate(view.rays, view.world_from_camera[0], np.ones(spots.shape, np.bool_), spots)
        seen = plan.inner[spots]
        foreign = Palette(small[seen], plan.xy[spots[seen]], 0.7).marks(small, seen * np.uint8(LIT)) > 0
        shown.flat[spots[seen]] = 1
        cluttered.flat[spots[seen & (foreign | (sharpness_of(edges_of(small[None])[0]) >= 0.8 * SHARP_STEP))]] = 1
    whole: Array = cv2.morphologyEx(shown, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    return np.asarray(plan.inner & (cv2.erode(whole & ~cluttered, np.ones((7, 7), np.uint8)) > 0).ravel())

"""From marked pixels to things. Light may change a colour; a thing replaces it, and has an edge."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from rigfarm.model import Array
from rigfarm.verify.pixels.findings import Finding, spells
from rigfarm.verify.pixels.light import ODD, STRANGE, compare_pairs
from rigfarm.verify.pixels.shots import Still
from rigfarm.verify.pixels.views import View

LEAST_PIXELS, LEAST_RIM, LEAST_SAMPLES, MOST_TRIED = 12, 8, 3, 3
LEAST_ODD, ODD_SIDE, MOST_ODD_PEERS = 40, 0.03, 4
"""Pixels and metres that a thing needs if its colour is only odd, and how many such there may be."""
SHARP_STEP, SHARP_SHARE = 14, 0.5
"""A thing's colour steps by this many levels over this share of its rim. A highlight's or a reflection's does not."""
LEAST_STEP = 6
"""Levels that will do instead, if they are beyond what is usual near by."""
LEAST_FADING, LEAST_RISE, GLEAM_RISE = 100, 20, 0.4
"""A patch of this many pixels must rise by these levels over its rim, and a bright one by this share of its all."""
DEEP_SHADOW = 0.3
"""The least share of its sRGB that a surface keeps right beside a thing."""
BUSY, AROUND = 0.2, 10
"""A surface is patterned where this share of it is edges, within this many pixels or all over the table."""
LEAST_ON_A_PATTERN, MOST_PEERS, LARGEST_PEER = 48, 3, 1000
"""There a thing needs this many pixels, and must not be one of more such patches than this, unless it has this many."""
VEIN_CORE, VEIN_FILL = 0.55, 0.6
"""The most of a vein that is not its rim, and the most of its convex hull that it fills."""
_SQUARE = np.ones((3, 3), np.uint8)


class Patch(NamedTuple):
    """Pixels that hang together, and their middle."""

    area: int
    x: float
    y: float


def largest_thing(still: Still, marks: Array, least_pixels: float = LEAST_PIXELS) -> Patch | None:
    """The largest patch of marked pixels that has a sharp rim."""
    if np.count_nonzero(marks) < least_pixels:
        return None
    if (thing := _largest(still, marks == STRANGE, least_pixels)) or not (marks == ODD).any():
        return thing
    # A vein or a knot in the table is odd too, but thin or small.
    solid = cv2.morphologyEx(np.minimum(marks, 1), cv2.MORPH_OPEN, _SQUARE) > 0
    return _largest(still, solid, max(least_pixels, LEAST_ODD, (ODD_SIDE / still.pixel_size) ** 2), MOST_ODD_PEERS)


def _largest(still: Still, marked: Array, least_pixels: float, most_peers: float = np.inf) -> Patch | None:
    if np.count_nonzero(marked) < least_pixels:
        return None
    count, patches, stats, middles = cv2.connectedComponentsWithStats(marked.view(np.uint8))
    areas = stats[:, cv2.CC_STAT_AREA]
    if areas[1:].max() < least_pixels:
        return None
    # Where a patch is cut off by a known thing, the edge is that thing's. Where shadows may begin, there is none.
    rim = marked & (cv2.erode(marked.view(np.uint8), _SQUARE) == 0)
    rim &= cv2.morphologyEx(still.lights, cv2.MORPH_GRADIENT, _SQUARE) == 0
    steps = np.ascontiguousarray(still.steps)
    needed = np.minimum(LEAST_STEP + 1.5 * cv2.blur(steps, (9, 9))[rim], SHARP_STEP)
    sharp = np.bincount(patches[rim], cv2.dilate(steps, _SQUARE)[rim] >= needed, count)
    edged = (sharp >= SHARP_SHARE * np.bincount(patches[rim], minlength=count)) & (sharp >= LEAST_RIM)
    for best in np.argsort(-areas * edged)[:MOST_TRIED]:
        if not edged[best] or areas[best] < least_pixels:
            break
        left, top, width, height = stats[best, :4]
        box = slice(max(top - AROUND, 0), top + height + AROUND), slice(max(left - AROUND, 0), left + width + AROUND)
        peers = int(np.count_nonzero(areas[1:] >= areas[best] / 5))
        if peers <= most_peers and not _innocent(still, box, patches[box] == best, marked, peers):
            return Patch(int(areas[best]), *middles[best].tolist())
    return None


def _innocent(still: Still, box: tuple[slice, slice], patch: Array, marked: Array, peers: int) -> bool:
    """Whether a patch may be a part of a pattern, a vein, a gleam, or the deep shadow beside a known thing."""
    clear, pixels, area = still.clear[box], still.pixels[box], np.count_nonzero(patch)
    behind = still.behind & ~_grown(marked, 2)
    edges, table, around = behind & (still.steps >= SHARP_STEP), still.spots > 0, behind[box]
    # Among many edges any patch has a sharp rim.
    if edges[box].sum() > BUSY * around.sum() or edges[table].sum() > BUSY * behind[table].sum():
        return bool(area < LEAST_ON_A_PATTERN or (peers > MOST_PEERS and area < LARGEST_PEER))
    if _is_vein(patch, peers):
        return True
    if area >= LEAST_FADING and _fades(pixels, patch, clear & ~marked[box]):
        return True
    if not around.any() or _grown(~clear, AROUND // 2)[patch].mean() < 0.6:
        return False
    strangeness = np.empty(1)
    compare_pairs(pixels[patch].mean(axis=0)[None], pixels[around].mean(axis=0)[None], DEEP_SHADOW, 0.9, strangeness)
    return bool(strangeness[0] < 0.8)


def _is_vein(patch: Array, peers: int) -> bool:
    """Veins are thin, and come in numbers or wind about. A stick is thin too, but alone and straight."""
    area = np.count_nonzero(patch)
    if np.count_nonzero(~_grown(~patch, 1)) >= VEIN_CORE * area:
        return False
    hull = cv2.convexHull(np.argwhere(patch).astype(np.int32))
    return bool(peers >= MOST_PEERS or area < VEIN_FILL * cv2.contourArea(hull))


def _fades(pixels: Array, patch: Array, ordinary: Array) -> bool:
    """Whether the colour hardly changes over a patch's rim. A gleam may end at a joint of tiles, and so seem sharp."""
    inner, outer = patch & _grown(ordinary, 2), ordinary & _grown(patch, 3) & ~_grown(patch, 1)
    if not (inner.any() and outer.any()):
        return False
    rises = pixels - np.median(pixels[outer], axis=0)
    rise, whole = (
        np.median(np.linalg.norm(rises[inner], axis=1)),
        np.quantile(np.linalg.norm(rises[patch], axis=1), 0.9),
    )
    return bool(rise < LEAST_RISE or (rise < GLEAM_RISE * whole and (rises[patch] > 0).mean() > 0.9))


def _grown(mask: Array, pixels: int) -> Array:
    return np.asarray(cv2.dilate(mask.astype(np.uint8), _SQUARE, iterations=pixels) > 0)


def invented(view: View, things: list[Patch | None], cause: str, what: str, gap: int = 1) -> Iterator[Finding]:
    """The spells in which `largest_thing` found something."""
    camera = view.camera
    # A gleam on the table passes quickly through a moving camera's view.
    least = LEAST_SAMPLES if camera.fixed else 2 * LEAST_SAMPLES
    for first, last in spells(np.array([thing is not None for thing in things]), least, gap):
        area, x, y = max(thing for thing in things[first : last + 1] if thing)
        place = f"{x / camera.width:.0%} across and {y / camera.height:.0%} down"
        size = f"{100 * area / (camera.width * camera.height):.2g}% of the picture"
        yield view.finding(cause, first, last, f"{what}, {place}, over up to {size}.")

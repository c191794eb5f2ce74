"""Is anything there that the Rollout does not have? Light may change a colour; a thing replaces it, and has an edge."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from rigfarm.model import Array
from rigfarm.verify.pixels.cast import ROOM, TABLE, VEIL
from rigfarm.verify.pixels.findings import Finding, spells
from rigfarm.verify.pixels.kernels import compare_pairs
from rigfarm.verify.pixels.shots import Shot

SHADOW = 0.55
"""The least share of its sRGB that a shadow leaves a surface."""
LEAST_PIXELS, LEAST_RIM, LEAST_SAMPLES = 12, 8, 3
SHARP_STEP, SHARP_SHARE = 14, 0.5
"""A thing's colour steps by this many levels over this share of its rim. A highlight's or a reflection's does not."""
SHORTEST_REST, MOST_REFERENCES = 6, 15
_SQUARE = np.ones((3, 3), np.uint8)


class Patch(NamedTuple):
    """Pixels that hang together, and their middle."""

    area: int
    x: float
    y: float


def largest_thing(shot: Shot, sample: int, strange: Array, least_pixels: float = LEAST_PIXELS) -> Patch | None:
    """The largest patch of a mask that has a sharp rim."""
    if np.count_nonzero(strange) < least_pixels:
        return None
    count, patches, stats, middles = cv2.connectedComponentsWithStats(strange.view(np.uint8))
    # Where a patch is cut off by a known thing, the edge is that thing's.
    rim = strange & (cv2.dilate((shot.view.clear[sample] & ~strange).view(np.uint8), _SQUARE) > 0)
    rim &= cv2.erode(shot.view.clear[sample].view(np.uint8), _SQUARE) > 0
    sharp = np.bincount(patches[rim], cv2.dilate(shot.sharpness(sample), _SQUARE)[rim] >= SHARP_STEP, count)
    edged = (sharp >= SHARP_SHARE * np.bincount(patches[rim], minlength=count)) & (sharp >= LEAST_RIM)
    areas = np.where(edged, stats[:, cv2.CC_STAT_AREA], 0)
    best = int(areas.argmax())
    return Patch(int(areas[best]), *middles[best].tolist()) if areas[best] >= least_pixels else None


def invented(shot: Shot, things: list[Patch | None], cause: str, what: str) -> Iterator[Finding]:
    """The spells in which `largest_thing` found something."""
    camera = shot.view.camera
    for first, last in spells(np.array([thing is not None for thing in things]), LEAST_SAMPLES):
        area, x, y = max(thing for thing in things[first : last + 1] if thing)
        place = f"{x / camera.width:.0%} across and {y / camera.height:.0%} down"
        size = f"{100 * area / (camera.width * camera.height):.2g}% of the picture"
        yield shot.view.finding(cause, first, last, f"{what}, {place}, over up to {size}.")


def changes(shot: Shot) -> Iterator[Finding]:
    """Where the Rollout has nothing move, the video must stay as it usually is."""
    view, strange = shot.view, np.zeros(shot.view.labels.shape, np.bool_)
    for label in np.flatnonzero(view.areas.any(axis=0)):
        piece = view.cast.pieces.get(label)
        # A robot gleams as its neighbours move, and a display changes by itself.
        if label == VEIL or (piece and (piece.robot or piece.lit is not None)):
            continue
        for rest in view.rests(label):
            if len(rest) >= SHORTEST_REST:
                _mark_changes(shot, label, slice(rest.start, rest.stop), strange)
    things = [largest_thing(shot, sample, mask) for sample, mask in enumerate(strange)]
    yield from invented(shot, things, "appearing", "something comes or goes where the rollout has nothing move")


def _mark_changes(shot: Shot, label: int, rest: slice, strange: Array) -> None:
    shown = ((shot.view.labels[rest] == label) & shot.view.clear[rest]).reshape(rest.stop - rest.start, -1)
    places = np.flatnonzero(shown.sum(axis=0) >= SHORTEST_REST)
    if len(places) < LEAST_PIXELS:
        return
    pixels, shown = shot.samples[rest].reshape(len(shown), -1, 3), shown[:, places]
    usual, out = _usual(pixels, places, shown), np.empty(len(places), np.float32)
    tolerance = 1 if label in (ROOM, TABLE) else 2
    for colors, seen, marks in zip(pixels, shown, strange[rest].reshape(len(shown), -1), strict=True):
        compare_pairs(colors.take(places, axis=0), usual, SHADOW, 1 / SHADOW, out)
        marks[places[seen & (out > tolerance)]] = True


def _usual(pixels: Array, places: Array, shown: Array) -> Array:
    """For each place, the colour of middling brightness among the samples that show it."""
    # A place that is seldom seen is seen in a run, so each takes its own few samples.
    ranks = np.cumsum(shown, axis=0, dtype=np.int32)
    picks = (ranks[-1] * (np.arange(MOST_REFERENCES)[:, None] + 0.5) / MOST_REFERENCES).astype(np.int32)
    samples = np.nonzero(shown.T)[1][np.cumsum(ranks[-1]) - ranks[-1] + picks]
    colors = pixels[samples, places]
    middle = np.argsort(colors.sum(axis=-1, dtype=np.int16), axis=0)[MOST_REFERENCES // 2]
    return np.asarray(colors[middle, np.arange(len(places))])

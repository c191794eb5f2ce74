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

SHADOW, DEEP_SHADOW = 0.55, 0.3
"""The least share of its sRGB that a shadow leaves a surface, and the same right beside a thing."""
LEAST_PIXELS, LEAST_RIM, LEAST_SAMPLES = 12, 8, 3
SHARP_STEP, SHARP_SHARE = 14, 0.5
"""A thing's colour steps by this many levels over this share of its rim. A highlight's or a reflection's does not."""
BUSY, AROUND = 0.2, 10
"""A surface is patterned where this share of it is edges, within this many pixels."""
LEAST_ON_A_PATTERN, MOST_PEERS, LARGEST_PEER = 48, 3, 300
"""There a thing needs this many pixels, and must not be one of more such patches than this, unless it has this many."""
SHORTEST_REST, MOST_REFERENCES, MOST_TRIED = 6, 15, 3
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
    for best in np.argsort(-areas)[:MOST_TRIED]:
        if areas[best] < least_pixels:
            break
        left, top, width, height = stats[best, :4]
        box = slice(max(top - AROUND, 0), top + height + AROUND), slice(max(left - AROUND, 0), left + width + AROUND)
        peers = np.count_nonzero(stats[1:, cv2.CC_STAT_AREA] >= areas[best] / 5)
        if not _innocent(shot, sample, box, patches[box] == best, strange[box], peers):
            return Patch(int(areas[best]), *middles[best].tolist())
    return None


def _innocent(shot: Shot, sample: int, box: tuple[slice, slice], patch: Array, strange: Array, peers: int) -> bool:
    """Whether a patch may be a part of a pattern that lies in other light, or the deep shadow beside a known thing."""
    clear, pixels = shot.view.clear[sample][box], shot.samples[sample][box]
    around = clear & ~_grown(strange, 2) & (shot.view.labels[sample][box] <= TABLE)
    # Among many edges any patch has a sharp rim.
    if (shot.sharpness(sample)[box][around] >= SHARP_STEP).sum() > BUSY * around.sum():
        return bool(patch.sum() < LEAST_ON_A_PATTERN or (peers > MOST_PEERS and patch.sum() < LARGEST_PEER))
    if not around.any() or _grown(~clear, AROUND // 2)[patch].mean() < 0.6:
        return False
    strangeness = np.empty(1)
    compare_pairs(pixels[patch].mean(axis=0)[None], pixels[around].mean(axis=0)[None], DEEP_SHADOW, 0.9, strangeness)
    return bool(strangeness[0] < 0.8)


def _grown(mask: Array, pixels: int) -> Array:
    return np.asarray(cv2.dilate(mask.astype(np.uint8), _SQUARE, iterations=pixels) > 0)


def invented(shot: Shot, things: list[Patch | None], cause: str, what: str, gap: int = 1) -> Iterator[Finding]:
    """The spells in which `largest_thing` found something."""
    camera = shot.view.camera
    # A gleam on the table passes quickly through a moving camera's view.
    least = LEAST_SAMPLES if camera.fixed else 2 * LEAST_SAMPLES
    for first, last in spells(np.array([thing is not None for thing in things]), least, gap):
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
    tolerance = 1 if label in (ROOM, TABLE) else 1.15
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

"""Points followed from picture to picture. Only two pictures are in memory at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from rigfarm.model import Array, Floats

WINDOW, LEVELS = (17, 17), 4
STEPS = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 0.02)
FROM_THE_GUESS = cv2.OPTFLOW_USE_INITIAL_FLOW
RETURN_ERROR = 0.6
"""Pixels by which a point that is followed forth and back may miss its start."""
FAINT = 2.5
"""Grey levels of contrast below which texture is no longer amplified, since it is mostly noise."""
MARGIN = 6
STILL = 1.0
"""Pixels that a point may move between two pictures and still be said to stand."""


@dataclass(frozen=True)
class Tracks:
    """Sightings of points, sorted by point and then by frame."""

    ids: Array
    """Which point, numbered from 0 without gaps."""
    frames: Array
    pixels: Floats

    @classmethod
    def of(cls, ids: Array, frames: Array, pixels: Floats) -> Self:
        """From sightings in any order, and with any numbers for their points."""
        order = np.lexsort((frames, ids))
        return cls(np.unique(ids[order], return_inverse=True)[1], frames[order], pixels[order])

    @property
    def lengths(self) -> Array:
        """How often each point was seen."""
        return np.bincount(self.ids)

    @property
    def travel(self) -> Floats:
        """How far each point got from where it was first seen, in pixels."""
        if not len(self.ids):
            return np.zeros(0)
        starts = np.cumsum(self.lengths) - self.lengths
        return np.maximum.reduceat(np.linalg.norm(self.pixels - self.pixels[starts[self.ids]], axis=1), starts)

    def sightings(self, kept: Array) -> Self:
        """Only some of the sightings."""
        return self.of(self.ids[kept], self.frames[kept], self.pixels[kept])

    def points(self, kept: Array) -> Self:
        """Only the points for which `kept` is true."""
        return self.sightings(kept[self.ids])

    def cut(self, most: int) -> Self:
        """With long tracks split into equal pieces of at most so many sightings, so that drift cannot add up."""
        lengths = self.lengths
        pieces, starts = -(-lengths // most), np.cumsum(lengths) - lengths
        piece = (np.arange(len(self.ids)) - starts[self.ids]) * pieces[self.ids] // lengths[self.ids]
        return self.of((np.cumsum(pieces) - pieces)[self.ids] + piece, self.frames, self.pixels)

    def steps(self, gap: int = 1) -> tuple[Array, Array]:
        """The rows of sightings, and those of the same points `gap` sightings later."""
        first = np.flatnonzero(self.ids[gap:] == self.ids[:-gap])
        return first, first + gap


def track(pictures: Iterable[Array], frames: Sequence[int], points: int = 300) -> Tracks:
    """Follow about so many points at a time through grey or RGB pictures, which bear the numbers `frames`."""
    ids, pixels, count = np.zeros(0, int), np.zeros((0, 2), np.float32), 0
    seen, before = [(ids, ids, pixels)], None
    for frame, picture in zip(frames, pictures, strict=True):
        now = texture_of(picture)
        if before is not None and len(ids):
            pixels, found = _follow(before, now, pixels)
            ids, pixels = ids[found], pixels[found]
        if len(ids) < 0.85 * points:
            fresh = corners_of(now, pixels, points)
            ids, pixels = np.append(ids, count + np.arange(len(fresh))), np.vstack([pixels, fresh])
            count += len(fresh)
        seen.append((ids, np.full(len(ids), frame), pixels))
        before = now
    all_ids, all_frames, all_pixels = (np.concatenate(column) for column in zip(*seen, strict=True))
    tracks = Tracks.of(all_ids, all_frames, all_pixels.astype(float))
    return tracks.points(tracks.lengths > 1)


def texture_of(picture: Array) -> Array:
    """With light and shade taken out and contrast evened, so that a plain table counts beside a printed cup."""
    grey = (cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) if picture.ndim == 3 else picture).astype(np.float32)
    detail = cv2.GaussianBlur(grey, (5, 5), 1) - cv2.blur(cv2.blur(grey, (25, 25)), (25, 25))
    contrast = cv2.blur(np.abs(detail), (21, 21)) + FAINT
    return cv2.convertScaleAbs(np.clip(detail / contrast, -2, 2), alpha=63, beta=127)


def corners_of(texture: Array, taken: Array, points: int) -> Array:
    """Pixels that are good to follow, clear of those that are `taken`, so as to have so many points in all."""
    spacing = max(int(0.55 * np.sqrt(texture.size / points)), 3)
    free = np.zeros_like(texture)
    free[MARGIN:-MARGIN, MARGIN:-MARGIN] = 1
    for x, y in taken.astype(int).tolist():
        cv2.circle(free, (x, y), spacing, 0, -1)
    found = cv2.goodFeaturesToTrack(texture, points - len(taken), 0.02, spacing, mask=free, blockSize=7)
    return np.zeros((0, 2), np.float32) if found is None else found.reshape(-1, 2)


def _follow(before: Array, now: Array, pixels: Array) -> tuple[Array, Array]:
    """Where the points went, and which of them were found."""
    moved, found = flow(before, now, pixels, LEVELS)
    flowing = found & (np.linalg.norm(moved - pixels, axis=1) > STILL)
    if flowing.sum() < 8:
        return moved, found
    warp = cv2.findHomography(pixels[flowing], moved[flowing], cv2.RANSAC, 3.0, maxIters=200)[0]
    if warp is None:
        return moved, found
    # A patch that grows or turns drags its point along. Warped by the main motion, it only shifts.
    again = np.flatnonzero(flowing | ~found)
    expected = cv2.perspectiveTransform(pixels[again][None], warp)[0]
    warped = cv2.warpPerspective(before, warp, before.shape[::-1], borderValue=(127,))
    better, sure = flow(warped, now, expected, 2)
    moved[again[sure]], found[again[sure]] = better[sure], True
    return moved, found


def flow(before: Array, now: Array, pixels: Array, levels: int, ahead: Array | None = None) -> tuple[Array, Array]:
    """Where points of one texture are in another, and which of them were found. `ahead` is their expected step."""

    def onto(first: Array, second: Array, start: Array, guess: Array) -> tuple[Array, Array]:
        end, status, _ = cv2.calcOpticalFlowPyrLK(
            first, second, start, guess, winSize=WINDOW, maxLevel=levels, criteria=STEPS, flags=FROM_THE_GUESS
        )
        return end, status[:, 0] > 0

    ahead = np.zeros_like(pixels) if ahead is None else ahead
    moved, there = onto(before, now, pixels, pixels + ahead)
    returned, back = onto(now, before, moved, moved - ahead)
    inside = ((moved >= MARGIN) & (moved < np.subtract(now.shape[::-1], MARGIN))).all(axis=1)
    return moved, there & back & inside & (np.linalg.norm(returned - pixels, axis=1) < RETURN_ERROR)

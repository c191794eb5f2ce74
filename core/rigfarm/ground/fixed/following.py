"""Points on whatever moves before a fixed camera, followed through its video."""

from collections.abc import Iterable

import cv2
import numpy as np

from rigfarm.model import Array, Floats

EVERY = 3
"""Places are kept, and new points are looked for, in every so many pictures."""
POINTS, SPACING = 120, 7
MOVES = 8
"""Levels of 255 by which a place changes between two pictures where something moves."""
RETURN_ERROR = 0.5
SIGHTINGS, FEWEST = 8, 4
"""A longer trail is cut, so that drift cannot add up."""
LEAST_TRAVEL = 0.025
"""In widths of the picture."""
MOST_TRAILS = 160


def follow(pictures: Iterable[Array]) -> tuple[Array, Floats]:
    """Trails x sightings: the number of each among the kept pictures, or -1 past its end; and its pixel."""
    trails: list[list[tuple[int, float, float]]] = []
    alive, pixels, before = np.zeros(0, int), np.zeros((0, 2), np.float32), None
    for index, picture in enumerate(pictures):
        now = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
        if before is not None and len(alive):
            pixels, found = _flow(before, now, pixels)
            alive, pixels = alive[found], pixels[found]
        if before is not None and index % EVERY == 0:
            moving = cv2.dilate((cv2.absdiff(before, now) > MOVES).view(np.uint8), np.ones((5, 5), np.uint8))
            kept = moving[pixels[:, 1].astype(int), pixels[:, 0].astype(int)] > 0
            fresh = _corners(now, moving, pixels[kept])
            alive = np.append(alive[kept], len(trails) + np.arange(len(fresh)))
            pixels = np.vstack([pixels[kept], fresh])
            trails += [[] for _ in fresh]
            for trail, (x, y) in zip(alive, pixels.tolist(), strict=True):
                trails[trail].append((index // EVERY, x, y))
        before = now
    pieces = [each[start : start + SIGHTINGS] for each in trails for start in range(0, len(each), SIGHTINGS - 1)]
    rows = np.array([each + [(-1, *each[-1][1:])] * (SIGHTINGS - len(each)) for each in pieces if len(each) >= FEWEST])
    if before is None or not len(rows):
        return np.zeros((0, SIGHTINGS), int), np.zeros((0, SIGHTINGS, 2))
    travel = np.linalg.norm(np.ptp(rows[..., 1:], axis=1), axis=1)
    rows = rows[travel > LEAST_TRAVEL * before.shape[1]]
    rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), MOST_TRAILS)).astype(int)]
    return rows[..., 0].astype(int), rows[..., 1:]


def _corners(grey: Array, moving: Array, taken: Array) -> Array:
    for x, y in taken.astype(int).tolist():
        cv2.circle(moving, (x, y), SPACING, 0, -1)
    wanted = POINTS - len(taken)
    found = cv2.goodFeaturesToTrack(grey, wanted, 0.02, SPACING, mask=moving, blockSize=5) if wanted > 0 else None
    return np.zeros((0, 2), np.float32) if found is None else found.reshape(-1, 2)


def _flow(before: Array, now: Array, pixels: Array) -> tuple[Array, Array]:
    moved, there, _ = cv2.calcOpticalFlowPyrLK(before, now, pixels, pixels.copy(), winSize=(11, 11), maxLevel=3)
    returned, back, _ = cv2.calcOpticalFlowPyrLK(now, before, moved, moved.copy(), winSize=(11, 11), maxLevel=3)
    inside = ((moved >= 2) & (moved < np.subtract(now.shape[::-1], 3))).all(axis=1)
    return moved, np.logical_and(there, back)[:, 0] & inside & (np.hypot(*(returned - pixels).T) < RETURN_ERROR)

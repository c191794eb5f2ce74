"""What the search goes by: masks, what differs from the usual picture, or what differs between two."""

from collections.abc import Sequence
from itertools import combinations

import cv2
import numpy as np

from rigfarm.ground.fixed import change
from rigfarm.ground.fixed.search import Clue
from rigfarm.ground.fixed.sight import Sight
from rigfarm.model import Array, Floats

SPECK = 0.03
"""Blobs below this share of the largest are noise."""
ROUND = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))


def single_clues(sight: Sight, centres: Floats, radii: Floats, frames: Sequence[int], least: int) -> list[Clue]:
    """One for each frame with something in it. `centres` is frames x balls x 3; evidence from `least` is sure."""
    shows = np.ones(centres.shape[:2])
    if not sight.masked:
        # A ball shows as a change only where the robot seldom is.
        gaps = np.linalg.norm(centres[:, None] - centres, axis=3) / radii
        shows = np.median(gaps / 2, axis=1).clip(0, 1)
    moving = shows.max(axis=0) > 0.4
    balls = np.dstack([centres, np.broadcast_to(radii, shows.shape), shows])[:, moving]
    clues = (_clue(balls[frame], sight.robot[frame], least, sight.masked) for frame in frames) if moving.any() else ()
    return [clue for clue in clues if clue]


def paired_clues(sight: Sight, centres: Floats, radii: Floats, frames: Sequence[int], least: int) -> list[Clue]:
    """What differs between two frames is covered in one of them. This needs no picture of the empty room."""
    pairs = sorted(combinations(frames, 2), key=lambda pair: -np.abs(centres[pair[0]] - centres[pair[1]]).sum())
    clues = []
    for a, b in pairs[: max(len(frames) - 1, 3)]:
        shows = (np.linalg.norm(centres[a] - centres[b], axis=1) / (2 * radii)).clip(0, 1)
        balls = np.vstack([np.column_stack([centres[frame], radii, shows / 2]) for frame in (a, b)])
        both = [change.evidence(sight.images[[one]], sight.images[other])[0] for one, other in ((a, b), (b, a))]
        clues.append(_clue(balls, np.minimum(*both) * sight.known, least, masked=False))
    return [clue for clue in clues if clue]


def _clue(balls: Floats, robot: Array, least: int, masked: bool) -> Clue | None:
    possible: Array = (robot > 0).view(np.uint8)
    if not masked:
        possible = cv2.morphologyEx(possible, cv2.MORPH_CLOSE, ROUND)
    # Cables, and edges that tremble, are thin.
    solid = cv2.morphologyEx(possible, cv2.MORPH_OPEN, np.ones((2, 2) if masked else (3, 3), np.uint8))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(solid, connectivity=8)
    areas = stats[:, cv2.CC_STAT_AREA] * (np.arange(len(stats)) > 0)
    sure = (areas > SPECK * areas.max())[labels] & (robot >= least)
    return Clue(balls, sure, possible > 0) if np.count_nonzero(sure) >= 12 else None

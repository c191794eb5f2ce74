"""Does anything come or go from one frame to the next? What is real moves, and so changes the frames round it too."""

from collections.abc import Iterator

import cv2
import numpy as np

from rigfarm.model import Array, matrices
from rigfarm.verify.pixels.cast import VEIL
from rigfarm.verify.pixels.findings import Finding
from rigfarm.verify.pixels.shots import Shot
from rigfarm.verify.pixels.views import View

LEAST_CHANGE, RATIO = 12, 2
"""A cell of 2 x 2 pixels pops if it changes by these levels more than this many times what any near it does."""
LEAST_CELLS, LEAST_CARRIED = 9, 40
"""How many must hang together: in a fixed camera, and in one that an arm carries."""
ABOVE_OTHERS, OTHERS = 3, 4
"""They must be this many times as many as at all but this many other steps. Compression renews a picture in patches."""
JERK, LEAST_JERK = 1.5, 0.001
"""A link jerks if it moves this many times as far in a step as in each beside it, and these metres and radians more."""
_NEAR = np.ones((5, 5), np.uint8)


def pops(shot: Shot) -> Iterator[Finding]:
    """Single steps at which a part of the picture is replaced."""
    view = shot.view
    if len(shot.frames) < 4:
        return
    patches = _patches(shot)
    usual = np.sort(patches[:, 0])[-min(OTHERS + 1, len(patches))]
    least = max(LEAST_CELLS if view.camera.fixed else LEAST_CARRIED, ABOVE_OTHERS * usual)
    for step in np.flatnonzero(patches[:, 0] >= least).tolist():
        if not _jerks(view, step):
            _, x, y = 2 * patches[step]
            place = f"{x / view.camera.width:.0%} across and {y / view.camera.height:.0%} down"
            detail = f"something comes or goes in one step, {place}."
            yield Finding(cause="seam", camera=view.name, first=step, last=step + 1, detail=detail)


def _patches(shot: Shot) -> Array:
    """For each step: the area and the middle, in cells, of the largest patch that pops."""
    view, halves = shot.view, shot.halves
    _, height, width, _ = halves.shape
    red, green, blue = cv2.split(cv2.absdiff(halves[1:].reshape(-1, width, 3), halves[:-1].reshape(-1, width, 3)))
    changes = cv2.max(cv2.max(red, green), blue)
    near = cv2.dilate(changes, _NEAR)
    bounds = cv2.convertScaleAbs(cv2.max(near[2 * height :], near[: -2 * height]), alpha=RATIO, beta=LEAST_CHANGE)
    popping = (changes[height:-height] > bounds).reshape(-1, height, width)
    # A flat face gleams all at once as it turns, and a robot has many.
    unruly = np.zeros(len(view.cast.things), np.bool_)
    unruly[[VEIL, *(label for label, piece in view.cast.pieces.items() if piece.robot or piece.lit is not None)]] = True
    patches = np.zeros((len(halves) - 1, 3))
    for step, mask in enumerate(popping, 1):
        if np.count_nonzero(mask) >= LEAST_CELLS / ABOVE_OTHERS:
            after = view.cast.sample_after(step)
            earlier, later = view.labels[after - 1 : after + 1]
            excused = unruly | view.cast.moves[after]
            moving = cv2.dilate(((earlier != later) | excused.take(later)).view(np.uint8), _NEAR)
            still = mask & (moving[: 2 * height : 2, : 2 * width : 2] == 0)
            count, _, stats, middles = cv2.connectedComponentsWithStats(still.view(np.uint8))
            if count > 1:
                best = 1 + stats[1:, cv2.CC_STAT_AREA].argmax()
                patches[step] = stats[best, cv2.CC_STAT_AREA], *middles[best]
    return patches


def _jerks(view: View, step: int) -> bool:
    """Whether the Rollout itself has a link jump. A cup that drops into another takes its pattern and shadow along."""
    poses = matrices(view.cast.rollout.trace.link_poses[step - 1 : step + 3])
    before, now, after = np.linalg.norm(np.diff(poses, axis=0), axis=(2, 3))
    return bool((now > JERK * np.maximum(before, after) + LEAST_JERK).any())

"""Pictures of an episode for an agent, drawn plainly and from close by, whatever cameras the rig has."""

from collections.abc import Sequence

import cv2
import numpy as np

from rigfarm.model import Array, Camera, ImagePart, Rollout, apply, invert, look_at, rotation_about
from rigfarm.verify.review.plain import PlainDrawing
from rigfarm.verify.review.sheets import captioned, grid, resized

SMALL, LARGE = (320, 240), (640, 480)
MOMENTS = 7
FOCAL, MARGIN = 1.3, 0.1
"""Widths of the picture, and metres round the objects."""
SIDES = {"above": (-0.001, 0.0, 1.0), "across": (0.75, -0.3, 0.6), "side": (0.0, 0.95, 0.3)}
"""Towards the eye: ahead of the robot, to its left, and up."""
ON_THE_WAY = ("reach", "approach", "lift", "retreat", "rest")
VIEWS = (
    "Pictures from `above` have the robot below, so that its left is on the left. Those from `across` the table face "
    "the robot, so that its left is on the right."
)


def sheet(rollout: Rollout) -> ImagePart:
    """The moments at which something was done, and the end from above."""
    film, last = _Film(rollout), len(rollout.trace.qpos) - 1
    ends = sorted({phase.stop for phase in rollout.phases if phase.name not in ON_THE_WAY and phase.stop < last})
    if len(ends) < MOMENTS - 2:
        ends = sorted({*ends, *np.linspace(0, last, MOMENTS - len(ends), dtype=int)[1:-1].tolist()})
    steps = [0, *(ends[index] for index in np.linspace(0, len(ends) - 1, MOMENTS - 2).round().astype(int)), last]
    frames = [film.frame("across", step, SMALL, names=not step) for step in steps]
    return ImagePart.of(grid([*frames, film.frame("above", last, SMALL, names=True)], columns=4))


def closer(rollout: Rollout, seconds: Sequence[float], side: str) -> ImagePart:
    """Some moments, large."""
    film, last = _Film(rollout), len(rollout.trace.qpos) - 1
    steps = [min(round(each * rollout.model.rig.rate), last) for each in seconds]
    return ImagePart.of(grid([film.frame(side, step, LARGE) for step in steps], columns=min(len(steps), 2)))


def layouts(rollouts: Sequence[Rollout]) -> ImagePart:
    """How each starts, from two sides."""
    films = [_Film(each) for each in rollouts]
    frames = [film.frame(side, 0, (400, 300), names=side == "above") for side in ("above", "across") for film in films]
    return ImagePart.of(grid(frames, columns=len(films)))


def labelled(pixels: Array, text: str, at: Sequence[float]) -> None:
    """Write on a picture, so that it reads on any ground."""
    words = text.encode("ascii", "replace").decode()
    (width, _), _ = cv2.getTextSize(words, cv2.FONT_HERSHEY_SIMPLEX, 0.45, 1)
    x, y = int(np.clip(at[0] - width / 2, 0, max(pixels.shape[1] - width, 0))), int(np.clip(at[1], 12, len(pixels) - 4))
    pixels[y - 12 : y + 4, x : x + width] //= 3
    cv2.putText(pixels, words, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (255, 255, 255), 1, cv2.LINE_AA)


class _Film:
    """Its cameras take in wherever the objects go."""

    def __init__(self, rollout: Rollout) -> None:
        self._rollout, self._drawing = rollout, PlainDrawing(rollout)
        corners = []
        for item in rollout.model.objects:
            path, reach = np.nan_to_num(rollout.poses(item.name)[:, :3]), np.abs(item.corners).max(axis=0)
            path = path[np.linalg.norm(path - path[0], axis=1) < 1]
            corners += [path.min(axis=0) - reach * (1, 1, 0), path.max(axis=0) + reach]
        low, high = np.min(corners, axis=0), np.max(corners, axis=0)
        self._middle, self._radius = (low + high) / 2, float(np.linalg.norm(high - low)) / 2

    def frame(self, side: str, step: int, size: tuple[int, int], names: bool = False) -> Array:
        rollout, (width, height) = self._rollout, size
        turn = rotation_about((0, 0, 1), rollout.model.rig.workspace.yaw)
        eye = self._middle + turn @ SIDES[side] * (2.6 * FOCAL * max(self._radius, MARGIN) + MARGIN)
        K = ((FOCAL * width, 0, width / 2), (0, FOCAL * width, height / 2), (0, 0, 1))
        camera = Camera(width=width, height=height, K=K, parent_from_camera=look_at(eye, self._middle).tolist())
        pixels = resized(self._drawing.draw(camera.resized(2 * width, 2 * height), step), size)
        for item in rollout.model.objects if names else ():
            x, y, z = K @ apply(invert(np.array(camera.parent_from_camera)), rollout.poses(item.name)[step, :3])
            below = FOCAL * width * np.abs(item.corners[:, :2]).max() / z
            labelled(pixels, item.name, np.nan_to_num((x / z, y / z + below + 12)).tolist())
        return captioned(pixels, f"{step / rollout.model.rig.rate:.1f} s, {side}")

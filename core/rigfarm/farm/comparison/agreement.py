"""How well a video follows plain pictures of the same rollout. Clips are steps x H x W grey bytes, `WIDTH` across.

Motion, structure and jumps are DataFarm's measures, with its figures.
"""

from typing import NamedTuple

import cv2
import numpy as np

from rigfarm.model import Array

WIDTH = 256
STRIDE = 4
"""Frames from one sample to the next."""
MOTION_GAP, LEAST_MOTION = 2, 1.0
JUMP, JUMP_WINDOW = 4.0, 12
FLOW_GAP = 4
EDGE, MOVING, AGREEING = 24.0, 1.0, 1.0
"""Flow counts where the plain picture has this Sobel gradient and moves by these pixels. It agrees within these."""


class Agreement(NamedTuple):
    """One camera of one episode."""

    motion: float | None
    structure: float | None
    jumps: float | None
    flow_error: float | None
    flow_agreement: float | None


def small_size(width: int, height: int) -> tuple[int, int]:
    """The size at which a camera is measured."""
    return WIDTH, min(max(round(WIDTH * height / width), 16), 4 * WIDTH)


def grey(rgb: Array, size: tuple[int, int]) -> Array:
    """A frame of a clip."""
    small = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), size, interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(small, (5, 5), 1.2)


def agreement(plain: Array, video: Array) -> Agreement:
    """All the measures."""
    pairs = zip(plain[::STRIDE], video[::STRIDE], strict=True)
    structures = [_correlation(edges, _edges(b)) for a, b in pairs if (edges := _edges(a)).any()]
    structure = float(np.mean(structures)) if structures else None
    return Agreement(_motion(plain, video), structure, _jumps(plain, video), *_flow(plain, video))


def _correlation(a: Array, b: Array) -> float:
    """Zero where either is flat."""
    a, b = (each.ravel() - each.mean(dtype=np.float64) for each in (a, b))
    return float(a @ b / max(np.sqrt((a @ a) * (b @ b)), 1e-9))


def _edges(frame: Array) -> Array:
    return cv2.magnitude(cv2.Sobel(frame, cv2.CV_32F, 1, 0), cv2.Sobel(frame, cv2.CV_32F, 0, 1))


def _motion(plain: Array, video: Array) -> float | None:
    found, weights = [], []
    for step in range(0, len(plain) - MOTION_GAP, STRIDE):
        expected, seen = (cv2.absdiff(clip[step], clip[step + MOTION_GAP]) for clip in (plain, video))
        if (spread := float(expected.std())) > LEAST_MOTION:
            found.append(_correlation(expected, seen))
            weights.append(spread)
    return float(np.average(found, weights=weights)) if found else None


def _jumps(plain: Array, video: Array) -> float | None:
    if len(video) < 2:
        return None
    expected, seen = (
        np.array([cv2.absdiff(clip[step], clip[step + 1]).mean() for step in range(len(clip) - 1)])
        for clip in (plain, video)
    )
    usual = np.array([np.median(seen[max(k - JUMP_WINDOW, 0) : k + JUMP_WINDOW + 1]) for k in range(len(seen))])
    return 1000 * float(np.mean((seen > JUMP) & (seen > 3 * usual) & (seen > 2 * expected + 2)))


def _flow(plain: Array, video: Array) -> tuple[float | None, float | None]:
    estimator, errors = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST), [np.zeros(0)]
    estimator.setFinestScale(1)
    for step in range(0, len(plain) - FLOW_GAP, 2 * STRIDE):
        expected, seen = (estimator.calc(clip[step], clip[step + FLOW_GAP], None) for clip in (plain, video))  # type: ignore[call-overload]
        # Away from edges a plain picture has nothing to follow.
        where = (_edges(plain[step]) > EDGE) & (np.linalg.norm(expected, axis=-1) > MOVING)
        errors.append(np.linalg.norm((seen - expected)[where], axis=-1))
    every = np.concatenate(errors)
    return (float(every.mean()), float((every <= AGREEING).mean())) if len(every) else (None, None)

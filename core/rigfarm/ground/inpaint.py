"""Fill a hole with patches from round about it, from coarse to fine, so that edges run on and texture stays sharp."""

import cv2
import numpy as np
from numpy.random import Generator
from scipy import ndimage

from rigfarm.ground.bridge import bridge
from rigfarm.model import Array

COARSEST_SIDE = 400
"""The picture is halved until no side is longer than this."""
ROUNDS, SWEEPS = 2, 3
MAX_HOLE = 120_000
"""Pixels. A larger hole is filled at a lower resolution."""


def inpaint(picture: Array, hole: Array) -> Array:
    """A float picture with the pixels of `hole` made up."""
    if not hole.any():
        return picture
    levels = [(picture, hole)]
    while max(levels[-1][1].shape) > COARSEST_SIDE:
        finer, gap = levels[-1]
        size = (gap.shape[1] + 1) // 2, (gap.shape[0] + 1) // 2
        shrunk = [cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in (finer, gap.astype(np.float32))]
        levels.append((shrunk[0], shrunk[1] > 0))
    coarsest, gap = levels[-1]
    filled = bridge(coarsest, gap)
    rng = np.random.default_rng(0)
    offsets: Array = np.zeros((*gap.shape, 2), np.float32)
    for known, gap in reversed(levels):
        size = gap.shape[::-1]
        filled = np.where(gap[..., None], cv2.resize(filled, size, interpolation=cv2.INTER_LINEAR), known)
        offsets = 2 * cv2.resize(offsets, size, interpolation=cv2.INTER_NEAREST)
        if np.count_nonzero(gap) <= MAX_HOLE:
            filled, offsets = _synthesise(filled, gap, offsets, rng)
    return filled


def _synthesise(picture: Array, hole: Array, offsets: Array, rng: Generator) -> tuple[Array, Array]:
    """Match patches and let them vote, in turn (Wexler et al. 2007)."""
    from rigfarm.ground.patches import RADIUS, improve, vote

    pad, inside = ((RADIUS + 1,) * 2,) * 2, (slice(RADIUS + 1, -RADIUS - 1),) * 2
    touched = np.pad(cv2.dilate(hole.view(np.uint8), np.ones((2 * RADIUS + 1,) * 2, np.uint8)) > 0, pad)
    allowed = np.pad(np.ones_like(hole[RADIUS:-RADIUS, RADIUS:-RADIUS]), 2 * RADIUS + 1) & ~touched
    if not allowed.any():
        return picture, offsets
    targets = np.argwhere(touched)
    shifts = np.pad(offsets, (*pad, (0, 0))).astype(np.int64)
    sources = (targets + shifts[touched]).clip(0, np.subtract(allowed.shape, 1))
    nearest = ndimage.distance_transform_edt(~allowed, return_distances=False, return_indices=True)
    shifts[touched] = nearest[:, sources[:, 0], sources[:, 1]].T - targets
    trust = np.repeat(np.pad(np.where(hole, 0.6, 1), pad), 3, axis=1).astype(np.float32)
    reaches = max(hole.shape) / 2.0 ** np.arange(1, np.log2(max(hole.shape)))
    for _ in range(ROUNDS):
        padded = np.pad(picture, (*pad, (0, 0)), "edge")
        for way in (1, -1) * SWEEPS:
            chance = np.rint(rng.uniform(-1, 1, (len(targets), len(reaches), 2)) * reaches[:, None]).astype(np.int32)
            improve(padded.reshape(len(padded), -1), trust, targets, allowed, shifts, chance, way)
        sums = vote(padded, targets, shifts)[inside][hole]
        picture[hole] = sums[:, :3] / sums[:, 3:]
    return picture, shifts[inside].astype(np.float32)

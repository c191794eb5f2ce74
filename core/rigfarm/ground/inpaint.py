"""Fill a hole with patches from round about it, from coarse to fine, so that edges run on and texture stays sharp."""

import cv2
import numpy as np
from numpy.random import Generator
from scipy import ndimage

from rigfarm.model import Array

COARSEST_DEPTH = 5
"""The picture is halved until no pixel of the hole is farther than this from its rim."""
MAX_HOLE = 120_000
"""Pixels. A larger hole is filled at a lower resolution."""


def inpaint(picture: Array, hole: Array) -> Array:
    """A float picture with the pixels of `hole` made up."""
    if not hole.any():
        return picture
    levels = [(picture, hole)]
    while min(levels[-1][1].shape) >= 64 and ndimage.distance_transform_edt(levels[-1][1]).max() > COARSEST_DEPTH:
        finer, gap = levels[-1]
        size = (gap.shape[1] + 1) // 2, (gap.shape[0] + 1) // 2
        shrunk = [cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in (finer, gap.astype(np.float32))]
        levels.append((shrunk[0], shrunk[1] > 0))
    coarsest, gap = levels[-1]
    filled = cv2.inpaint(coarsest.clip(0, 255).astype(np.uint8), gap.view(np.uint8), 3, cv2.INPAINT_NS).astype("f4")
    rng, offsets = np.random.default_rng(0), np.zeros((*gap.shape, 2), np.float32)
    for level, (known, gap) in reversed(list(enumerate(levels))):
        size = gap.shape[::-1]
        filled = np.where(gap[..., None], cv2.resize(filled, size, interpolation=cv2.INTER_LINEAR), known)
        offsets = 2 * cv2.resize(offsets, size, interpolation=cv2.INTER_NEAREST)
        if np.count_nonzero(gap) <= MAX_HOLE:
            filled, offsets = _synthesise(filled, gap, offsets, min(3 + 3 * level, 10), rng)
    return filled


def _synthesise(picture: Array, hole: Array, offsets: Array, rounds: int, rng: Generator) -> tuple[Array, Array]:
    """Match patches and let them vote, in turn (Wexler et al. 2007)."""
    from rigfarm.ground.patches import RADIUS, improve, vote

    pad, inside = ((RADIUS + 1,) * 2,) * 2, (slice(RADIUS + 1, -RADIUS - 1),) * 2
    touched = np.pad(cv2.dilate(hole.view(np.uint8), np.ones((2 * RADIUS + 1,) * 2, np.uint8)) > 0, pad)
    allowed = np.pad(np.ones_like(hole[RADIUS:-RADIUS, RADIUS:-RADIUS]), 2 * RADIUS + 1) & ~touched
    if not allowed.any():
        return picture, offsets
    targets, depth = np.argwhere(touched), np.pad(ndimage.distance_transform_edt(hole), pad, "edge")
    shifts = np.pad(offsets, (*pad, (0, 0))).astype(np.int64)
    sources = (targets + shifts[touched]).clip(0, np.subtract(allowed.shape, 1))
    nearest = ndimage.distance_transform_edt(~allowed, return_distances=False, return_indices=True)
    shifts[touched] = nearest[:, sources[:, 0], sources[:, 1]].T - targets
    trust = np.repeat(np.pad(np.where(hole, 0.3, 1), pad), 3, axis=1).astype(np.float32)
    reaches = max(hole.shape) / 2.0 ** np.arange(1, np.log2(max(hole.shape)))
    for sweep in range(rounds):
        padded = np.pad(picture, (*pad, (0, 0)), "edge")
        for way in (1, -1):
            chance = np.rint(rng.uniform(-1, 1, (len(targets), len(reaches), 2)) * reaches[:, None]).astype(np.int32)
            costs = improve(padded.reshape(len(padded), -1), trust, targets, allowed, shifts, chance, way)
        # Patches near the rim know most. The last vote is the least even, as averaging blurs.
        sharpness = 3 if sweep == rounds - 1 else 1
        weights = 1.3 ** -np.minimum(depth[touched], 20) / (1 + costs / np.quantile(costs, 0.5)) ** sharpness
        sums = vote(padded, targets, shifts, np.maximum(weights, 1e-12).astype(np.float32))[inside][hole]
        picture[hole] = sums[:, :3] / sums[:, 3:]
    return picture, shifts[inside].astype(np.float32)

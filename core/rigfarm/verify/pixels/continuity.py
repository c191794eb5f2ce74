"""From each frame to the next: no flicker, no cut, and no standing still while the Rollout moves."""

from collections.abc import Iterator
from itertools import pairwise

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rigfarm.model import Array
from rigfarm.verify.pixels.findings import Finding, spells
from rigfarm.verify.pixels.shots import Shot
from rigfarm.verify.pixels.transport import shrink

LEAST_JUMP, JUMP_RATIO, AROUND = 3.5, 3.0, 4
"""A cut changes the picture by this many levels more than this many times what that many steps each side do."""
LEAST_FLASH, FLASH_STEPS, LEAST_FLASHES = 4, 6, 3
"""Flicker moves most pixels by this many levels, one way and within these steps the other, this many times."""
LEAST_MOVED, STILL, DARK = 40, 4, 40
"""Pixels that must change hands between two samples, the levels below which they have not, and black."""


def breaks(shot: Shot) -> Iterator[Finding]:
    """Flicker, and single steps at which the whole picture jumps."""
    frames, name = shot.frames, shot.view.name
    if len(frames) < 3:
        return
    sparse = frames[:, 1::5, 1::5].reshape(len(frames), -1, 3).astype(np.int16)
    drifts = np.sort(np.diff(sparse, axis=0).transpose(0, 2, 1))[..., sparse.shape[1] // 2]
    flickering = np.zeros(len(drifts), np.bool_)
    for first, last in spells(_reversals(drifts), LEAST_FLASHES, 2 * FLASH_STEPS):
        flickering[max(first - FLASH_STEPS, 0) : last + FLASH_STEPS] = True
        detail = f"the whole picture flickers by up to {np.abs(drifts[first : last + 1]).max()} levels of 255."
        yield Finding(cause="flicker", camera=name, first=first, last=last + 1, detail=detail)
    # A key frame renews all the grain at once, so that is averaged away.
    halves = [shrink(frame, (frame.shape[1] // 2, frame.shape[0] // 2)) for frame in frames]
    moves = np.array([cv2.norm(*pair, cv2.NORM_L1) for pair in pairwise(halves)]) / halves[0].size
    windows = sliding_window_view(np.pad(moves, AROUND, mode="reflect"), 2 * AROUND + 1)
    usual = np.median(np.delete(windows, AROUND, axis=1), axis=1)
    for step in np.flatnonzero((moves > JUMP_RATIO * usual + LEAST_JUMP) & ~flickering):
        detail = (
            f"the picture jumps by {moves[step]:.0f} levels of 255, where those round it change by {usual[step]:.1f}."
        )
        yield Finding(cause="seam", camera=name, first=step, last=step + 1, detail=detail)


def _reversals(drifts: Array) -> Array:
    """For each step, whether a channel moves there and was lately, or is soon, moved the other way."""
    up, down = drifts >= LEAST_FLASH, drifts <= -LEAST_FLASH
    window = np.ones((2 * FLASH_STEPS + 1, 1), np.uint8)
    near_up, near_down = (cv2.dilate(np.ascontiguousarray(each, np.uint8), window) > 0 for each in (up, down))
    return np.asarray(((up & near_down) | (down & near_up)).any(axis=1))


def freezes(shot: Shot) -> Iterator[Finding]:
    """Samples between which things move and their pixels stay."""
    labels, frozen = shot.view.labels, np.zeros(len(shot.samples), np.bool_)
    for sample in range(1, len(labels)):
        moved = np.flatnonzero(labels[sample] != labels[sample - 1])
        if len(moved) >= LEAST_MOVED:
            before, after = (shot.samples[k].reshape(-1, 3)[moved].astype(np.int16) for k in (sample - 1, sample))
            changed = (np.abs(after - before) > STILL).any(axis=1)
            frozen[sample] = changed.mean() < 0.03 and (after > DARK).any(axis=1).mean() > 0.5
    for first, last in spells(frozen, 1):
        yield shot.view.finding("frozen", first - 1, last, "the picture stands still while the rollout moves.")

"""From each frame to the next: no flicker, no cut, and no standing still while the Rollout moves."""

from collections.abc import Iterator
from itertools import pairwise

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rigfarm.model import Array, matrices
from rigfarm.verify.pixels.cast import FIRST_PIECE
from rigfarm.verify.pixels.findings import Finding, spells
from rigfarm.verify.pixels.shots import Shot, halved
from rigfarm.verify.pixels.views import View

LEAST_JUMP, JUMP_RATIO, AROUND = 3.5, 3.0, 4
"""A cut changes the picture by this many levels more than this many times what that many steps each side do."""
LEAST_REGRADING = 5
"""The same for the change that most pixels share."""
SWEPT = 0.3
"""The share of the picture, from one sample to the next."""
LEAST_JOLT = 0.001
"""Metres and radians in a step."""
LEAST_FLASH, FLASH_STEPS, LEAST_FLASHES = 4, 6, 3
"""Flicker moves most pixels by this many levels, one way and within these steps the other, this many times."""
LEAST_MOVED, STILL, DARK = 40, 4, 40
"""Pixels that must change hands between two samples, the levels below which they have not, and black."""
FLAT = 0.5
"""The deviation in levels below which a picture is blank."""


def breaks(shot: Shot) -> Iterator[Finding]:
    """Flicker, and single steps at which the whole picture jumps."""
    frames, name = shot.frames, shot.view.name
    if len(frames) < 3:
        return
    sparse = frames[:, 1::5, 1::5].reshape(len(frames), -1, 3).astype(np.int16)
    drifts = np.sort(np.ascontiguousarray(np.diff(sparse, axis=0).transpose(0, 2, 1)))[..., sparse.shape[1] // 2]
    flickering = np.zeros(len(drifts), np.bool_)
    for first, last in spells(_reversals(drifts), LEAST_FLASHES, 2 * FLASH_STEPS):
        flickering[max(first - FLASH_STEPS, 0) : last + FLASH_STEPS] = True
        detail = f"the whole picture flickers by up to {np.abs(drifts[first : last + 1]).max()} levels of 255."
        yield Finding(cause="flicker", camera=name, first=first, last=last + 1, detail=detail)
    # A key frame renews all the grain at once, so that is averaged away.
    coarse = halved(shot.halves)
    moves = np.array([cv2.norm(*pair, cv2.NORM_L1) for pair in pairwise(coarse)]) / coarse[0].size
    usual = _usual(moves)
    least = JUMP_RATIO * usual + LEAST_JUMP
    # Motion moves few pixels the same way, so it does not hide a cut to another exposure.
    exposures = np.abs(drifts).max(axis=1)
    regraded = exposures > JUMP_RATIO * _usual(exposures) + LEAST_REGRADING
    for step in np.flatnonzero(((moves > least) | regraded) & ~flickering).tolist():
        if _swept(shot.view, step):
            continue
        if not regraded[step] and (_jolted(shot.view, step) or _change_at_rest(shot, step) < least[step]):
            continue
        detail = (
            f"the picture jumps by {moves[step]:.0f} levels of 255, where those round it change by {usual[step]:.1f}."
        )
        yield Finding(cause="seam", camera=name, first=step, last=step + 1, detail=detail)


def _usual(values: Array) -> Array:
    """The median of each one's neighbours."""
    windows = sliding_window_view(np.pad(values, AROUND, mode="reflect"), 2 * AROUND + 1)
    return np.asarray(np.median(np.delete(windows, AROUND, axis=1), axis=1))


def _jolted(view: View, step: int) -> bool:
    """Whether the Rollout itself jerks the camera."""
    if view.camera.fixed:
        return False
    speeds = np.linalg.norm(np.diff(matrices(view.cast.rollout.poses(view.camera.parent)), axis=0), axis=(1, 2))
    return bool(speeds[step] > 2 * _usual(speeds)[step] + LEAST_JOLT)


def _swept(view: View, step: int) -> bool:
    """Whether something passes so near the lens that much of the picture changes hands."""
    after = view.cast.sample_after(step)
    return bool((view.labels[after - 1] != view.labels[after]).mean() > SWEPT)


def _change_at_rest(shot: Shot, step: int) -> float:
    """The mean change of what does not move. A cup that drops before a wrist camera is no cut."""
    view = shot.view
    after = view.cast.sample_after(step)
    moving = view.cast.moves[after].take(view.labels[after - 1 : after + 1]).any(axis=0)
    still = cv2.dilate(moving.view(np.uint8), np.ones((5, 5), np.uint8)) == 0
    return float(cv2.absdiff(*shot.frames[step : step + 2])[still].mean()) if still.any() else np.inf


def _reversals(drifts: Array) -> Array:
    """For each step, whether a channel moves there and was lately, or is soon, moved the other way."""
    up, down = drifts >= LEAST_FLASH, drifts <= -LEAST_FLASH
    window = np.ones((2 * FLASH_STEPS + 1, 1), np.uint8)
    near_up, near_down = (cv2.dilate(np.ascontiguousarray(each, np.uint8), window) > 0 for each in (up, down))
    return np.asarray(((up & near_down) | (down & near_up)).any(axis=1))


def blanks(shot: Shot) -> Iterator[Finding]:
    """Samples of one flat colour where something is to be seen. Outlines excuse black fingers in a black picture."""
    shown = shot.view.areas[:, FIRST_PIECE:].sum(axis=1) > LEAST_MOVED
    flat = np.array([cv2.meanStdDev(pixels)[1].max() < FLAT for pixels in shot.samples])
    for first, last in spells(shown & flat, 1):
        yield shot.view.finding("blank", first, last, "the picture is of one colour.")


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
        # Strong compression holds back the first of a slow movement.
        if np.count_nonzero(labels[last] != labels[first - 1]) < 4 * LEAST_MOVED:
            continue
        yield shot.view.finding("frozen", first - 1, last, "the picture stands still while the rollout moves.")

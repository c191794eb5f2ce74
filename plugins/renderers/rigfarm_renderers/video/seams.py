"""Chunks that overlap, and how they become one clip: where each is cut, and the gain that locks its exposure."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from rigfarm.model import Array, Floats

SMALL = (96, 72)
"""The size at which panels are compared."""
DARK, BRIGHT = 12, 248
"""Levels beyond which a pixel says nothing of exposure."""
MOST_GAIN, MOST_DRIFT = 1.6, 1.2
"""More than these, between chunks and within one, is another picture and not another exposure. It is left for the
verifier to find."""
Panels = Mapping[str, Array]
"""By camera, frames x H x W x 3."""


@dataclass(frozen=True)
class Seam:
    """Between a chunk and the next."""

    cut: int
    """The first of the later chunk's frames that is shown."""
    ratios: Mapping[str, Floats]
    """By camera, the gain in each channel that brings the later chunk to the earlier."""


def starts_of(steps: int, frames: int, overlap: int) -> range:
    """The first step of each chunk. The last holds the episode's end for what is left of its frames."""
    return range(0, max(steps - overlap, 1), frames - overlap)


def seam_between(tail: Panels, head: Panels) -> Seam:
    """From the frames that two chunks share: the cut at which the pictures and their changes differ least."""
    count = len(next(iter(tail.values())))
    if not count:
        return Seam(0, {name: np.ones(3) for name in tail})
    ratios, costs = {}, np.zeros(count)
    for name in tail:
        before, after = _small(tail[name]), _small(head[name])
        ratios[name] = _ratio(before, after, MOST_GAIN)
        gaps = (before - after * ratios[name]).mean(axis=-1)
        costs += np.abs(gaps).mean(axis=(1, 2)) + np.abs(np.diff(gaps, axis=0, prepend=gaps[:1])).mean(axis=(1, 2))
    # A model's first frames are its least settled.
    first = count // 4
    return Seam(first + int(np.argmin(costs[first:])), ratios)


def drift_in(chunk: Panels, fixed: Collection[str]) -> Floats:
    """The gain that brings a chunk's last frame back to its first, as the fixed cameras show it."""
    if not fixed:
        return np.ones(3)
    first, last = (_small([chunk[name][index] for name in fixed]) for index in (0, -1))
    return _ratio(first, last, MOST_DRIFT)


def gains_of(name: str, seams: Sequence[Seam], drifts: Sequence[Floats], frames: int, overlap: int) -> list[Floats]:
    """For each chunk, frames x 3: what holds a camera's exposure at that of the episode's first frame."""
    ramps = [drift ** np.linspace(0, 1, frames)[:, None] for drift in drifts]
    gains = ramps[:1]
    middle = overlap // 2
    for seam, ramp in zip(seams, ramps[1:], strict=True):
        reached = gains[-1][min(frames - overlap + middle, frames - 1)]
        gains.append(ramp * np.clip(reached * seam.ratios[name] / ramp[middle], MOST_GAIN**-2, MOST_GAIN**2))
    return gains


def exposed(pixels: Array, gain: Floats) -> Array:
    """H x W x 3 bytes, with each channel multiplied."""
    curves = (np.arange(256)[:, None] * gain).round().clip(0, 255).astype(np.uint8)
    return cv2.LUT(np.ascontiguousarray(pixels), curves[None])


def _small(frames: Array | list[Array]) -> Array:
    return np.array([cv2.resize(each.astype(np.float32), SMALL, interpolation=cv2.INTER_AREA) for each in frames])


def _ratio(wanted: Array, found: Array, limit: float) -> Floats:
    """A median, since a thing that is drawn differently is no change of exposure."""
    telling = (np.minimum(wanted, found) > DARK) & (np.maximum(wanted, found) < BRIGHT)
    ratios = np.ones(3)
    for channel in range(3):
        if (pixels := telling[..., channel]).mean() > 0.05:
            ratios[channel] = np.median(wanted[..., channel][pixels] / found[..., channel][pixels])
    return ratios if np.abs(np.log(ratios)).max() <= np.log(limit) else np.ones(3)

"""What a fixed camera sees with the robot taken away."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from rigfarm.ground.imaging import blurred, resized
from rigfarm.ground.inpaint import inpaint
from rigfarm.model import Array

MARGIN = 0.006
"""Of the picture's longer side: how far round the robot a frame is not believed, for blur, cables and glow."""
FEATHER = 0.02
THUMBNAIL = 160
CHANGED = 14.0
"""Levels of 255 by which a place differs between two frames where something came or went."""

Mender = Callable[[Array, Array], tuple[Array, Array]]
"""Fills some holes of a picture in a way of its own, and returns the picture and the holes that are left."""


@dataclass(frozen=True)
class Plate:
    """A picture without the robot."""

    pixels: Array
    invented: Array
    """Where the robot never left, so that the pixels are made up."""
    balanced: Sequence[Array]
    """The frames, in the plate's exposure and white balance."""


def make_plate(images: Sequence[Array], covered: Sequence[Array], mend: Mender | None = None) -> Plate:
    """Blend what each frame shows beside the robot, as most frames have it, and paint in what none shows."""
    side = max(covered[0].shape)
    clearances = [_clearance(mask) - MARGIN * side for mask in covered]
    size = tuple(max(round(each * min(THUMBNAIL / side, 1)), 1) for each in covered[0].shape[::-1])
    thumbnails = np.array([_resized(image, size) for image in images])
    free = np.array([_resized(each > 0, size) > 0.99 for each in clearances])
    typical = _most_typical(thumbnails, free)
    gains = _gains(thumbnails, free, typical)
    votes = _votes(thumbnails * gains, free, typical)
    full, balanced = covered[0].shape[::-1], []
    total, weight = np.zeros(images[0].shape, np.float32), np.zeros(covered[0].shape, np.float32)
    for image, gain, vote, clearance in zip(images, gains, votes, clearances, strict=True):
        balanced.append((image * _resized(gain, full) + 0.5).clip(0, 255).astype(np.uint8))
        share = _resized(vote, full) * np.clip(clearance / (FEATHER * side), 0, 1) ** 2
        total += share[..., None] * balanced[-1]
        weight += share
    invented = weight == 0
    total[~invented] /= weight[~invented, None]
    total, left = mend(total, invented) if mend else (total, invented)
    return Plate((inpaint(total, left) + 0.5).clip(0, 255).astype(np.uint8), invented, balanced)


def _clearance(mask: Array) -> Array:
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5).clip(0, 1e4)


def _resized(picture: Array, size: tuple[int, ...]) -> Array:
    return resized(picture.astype(np.float32), size)


def _most_typical(thumbnails: Array, free: Array) -> int:
    """The frame that differs least from the others."""

    def difference(index: int) -> float:
        both = free & free[index]
        return float(np.abs(thumbnails - thumbnails[index])[both].sum() / max(both.sum(), 1))

    return min(range(len(free)), key=difference)


def _gains(thumbnails: Array, free: Array, typical: int) -> Array:
    """Smooth factors that bring each frame to the typical one's light, less the robot's soft shadows in it."""
    pairs = zip(thumbnails, free & free[typical], strict=True)
    broad, local = np.stack([_light_ratio(each, thumbnails[typical], both) for each, both in pairs], axis=1)
    shade = np.minimum(np.quantile(local.mean(axis=3), 0.2, axis=0, method="lower"), 0)
    return np.exp(broad + local - blurred(shade, 2)[..., None]).astype(np.float32)


def _light_ratio(picture: Array, wanted: Array, both: Array) -> Array:
    """The broad and the local part of the log of `wanted / picture`, by channel, ignoring things that moved."""
    ratios = np.log((wanted + 2) / (picture + 2))
    fields = [np.broadcast_to(np.median(ratios[both], axis=0) if both.any() else 0, ratios.shape)]
    for sigma, tolerance in ((30, 0.2), (10, 0.2), (4, 0.15)):
        left = ratios - fields[-1]
        trust = (both * np.exp(-(left**2).mean(axis=2) / tolerance**2))[..., None]
        fields.append(fields[-1] + blurred(trust * left, sigma) / (blurred(trust, sigma)[..., None] + 0.03))
    return np.array([fields[1], fields[-1] - fields[1]])


def _votes(thumbnails: Array, free: Array, typical: int) -> list[Array]:
    """How much each frame counts, place by place: much where other frames agree, and where the typical one does.

    The decision is taken over a neighbourhood, so that a thing that was moved is there whole or not at all.
    """
    support = []
    for picture, seen in zip(thumbnails, free, strict=True):
        alike = np.exp(-((thumbnails - picture) ** 2).mean(axis=3) / CHANGED**2)
        says = (free & seen) * np.where(np.arange(len(free)) == typical, len(free) / 4 + 1, 1)[:, None, None]
        agreed, said = (says * alike).sum(axis=0), says.sum(axis=0)
        support.append(np.mean([blurred(agreed, sigma) / (blurred(said, sigma) + 1e-6) for sigma in (4, 12)], axis=0))
    best = np.max(support, axis=0)
    return [np.maximum(np.exp(80 * (each - best)), 1e-20) for each in support]

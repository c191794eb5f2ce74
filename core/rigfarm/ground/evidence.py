"""One camera's masks at one resolution, with their outlines."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import cv2
import numpy as np
from scipy.spatial import KDTree

from rigfarm.ground.lens import Lens
from rigfarm.model import Array, Camera, Floats

SPECK = 0.004
"""Blobs and holes below this share of a mask are noise."""
OUTLINE_POINTS = 350
TANGENT_SPAN = 3


@dataclass(frozen=True)
class Outline:
    """Pixels just inside a silhouette's edge. Where the picture ends is no edge."""

    pixels: Array
    normals: Floats
    """Outwards."""
    facing: float
    """How many pixels apart two edges that face at right angles count as, roughly."""

    @classmethod
    def of(cls, mask: Array, inner: Array, facing: float) -> Self:
        """The outline of a mask, within the pixels that are `inner`."""
        contours = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
        loops = [np.reshape(contour, (-1, 2)) for contour in contours if len(contour) > 4 * TANGENT_SPAN]
        if not loops:
            return cls(np.zeros((0, 2), int), np.zeros((0, 2)), facing)
        pixels = np.concatenate(loops, dtype=np.int64)
        along = np.concatenate([np.roll(loop, -TANGENT_SPAN, 0) - np.roll(loop, TANGENT_SPAN, 0) for loop in loops])
        kept = np.flatnonzero(inner[pixels[:, 1], pixels[:, 0]] & along.any(axis=1))
        normals = along[kept, ::-1] * (-1, 1) / np.hypot(*along[kept].T)[:, None]
        return cls(pixels[kept], normals, facing)

    def sample(self) -> Array:
        """The indices of a few hundred evenly spaced pixels."""
        return np.arange(0, len(self.pixels), 1 + len(self.pixels) // OUTLINE_POINTS)

    def nearest(self, other: "Outline", indices: Array) -> Array:
        """For some of another outline's pixels, the nearest of these that faces the same way."""
        return self._tree.query(other._features[indices])[1]

    @cached_property
    def _features(self) -> Floats:
        return np.hstack([self.pixels, self.facing * self.normals])

    @cached_property
    def _tree(self) -> Any:
        return KDTree(self._features, leafsize=24, balanced_tree=False, compact_nodes=False)


class Evidence:
    """Masks as a pinhole sees them, shrunk by `scale`."""

    def __init__(self, lens: Lens, straightened: Sequence[Array], scale: float) -> None:
        size = max(round(lens.pinhole.width * scale), 16), max(round(lens.pinhole.height * scale), 16)
        self.camera: Camera = lens.pinhole.resized(*size)
        self.known = _shrunk(lens.known, size) == 255
        self.masks = [_despeckled((_shrunk(mask, size) > 127) & self.known) for mask in straightened]
        self.size = size_of(self.masks)
        """The side of a square as large as a usual mask, in pixels."""
        self._inner = cv2.erode(self.known.view(np.uint8), np.ones((5, 5), np.uint8), borderValue=(0,)) > 0
        self.outlines = [self.outline(mask) for mask in self.masks]

    def outline(self, mask: Array) -> Outline:
        """The outline of any mask of this size."""
        return Outline.of(mask, self._inner, 0.1 * self.size)


def size_of(masks: Sequence[Array]) -> float:
    """The square root of the median area of the masks that are not empty."""
    areas = [area for mask in masks if (area := np.count_nonzero(mask))]
    return float(np.sqrt(np.median(areas))) if areas else 1.0


def overlap(a: Array, b: Array) -> float:
    """Intersection over union. Two empty masks agree."""
    union = np.count_nonzero(a | b)
    return np.count_nonzero(a & b) / union if union else 1.0


def _shrunk(mask: Array, size: tuple[int, int]) -> Array:
    return cv2.resize(mask.astype(np.uint8) * 255, size, interpolation=cv2.INTER_AREA)


def _despeckled(mask: Array) -> Array:
    least = SPECK * np.count_nonzero(mask)
    for value in (True, False):
        _, labels, stats, _ = cv2.connectedComponentsWithStats((mask == value).view(np.uint8), connectivity=4)
        specks = stats[:, cv2.CC_STAT_AREA] < least
        specks[0] = False
        mask = mask ^ specks[labels]
    return mask

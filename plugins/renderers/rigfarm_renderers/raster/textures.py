"""Images laid out for the kernels, each with its smaller levels."""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np

from rigfarm.model import Array, Image

LEVELS = 12
LARGEST = 2 ** (LEVELS - 1)
"""Texels a side. Larger textures are scaled down."""


def _levels(pixels: Array) -> list[Array]:
    levels = [pixels]
    while max(levels[-1].shape[:2]) > 1:
        height, width = levels[-1].shape[:2]
        levels.append(cv2.resize(levels[-1], (max(width // 2, 1), max(height // 2, 1)), interpolation=cv2.INTER_AREA))
    return levels


def paired(pattern: Array) -> tuple[Array, Array]:
    """The levels of a repeating square of bytes, and where each starts.

    Each element holds a texel and the one below it, so that 32 bits are all that bilinear filtering needs.
    """
    wrapped = [np.pad(level, (0, 1), mode="wrap").astype(np.uint16) for level in _levels(pattern)]
    levels = [(level[:-1] | level[1:] << 8).ravel() for level in wrapped]
    return np.concatenate(levels), np.cumsum([0, *map(len, levels[:-1])])


def packed(pixels: Array) -> Array:
    """H x W x 3 bytes as H x W words, red lowest."""
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA).view(np.int32)[..., 0]


def stored_size(image: Image) -> tuple[int, int]:
    """The width and height at which a texture is kept: powers of two."""
    height, width = (min(1 << (side - 1).bit_length(), LARGEST) for side in image.pixels.shape[:2])
    return width, height


@lru_cache(maxsize=8)
def _packed_levels(image: Image) -> list[Array]:
    shrinks = max(image.pixels.shape[:2]) > LARGEST
    pixels = cv2.resize(image.pixels, stored_size(image), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)
    return [packed(level) for level in _levels(pixels)]


def atlas(images: Sequence[Image | None]) -> tuple[Array, Array]:
    """`Surfaces.textures` and `Surfaces.texels`, for each part's texture."""
    texels, start = [np.zeros(1, np.int32)], 1
    places: dict[Image | None, list[tuple[int, int, int]]] = {None: [(0, 0, 0)] * LEVELS}
    for image in images:
        if image not in places:
            found = []
            for level in _packed_levels(image):
                found.append((start, level.shape[1].bit_length() - 1, level.shape[0].bit_length() - 1))
                texels.append(level.ravel())
                start += level.size
            places[image] = found + found[-1:] * (LEVELS - len(found))
    return np.array([places[image] for image in images], np.int64), np.concatenate(texels)

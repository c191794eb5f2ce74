"""Images laid out for the kernels, each with its smaller levels."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from rigfarm.model import Array, Image, Table, Vec2
from rigfarm.optics import Appearance, bake, grain_of

PATTERN_SIDE = 1024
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


class TopTexture(NamedTuple):
    """A table's surface, as the first fields of `Top`."""

    pattern: Array
    starts: Array
    side: int
    plane: int
    pattern_from_table: Array


def top_texture(table: Table, appearance: Appearance) -> TopTexture:
    """One pattern between the finish's two colours where that will do, since it is read three times as fast."""
    finish = appearance.table
    if appearance.top:
        return _photographed(appearance.top, table.size)
    cos, sin = np.multiply((np.cos(finish.angle), np.sin(finish.angle)), PATTERN_SIDE / finish.period)
    turned = np.array([[cos, sin], [-sin, cos]], np.float32)
    if finish.motif:
        return _in_color(bake(finish, PATTERN_SIDE).pixels, turned)
    return TopTexture(*paired(grain_of(finish, PATTERN_SIDE)), PATTERN_SIDE, 0, turned)


@lru_cache(maxsize=1)
def _photographed(top: Image, size: Vec2) -> TopTexture:
    """In a square that is somewhat larger than the table, so that its far edges do not blend with each other."""
    side = min(1 << (max(top.pixels.shape[:2]) - 1).bit_length(), LARGEST)
    density = 0.97 * side / max(size)
    width, height = (2 * max(round(each * density / 2), 1) for each in size)
    method = cv2.INTER_AREA if top.pixels.shape[1] > width else cv2.INTER_CUBIC
    across, down = (side - width) // 2, (side - height) // 2
    square = np.pad(cv2.resize(top.pixels, (width, height), interpolation=method), ((down,), (across,), (0,)), "edge")
    return _in_color(
        np.roll(square, side // 2, (0, 1)), np.diag([width / size[0], -height / size[1]]).astype(np.float32)
    )


def _in_color(pixels: Array, pattern_from_table: Array) -> TopTexture:
    planes, starts = zip(*(paired(plane) for plane in cv2.split(pixels)), strict=True)
    return TopTexture(np.concatenate(planes), starts[0], len(pixels), len(planes[0]), pattern_from_table)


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

"""The arrays that the rasteriser reads and writes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rigfarm.model import Array, Camera, Floats, Vec2

NEAR = 0.005
"""Metres from a camera within which nothing is drawn."""
SKIPPED, DRAWN, SCENERY = 0, 1, 2
"""The roles of a part in one drawing. Scenery is left out of the tiles that are marked `hidden`."""


class Packets(NamedTuple):
    """The triangles of many parts, each at one or more levels of detail. A part is one visual of a link."""

    corners: Array
    """Packets x 3 corners x 3 axes x 16 triangles, about the middle of the part's bounding box."""
    spans: Array
    """Parts x levels x 2: the first packet, and the one after the last."""
    errors: Array
    """For each level, the metres by which it may differ from the shape."""
    links: Array
    link_from_part: Array
    half_sizes: Array


class Tiles(NamedTuple):
    """An image of samples in tiles of 4 x 4 pixels, and the rasteriser's working space."""

    width: int
    height: int
    offsets: Array
    """Samples x 2: where a pixel is sampled, from its centre."""
    reach: np.float32
    samples: Array
    """Rows x columns x samples x 2 x 16: nearness (zero where empty), then the bits of a label.

    The label is a record where records are kept, else a link.
    """
    touched: Array
    """Rows x columns. The samples of other tiles are stale."""
    hidden: Array
    kept: Array
    """Rows x columns: the tiles that a drawing leaves as they are."""
    sources: Array
    """For each record, which is a triangle that took a sample: its part, and its place among all triangles."""
    weights: Array
    """Records x corners x 3: times (x, y, 1), a corner's barycentric weight over w."""
    setup: Array
    matrix: Array


def aligned(shape: Sequence[int], dtype: type = np.float32) -> Array:
    """Zeros that start on a cache line, so that sixteen lanes never straddle two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)


def make_tiles(width: int, height: int, offsets: Sequence[Vec2] = ((0.0, 0.0),), records: int = 0) -> Tiles:
    """Room for one image of up to four samples a pixel. `records` is zero, or no fewer than the triangles drawn."""
    if not 1 <= len(offsets) <= 4:
        raise ValueError(f"expected one to four samples a pixel, not {len(offsets)}")
    grid = (-(-height // 4), -(-width // 4))
    return Tiles(
        width=width,
        height=height,
        offsets=np.array(offsets, np.float32),
        reach=np.float32(np.abs(offsets).max()),
        samples=aligned((*grid, len(offsets), 2, 16)),
        touched=np.zeros(grid, np.uint8),
        hidden=np.zeros(grid, np.uint8),
        kept=np.zeros(grid, np.uint8),
        sources=np.empty((records, 2), np.int32),
        weights=np.empty((records, 3, 3), np.float64),
        setup=aligned((33, 16)),
        matrix=np.zeros((4, 4), np.float32),
    )


def pinhole(camera: Camera, world_from_camera: Floats) -> Floats:
    """The rasteriser's projection for a camera at one pose or at many, without its distortion."""
    projection = np.zeros(world_from_camera.shape)
    projection[..., :3, :3] = camera.K @ world_from_camera[..., :3, :3].swapaxes(-1, -2)
    projection[..., :3, 3:] = projection[..., :3, :3] @ -world_from_camera[..., :3, 3:]
    projection[..., 3, 3] = 1
    return projection

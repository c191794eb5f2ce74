"""Tiles inside large triangles, which fill close-ups, are shaded at their corners alone where those nearly agree.

The lanes are the four corners of each of four tiles side by side.
"""

import numpy as np

from rigfarm.model import Array
from rigfarm.optics import Tiles
from rigfarm.optics import lanes as v
from rigfarm.optics.lanes import Lanes, inline, kernel
from rigfarm_renderers.raster.inputs import DENSITY, SAMPLES, Eye, Lamps, Surfaces
from rigfarm_renderers.raster.resolve import COUNT, pack_color
from rigfarm_renderers.raster.sampling import mix, row_at
from rigfarm_renderers.raster.surfaces import shade_surfaces
from rigfarm_renderers.raster.tabletop import vignette

ALIKE = 16
"""The most by which the corners' sRGB may differ, summed along two sides and a diagonal."""
MAGNIFIED = 0.7
"""The most texels a pixel, so that no line of a texture can slip between the corners."""
TILE = 32 * COUNT
# Clockwise from the top left, each corner pixel's sample that is furthest out.
_PIXELS = np.array([0, 3, 15, 12])
TOP_LEFT, TOP_RIGHT, BOTTOM_RIGHT, BOTTOM_LEFT = _CORNERS = (32 * np.arange(4) + _PIXELS).tolist()
PLACES = (TILE * v.TILE_Y + np.tile(_CORNERS, 4)).astype(np.int32)
CORNER_X = (4 * v.TILE_Y + np.tile(_PIXELS % 4 + np.array(SAMPLES)[:, 0], 4)).astype(np.float32)
CORNER_Y = np.tile(_PIXELS // 4 + np.array(SAMPLES)[:, 1], 4).astype(np.float32)


@inline
def _plain(tiles: Tiles, eye: Eye, row: int, column: int, backs: int) -> bool:
    """Whether every sample of a tile shows one of the triangles at its corners."""
    at = (row * tiles.touched.shape[1] + column) * TILE
    a, b = v.repeat(tiles.samples, at + 16 + TOP_LEFT), v.repeat(tiles.samples, at + 16 + TOP_RIGHT)
    c, d = v.repeat(tiles.samples, at + 16 + BOTTOM_RIGHT), v.repeat(tiles.samples, at + 16 + BOTTOM_LEFT)
    plane = v.spread(0.0)
    if tiles.hidden[row, column]:
        plane = row_at(eye.table, 2, v.load(v.TILE_X, 0) + 4 * column, v.load(v.TILE_Y, 0) + 4 * row)
        plane += abs(eye.table[2, 0]) + abs(eye.table[2, 1])
    for sample in range(COUNT):
        label = v.float_bits(v.load(tiles.samples, at + 32 * sample + 16))
        known = (label == v.float_bits(a)) | (label == v.float_bits(b))
        known |= (label == v.float_bits(c)) | (label == v.float_bits(d))
        if v.which(known & (label >= backs) & (v.load(tiles.samples, at + 32 * sample) > plane)) != 0xFFFF:
            return False
    return True


@inline
def _magnified(tiles: Tiles, surfaces: Surfaces, eye: Eye, records: Lanes, nearness: Lanes, first: int) -> bool:
    for lane in range(first, first + 4):
        part = np.uint32(tiles.sources[np.uint32(v.pick(records, lane)), 0])
        if surfaces.materials[part, DENSITY] > MAGNIFIED * eye.focal * v.pick(nearness, lane):
            return False
    return True


@inline
def _across_tile(values: Lanes, first: int) -> tuple[Lanes, float]:
    """One channel between a tile's corners, and how much those differ."""
    a, b, c, d = v.pick(values, first), v.pick(values, first + 1), v.pick(values, first + 2), v.pick(values, first + 3)
    across, down = (v.load(v.TILE_X, 0) + 0.25) * (1 / 3.5), (v.load(v.TILE_Y, 0) + 0.25) * (1 / 3.5)
    return mix(mix(a, b, across), mix(d, c, across), down), abs(a - b) + abs(a - d) + abs(a - c)


@kernel
def shade_smooth(tiles: Tiles, surfaces: Surfaces, eye: Eye, lamps: Lamps, backs: int, pixels: Array) -> None:
    """Shade the smooth tiles, and mark them as kept."""
    rows, columns = tiles.touched.shape
    for row in range(rows):
        for first in range(0, columns - 3, 4):
            wanted = count = 0
            for k in range(4):
                if tiles.touched[row, first + k] > tiles.kept[row, first + k] and _plain(
                    tiles, eye, row, first + k, backs
                ):
                    wanted, count = wanted | 15 << 4 * k, count + 1
            if count < 2:
                continue
            at, places = (row * columns + first) * TILE, v.load(PLACES, 0)
            nearness = v.gather(tiles.samples, at, places)
            records = v.float_bits(v.gather(tiles.samples, at + 16, places))
            for k in range(4):
                if wanted >> 4 * k & 1 and not _magnified(tiles, surfaces, eye, records, nearness, 4 * k):
                    wanted ^= 15 << 4 * k
            if not wanted:
                continue
            x, y = v.load(CORNER_X, 0) + 4 * first, v.load(CORNER_Y, 0) + 4 * row
            lit, dimming = (
                shade_surfaces(tiles, surfaces, eye, lamps, records, wanted, (x, y, nearness)),
                vignette(eye, x, y),
            )
            for k in range(4):
                if wanted >> 4 * k & 1:
                    red, green = _across_tile(lit[0] * dimming, 4 * k), _across_tile(lit[1] * dimming, 4 * k)
                    blue = _across_tile(lit[2] * dimming, 4 * k)
                    if max(red[1], green[1], blue[1]) < ALIKE:
                        words = pack_color((red[0], green[0], blue[0], v.spread(0.0)))
                        v.store_tile(pixels, (row * columns * 4 + first + k) * 4, columns * 4, words)
                        tiles.kept[row, first + k] = 1

"""Shades the table's surface as a plane, with no triangles. What changes slowly is worked out once a tile."""

import numpy as np

from rigfarm.model import Array
from rigfarm.optics import Tiles
from rigfarm.optics import lanes as v
from rigfarm.optics.lanes import Lanes, inline, kernel
from rigfarm_renderers.raster.inputs import VARNISH, Eye, Lamps, Top
from rigfarm_renderers.raster.sampling import Triple, locate, mix_bytes, row_at
from rigfarm_renderers.raster.surfaces import highlight

GAIN, SHEEN, LEVEL, SHADE = 0, 1, 2, 3
"""The planes of `Top.survey`."""
EVEN = 0.025
"""A tile whose corners differ less in shade takes it from them alone."""


@inline
def vignette(eye: Eye, x: Lanes, y: Lanes) -> Lanes:
    """What the lens leaves of a pixel's sRGB."""
    dx, dy = x - eye.vignette[0], y - eye.vignette[1]
    return np.float32(1) - (dx * dx + dy * dy) * eye.vignette[2]


@inline
def _covered(eye: Eye, lamps: Lamps, x: Lanes, y: Lanes) -> Lanes:
    """Whether the tiles about these points lie wholly on the table."""
    m, inside = eye.table, x >= 0
    for axis in range(2):
        for side in (np.float32(-1), np.float32(1)):
            half = lamps.half_table[axis]
            a, b, c = (
                half * m[2, 0] + side * m[axis, 0],
                half * m[2, 1] + side * m[axis, 1],
                half * m[2, 2] + side * m[axis, 2],
            )
            inside &= x * a + y * b + c > 2 * (abs(a) + abs(b))
    return inside


@inline
def _level(eye: Eye, top: Top, px: Lanes, py: Lanes, depth: Lanes) -> Lanes:
    m = eye.table
    ax, ay, bx, by = m[0, 0] - px * m[2, 0], m[1, 0] - py * m[2, 0], m[0, 1] - px * m[2, 1], m[1, 1] - py * m[2, 1]
    density = top.pattern_from_table[0, 0] ** 2 + top.pattern_from_table[0, 1] ** 2
    squared = (ax * ax + ay * ay + bx * bx + by * by) * depth * depth * (0.75 * density)
    return v.lesser((v.float_bits(v.greater(squared, 1)) >> 23) - 127 >> 1, len(top.starts) - 1)


@inline
def _sheen(eye: Eye, lamps: Lamps, top: Top, x: Lanes, y: Lanes) -> Lanes:
    """What reflections add to the table's sRGB."""
    ray = row_at(eye.rays, 0, x, y), row_at(eye.rays, 1, x, y), row_at(eye.rays, 2, x, y)
    scale = 0 - v.inverse_sqrt(ray[0] * ray[0] + ray[1] * ray[1] + ray[2] * ray[2])
    view = ray[0] * scale, ray[1] * scale, v.greater(ray[2] * scale, 0)
    grazing = (1 - view[2]) * (1 - view[2])
    lamp = highlight(lamps.key, view, top.roughness) + highlight(lamps.fill, view, top.roughness)
    mirrored = lamp * VARNISH + grazing * grazing * ((1 - top.roughness) * lamps.sky[1])
    return (v.sqrt(mirrored + top.brightness) - np.sqrt(top.brightness)) * 235


@inline
def on_table(eye: Eye, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    """Where pixels meet the table's plane; far away for those above its horizon."""
    depth = 1 / v.greater(row_at(eye.table, 2, x, y), 1e-4)
    return row_at(eye.table, 0, x, y) * depth, row_at(eye.table, 1, x, y) * depth


@inline
def _shade_at(lamps: Lamps, px: Lanes, py: Lanes) -> Lanes:
    """What shadows leave of the table's sRGB, from 0 to 1."""
    m = lamps.shade_from_table
    at, across, down = locate(lamps.shade, px * m[0, 0] + m[0, 1], py * m[1, 0] + m[1, 1])
    block = v.gather(lamps.shade, 0, at)
    return mix_bytes(block, across, down) * (1 / 255)


@kernel
def survey(tiles: Tiles, eye: Eye, lamps: Lamps, top: Top, shade_only: bool) -> None:
    """Fill `top.survey`, and mark the tiles where the table hides the room."""
    rows, columns = tiles.hidden.shape
    _, height, stride = top.survey.shape
    steps, plane = v.load(v.TILE_X, 0) * 4 + v.load(v.TILE_Y, 0) * 16, height * stride
    for row in range(height):
        for first in range(0, stride, 16):
            x, y, at = steps + (4 * first + 1.5), v.spread(4 * row + 1.5), row * stride + first
            px, py = on_table(eye, x - 1.5, y - 1.5)
            v.store(top.survey, SHADE * plane + at, _shade_at(lamps, px, py))
            covered = v.which(_covered(eye, lamps, x, y))
            for lane in range(min(16, columns - first) if row < rows else 0):
                tiles.hidden[row, np.uint32(first + lane)] = covered >> lane & 1
            if not shade_only:
                dx, dy = px - top.pool[0], py - top.pool[1]
                gain = vignette(eye, x, y) * (0.75 + 0.25 / (1 + (dx * dx + dy * dy) * top.pool[2]))
                depth = 1 / v.greater(row_at(eye.table, 2, x, y), 0.01)
                v.store(top.survey, GAIN * plane + at, gain)
                v.store(top.survey, SHEEN * plane + at, _sheen(eye, lamps, top, x, y) * gain)
                v.store(top.survey, LEVEL * plane + at, _level(eye, top, px, py, depth) + 0.0)


@kernel
def release_reshaded(kept: Array, shades: Array, before: Array) -> None:
    """Stop keeping the tiles at whose corners the shade has changed."""
    for row in range(kept.shape[0]):
        marks, upper, lower, was_upper, was_lower = (
            kept[row],
            shades[row],
            shades[row + 1],
            before[row],
            before[row + 1],
        )
        for k in range(len(marks)):
            left = (upper[k] == was_upper[k]) & (lower[k] == was_lower[k])
            marks[k] &= left & (upper[k + 1] == was_upper[k + 1]) & (lower[k + 1] == was_lower[k + 1])


@inline
def corner_shades(top: Top, row: int, column: int) -> tuple[float, float, float, float]:
    """The shade at a tile's corners, row by row."""
    upper, lower = top.survey[SHADE, np.uint32(row)], top.survey[SHADE, np.uint32(row + 1)]
    left, right = np.uint32(column), np.uint32(column + 1)
    return upper[left], upper[right], lower[left], lower[right]


@inline
def tile_shade(eye: Eye, lamps: Lamps, top: Top, row: int, column: int, x: Lanes, y: Lanes) -> Lanes:
    """What shadows leave of the table's sRGB in one tile, from 0 to 1."""
    a, b, c, d = corner_shades(top, row, column)
    if abs(a - d) + abs(b - c) + abs(a - b) < EVEN:
        return v.load(v.TILE_X, 0) * ((b - a) * np.float32(0.25)) + (
            v.load(v.TILE_Y, 0) * ((c - a) * np.float32(0.25)) + a
        )
    px, py = on_table(eye, x, y)
    return _shade_at(lamps, px, py)


@inline
def shade_top(lamps: Lamps, top: Top, row: int, column: int, px: Lanes, py: Lanes) -> Triple:
    """The table's sRGB in one tile, before shadows."""
    i, j = np.uint32(row), np.uint32(column)
    gain, sheen, level = top.survey[GAIN, i, j], top.survey[SHEEN, i, j], np.uint32(top.survey[LEVEL, i, j])
    m, side = top.pattern_from_table, top.side >> level
    scale = np.float32(side) / np.float32(top.side)
    x = px * (m[0, 0] * scale) + (py * (m[0, 1] * scale) - 0.5)
    y = px * (m[1, 0] * scale) + (py * (m[1, 1] * scale) - 0.5)
    left, upper = v.floor(x), v.floor(y)
    at = (v.truncate(upper) & side - 1) * (side + 1) + (v.truncate(left) & side - 1)
    start, across, down = top.starts[level], x - left, y - upper
    red = green = blue = mix_bytes(v.gather(top.pattern, start, at), across, down) * gain
    if top.plane:
        green = mix_bytes(v.gather(top.pattern, start + top.plane, at), across, down) * gain
        blue = mix_bytes(v.gather(top.pattern, start + 2 * top.plane, at), across, down) * gain
    return (
        red * top.colors[1, 0] + (top.colors[0, 0] * gain + sheen * lamps.tint[0]),
        green * top.colors[1, 1] + (top.colors[0, 1] * gain + sheen * lamps.tint[1]),
        blue * top.colors[1, 2] + (top.colors[0, 2] * gain + sheen * lamps.tint[2]),
    )

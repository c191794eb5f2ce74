"""The key light's shadows, drawn once a step for all cameras.

Both maps look along the light, and name a point by where its shadow falls on the table's plane. Robots and objects
receive a variance shadow map of the highest surfaces. The table has a map of its own, made from the lowest surfaces:
each is blurred in proportion to its height, so a shadow is crisp where a thing stands and soft under a raised arm.
"""

import cv2
import numpy as np

from rigfarm.model import Array, Floats
from rigfarm.optics import Tiles, make_tiles
from rigfarm.optics import lanes as v
from rigfarm.optics.lanes import kernel
from rigfarm_renderers.raster.sampling import rank
from rigfarm_renderers.raster.stage import Stage
from rigfarm_renderers.raster.surfaces import NORMAL_OFFSET

TABLE_TEXELS, BLOCKER_TEXELS = 200_000, 50_000
FINEST_TEXEL = 0.0015
BLURS = (1.0, 3.2, 6.0, 12.0, 24.0)
"""The deviation of each layer of the table's map, in texels. All but the first have one value a tile."""
CONTACT = (0.3, 0.3, 0.22, 0.18, 0.3)
"""The share of the room's light that each layer takes, under something that is as low as the layer is wide."""
CEILING = 6.0
"""Metres above and below the table within which things cast shadows."""
LEAST_ELEVATION = 0.2
"""The sine of the lowest angle from which shadows are cast."""
BOUNCE = 0.85
"""How much of the lost light stays lost: lit things nearby give some back."""
BEYOND = 0.12
"""Metres past the model's table over which shadows fade in a photograph, whose own table may well go on."""


class _Map:
    """A rectangle of the table's plane, in whole tiles."""

    def __init__(self, low: Floats, high: Floats, texels: int, slope: Floats, from_above: bool) -> None:
        size = np.maximum(high - low, 0.05)
        counts = np.ceil(size / max(np.sqrt(size.prod() / texels), FINEST_TEXEL) / 4).astype(int) * 4
        self.texel = float((size / counts).max())
        self.tiles = make_tiles(int(counts[0]), int(counts[1]))
        # Seen from above the image is mirrored, which decides the sides of triangles that are drawn.
        scale = counts / size * (1, -1 if from_above else 1)
        start = (low[0], low[1] + size[1] if from_above else low[1])
        self.projection = np.array([[0.0] * 4, [0.0] * 4, [0, 0, 0, 1], [0, 0, 1 if from_above else -1, CEILING]])
        self.projection[:2] = np.column_stack([np.diag(scale), -scale * slope, -scale * start - 0.5])


class Shadows:
    """`blockers` and `shade`, as `Lamps` describes them, for one step at a time."""

    def __init__(self, stage: Stage) -> None:
        self._stage, lighting = stage, stage.appearance.lighting
        key = stage.direction(lighting.key)
        slope = key[:2] / max(key[2], LEAST_ELEVATION)
        low, high = stage.footprint(slope)
        self._above = _Map(low - 0.03, high + 0.03, BLOCKER_TEXELS, slope, from_above=True)
        reach = stage.half_size + (BEYOND if stage.appearance.plates and stage.appearance.table_in_plates else 0)
        low, high = np.clip([low - 0.12, high + 0.12], -reach, reach)
        self._below = _Map(low, high, TABLE_TEXELS, slope, from_above=False)
        direct, level = lighting.key.strength * max(key[2], 0), max(stage.level_light, 1e-6)
        penumbra = 0.5 * lighting.key.softness / max(key[2], LEAST_ELEVATION) ** 1.5
        self._weights = np.array([direct / level, 1 - direct / level, penumbra, 1 / self._below.texel], np.float32)
        self._curve = np.round(255 * (1 - BOUNCE * np.arange(256) / 255) ** (1 / 2.2)).astype(np.uint8)
        rows, columns = self._below.tiles.touched.shape
        self._fine = np.zeros((4 * rows, 4 * columns), np.float32)
        self._coarse = np.zeros((len(BLURS) - 1, rows, columns), np.float32)
        self._moments = np.zeros((3, self._above.tiles.height, self._above.tiles.width), np.float32)
        self._blurred = np.zeros_like(self._moments)
        self.blockers = np.zeros(self._moments.shape[1:], np.int32)
        self.blockers_from_table = self._above.projection[:2].astype(np.float32)
        # A border without shadow stands for everything beyond the map.
        self.shade = np.full((4 * rows + 3, 4 * columns + 2), 0xFFFF, np.uint16)
        m = self._below.projection
        self.shade_from_table = np.array([[m[0, 0], m[0, 3] + 1], [m[1, 1], m[1, 3] + 1]], np.float32)
        self._fade = _fading(m, self._fine.shape, reach) if (reach > stage.half_size).any() else None
        self.relit = np.ones(len(stage.owners), np.bool_)
        """For each part, whether the blockers that it reads have changed since the step before."""
        self._reach = NORMAL_OFFSET * (1 + np.abs(slope).max()) * np.abs(self._above.projection.diagonal()[:2]).max()

    def cast(self, step: int) -> None:
        """Draw both maps. Steps come in order, from the first."""
        stage, above = self._stage, self._above
        for each, coarseness in ((above, 1.5), (self._below, 2.5)):
            if step:
                stage.keep_undisturbed(each.tiles, step, each.projection, stage.moved[step])
            stage.shapes.rasterize(
                each.tiles, stage.poses[step], each.projection, coarseness * each.texel, stage.casters
            )
        _take_moments(self._above.tiles, self._moments)
        for moment, blurred in zip(self._moments, self._blurred, strict=True):
            cv2.GaussianBlur(moment, (5, 5), 1.25, dst=blurred)
        before = self.blockers.copy()
        _pack_moments(self._blurred, self.blockers)
        rows, columns = above.tiles.kept.shape
        same = (before == self.blockers).view(np.uint32).reshape(rows, 4, columns) == 0x01010101
        unchanged = above.tiles._replace(kept=same.all(axis=1).view(np.uint8))
        self.relit = stage.shapes.disturbed(unchanged, stage.poses[step], above.projection, self._reach + 1)
        self._shade_table()

    def _shade_table(self) -> None:
        _sort_by_height(self._below.tiles, self._weights, self._fine, self._coarse)
        # Widest first, since each blur also widens the layers before it.
        darkness = np.zeros_like(self._coarse[0])
        for layer in range(len(BLURS) - 1, 0, -1):
            later = BLURS[layer - 1] if layer > 1 else 2.1
            deviation = np.sqrt(BLURS[layer] ** 2 - later**2) / 4
            size = 2 * round(2.5 * deviation) + 1
            darkness = cv2.GaussianBlur(darkness + self._coarse[layer - 1], (size, size), deviation)
        spread = cv2.resize(cv2.convertScaleAbs(darkness), self._fine.shape[::-1], interpolation=cv2.INTER_LINEAR)
        blurred = cv2.GaussianBlur(cv2.add(spread, cv2.convertScaleAbs(self._fine)), (5, 5), 0)
        if self._fade is not None:
            blurred = cv2.multiply(blurred, self._fade, scale=1 / 255)
        _pair_rows(cv2.LUT(blurred, self._curve), self.shade)


def _fading(projection: Floats, shape: tuple[int, ...], reach: Floats) -> Array:
    """For each texel of the table's map, how much of a shadow is kept, up to 255."""
    x, y = ((np.arange(count) - projection[k, 3]) / projection[k, k] for k, count in enumerate(shape[::-1]))
    across, down = (((limit - np.abs(each)) / BEYOND).clip(0, 1) for limit, each in zip(reach, (x, y), strict=True))
    return (255 * np.outer(down, across)).round().astype(np.uint8)


@kernel
def _take_moments(tiles: Tiles, moments: Array) -> None:
    rows, columns = tiles.touched.shape
    for row in range(rows):
        for column in range(columns):
            if tiles.kept[row, column]:
                continue
            covered = height = v.spread(0.0)
            if tiles.touched[row, column]:
                nearness = v.load(tiles.samples, (row * columns + column) * 32)
                covered, height = v.where(nearness > 0, 1.0, 0.0), rank(nearness - CEILING)
            for power, moment in enumerate((covered, covered * height, covered * height * height)):
                v.store_tile(
                    moments, (power * rows * columns * 4 + row * columns * 4 + column) * 4, columns * 4, moment
                )


@kernel
def _pack_moments(moments: Array, blockers: Array) -> None:
    """Empty texels do not count: the table far below would let light leak in along every outline."""
    for at in range(0, blockers.size, 16):
        scale = 1 / (v.load(moments, at) + 1e-6)
        mean, square = v.load(moments, at + blockers.size) * scale, v.load(moments, at + 2 * blockers.size) * scale
        v.store(blockers, at, v.truncate(mean) | v.truncate(v.sqrt(v.greater(square - mean * mean, 0))) << 16)


@kernel
def _sort_by_height(tiles: Tiles, weights: Array, fine: Array, coarse: Array) -> None:
    """Share out the light that each texel's blocker takes, up to 255, among the layers."""
    direct, ambient, penumbra, density = weights[0], weights[1], weights[2], weights[3]
    rows, columns = tiles.touched.shape
    for row in range(rows):
        for column in range(columns):
            if tiles.kept[row, column]:
                continue
            corner = (row * columns * 4 + column) * 4
            if not tiles.touched[row, column]:
                v.store_tile(fine, corner, columns * 4, v.spread(0.0))
                for layer in range(len(BLURS) - 1):
                    coarse[layer, row, column] = 0
                continue
            nearness = v.load(tiles.samples, (row * columns + column) * 32)
            blocked = v.where((nearness > 0) & (nearness < CEILING + 0.01), 255.0, 0.0)
            height, left = v.greater(CEILING - nearness, 0) * density, v.spread(1.0)
            for layer in range(len(BLURS)):
                wider = v.spread(0.0)
                if layer + 1 < len(BLURS):
                    wider = v.clamp((height * penumbra - BLURS[layer]) * (1 / (BLURS[layer + 1] - BLURS[layer])), 0, 1)
                low = v.greater(1 - height * (0.15 / BLURS[layer]), 0)
                taken, left = blocked * ((left - wider) * direct + low * (CONTACT[layer] * ambient)), wider
                if layer:
                    coarse[layer - 1, row, column] = v.total(taken) / 16
                else:
                    v.store_tile(fine, corner, columns * 4, taken)


@kernel
def _pair_rows(values: Array, shade: Array) -> None:
    """Write an image inside a border of 255, as `paired` rows."""
    height, width = values.shape
    for row in range(height + 1):
        upper, lower, out = values[max(row - 1, 0)], values[min(row, height - 1)], shade[row, 1:]
        border = (0xFF if row == 0 else 0) | (0xFF00 if row == height else 0)
        for column in range(width):
            out[column] = upper[column] | np.uint16(lower[column]) << 8 | border

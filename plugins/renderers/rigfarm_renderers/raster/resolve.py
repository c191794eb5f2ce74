"""From samples to pixels. A pixel is a blend of at most two fragments: the nearest, and the furthest other one.

Pixels are packed sRGB, red lowest. Their fourth byte is the share of a photograph that is still to be added.
"""

from rigfarm.model import Array
from rigfarm.optics import Tiles
from rigfarm.optics import lanes as v
from rigfarm.optics.lanes import Lanes, inline, kernel
from rigfarm_renderers.raster.inputs import SAMPLES, Eye, Lamps, Surfaces, Top
from rigfarm_renderers.raster.sampling import row_at
from rigfarm_renderers.raster.surfaces import shade_surfaces
from rigfarm_renderers.raster.tabletop import corner_shades, on_table, shade_top, tile_shade, vignette

BACK, VOID = -1, -2
"""Labels beside the records: the table's surface or the still layer, and nothing at all."""
ONLY_PHOTOGRAPH = -1 << 24
COUNT = len(SAMPLES)
Color = tuple[Lanes, Lanes, Lanes, Lanes]
Fragment = tuple[Lanes, Lanes, Lanes, Lanes]
"""A label, x, y and nearness."""


@inline
def _choose(test: Lanes, a: Fragment, b: Fragment) -> Fragment:
    return v.where(test, a[0], b[0]), v.where(test, a[1], b[1]), v.where(test, a[2], b[2]), v.where(test, a[3], b[3])


@inline
def _sample(tiles: Tiles, at: int, index: int, x: Lanes, y: Lanes) -> Fragment:
    label, nearness = v.float_bits(v.load(tiles.samples, at + 32 * index + 16)), v.load(tiles.samples, at + 32 * index)
    return label, x + tiles.offsets[index, 0], y + tiles.offsets[index, 1], nearness


@inline
def _relabel(tiles: Tiles, eye: Eye, at: int, x: Lanes, y: Lanes, on_top: bool, empty: int, backs: int) -> int:
    """Put the table's plane among a tile's samples. The result's bits are the pixels whose samples differ."""
    first, mixed = v.spread(0), 0
    for index in range(COUNT):
        label, sx, sy, nearness = _sample(tiles, at, index, x, y)
        plane = row_at(eye.table, 2, sx, sy) if on_top else v.spread(0.0)
        label = v.where(nearness > plane, v.where(label < backs, BACK, label), empty)
        v.store(tiles.samples, at + 32 * index, v.greater(nearness, plane))
        v.store(tiles.samples, at + 32 * index + 16, v.bits_float(label))
        first = first if index else label
        mixed |= v.which(label != first)
    return mixed


@inline
def _whole(tiles: Tiles, at: int, x: Lanes, y: Lanes) -> Fragment:
    """The fragment at the centre of pixels that one surface fills."""
    a, b = _sample(tiles, at, 0, x, y), _sample(tiles, at, COUNT // 2, x, y)
    return a[0], x, y, (a[3] + b[3]) * 0.5


@inline
def _split(tiles: Tiles, at: int, x: Lanes, y: Lanes) -> tuple[Fragment, Fragment, Lanes]:
    """Each pixel's two fragments, and the share of the further."""
    near = _sample(tiles, at, 0, x, y)
    for index in range(1, COUNT):
        sample = _sample(tiles, at, index, x, y)
        near = _choose(sample[3] > near[3], sample, near)
    far = near[0], x, y, v.spread(1e9)
    for index in range(COUNT):
        sample = _sample(tiles, at, index, x, y)
        far = _choose((sample[0] != near[0]) & (sample[3] < far[3]), sample, far)
    share, middle = v.spread(0.0), (near[3] + far[3]) * 0.5
    for index in range(COUNT):
        label, _, _, nearness = _sample(tiles, at, index, x, y)
        share += v.where((label != near[0]) & (nearness <= middle), 1 / COUNT, 0.0)
    return _choose(share > 0, near, _whole(tiles, at, x, y)), far, share


@inline
def _back(eye: Eye, lamps: Lamps, top: Top, still: Array, row: int, column: int, x: Lanes, y: Lanes) -> Color:
    shade = tile_shade(eye, lamps, top, row, column, x, y)
    if len(still):
        word = v.load(still, (row * still.shape[1] + column) * 16)
        return (word & 255) * shade, (word >> 8 & 255) * shade, (word >> 16 & 255) * shade, (word >> 24) * shade
    px, py = on_table(eye, x, y)
    red, green, blue = shade_top(lamps, top, row, column, px, py)
    return red * shade, green * shade, blue * shade, v.spread(0.0)


@inline
def _byte(value: Lanes) -> Lanes:
    return v.truncate(v.clamp(value + 0.5, 0, 255))


@inline
def pack_color(color: Color) -> Lanes:
    """Four channels up to 255, rounded into one word."""
    return _byte(color[0]) | _byte(color[1]) << 8 | _byte(color[2]) << 16 | _byte(color[3]) << 24


@kernel
def fill_bare(tiles: Tiles, eye: Eye, lamps: Lamps, top: Top, still: Array, pixels: Array) -> None:
    """Shade the tiles that no triangle reached. `still` is a fixed camera's unchanging layer by tiles, or empty."""
    rows, columns = tiles.touched.shape
    tile_x, tile_y = v.load(v.TILE_X, 0), v.load(v.TILE_Y, 0)
    for row in range(rows):
        for column in range(columns):
            if tiles.touched[row, column] | tiles.kept[row, column]:
                continue
            a, b, c, d = corner_shades(top, row, column)
            if len(still) and a + b + c + d > 3.99:
                words = v.load(still, (row * columns + column) * 16)
            elif len(still) or tiles.hidden[row, column]:
                words = pack_color(_back(eye, lamps, top, still, row, column, tile_x + 4 * column, tile_y + 4 * row))
            else:
                words = v.spread(ONLY_PHOTOGRAPH)
            v.store_tile(pixels, (row * columns * 4 + column) * 4, columns * 4, words)


@kernel
def resolve(
    tiles: Tiles, surfaces: Surfaces, eye: Eye, lamps: Lamps, top: Top, still: Array, backs: int, pixels: Array
) -> None:
    """Shade the other tiles. The first `backs` records are shown as the still layer, or else as the table's surface."""
    rows, columns = tiles.touched.shape
    tile_x, tile_y, zero = v.load(v.TILE_X, 0), v.load(v.TILE_Y, 0), v.spread(0.0)
    for row in range(rows):
        for column in range(columns):
            if tiles.kept[row, column] or not tiles.touched[row, column]:
                continue
            x, y, on_top = tile_x + 4 * column, tile_y + 4 * row, tiles.hidden[row, column] != 0
            at = (row * columns + column) * COUNT * 32
            if _relabel(tiles, eye, at, x, y, on_top, BACK if on_top or len(still) else VOID, backs):
                near, far, share = _split(tiles, at, x, y)
            else:
                near = far = _whole(tiles, at, x, y)
                share = zero
            red = green = blue = photo = back = zero
            for layer in range(2 if v.which(share > 0) else 1):
                (label, sx, sy, nearness), weight = (far, share) if layer else (near, 1 - share)
                back += v.where(label == BACK, weight, 0)
                photo += v.where(label == VOID, weight * 255, 0)
                pending = v.which((label >= 0) & (weight > 0))
                if pending:
                    lit = shade_surfaces(tiles, surfaces, eye, lamps, label, pending, (sx, sy, nearness))
                    weight = v.where(label >= 0, weight * vignette(eye, x, y), 0)
                    red, green, blue = red + lit[0] * weight, green + lit[1] * weight, blue + lit[2] * weight
            if v.which(back > 0):
                color = _back(eye, lamps, top, still, row, column, x, y)
                red, green, blue = red + color[0] * back, green + color[1] * back, blue + color[2] * back
                photo += color[3] * back
            v.store_tile(pixels, (row * columns * 4 + column) * 4, columns * 4, pack_color((red, green, blue, photo)))


@kernel
def add_photograph(pixels: Array, photograph: Array) -> None:
    """Add to each pixel its share of a photograph. Both are flat, and padded to a multiple of sixteen."""
    for at in range(0, len(pixels), 16):
        drawn, seen = v.load(pixels, at), v.load(photograph, at)
        share = (drawn >> 24) * (1 / 255)
        red, green = (drawn & 255) + (seen & 255) * share, (drawn >> 8 & 255) + (seen >> 8 & 255) * share
        v.store(pixels, at, pack_color((red, green, (drawn >> 16 & 255) + (seen >> 16 & 255) * share, v.spread(0.0))))

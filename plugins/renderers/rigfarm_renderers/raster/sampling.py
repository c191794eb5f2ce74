"""Filtered look-ups, sixteen at a time."""

from rigfarm.model import Array
from rigfarm.optics import lanes as v
from rigfarm.optics.lanes import Lanes, inline

Triple = tuple[Lanes, Lanes, Lanes]
Block = tuple[Lanes, Lanes, Lanes, Lanes]


@inline
def row_at(matrix: Array, row: int, x: Lanes, y: Lanes) -> Lanes:
    """One row of a matrix, times (x, y, 1)."""
    return x * matrix[row, 0] + (y * matrix[row, 1] + matrix[row, 2])


@inline
def rank(height: Lanes) -> Lanes:
    """Heights from 0 to 65,000, the great ones close together, so that light leaks little round a raised arm."""
    return 65000 - 65000 * 0.15 / (v.greater(height, 0) + 0.15)


@inline
def mix(a: Lanes, b: Lanes, share: Lanes) -> Lanes:
    """From `a` at 0 to `b` at 1."""
    return a + (b - a) * share


@inline
def mix_bytes(block: Lanes, across: Lanes, down: Lanes) -> Lanes:
    """Interpolate in the 2 x 2 bytes that one gather fetches from `paired` rows."""
    return mix(mix(block & 255, block >> 16 & 255, across), mix(block >> 8 & 255, block >> 24, across), down)


@inline
def mix_fields(block: Block, shift: int, mask: int, across: Lanes, down: Lanes) -> Lanes:
    """Interpolate one field of 2 x 2 packed words, given row by row."""
    upper = mix(block[0] >> shift & mask, block[1] >> shift & mask, across)
    return mix(upper, mix(block[2] >> shift & mask, block[3] >> shift & mask, across), down)


@inline
def fetch(words: Array, start: int, places: Block, wanted: int) -> Block:
    """Four gathers, or four plain loads where the lanes that are `wanted` agree, as they do in a close-up."""
    lane = v.lowest_bit(wanted)
    if v.which(places[0] != v.pick(places[0], lane)) & wanted:
        return (
            v.gather(words, start, places[0]),
            v.gather(words, start, places[1]),
            v.gather(words, start, places[2]),
            v.gather(words, start, places[3]),
        )
    return (
        v.repeat(words, start + v.pick(places[0], lane)),
        v.repeat(words, start + v.pick(places[1], lane)),
        v.repeat(words, start + v.pick(places[2], lane)),
        v.repeat(words, start + v.pick(places[3], lane)),
    )


@inline
def locate(image: Array, x: Lanes, y: Lanes) -> Triple:
    """The flat index of the 2 x 2 block round a point that is held inside an image, and the point's place in it."""
    height, width = image.shape
    x, y = v.clamp(x, 0, width - 1.01), v.clamp(y, 0, height - 1.01)
    left, top = v.floor(x), v.floor(y)
    return v.truncate(top * width + left), x - left, y - top


@inline
def texture_at(texels: Array, level: Array, s: Lanes, t: Lanes, wanted: int) -> Triple:
    """Linear colour from one level of a repeating texture."""
    start, shift, last_column, last_row = level[0], level[1], (1 << level[1]) - 1, (1 << level[2]) - 1
    x, y = s * (last_column + 1) - 0.5, t * (last_row + 1) - 0.5
    column, row = v.truncate(v.floor(x)), v.truncate(v.floor(y))
    across, down = v.clamp(x - column, 0, 1), v.clamp(y - row, 0, 1)
    left, right = column & last_column, (column + 1) & last_column
    upper, lower = (row & last_row) << shift, ((row + 1) & last_row) << shift
    block = fetch(texels, start, (upper + left, upper + right, lower + left, lower + right), wanted)
    return (
        _decode(mix_fields(block, 0, 255, across, down)),
        _decode(mix_fields(block, 8, 255, across, down)),
        _decode(mix_fields(block, 16, 255, across, down)),
    )


@inline
def _decode(srgb: Lanes) -> Lanes:
    share = srgb * (1 / 255)
    return share * (share * (share * 0.3053 + 0.6822) + 0.0125)


@inline
def encode(linear: Lanes) -> Lanes:
    """Linear light as sRGB up to 255: a cubic in its root, fitted to the standard's curve. From 0.7 it rolls off."""
    linear = v.clamp(linear, 0, 1.3)
    over = v.greater(linear - 0.7, 0)
    root = v.sqrt(linear - over * over * (1 / 1.2) + 0.0005)
    return root * (root * (root * 54.288 - 136.677) + 346.932) - 8.913

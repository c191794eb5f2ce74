"""Finishes as textures, the same for every renderer."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from rigfarm.model import Array, Image, Table
from rigfarm.optics.appearance import Appearance, Figure, Finish

LARGEST_TOP = 2048
"""Texels along a table's longer side."""
FINEST_TEXEL = 0.0007


def grain_of(finish: Finish, side: int) -> Array:
    """One period of a finish's pattern, without its motif: bytes from 0, its colour, to 255, its accent."""
    from rigfarm.optics.patterns import draw_pattern

    return draw_pattern(finish.pattern, finish.seed, side)


@lru_cache(maxsize=6)
def bake(finish: Finish, side: int = 512) -> Image:
    """One period of a finish, before it is turned by its angle. It repeats with no seam. `side` is a power of two."""
    import cv2

    grain = cv2.cvtColor(grain_of(finish, side), cv2.COLOR_GRAY2RGB)
    ramp = np.linspace(finish.color, finish.accent, 256)
    ground = cv2.LUT(grain, _bytes(ramp))
    if not finish.motif:
        return Image(ground)
    # Ink takes the light and shade of the weave under it.
    shade = (ramp.mean(axis=1, keepdims=True) + 0.02) / (finish.but(motif=None).mean_color.mean() + 0.02)
    ink = cv2.LUT(grain, _bytes(shade * finish.motif.color))
    place = ((np.arange(side, dtype=np.float32) + 0.5) * finish.motif.repeats / side) % 1
    share = _FIGURES[finish.motif.figure](place[None], place[:, None], finish.motif.repeats / side)
    share = np.ascontiguousarray(np.broadcast_to(share, (side, side)), np.float32)
    return Image(cv2.blendLinear(ink, ground, share, 1 - share))


def bake_top(table: Table, appearance: Appearance) -> Image:
    """A table's whole top from above, photographed or drawn: columns run along its +x, and rows along its -y."""
    return appearance.top or laid_out(appearance.table, table.size)


@lru_cache(maxsize=2)
def laid_out(finish: Finish, size: tuple[float, float], largest: int = LARGEST_TOP) -> Image:
    """A finish over a rectangle about the origin, as `bake_top` gives it."""
    import cv2

    texel = max(max(size) / largest, FINEST_TEXEL)
    width, height = (max(round(side / texel), 1) for side in size)
    tile = bake(finish, 1024).pixels
    while len(tile) > 1.5 * finish.period / texel and len(tile) > 1:
        tile = cv2.resize(tile, (len(tile) // 2,) * 2, interpolation=cv2.INTER_AREA)
    x, y = size[0] / width, size[1] / height
    table_from_texel = np.array([[x, 0, (x - size[0]) / 2], [0, -y, (size[1] - y) / 2]])
    cos, sin = np.multiply((np.cos(finish.angle), np.sin(finish.angle)), len(tile) / finish.period)
    tile_from_texel = np.array([[cos, sin], [-sin, cos]]) @ table_from_texel - (0, 0, 0.5)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return Image(cv2.warpAffine(tile, tile_from_texel, (width, height), flags=flags, borderMode=cv2.BORDER_WRAP))


def _bytes(ramp: Array) -> Array:
    return (ramp * 255).clip(0, 255).round().astype(np.uint8)[None]


def _within(distance: Array, reach: float, texel: float) -> Array:
    return ((reach - distance) / (1.5 * texel) + 0.5).clip(0, 1)


def _band(place: Array, texel: float, width: float = 0.5) -> Array:
    return _within(np.abs(place - 0.5), width / 2, texel)


def _dots(x: Array, y: Array, texel: float) -> Array:
    x, y = np.abs(x - 0.5), np.abs(y - 0.5)
    return _within(np.minimum(np.hypot(x, y), np.hypot(0.5 - x, 0.5 - y)), 0.19, texel)


_FIGURES: dict[Figure, Callable[[Array, Array, float], Array]] = {
    # Gingham: a band of dyed threads each way, which is solid only where the two cross.
    "checked": lambda x, y, t: 0.62 * (_band(x, t) + _band(y, t)) - 0.24 * _band(x, t) * _band(y, t),
    "chessboard": lambda x, y, t: _band(x, t) + _band(y, t) - 2 * _band(x, t) * _band(y, t),
    "striped": lambda _, y, t: _band(y, t),
    "dotted": _dots,
    "grid": lambda x, y, t: np.maximum(_band(x, t, 0.08), _band(y, t, 0.08)),
}
"""The share of ink at places from 0 to 1 within one repeat, given a texel's size."""

"""A table's own colours, however patterned, are found all over it. A thing's are found in one place."""

import numpy as np

from rigfarm.model import Array
from rigfarm.verify.pixels.light import SHADOW, compare_all, mark_foreign

CELL = 0.12
"""Metres: the side of the squares in which colours are counted."""
LEAST_CELLS, LEAST_IN_A_CELL, MOST_COLORS = 4, 12, 96
PRESENT, WIDESPREAD, EVERYWHERE = 0.02, 0.45, 0.8
"""The share of a square's pixels, or a tile's, that a colour needs to be in it; and two shares of those squares."""
RARER = 0.4
"""A darker colour that is this much less common than another is taken for its shade."""


class Palette:
    """The table's colours, from N x 3 that were seen at `xy` on it. Without enough of it in sight there are none."""

    def __init__(
        self, colors: Array, xy: Array, tolerance: float, tiles: Array | None = None, busy: bool = False
    ) -> None:
        self._colors, self._sunny = _widespread(colors, xy, tiles, busy)
        self._tolerance, self._memo = tolerance, np.zeros(64**3 + 3, np.uint8)

    def marks(self, pixels: Array, lights: Array) -> Array:
        """`ODD` or `STRANGE` for each pixel that the table cannot be under its light."""
        marks = np.zeros(lights.size, np.uint8)
        mark_foreign(
            pixels.reshape(-1, 3), lights.ravel(), self._colors, self._sunny, self._tolerance, self._memo, marks
        )
        return marks.reshape(lights.shape)


def _widespread(colors: Array, xy: Array, tiles: Array | None, busy: bool) -> tuple[Array, int]:
    """The colours that are widespread over the table, and over the picture's `tiles` if those are given.

    With them, how many of the first are not the shade of another.
    """
    squares = (xy / CELL).astype(np.int32)
    bins, distinct = _binned(colors)
    shares, votes = _shares(squares[:, 0] * (squares.max(initial=0) + 1) + squares[:, 1], bins, len(distinct))
    if len(shares) < LEAST_CELLS:
        return np.zeros((0, 3)), 0
    common = distinct[np.argsort(-votes @ shares)[:MOST_COLORS]]
    alike = _compared(distinct, common, 0.93, 1.07) < 0.8
    widespread = votes @ (shares @ alike >= PRESENT) >= WIDESPREAD
    if tiles is not None and len(by_tile := _shares(tiles, bins, len(distinct))[0]):
        spread = (by_tile @ alike >= PRESENT).mean(axis=0)
        widespread &= spread >= WIDESPREAD
        # A plain table passes through the whole picture, so a quite other colour that keeps to a part is not its own.
        if not busy and (everywhere := widespread & (spread >= EVERYWHERE)).any():
            widespread &= _compared(common, common[everywhere], 0.75, 1.3).min(axis=1) < 1.5
    palette, weights = common[widespread], (votes @ shares @ alike)[widespread]
    # Shadows sweep over much of a table too, and are not to be shaded once more.
    shaded = ((_compared(palette, palette, SHADOW, 0.85) < 1) & (RARER * weights > weights[:, None])).any(axis=1)
    return palette[np.argsort(shaded, kind="stable")], int(np.count_nonzero(~shaded))


def _shares(cells: Array, bins: Array, count: int) -> tuple[Array, Array]:
    """Cells x colours, for the cells that have enough pixels; and their votes, which add up to 1."""
    rows = cells.max(initial=0) + 1
    counts = np.bincount(cells * count + bins, minlength=rows * count).reshape(rows, count)
    counts = counts[counts.sum(axis=1) >= LEAST_IN_A_CELL]
    pixels = counts.sum(axis=1)
    # Far away a pattern's colours run together, so near cells count for more.
    return counts / pixels[:, None], np.sqrt(pixels) / np.sqrt(pixels).sum()


def _compared(colors: Array, known: Array, darkest: float, brightest: float) -> Array:
    strangeness = np.empty((len(colors), len(known)))
    compare_all(colors, known, darkest, brightest, strangeness)
    return strangeness


def _binned(colors: Array, bits: int = 3) -> tuple[Array, Array]:
    """With the lowest bits dropped: each colour's place among those that occur, and the middles of those."""
    side, coarse = 256 >> bits, colors >> bits
    codes = (coarse[:, 0].astype(np.int32) * side + coarse[:, 1]) * side + coarse[:, 2]
    occurs = np.zeros(side**3, np.bool_)
    occurs[codes] = True
    middles = (np.column_stack(np.unravel_index(np.flatnonzero(occurs), (side,) * 3)) + 0.5) * (1 << bits)
    return (np.cumsum(occurs, dtype=np.int32) - 1)[codes], middles

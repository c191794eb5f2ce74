"""Rooms round a table, made of boxes. The origin is the middle of the table's surface."""

import colorsys
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from rigfarm.model import Floats, Table, Vec3
from rigfarm.optics.appearance import Block, Finish, rounded

FLOOR = -0.75
CEILING = 2.1
FURNITURE_DEPTH = 0.5


def paint(rng: Generator, saturation: float, darkest: float, lightest: float) -> Vec3:
    """A colour of any hue, more often dull than vivid."""
    return rounded(colorsys.hsv_to_rgb(rng.random(), saturation * rng.random() ** 1.5, rng.uniform(darkest, lightest)))


def _block(low: ArrayLike, high: ArrayLike, finish: Finish) -> Block:
    return Block(centre=rounded(np.add(low, high) / 2), size=rounded(np.abs(np.subtract(high, low))), finish=finish)


def legs(table: Table, finish: Finish) -> list[Block]:
    """Four legs and the rails between them."""
    x, y = np.multiply(table.size, 0.5) - min(0.06, min(table.size) / 4)
    posts = [
        ((i * x - 0.022, j * y - 0.022, FLOOR), (i * x + 0.022, j * y + 0.022, -0.04)) for i in (-1, 1) for j in (-1, 1)
    ]
    rails = [((i * x - 0.012, -y, -0.1), (i * x + 0.012, y, -0.04)) for i in (-1, 1)]
    rails += [((-x, j * y - 0.012, -0.1), (x, j * y + 0.012, -0.04)) for j in (-1, 1)]
    return [_block(low, high, finish) for low, high in posts + rails]


def shell(half: Floats, floor: Finish, wall: Finish) -> list[Block]:
    """A floor, a ceiling and four walls, `half` (x, y) from the middle."""
    x, y = half
    blocks = [
        _block((-x, -y, FLOOR - 0.1), (x, y, FLOOR), floor),
        _block((-x, -y, CEILING), (x, y, CEILING + 0.1), wall),
    ]
    for side in (-1, 1):
        blocks.append(_block((side * x, -y, FLOOR), (side * (x + 0.1), y, CEILING), wall))
        blocks.append(_block((-x, side * y, FLOOR), (x, side * (y + 0.1), CEILING), wall))
    return blocks


def furniture(rng: Generator, half: Floats, palette: list[Vec3]) -> list[Block]:
    """Skirting, cabinets, shelves, desks and boards along the walls, no deeper than `FURNITURE_DEPTH`."""
    blocks = []
    for axis, side in ((0, 1), (0, -1), (1, 1), (1, -1)):
        for low, high, color in _along_wall(rng, half[1 - axis], palette):
            low, high = ((side * (half[axis] - out), along, FLOOR + up) for along, out, up in (low, high))
            order = [axis, 1 - axis, 2]
            blocks.append(_block(np.take(low, order), np.take(high, order), Finish(color=color)))
    return blocks


Piece = tuple[Vec3, Vec3, Vec3]
"""Two opposite corners, as (along the wall, out from it, up from the floor), and a colour."""


def _along_wall(rng: Generator, half_length: float, palette: list[Vec3]) -> Iterator[Piece]:
    yield (-half_length, 0, 0), (half_length, 0.015, 0.09), palette[0]
    free = 2 * (half_length - FURNITURE_DEPTH)
    places = max(round(free / 1.15), 2)
    for start in np.linspace(-free / 2, free / 2, places, endpoint=False):
        length = free / places * rng.uniform(0.75, 0.98)
        left = start + rng.uniform(0, free / places - length)
        yield from (_cabinet, _shelves, _board, _desk)[rng.integers(4)](rng, left, left + length, palette)


def _clutter(rng: Generator, left: float, right: float, base: float, palette: list[Vec3]) -> Iterator[Piece]:
    """Boxes, binders and instruments in a row."""
    start = left + rng.uniform(0, 0.15)
    while (stop := start + rng.choice([0.05, 0.06, rng.uniform(0.12, 0.3)])) < right:
        color = rounded(np.multiply(palette[rng.integers(len(palette))], rng.uniform(0.5, 1.05)).clip(0, 1))
        yield (start, 0.03, base), (stop, rng.uniform(0.2, 0.33), base + rng.uniform(0.08, 0.31)), color
        start = stop + rng.choice([0.004, rng.uniform(0.03, 0.3)])


def _desk(rng: Generator, left: float, right: float, palette: list[Vec3]) -> Iterator[Piece]:
    screen, dark = rng.uniform(left + 0.02, max(right - 0.55, left + 0.03)), (0.1, 0.1, 0.11)
    yield (left, 0, 0.72), (right, 0.5, 0.75), palette[rng.integers(len(palette))]
    for edge in (left + 0.02, right - 0.06):
        yield (edge, 0.03, 0), (edge + 0.04, 0.46, 0.72), palette[0]
    yield (screen, 0.14, 0.86), (screen + 0.53, 0.17, 1.18), dark
    yield (screen + 0.23, 0.1, 0.75), (screen + 0.3, 0.14, 0.95), dark
    yield (screen + 0.05, 0.3, 0.75), (screen + 0.48, 0.43, 0.77), dark
    yield (right - 0.3, 0.05, 0), (right - 0.1, 0.45, 0.42), dark
    yield from _clutter(rng, screen + 0.55, right, 0.75, palette)


def _cabinet(rng: Generator, left: float, right: float, palette: list[Vec3]) -> Iterator[Piece]:
    height, color, middle = rng.uniform(0.7, 1.8), palette[rng.integers(len(palette))], (left + right) / 2
    yield (left, 0, 0), (right, 0.43, height), rounded(np.multiply(color, 0.6))
    for start, stop, handle in ((left, middle, middle - 0.05), (middle, right, middle + 0.035)):
        yield (start + 0.006, 0.43, 0.07), (stop - 0.006, 0.45, height - 0.01), color
        yield (handle, 0.45, 0.6 * height), (handle + 0.015, 0.48, 0.6 * height + 0.13), (0.3, 0.3, 0.3)


def _shelves(rng: Generator, left: float, right: float, palette: list[Vec3]) -> Iterator[Piece]:
    color, count = palette[rng.integers(len(palette))], int(rng.integers(2, 5))
    for edge in (left, right - 0.025):
        yield (edge, 0, 0), (edge + 0.025, 0.36, 0.42 * count), color
    for level in range(count):
        top = 0.1 + 0.42 * level
        yield (left + 0.025, 0, top - 0.025), (right - 0.025, 0.35, top), color
        yield from _clutter(rng, left + 0.03, right - 0.03, top, palette)


def _board(rng: Generator, left: float, right: float, palette: list[Vec3]) -> Iterator[Piece]:
    bottom, top = rng.uniform(0.8, 1.1), rng.uniform(1.6, 2.0)
    yield (left, 0, bottom), (right, 0.02, top), palette[0]
    yield (left + 0.03, 0.02, bottom + 0.03), (right - 0.03, 0.024, top - 0.03), palette[rng.integers(len(palette))]
    yield (left, 0.05, 0), (left + rng.uniform(0.3, 0.5), 0.45, rng.uniform(0.2, 0.5)), palette[-1]

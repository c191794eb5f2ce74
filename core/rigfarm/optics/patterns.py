"""Seamless patterns for tables, floors and walls. Each runs from 0, a finish's colour, to 1, its accent."""

from collections.abc import Callable
from functools import lru_cache

import cv2
import numpy as np
from numpy.random import Generator

from rigfarm.model import Array


@lru_cache(maxsize=8)
def draw_pattern(name: str, seed: int, side: int) -> Array:
    """A square of bytes. Grain runs along its rows."""
    values = _PATTERNS[name](np.random.default_rng(seed), side)
    return (values.clip(0, 1) * 255 + 0.5).astype(np.uint8)


def _noise(rng: Generator, side: int, down: int, across: int | None = None) -> Array:
    """Smooth noise of deviation about 1, with so many cells each way. Both are powers of two."""
    down, across = min(down, side), min(across or down, side)
    cells = np.pad(rng.standard_normal((down, across), np.float32), 2, mode="wrap")
    tall, wide = side // down, side // across
    size = (cells.shape[1] * wide, cells.shape[0] * tall)
    return cv2.resize(cells, size, interpolation=cv2.INTER_CUBIC)[2 * tall : -2 * tall, 2 * wide : -2 * wide]


def _clouds(rng: Generator, side: int, coarsest: int, finest: int, persistence: float = 0.6) -> Array:
    """Octaves of noise, each summed at its own size."""
    total, cells, weight = _noise(rng, 4 * coarsest, coarsest), 2 * coarsest, persistence
    while cells <= min(finest, side // 2):
        size = min(4 * cells, side)
        total = _grown(total, size) + weight * _noise(rng, size, cells)
        cells, weight = 2 * cells, weight * persistence
    return _grown(total, side)


def _grown(values: Array, side: int) -> Array:
    factor = side // len(values)
    if factor == 1:
        return values
    padded = cv2.resize(np.pad(values, 1, mode="wrap"), None, fx=factor, fy=factor, interpolation=cv2.INTER_LINEAR)
    return padded[factor:-factor, factor:-factor]


def _wear(rng: Generator, side: int) -> Array:
    """The scratches, smudges and specks of a surface that is worked on."""
    marks = np.full((side, side), 128, np.uint8)
    for _ in range(int(rng.integers(15, 60))):
        start, way = rng.uniform(0.1, 0.9, 2), rng.normal(0, 0.03, 2)
        share = np.linspace(0, 1, 6)[:, None]
        path = (start + way * share + rng.normal(0, 0.006, 2) * share**2) * side * 16
        cv2.polylines(marks, [path.astype(np.int32)], False, int(128 + rng.normal(0, 35)), 1, cv2.LINE_AA, 4)
    for x, y in rng.integers(4, side - 4, (25, 2)).tolist():
        cv2.circle(marks, (x, y), 1, int(rng.uniform(135, 210)), -1, cv2.LINE_AA)
    smudges = np.maximum(_clouds(rng, side, 4, 64, 0.7) - 0.9, 0)
    return (marks.astype(np.float32) - 128) / 255 + 0.07 * smudges


def _wood(rng: Generator, side: int) -> Array:
    """Boards, each sawn from its own place in a trunk: rings, streaks and pores."""
    count = int(rng.choice([4, 6, 8, 16]))
    across = (np.arange(side, dtype=np.float32) + 0.5) * count / side
    board, within = across.astype(int), across % 1
    heart, rings, tone = (
        rng.uniform(low, high, count).astype(np.float32)[board, None]
        for low, high in ((-0.6, 1.6), (70.0, 150.0), (-0.11, 0.11))
    )
    wander = 0.012 * _noise(rng, side, 8, 2) + 0.0022 * _noise(rng, side, 32, 8)
    radius = np.sqrt(((within[:, None] - heart) / count) ** 2 + (wander + 0.035) ** 2)
    age = radius * rings + 0.07 * _noise(rng, side, 256, 32)
    age += 0.35 * np.sin(1.7 * age)
    year = age - np.floor(age)
    late = np.minimum(year * year * year * 1.6, (1 - year) * 5)
    pores = np.maximum(_noise(rng, side, 1024, 128) - 0.6, 0)
    streaks = 0.06 * _noise(rng, side, 64, 4) + 0.055 * _noise(rng, side, 512, 16)
    grain = 0.3 + tone + 0.3 * late + streaks + pores * (0.09 + 0.14 * late)
    for index in range(count):
        grain[board == index] = np.roll(grain[board == index], rng.integers(side), axis=1)
    grain[np.diff(board, prepend=-1) != 0] += 0.2
    return grain + _wear(rng, side)


def _cloth(rng: Generator, side: int) -> Array:
    """Uneven threads both ways, and the light on shallow creases."""
    threads = 0.07 * (_noise(rng, side, 1024, 64) + _noise(rng, side, 64, 1024)) + 0.07 * _noise(rng, side, 512)
    folds = np.sqrt(_noise(rng, side, 4, 2) ** 2 + 0.004) + 0.5 * np.sqrt(_noise(rng, side, 4, 8) ** 2 + 0.02)
    slope = (np.roll(folds, 1, axis=0) - np.roll(folds, 1, axis=1)) * side
    return 0.45 + threads + 0.005 * slope + 0.025 * _clouds(rng, side, 4, 64)


def _stone(rng: Generator, side: int) -> Array:
    """A composite worktop: light and dark chips in a cloudy ground."""
    chips = _noise(rng, side, 256) + 0.6 * _noise(rng, side, 512)
    flecks = (chips - 1.2).clip(0, 0.8) * 0.55 + (chips + 1.3).clip(-0.8, 0) * 0.4
    return 0.4 + flecks + 0.05 * _clouds(rng, side, 8, 256, 0.85) + _wear(rng, side)


def _laminate(rng: Generator, side: int) -> Array:
    return 0.35 + 0.05 * _clouds(rng, side, 2, 128, 0.7) + 0.07 * _noise(rng, side, 512) + 2 * _wear(rng, side)


def _tiles(rng: Generator, side: int) -> Array:
    count = int(rng.choice([2, 4]))
    index = np.arange(side) * count // side
    values = 0.22 + 0.04 * _clouds(rng, side, 8, 256, 0.85) + rng.normal(0, 0.05, (count, count))[index][:, index]
    joint = np.arange(side) % (side // count) < max(side // 256, 1)
    return np.where(joint | joint[:, None], 0.95, values)


def _marble(rng: Generator, side: int) -> Array:
    """Veins where a cloudy field passes through zero, and fainter ones across them."""
    bold, faint = _clouds(rng, side, 2, 128, 0.5), _clouds(rng, side, 4, 256, 0.55)
    veins = (0.03 / (np.abs(bold) + 0.045) + 0.2 / (4 * np.abs(bold) + 1)) * (0.75 + 0.25 * _noise(rng, side, 8))
    return 0.12 + veins + 0.015 / (np.abs(faint) + 0.06) + 0.04 * _clouds(rng, side, 4, 128, 0.7)


def _concrete(rng: Generator, side: int) -> Array:
    pores = np.maximum(_noise(rng, side, 256) - 2.2, 0)
    return 0.4 + 0.08 * _clouds(rng, side, 2, 512, 0.8) + 0.7 * pores + _wear(rng, side)


def _brushed(rng: Generator, side: int) -> Array:
    lines = 0.09 * _noise(rng, side, 1024, 8) + 0.04 * _noise(rng, side, 256, 4)
    return 0.4 + lines + 0.09 * _noise(rng, side, 2, 4) + _wear(rng, side)


_PATTERNS: dict[str, Callable[[Generator, int], Array]] = {
    "plain": lambda _, side: np.zeros((side, side)),
    "wood": _wood,
    "cloth": _cloth,
    "stone": _stone,
    "laminate": _laminate,
    "tiles": _tiles,
    "marble": _marble,
    "concrete": _concrete,
    "brushed": _brushed,
}

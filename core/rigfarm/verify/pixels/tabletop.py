"""Does anything stand on the table that the Rollout does not have, even for the whole episode?

A table's own colours, however patterned, are found all over it. A thing's are found in one place.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from rigfarm.model import Array
from rigfarm.verify.pixels.cast import TABLE
from rigfarm.verify.pixels.findings import Finding
from rigfarm.verify.pixels.kernels import compare_all
from rigfarm.verify.pixels.shots import Shot, edges_of, sharpness_of
from rigfarm.verify.pixels.strangers import BUSY, LEAST_PIXELS, SHADOW, SHARP_STEP, invented, largest_thing
from rigfarm.verify.pixels.transport import shrink
from rigfarm.verify.pixels.views import View

CELL, RIM, GRID = 0.12, 0.03, 0.01
"""Metres: the side of the squares in which colours are counted, the table's unjudged rim, and a map's resolution."""
LEAST_SIDE = 0.015
"""Metres below which a patch may be a knot or a vein."""
LEAST_CELLS, LEAST_IN_A_CELL = 4, 30
PRESENT, WIDESPREAD = 0.02, 0.45
"""A colour is the table's if it has the first share of the pixels in the second share of the squares."""
MOST_COLORS, MOST_SURVEYED, TILES = 96, 12, 4
HIGHLIGHT, SHADED = 1.08, 0.4
BUSY_CAUTION = 2.0
"""How much stranger a colour must be on a patterned table, where its own colours mix."""
MOST_CLUTTER = 0.4
"""The share of a table beyond which what is not of its colours is taken for a look, and not for a thing."""


@dataclass(frozen=True)
class _Sight:
    """The table's top in one picture."""

    places: Array
    """Indices of pixels."""
    xy: Array
    """Where each is, in metres from the table's corner."""
    pixel: float
    """The side in metres of a typical one."""


def intruders(shot: Shot, bare: Array | None) -> Iterator[Finding]:
    """Patches on the table that are not of its colours. `bare` maps where a real one is known to be free of such."""
    view, sights = shot.view, list[_Sight]()
    for rest in view.rests(TABLE):
        whole = _sight(view, rest.start, bare)
        for sample in rest:
            seen = ((view.labels[sample] == TABLE) & view.clear[sample]).ravel()[whole.places]
            sights.append(_Sight(whole.places[seen], whole.xy[seen], whole.pixel))
    colors = [
        pixels.reshape(-1, 3).take(sight.places, axis=0) for pixels, sight in zip(shot.samples, sights, strict=True)
    ]
    surveyed = np.unique(np.linspace(0, len(sights) - 1, MOST_SURVEYED).astype(int))
    rows, columns = np.unravel_index(np.concatenate([sights[k].places for k in surveyed]), view.labels.shape[1:])
    # What rides along with a camera sweeps over the table, but keeps its place in the picture.
    tiles = TILES * (TILES * rows // view.camera.height) + TILES * columns // view.camera.width
    xy = np.concatenate([sights[k].xy for k in surveyed])
    palette = _palette(np.concatenate([colors[k] for k in surveyed]), xy, None if view.camera.fixed else tiles)
    if not len(palette):
        return
    sharp = np.concatenate([shot.sharpness(k).ravel()[sights[k].places] for k in surveyed]) >= SHARP_STEP
    caution = BUSY_CAUTION if sharp.mean() > BUSY else 1.0
    strange = _strange(np.concatenate(colors), palette, caution)
    if strange.mean() > MOST_CLUTTER:
        return
    things = []
    for sample, marks in enumerate(np.split(strange, np.cumsum([len(each) for each in colors])[:-1])):
        mask = np.zeros(view.labels[sample].shape, np.bool_)
        mask.flat[sights[sample].places[marks]] = True
        least = max(LEAST_PIXELS, (LEAST_SIDE / sights[sample].pixel) ** 2)
        things.append(largest_thing(shot, sample, mask, least))
    yield from invented(shot, things, "invented", "something lies on the table that the rollout does not have")


def bare_map(photographs: Sequence[tuple[View, Array]]) -> Array | None:
    """Squares of `GRID` over the table: whether photographs of the empty cell show it there, with nothing on it."""
    if not photographs:
        return None
    shape = np.ceil(np.divide(photographs[0][0].cast.rollout.model.rig.table.size, GRID)).astype(int)
    shown, cluttered = np.zeros(shape, np.uint8), np.zeros(shape, np.uint8)
    for view, photograph in photographs:
        sight = _sight(view, 0, None)
        small = shrink(photograph, (view.camera.width, view.camera.height))
        colors, steps = small.reshape(-1, 3)[sight.places], sharpness_of(edges_of(small[None])[0]).ravel()[sight.places]
        squares, palette = (sight.xy / GRID).astype(int), _palette(colors, sight.xy)
        shown[tuple(squares.T)] = 1
        cluttered[tuple(squares[_strange(colors, palette, 0.7, 1.2 * SHADOW) | (steps >= 0.8 * SHARP_STEP)].T)] = 1
    shown = cv2.morphologyEx(shown, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    return np.asarray(cv2.erode(shown & ~cluttered, np.ones((7, 7), np.uint8)) > 0)


def _sight(view: View, sample: int, bare: Array | None) -> _Sight:
    table = view.cast.rollout.model.rig.table
    table_from_camera = (view.cast.table_from_world @ view.world_from_camera[sample]).astype(np.float32)
    x, y, z = table_from_camera[:3, :3] @ view.rays.reshape(-1, 3).T
    eye, (length, width) = table_from_camera[:3, 3], table.size
    depth = eye[2] / np.maximum(-z, 1e-6)
    x, y = eye[0] + x * depth, eye[1] + y * depth
    places = np.flatnonzero((depth > 0) & (np.abs(x) < length / 2 - RIM) & (np.abs(y) < width / 2 - RIM))
    xy = np.column_stack([x[places] + length / 2, y[places] + width / 2])
    if bare is not None:
        free = bare[tuple((xy / GRID).astype(np.int32).T)]
        places, xy = places[free], xy[free]
    typical = np.median(depth[places[::16]]) if len(places) else 1.0
    return _Sight(places, xy, float(typical / view.camera.K[0][0]))


def _palette(colors: Array, xy: Array, tiles: Array | None = None) -> Array:
    """The colours that are widespread over the table, and over the picture's `tiles` if those are given."""
    squares = (xy / CELL).astype(np.int32)
    bins, distinct = _binned(colors, 3)
    shares, votes = _shares(np.unique(squares[:, 0] << 16 | squares[:, 1], return_inverse=True)[1], bins, len(distinct))
    if len(shares) < LEAST_CELLS:
        return np.zeros((0, 3))
    common = distinct[np.argsort(-votes @ shares)[:MOST_COLORS]]
    alike = _compared(distinct, common, 0.93, 1.07) < 0.8
    widespread = votes @ (shares @ alike >= PRESENT) >= WIDESPREAD
    if tiles is not None and len(by_tile := _shares(tiles, bins, len(distinct))[0]):
        widespread &= (by_tile @ alike >= PRESENT).mean(axis=0) >= WIDESPREAD
    palette, weights = common[widespread], (votes @ shares @ alike)[widespread]
    # Shadows sweep over much of a table too, and are not to be shaded once more.
    shaded = (_compared(palette, palette, SHADOW, 0.85) < 1) & (SHADED * weights > weights[:, None])
    return np.asarray(palette[~shaded.any(axis=1)])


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


def _strange(colors: Array, palette: Array, tolerance: float, darkest: float = SHADOW) -> Array:
    bins, distinct = _binned(colors, 2)
    strangeness = _compared(distinct, palette, darkest, HIGHLIGHT)
    return np.asarray((strangeness.min(axis=1, initial=np.inf) > tolerance)[bins])


def _binned(colors: Array, bits: int) -> tuple[Array, Array]:
    """With the lowest bits dropped: each colour's place among those that occur, and the middles of those."""
    side, coarse = 256 >> bits, colors >> bits
    codes = (coarse[:, 0].astype(np.int32) * side + coarse[:, 1]) * side + coarse[:, 2]
    occurs = np.zeros(side**3, np.bool_)
    occurs[codes] = True
    middles = (np.column_stack(np.unravel_index(np.flatnonzero(occurs), (side,) * 3)) + 0.5) * (1 << bits)
    return (np.cumsum(occurs, dtype=np.int32) - 1)[codes], middles

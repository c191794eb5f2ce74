"""Cloth as a thin, closed solid round the simulated sheet."""

from functools import lru_cache

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from rigfarm.model import Array, Cloth, Item, Mesh, Rollout, matrices
from rigfarm.optics.morphs.morph import Morph, bounds_of, unit
from rigfarm.optics.morphs.refining import refined, sides_of

LONGEST_SIDE, MOST_FACES = 0.014, 16_000
ROUNDING, SHADING = 0.005, 0.011
"""Metres along the cloth over which its shape, and its normals, are smoothed."""
NEIGHBOURS = 48
FULLNESS = 0.75
"""The share of its thickness that is drawn. The rest is room for layers that are pressed together."""


def cloth_morph(rollout: Rollout, item: Item, cloth: Cloth) -> Morph:
    """An object's cloth."""
    world_from_link = matrices(rollout.poses(item.name)[: rollout.steps])
    points = (rollout.cloth(item.name)[: rollout.steps] - world_from_link[:, None, :3, 3]) @ world_from_link[:, :3, :3]
    solid = _solid(cloth.mesh, FULLNESS * cloth.thickness)
    return Morph(
        link=rollout.link_index[item.name],
        material=cloth.material,
        pattern=solid.round(cloth.mesh.vertices),
        bounds=bounds_of(points, cloth.thickness + ROUNDING),
        states=points,
        shape=solid.round,
    )


class _Solid:
    """Two faces and a rounded hem.

    Subdivision surfaces round each triangle by its own size, which pulls one layer of a fold through the next. Here
    every place is blurred over the same distance, so layers that lie alike stay alike, and apart.
    """

    def __init__(self, sheet: Mesh, thickness: float) -> None:
        self._half = thickness / 2
        self._faces, finer = refined(sheet, LONGEST_SIDE, MOST_FACES)
        rest = finer @ sheet.vertices.astype(float)
        self._points = _blur(rest, ROUNDING) @ finer
        self._shading = _blur(rest, SHADING)
        corners, count = self._faces.ravel(), len(rest)
        self._fans = sparse.csr_array((np.ones(len(corners)), (corners, np.arange(len(corners)) // 3)))
        sides = sides_of(self._faces).astype(np.int64)
        start, end = sides[~np.isin(sides @ (count, 1), sides @ (1, count))].T
        place = np.zeros(count, int)
        place[start] = np.arange(len(start))
        self._hem, self._next, self._previous = start, end, np.zeros_like(start)
        self._previous[place[end]] = start
        a, b = 2 * count + place[start], 2 * count + place[end]
        hem = [(start, a, b), (start, b, end), (a, start + count, end + count), (a, end + count, b)]
        self._closed = np.concatenate([self._faces, self._faces[:, ::-1] + count, *map(np.column_stack, hem)])
        self._uv = None if sheet.uv is None else (finer @ sheet.uv)[np.r_[:count, :count, start]]

    def round(self, vertices: Array) -> Mesh:
        """The solid round a sheet with these vertices."""
        middle = self._points @ vertices
        a, b, c = middle[self._faces.T]
        up = unit(self._fans @ unit(np.cross(b - a, c - a)))
        out = unit(np.cross(middle[self._next] - middle[self._previous], up[self._hem]))
        points = [middle + self._half * up, middle - self._half * up, middle[self._hem] + self._half * out]
        normals = unit(self._shading @ up)
        return Mesh(np.concatenate(points), self._closed, np.concatenate([normals, -normals, out]), self._uv)


_solid = lru_cache(maxsize=8)(_Solid)


def _blur(rest: Array, deviation: float) -> sparse.csr_array:
    """Weights that fit a plane to each point's neighbours. Unlike a mean, that leaves edges and corners in place."""
    count = len(rest)
    distances, near = KDTree(rest).query(rest, range(1, min(NEIGHBOURS, count) + 1))
    terms = np.insert((rest[near] - rest[:, None]) / deviation, 0, 1, axis=-1)
    weighted = terms * np.exp(-0.5 * (distances / deviation) ** 2)[..., None]
    fit = np.linalg.inv(weighted.swapaxes(1, 2) @ terms + np.diag([0, 1e-6, 1e-6, 1e-6]))
    weights = (weighted @ fit[..., :1]).ravel()
    return sparse.csr_array((weights, (np.arange(count).repeat(near.shape[1]), near.ravel())), shape=(count, count))

"""Robots and objects as a few points on their surfaces: enough to tell about where their shadows fall."""

from functools import lru_cache

import numpy as np

from rigfarm.model import Array, Link, Mesh, apply, triangulate

SPACING = 0.025
"""Metres."""
MOST_POINTS, MORPH_POINTS = 4000, 250


def points_of(link: Link) -> Array:
    """N x 3 in its frame: one in each cube of `SPACING` that its surface passes through."""
    points = np.concatenate(
        [np.zeros((0, 3)), *(apply(each.pose.matrix, _scattered(triangulate(each.geometry))) for each in link.visuals)]
    )
    return points[_thinned(points)]


def vertices_of(mesh: Mesh) -> Array:
    """`MORPH_POINTS` x 3 of a fine mesh. One without faces gives points that are far below everything."""
    if not len(mesh.faces):
        return np.tile([0, 0, -1e3], (MORPH_POINTS, 1))
    # A regular stride could take the same column from every row of a grid.
    return np.asarray(mesh.vertices[(np.arange(MORPH_POINTS) * 0.618034 % 1 * len(mesh.vertices)).astype(int)])


@lru_cache(maxsize=1024)
def areas_of(mesh: Mesh) -> Array:
    """The running sum over its faces, from 0."""
    a, b, c = mesh.vertices[mesh.faces.T]
    return np.concatenate([[0], np.cumsum(np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2, dtype=float)])


@lru_cache(maxsize=1024)
def _scattered(mesh: Mesh) -> Array:
    areas, rng = areas_of(mesh), np.random.default_rng(0)
    count = min(int(np.ceil(4 * areas[-1] / SPACING**2)), MOST_POINTS)
    faces = mesh.faces[np.searchsorted(areas, (np.arange(count) + 0.5) / max(count, 1) * areas[-1]) - 1]
    points = (mesh.vertices[faces] * rng.dirichlet(np.ones(3), count)[..., None]).sum(axis=1)
    return np.asarray(points[_thinned(points)])


def _thinned(points: Array) -> Array:
    return np.unique(np.floor(points / SPACING).astype(np.int64) @ (1 << 32, 1 << 16, 1), return_index=True)[1]

"""What is interpolated over a mesh's triangles: normals, how open each point is to the room, and texture places."""

from functools import lru_cache

import numpy as np

from rigfarm.model import Array, Mesh
from rigfarm.optics.lanes import kernel

CREASE = float(np.cos(np.radians(38)))
"""Faces that meet at a larger angle are not smoothed into each other."""
MOST_PAIRS = 3_000_000
"""Of vertices and faces, beyond which a mesh is not searched for hollows."""
NORMAL, OPENNESS, UV = slice(0, 3), 3, slice(4, 6)


def corner_table(mesh: Mesh, openness: Array | None = None) -> Array:
    """A mesh's rows of `Surfaces.corners`, padded like its triangles. `openness` has a value for each vertex."""
    count = len(mesh.faces)
    table = np.zeros((count + -count % 16, 3, 6), np.float32)
    table[:count, :, NORMAL] = _smooth_normals(mesh) if mesh.normals is None else mesh.normals[mesh.faces]
    table[:count, :, OPENNESS] = 1 if openness is None else openness[mesh.faces]
    table[:count, :, UV] = 0 if mesh.uv is None else mesh.uv[mesh.faces]
    return table


@lru_cache(maxsize=2048)
def cached_corner_table(mesh: Mesh, hollow: bool) -> Array:
    """The same for a mesh that every episode has. The hollows of one that may be `hollow` are darkened."""
    table = corner_table(mesh)
    count = len(mesh.faces)
    if hollow and count * len(mesh.vertices) <= MOST_PAIRS:
        corners = np.concatenate([mesh.vertices[mesh.faces], table[:count, :, NORMAL]], axis=2).reshape(-1, 6)
        distinct, inverse = np.unique(corners, axis=0, return_inverse=True)
        table[:count, :, OPENNESS] = _openness(mesh, distinct[:, :3], distinct[:, 3:])[inverse].reshape(-1, 3)
    return table


def _face_vectors(mesh: Mesh) -> Array:
    a, b, c = mesh.vertices[mesh.faces].astype(np.float64).transpose(1, 0, 2)
    return np.cross(b - a, c - a) / 2


def _openness(mesh: Mesh, points: Array, normals: Array) -> Array:
    """From the form factors of the faces that each point sees from the front, with some light given back."""
    vectors, triangles = _face_vectors(mesh) / 3, mesh.vertices[mesh.faces].astype(np.float64)
    areas, covered = np.linalg.norm(vectors, axis=1), np.zeros(len(points))
    for centres in (triangles / 2 + triangles.mean(axis=1, keepdims=True) / 2).transpose(1, 0, 2):
        squared = (points**2).sum(axis=1)[:, None] - 2 * points @ centres.T + (centres**2).sum(axis=1)
        leaving = np.maximum(normals @ centres.T - (normals * points).sum(axis=1)[:, None], 0)
        arriving = np.maximum(points @ vectors.T - (centres * vectors).sum(axis=1), 0)
        covered += (leaving * arriving / (np.abs(squared) * (np.pi * np.abs(squared) + areas) + 1e-18)).sum(axis=1)
    return 1 - 0.55 * covered.clip(0, 1)


def _smooth_normals(mesh: Mesh) -> Array:
    used, faces = np.unique(mesh.faces, return_inverse=True)
    places = np.ascontiguousarray(mesh.vertices[used] + np.float32(0)).view("V12")[:, 0]
    welded = np.unique(places, return_inverse=True)[1][faces.ravel()]
    vectors = _face_vectors(mesh)
    areas = np.linalg.norm(vectors, axis=1)
    normals = np.zeros((mesh.faces.size, 3))
    starts = np.concatenate([[0], np.cumsum(np.bincount(welded))])
    _sum_neighbours(np.argsort(welded, kind="stable"), starts, vectors / (areas[:, None] + 1e-30), areas, normals)
    return (normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-30)).reshape(-1, 3, 3)


@kernel
def _sum_neighbours(corners: Array, starts: Array, units: Array, areas: Array, normals: Array) -> None:
    """Give each corner the faces at its vertex that are within the crease of its own, weighted by area."""
    for vertex in range(len(starts) - 1):
        fan = corners[starts[vertex] : starts[vertex + 1]]
        for corner in fan:
            own = units[corner // 3]
            for other in fan:
                unit = units[other // 3]
                if own[0] * unit[0] + own[1] * unit[1] + own[2] * unit[2] > CREASE:
                    for axis in range(3):
                        normals[corner, axis] += unit[axis] * areas[other // 3]

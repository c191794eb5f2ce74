"""What is interpolated over a mesh's triangles: normals, how open each point is to the room, and texture places."""

from functools import lru_cache

import numpy as np

from rigfarm.model import Array, Mesh
from rigfarm.optics import lanes as v
from rigfarm.optics.lanes import kernel

CREASE = float(np.cos(np.radians(38)))
"""Faces that meet at a larger angle are not smoothed into each other."""
MOST_FACES = 3000
"""Beyond which a mesh is not searched for hollows."""
PATCHES = 24_000
NORMAL, OPENNESS, UV = slice(0, 3), 3, slice(4, 6)


def corner_table(mesh: Mesh, openness: Array | None = None) -> Array:
    """A mesh's rows of `Surfaces.corners`, padded like its triangles. `openness` has a value for each vertex."""
    count = len(mesh.faces)
    table = np.zeros((count + -count % 16, 3, 6), np.float32)
    table[:count, :, NORMAL] = corner_normals(mesh)
    table[:count, :, OPENNESS] = 1 if openness is None else openness[mesh.faces]
    table[:count, :, UV] = 0 if mesh.uv is None else mesh.uv[mesh.faces]
    return table


def corner_normals(mesh: Mesh) -> Array:
    """Faces x 3 x 3: the mesh's own normals, or else ones that smooth it except across its creases."""
    return _smooth_normals(mesh) if mesh.normals is None else mesh.normals[mesh.faces]


@lru_cache(maxsize=2048)
def cached_corner_table(mesh: Mesh, hollow: bool) -> Array:
    """The same for a mesh that every episode has. The hollows of one that may be `hollow` are darkened."""
    table = corner_table(mesh)
    count = len(mesh.faces)
    if hollow and count <= MOST_FACES:
        triangles = mesh.vertices[mesh.faces]
        # A corner in a crease lies in the plane of the faces that shade it, so it is judged a little inside its own.
        points = (0.75 * triangles + 0.25 * triangles.mean(axis=1, keepdims=True)).reshape(-1, 3)
        normals = table[:count, :, NORMAL].reshape(-1, 3)
        alike = np.column_stack([triangles.reshape(-1, 3), normals]).round(5) + 0.0
        vertex = np.unique(alike, axis=0, return_inverse=True)[1].ravel()
        means = np.bincount(vertex, _openness(mesh, points, normals)) / np.bincount(vertex)
        table[:count, :, OPENNESS] = means[vertex].reshape(-1, 3)
    return table


def _face_vectors(mesh: Mesh) -> Array:
    a, b, c = mesh.vertices[mesh.faces].astype(np.float64).transpose(1, 0, 2)
    return np.cross(b - a, c - a) / 2


def _openness(mesh: Mesh, points: Array, normals: Array) -> Array:
    """From the form factors of the faces that each point sees from the front, with some light given back."""
    triangles, covered = mesh.vertices[mesh.faces], np.zeros(len(points), np.float32)
    # Each face is cut into equal patches, kept as rows of x, y and z that are padded to whole lanes.
    cuts = int(np.clip(np.sqrt(PATCHES / len(triangles)), 1, 8))
    cells = [(i + third, j + third) for i, j in np.ndindex(cuts, cuts) for third in (1 / 3, 2 / 3)]
    weights = np.array([(a, b, cuts - a - b) for a, b in cells if a + b < cuts]) / cuts
    centres = (weights @ triangles).reshape(-1, 3)
    vectors = np.repeat(_face_vectors(mesh) / cuts**2, cuts**2, axis=0)
    patches = np.column_stack([centres, vectors, np.linalg.norm(vectors, axis=1)]).T
    patches = np.ascontiguousarray(np.pad(patches, ((0, 0), (0, -len(centres) % 16))), np.float32)
    _sum_form_factors(np.column_stack([points, normals]), patches, covered)
    return 1 - 0.5 * covered.clip(0, 1)


@kernel
def _sum_form_factors(points: Array, patches: Array, covered: Array) -> None:
    count = patches.shape[1]
    for index in range(len(points)):
        point, total = points[index], v.spread(0.0)
        for at in range(0, count, 16):
            squared = leaving = arriving = v.spread(0.0)
            for axis in range(3):
                way = v.load(patches, axis * count + at) - point[axis]
                squared, leaving = squared + way * way, leaving + way * point[3 + axis]
                arriving -= way * v.load(patches, (3 + axis) * count + at)
            spread = squared * (squared * np.pi + v.load(patches, 6 * count + at)) + 1e-20
            total += v.greater(leaving, 0) * v.greater(arriving, 0) / spread
        covered[index] = v.total(total)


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

"""Triangles for shapes."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import ConvexHull

from rigfarm.model.assets import Mesh
from rigfarm.model.data import Floats, Vec2
from rigfarm.model.shapes import Box, Capsule, Collider, Cylinder, Geometry, Hull, Sphere, Surface, Visual
from rigfarm.model.transforms import apply

SHARP_EDGE = np.radians(40)


def lathe(profile: Sequence[Vec2], sides: int = 32) -> Mesh:
    """Turn (radius, z) points about z. The solid is on the profile's left: outwards along a bottom, then up.

    `u` runs round the axis, and `v` from the top down.
    """
    points = np.asarray(profile, dtype=np.float64)
    tangents = np.diff(points, axis=0)
    outwards = tangents[:, ::-1] * (1, -1) / np.linalg.norm(tangents, axis=1, keepdims=True)
    rings, bands = [(*points[0], *outwards[0])], []
    for point, before, after in zip(points[1:], outwards, [*outwards[1:], outwards[-1]], strict=True):
        bands.append(len(rings) - 1)
        smooth = before @ after > np.cos(SHARP_EDGE)
        normals = [(before + after) / np.linalg.norm(before + after)] if smooth else [before, after]
        rings += [(*point, *normal) for normal in normals]
    radius, z, radial, axial = np.array(rings).T[:, :, None]
    u = np.linspace(0, 1, sides + 1)
    cos, sin = np.cos(2 * np.pi * (u % 1)), np.sin(2 * np.pi * (u % 1))
    faces = []
    for band in bands:
        low = band * (sides + 1) + np.arange(sides)
        high = low + sides + 1
        if radius[band] > 0:
            faces.append(np.column_stack([low, low + 1, high + 1]))
        if radius[band + 1] > 0:
            faces.append(np.column_stack([low, high + 1, high]))
    return Mesh(
        vertices=_columns(radius * cos, radius * sin, z),
        faces=np.concatenate(faces),
        normals=_columns(radial * cos, radial * sin, axial),
        uv=_columns(u, (z.max() - z) / max(np.ptp(z), 1e-9)),
    )


def _columns(*grids: Floats) -> Floats:
    return np.stack(np.broadcast_arrays(*grids), axis=-1).reshape(-1, len(grids))


def hull_mesh(points: ArrayLike) -> Mesh:
    """The convex hull of points, with its triangles facing out."""
    hull = ConvexHull(np.asarray(points, dtype=np.float64))
    a, b, c = hull.points[hull.simplices].transpose(1, 0, 2)
    inwards = np.einsum("ij,ij->i", np.cross(b - a, c - a), hull.equations[:, :3]) < 0
    used, faces = np.unique(np.where(inwards[:, None], hull.simplices[:, ::-1], hull.simplices), return_inverse=True)
    return Mesh(vertices=hull.points[used], faces=faces.reshape(-1, 3))


def _rounded(radius: float, length: float) -> Mesh:
    angles = np.linspace(0, np.pi / 2, 7)
    lower = [(radius * np.sin(angle), -radius * np.cos(angle) - length / 2) for angle in angles]
    upper = [(r, -z) for r, z in reversed(lower if length else lower[:-1])]
    return lathe(lower + upper, sides=24)


@lru_cache(maxsize=2048)
def triangulate(geometry: Geometry) -> Mesh:
    """Any shape as a mesh, in the shape's own frame."""
    match geometry:
        case Surface(mesh=mesh):
            return mesh
        case Hull(points=points):
            return hull_mesh(points)
        case Box(size=size):
            return hull_mesh((np.array(list(np.ndindex(2, 2, 2))) - 0.5) * size)
        case Cylinder(radius=radius, length=length):
            return lathe([(0, -length / 2), (radius, -length / 2), (radius, length / 2), (0, length / 2)])
        case Capsule(radius=radius, length=length):
            return _rounded(radius, length)
        case Sphere(radius=radius):
            return _rounded(radius, 0.0)


def vertices_of(shapes: Iterable[Visual | Collider]) -> Floats:
    """The vertices of a link's shapes (N x 3), in the link's frame."""
    parts = [apply(shape.pose.matrix, triangulate(shape.geometry).vertices) for shape in shapes]
    return np.concatenate(parts) if parts else np.zeros((0, 3))


def half_spaces(points: ArrayLike) -> Floats:
    """The planes of the points' convex hull (N x 4). A point p is inside where every `n @ p + d` is negative."""
    return ConvexHull(np.asarray(points, dtype=np.float64)).equations

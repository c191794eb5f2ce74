"""Shapes as clouds of points on their surfaces."""

from collections.abc import Iterable, Mapping

import numpy as np

from rigfarm.model import Floats, Visual, apply, triangulate
from rigfarm_robots.description import Description

SAMPLES = 3000


def triangles_of(shapes: Iterable[Visual]) -> Floats:
    """N x 3 x 3, in the link's frame."""
    meshes = [(shape.pose.matrix, triangulate(shape.geometry)) for shape in shapes]
    return np.concatenate([np.zeros((0, 3, 3)), *(apply(pose, mesh.vertices)[mesh.faces] for pose, mesh in meshes)])


def scatter(triangles: Floats, count: int = SAMPLES) -> Floats:
    """Points spread evenly over triangles, the same each time."""
    a, b, c = triangles.transpose(1, 0, 2)
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1)
    if not areas.sum() > 0:
        return np.zeros((0, 3))
    random = np.random.default_rng(0)
    chosen = random.choice(len(areas), count, p=areas / areas.sum())
    return np.einsum("nk,nkj->nj", random.dirichlet((1, 1, 1), count), triangles[chosen])


def body_triangles(description: Description, link: str, base_from: Mapping[str, Floats]) -> Floats:
    """The surface of a link and of all that is fixed to it, in the base's frame."""
    return np.concatenate(
        [apply(base_from[name], triangles_of(description.shapes(name))) for name in description.body(link)]
    )


def unit(vector: Floats) -> Floats:
    """The direction of a vector."""
    return vector / max(float(np.linalg.norm(vector)), 1e-12)

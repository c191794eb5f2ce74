"""Convex colliders for every body, and something to see of it."""

from collections.abc import Collection, Sequence

import numpy as np

from rigfarm.model import Collider, Surface, Visual, triangulate
from rigfarm_robots.analysis.clouds import triangles_of
from rigfarm_robots.analysis.convex import decompose
from rigfarm_robots.description import Description

MOST_PIECES = 3
WORTHWHILE_CUT = 0.12
MOST_MESHES_APART = 8
SPECK = 1e-5


def add_colliders(description: Description, whole: Collection[str] = ()) -> None:
    """Give colliders to the bodies that have none yet: from their collision shapes, or else from their visuals.

    The meshes of links in `whole` are not cut up.
    """
    for body in {tuple(description.body(name)): None for name in description.links}:
        links = [description.links[name] for name in body]
        solid = any(description.solids.get(name) for name in body)
        if not any(link.visuals for link in links):
            for name in filter(description.solids.get, body):
                description.amend(name, visuals=description.solids[name])
        if any(link.colliders for link in links):
            continue
        for link in links:
            if shapes := description.solids.get(link.name) if solid else link.visuals:
                most = 1 if link.name in whole else MOST_PIECES
                description.amend(link.name, colliders=colliders_from(shapes, solid and most > 1, most))


def colliders_from(shapes: Sequence[Visual], apart: bool, most: int = MOST_PIECES) -> list[Collider]:
    """Primitives as they are, and hulls for meshes. With `apart`, a few meshes are taken to be cut up already."""
    # A speck only marks a point.
    colliders = [
        Collider(geometry=shape.geometry, pose=shape.pose)
        for shape in shapes
        if not isinstance(shape.geometry, Surface)
        and np.ptp(triangulate(shape.geometry).vertices, axis=0).min() > SPECK
    ]
    meshes = [shape for shape in shapes if isinstance(shape.geometry, Surface)]
    if apart and MOST_PIECES <= len(meshes) <= MOST_MESHES_APART:
        hulls = [hull for mesh in meshes for hull in decompose(triangles_of([mesh]), 1, WORTHWHILE_CUT)]
    else:
        hulls = decompose(triangles_of(meshes), most, WORTHWHILE_CUT) if meshes else []
    return colliders + [Collider(geometry=hull) for hull in hulls]

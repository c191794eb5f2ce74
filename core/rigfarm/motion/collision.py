"""Collision checks between sets of links, on Coal."""

from collections.abc import Sequence
from functools import lru_cache

import coal
import numpy as np

from rigfarm.model import (
    Array,
    Box,
    Capsule,
    Convex,
    Cylinder,
    EpisodeModel,
    Floats,
    Hull,
    Sphere,
    ignored_pairs,
    triangulate,
)


@lru_cache(maxsize=4096)
def _solid(geometry: Convex) -> coal.CollisionGeometry:
    match geometry:
        case Box(size=size):
            return coal.Box(*size)
        case Sphere(radius=radius):
            return coal.Sphere(radius)
        case Cylinder(radius=radius, length=length):
            return coal.Cylinder(radius, length)
        case Capsule(radius=radius, length=length):
            return coal.Capsule(radius, length)
        case Hull():
            mesh, points, triangles = triangulate(geometry), coal.StdVec_Vec3s(), coal.StdVec_Triangle()
            points.extend(list(mesh.vertices.astype(float)))
            triangles.extend([coal.Triangle(*face) for face in mesh.faces.tolist()])
            return coal.Convex(points, triangles)


class Colliders:
    """The colliders of a model. Links are given by their index, and their poses as `world_from_link`."""

    def __init__(self, model: EpisodeModel) -> None:
        links = model.links
        self.names = [link.name for link in links]
        owned = [(index, collider) for index, link in enumerate(links) for collider in link.colliders]
        self._owner = np.array([index for index, _ in owned])
        self._solids = [_solid(collider.geometry) for _, collider in owned]
        self._link_from_solid = np.array([collider.pose.matrix for _, collider in owned])
        corners = [triangulate(collider.geometry).vertices for _, collider in owned]
        self._centre = np.array([(points.max(0) + points.min(0)) / 2 for points in corners])
        self._half = np.array([np.ptp(points, axis=0) / 2 for points in corners])
        self._may_collide = ~np.eye(len(links), dtype=bool)
        for a, b in ignored_pairs(model):
            first, second = self.names.index(a), self.names.index(b)
            self._may_collide[first, second] = self._may_collide[second, first] = False
        self._pairs: dict[tuple[tuple[int, ...], ...], Array] = {}
        self._request, self._result = coal.CollisionRequest(), coal.CollisionResult()
        self._request.enable_contact = False

    def first_hit(self, poses: Floats, these: Sequence[int], those: Sequence[int], margin: float) -> str | None:
        """Names a link of `these` and one of `those` that are within `margin` metres of each other, if any are."""
        first, second = self._pairs_of(tuple(these), tuple(those))
        world_from_solid = poses[self._owner] @ self._link_from_solid
        rotations, origins = world_from_solid[:, :3, :3], world_from_solid[:, :3, 3]
        centre = np.einsum("nij,nj->in", rotations, self._centre) + origins.T
        half = np.einsum("nij,nj->in", np.abs(rotations), self._half) + margin / 2
        for axis in (1, 0, 2):
            near = np.abs(centre[axis, first] - centre[axis, second]) < half[axis, first] + half[axis, second]
            first, second = first[near], second[near]
        self._request.security_margin = margin
        placed = {i: coal.Transform3s(rotations[i], origins[i]) for i in {*first.tolist(), *second.tolist()}}
        for a, b in zip(first.tolist(), second.tolist(), strict=True):
            self._result.clear()
            if coal.collide(self._solids[a], placed[a], self._solids[b], placed[b], self._request, self._result):
                return f"{self.names[self._owner[a]]} and {self.names[self._owner[b]]}"
        return None

    def _pairs_of(self, these: tuple[int, ...], those: tuple[int, ...]) -> Array:
        if (these, those) not in self._pairs:
            wanted = np.outer(np.isin(self._owner, these), np.isin(self._owner, those))
            wanted = (wanted | wanted.T) & self._may_collide[np.ix_(self._owner, self._owner)]
            self._pairs[these, those] = np.array(np.nonzero(np.triu(wanted)))
        return self._pairs[these, those]

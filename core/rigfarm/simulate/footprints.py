"""The room that objects take on the table, as convex polygons (N x 2, in order)."""

from functools import lru_cache

import numpy as np
from scipy.spatial import ConvexHull

from rigfarm.model import Floats, Item, apply, forward_kinematics, joints_of, vertices_of
from rigfarm.model.objects import ObjectSpec

_SWEEP = np.linspace(0, 1, 5)
_LONGEST_SWEEP = 3.2


@lru_cache(maxsize=256)
def built(spec: ObjectSpec, name: str) -> Item:
    """An object, standing at the origin."""
    return spec.build(name)


def footprint(item: Item) -> Floats:
    """Where an object starts, in the world's x and y."""
    return _hull(apply(item.links[0].pose.matrix, item.corners))


def swept(item: Item) -> Floats:
    """The same, with wherever its joints can take its parts."""
    points, joints = [footprint(item)], joints_of(item.links)
    ends = {name: np.clip((each.lower, each.upper), -_LONGEST_SWEEP, _LONGEST_SWEEP) for name, each in joints.items()}
    for share in _SWEEP if joints else ():
        world_from = forward_kinematics(item.links, {name: a + share * (b - a) for name, (a, b) in ends.items()})
        points += [
            apply(world_from[each.name], vertices_of(each.colliders))[:, :2] for each in item.links if each.colliders
        ]
    return _hull(np.concatenate(points))


def overlap(first: Floats, second: Floats, margin: float = 0.0) -> bool:
    """Whether no edge of either polygon separates them by `margin` metres."""
    edges = np.concatenate([np.roll(polygon, 1, axis=0) - polygon for polygon in (first, second)])
    a, b = (polygon @ (edges[:, ::-1] * (1, -1)).T for polygon in (first, second))
    gap = margin * np.linalg.norm(edges, axis=1)
    return bool(((a.max(axis=0) + gap > b.min(axis=0)) & (b.max(axis=0) + gap > a.min(axis=0))).all())


def _hull(points: Floats) -> Floats:
    return points[ConvexHull(points[:, :2]).vertices, :2]

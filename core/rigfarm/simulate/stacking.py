"""Where an object that starts in a dock, or upon another object, is."""

from functools import lru_cache
from itertools import product

import numpy as np

from rigfarm.model import Collider, Item, Pose, forward_kinematics, half_spaces, transform, vertices_of
from rigfarm.model.fittings import DOCK
from rigfarm.model.objects import ObjectSpec

_Shapes = tuple[Collider, ...]


def stacked(item: Item, spec: ObjectSpec, holder: Item) -> Item:
    """The object in its holder's dock, or lowered from above until it touches its holder."""
    world_from = forward_kinematics(holder.links, {})
    if spec.docked:
        dock = holder.parts[DOCK]
        return item.at(Pose.of(world_from[dock.link] @ dock.pose.matrix))
    beside = Pose.at((*spec.at, 0), (0, 0, spec.yaw))
    height = _height(_shapes(item.at(beside)), _shapes(holder.at(Pose())))
    return item.at(Pose.of(world_from[holder.name] @ transform((0, 0, height)) @ beside.matrix))


def _shapes(item: Item) -> _Shapes:
    poses = forward_kinematics(item.links, {})
    return tuple(
        each.but(pose=Pose.of(poses[link.name] @ each.pose.matrix)) for link in item.links for each in link.colliders
    )


@lru_cache(maxsize=64)
def _height(upper: _Shapes, lower: _Shapes) -> float:
    """The most that the upper shapes can be raised and still touch the lower ones: a linear programme for each pair."""
    # Slow to import, and few tasks need it.
    from scipy.optimize import linprog

    highest = 0.0
    for above, below in product(*([vertices_of([each]) for each in shapes] for shapes in (upper, lower))):
        if below[:, 2].max() - above[:, 2].min() <= highest:
            continue
        if (above[:, :2].min(0) > below[:, :2].max(0)).any() or (below[:, :2].min(0) > above[:, :2].max(0)).any():
            continue
        a, b = half_spaces(above), half_spaces(below)
        rows = np.block([[a[:, :3], -a[:, 2:3]], [b[:, :3], np.zeros((len(b), 1))]])
        found = linprog([0, 0, 0, -1], rows, -np.r_[a[:, 3], b[:, 3]], bounds=(None, None))
        highest = max(highest, round(float(found.x[3]), 6)) if found.success else highest
    return highest

"""Where a load is set down: in a cavity, on an object or one of its parts, or on the table."""

from dataclasses import dataclass

import numpy as np

from rigfarm.expert.skills.carrying import Place
from rigfarm.model import Floats, Item, apply, half_spaces, vertices_of
from rigfarm.motion.stage import Stage

GRID = 41
WALL_GAP = 0.006
"""Metres left between a load and the wall of a cavity that it is not put in the middle of."""


@dataclass(frozen=True)
class Spot:
    """A place in the world to lower a load at."""

    xy: Floats
    floor: float
    """The lowest height that it could rest at. Lowering stops at whatever is met before."""
    top: float
    """The height that it must clear."""


def spots(stage: Stage, request: Place, radius: float) -> list[Spot]:
    """For a load of this radius, best first. A cavity that is shut has none."""
    table = stage.model.rig.table.height
    if request.inside:
        return _openings(stage, stage.model.item(request.inside), radius)
    if not request.on:
        return [Spot(np.array(request.at), table, table)]
    bottom, top = stage.extent(request.on)
    if request.part:
        origin = stage.part(request.on, request.part)[:3, 3]
        return [Spot(origin[:2], bottom, float(origin[2]))]
    return [Spot(apply(stage.pose_of(request.on), _middle(stage.corners[request.on]))[:2], bottom, top)]


def rim(stage: Stage, request: Place) -> float:
    """The height that a load must clear, whether or not the way down is open now."""
    if request.inside and (cavity := stage.model.item(request.inside).cavity):
        return float(apply(stage.pose_of(cavity.link), cavity.points)[:, 2].max())
    return spots(stage, request, 0)[0].top


def _middle(points: Floats) -> Floats:
    return (points.min(axis=0) + points.max(axis=0)) / 2


def _openings(stage: Stage, item: Item, radius: float) -> list[Spot]:
    """The middle of what lies open to the sky, and then as far from what overhangs the rest as the load fits."""
    assert item.cavity
    pose, own = stage.pose_of(item.cavity.link), np.array(item.cavity.points)
    points = apply(pose, own)
    floor, top = float(points[:, 2].min()), float(points[:, 2].max())
    shapes = (apply(stage.pose_of(link.name), vertices_of([each])) for link in item.links for each in link.colliders)
    covers = [_outline(shape) for shape in shapes if shape[:, 2].max() > top + 0.001]
    if not covers:
        return [Spot(apply(pose, _middle(own))[:2], floor, top)]
    xs, ys = np.meshgrid(*np.linspace(own.min(axis=0), own.max(axis=0), GRID).T[:2])
    grid = apply(pose, np.column_stack([xs.ravel(), ys.ravel(), np.full(xs.size, own[:, 2].max())]))[:, :2]
    walls = -_beyond(_outline(points), grid)
    gaps = np.array([_beyond(cover, grid) for cover in covers])
    overhanging = gaps[(gaps[:, walls > WALL_GAP] < 0).any(axis=1)]
    free = np.minimum(walls, gaps.min(axis=0))
    if free.max() < max(radius / 2, WALL_GAP):
        return []
    chosen = [grid[free >= free.max() - 0.001].mean(axis=0)]
    if len(overhanging) and (fits := free >= radius + WALL_GAP).any():
        away = np.where(fits, overhanging.min(axis=0), -np.inf)
        chosen.append(grid[away >= away.max() - 0.001].mean(axis=0))
    return [Spot(xy, floor, top) for xy in chosen]


def _outline(points: Floats) -> Floats:
    """The edges of their shadow on the table, as half planes."""
    return half_spaces(points[:, :2])


def _beyond(outline: Floats, points: Floats) -> Floats:
    """How far each point is outside an outline; negative inside it."""
    return (points @ outline[:, :2].T + outline[:, 2]).max(axis=1)

"""Where a task's objects and its distractors start."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import Floats, Item, Pose, Rig, Task, Vec2, apply, forward_kinematics, rotation_about, vertices_of
from rigfarm.simulate.footprints import footprint, overlap, swept
from rigfarm.simulate.site import Ground, Site
from rigfarm.simulate.stacking import stacked

MOST_DRAWS = 1000
DISTRACTOR_PLACES = 200
DISTRACTOR_BAND = 0.15
"""Metres past its clearance that a distractor may be from the box around the task."""
DISTRACTOR_GAP, HEADROOM = 0.01, 0.03


def scatter(
    task: Task, items: Mapping[str, Item], at: Mapping[str, Vec2], site: Site, z: float, random: np.random.Generator
) -> tuple[dict[str, Item], Floats]:
    """The objects in place, and each one's shift in x, y and yaw from `at`: in the task's axes, or the world's.

    Only a layout whose objects overlap is drawn again. One that is merely hard counts as an attempt.
    """
    specs = task.objects
    spread = np.array([task.spread(name) for name in specs])
    nominal = np.array([_nominal(task, name, at[name], site) for name in specs])
    bound = np.array([[name in task.places] for name in specs])
    holder = {name: spec.holder or name for name, spec in specs.items()}
    # Two fixed objects may share ground, as a faucet and the basin under it do.
    apart = [
        (a, b)
        for a, b in combinations(specs, 2)
        if holder[a] != holder[b] and not (specs[holder[a]].fixed and specs[holder[b]].fixed)
    ]
    for _ in range(MOST_DRAWS):
        shifts = random.uniform(-spread, spread)
        drawn = nominal + np.where(bound, shifts, shifts @ rotation_about((0, 0, 1), site.yaw).T)
        placed = {
            name: items[name].at(Pose.at((x, y, z), (0, 0, yaw)))
            for name, (x, y, yaw) in zip(specs, drawn, strict=True)
        }
        placed |= {name: stacked(placed[name], specs[name], placed[to]) for name, to in holder.items() if to != name}
        outlines = {name: footprint(item) for name, item in placed.items()}
        if not any(overlap(outlines[a], outlines[b]) for a, b in apart):
            return placed, shifts
    remedy = "Move their `at` apart" + (", or the bound ones' `position` in scene.json" if task.places else "")
    raise InputError(f"{task.name}/task.yaml: objects: they overlap in {MOST_DRAWS} draws running. {remedy}.")


def _nominal(task: Task, name: str, at: Vec2, site: Site) -> tuple[float, ...]:
    """An object's x, y and yaw in the world. A bound one faces as nearly the task's way as its real pose allows."""
    yaw, place = site.yaw + task.objects[name].yaw, task.places.get(name)
    if place is None:
        return *site.place(at), yaw
    return *place.xy, yaw if place.yaw is None else yaw + math.remainder(place.yaw - yaw, math.pi)


def strew(
    rig: Rig, objects: Sequence[Item], distractors: Sequence[Item], clearance: float, random: np.random.Generator
) -> list[Item]:
    """Distractors round the task: on the table, in view and clear of everything. One that finds no room is left out."""
    ground, taken = Ground(rig), [(swept(item), clearance) for item in objects]
    corners = np.concatenate([outline for outline, _ in taken])
    low, high = corners.min(axis=0) - clearance - DISTRACTOR_BAND, corners.max(axis=0) + clearance + DISTRACTOR_BAND
    world_from = forward_kinematics(rig.links, rig.home())
    robot = [apply(world_from[link.name], vertices_of(link.colliders)) for link in rig.links if link.colliders]
    placed = []
    for item in distractors:
        radius, height = np.linalg.norm(item.corners[:, :2], axis=1).max(), item.corners[:, 2].max()
        places = random.uniform((*low, -math.pi), (*high, math.pi), (DISTRACTOR_PLACES, 3))
        xy = places[:, :2]
        free = ground.usable(xy, np.array(radius), np.array(height))
        for link in (points for points in robot if points[:, 2].min() < rig.table.height + height + HEADROOM):
            nearest = xy.clip(link[:, :2].min(axis=0), link[:, :2].max(axis=0))
            free &= np.linalg.norm(xy - nearest, axis=1) > radius + HEADROOM
        for x, y, yaw in places[free]:
            there = item.at(Pose.at((x, y, rig.table.height), (0, 0, yaw)))
            outline = footprint(there)
            if not any(overlap(outline, other, margin) for other, margin in taken):
                placed.append(there)
                taken.append((outline, DISTRACTOR_GAP))
                break
    return placed

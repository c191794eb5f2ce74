"""Where on the table a task is laid out: within reach, in view of the fixed cameras, and near the rig's workspace."""

import hashlib
import logging
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import (
    WORLD,
    Array,
    Floats,
    Item,
    Pose,
    Rig,
    Task,
    Vec2,
    apply,
    forward_kinematics,
    invert,
    rotation_about,
)
from rigfarm.model.rig import Workspace
from rigfarm.simulate.footprints import footprint, overlap, swept
from rigfarm.simulate.reach import CELL, Bases, ReachMap
from rigfarm.simulate.stacking import stacked
from rigfarm.simulate.variants import check_kinds, largest

log = logging.getLogger(__name__)

SPREADS = (1.0, 0.85, 0.7)
"""Shares of the distances between nominal places that a cramped rig may fall back on. The variation stays whole."""
VIEW_MARGIN = 0.02
MISS_COST = 6.0
"""Metres from the workspace that are worth going to have every sample reached and seen, rather than none."""
SAMPLES = np.array([(x, y) for x in (0, -1, 1) for y in (0, -1, 1)])
COMPACT = 0.12
"""Metres of radius and of height up to which an object counts as a drum, which is carried over and seen whole."""
ELBOW_ROOM = 0.04
"""Metres between a bound object and the nominal place of one that is not."""

_found: dict[bytes, "Site"] = {}


@dataclass(frozen=True)
class Site:
    """A task's frame on the table."""

    centre: Vec2
    yaw: float
    spread: float = 1.0

    def place(self, at: Vec2 | Floats, shift: Floats | float = 0.0) -> Floats:
        """The world's x and y of nominal places (... x 2), each shifted in the task's axes."""
        return (np.multiply(at, self.spread) + shift) @ rotation_about((0, 0, 1), self.yaw)[:2, :2].T + self.centre


def find_site(rig: Rig, task: Task) -> Site:
    """The best site for everything that the task's axes can draw. It is looked for once in each process."""
    key = hashlib.sha256((rig.digest() + task.digest()).encode()).digest()
    if key not in _found:
        check_kinds(task)
        _found[key] = _Search(rig, task).best()
    return _found[key]


def amid_bases(rig: Rig) -> Floats:
    """The mean x and y of the places where a rig's robots stand."""
    return np.mean([link.pose.xyz[:2] for link in rig.links if link.parent == WORLD], axis=0)


def facing(rig: Rig, centre: Floats) -> Workspace:
    """The rig's workspace at another place, turned so as to face the robot as before."""
    before, after = (complex(*np.subtract(each, amid_bases(rig))) for each in (rig.workspace.centre, centre))
    swing = float(np.angle(after * before.conjugate()))
    return Workspace(centre=centre.round(4).tolist(), yaw=round(rig.workspace.yaw + swing, 4))


class Ground:
    """Where on a rig's table things may stand."""

    def __init__(self, rig: Rig, rises: Vec2 = (0.0, 0.0)) -> None:
        self._table, self._rises, self._bases = rig.table, rises, Bases(rig)
        self._table_from_world = invert(rig.table.link().pose.matrix)
        self._views = [(each, invert(np.array(each.parent_from_camera))) for each in rig.cameras.values() if each.fixed]

    def usable(self, xy: Floats, radius: Floats, height: Floats) -> Array:
        """Whether a drum at each place is on the table, clear of the robots' bases, and in view from foot to top."""
        foot = np.concatenate([xy, np.full((*xy.shape[:-1], 1), self._table.height)], axis=-1)
        edge = np.divide(self._table.size, 2) - np.abs(apply(self._table_from_world, foot)[..., :2])
        good = (edge.min(axis=-1) > radius) & (self._bases.room(xy) > radius)
        for camera, camera_from_world in self._views:
            for lift in (np.array(self._rises[0]), height + self._rises[1]):
                points = apply(camera_from_world, foot + lift[..., None] * (0, 0, 1)).reshape(-1, 3)
                good &= camera.sees(points, VIEW_MARGIN).reshape(good.shape).astype(bool)
        return good


class _Spot(NamedTuple):
    """A point of an object, which should be usable wherever the object is drawn."""

    at: Vec2
    offset: Floats
    """From `at`, in the task's axes."""
    wander: float
    radius: float
    height: float
    reached: bool
    """Whether an arm has to get there."""
    vital: bool
    """Whether a site is no use where it fails at its nominal place."""


def _spots(item: Item, at: Vec2, wander: float) -> Iterator[_Spot]:
    """An object's middle, its handles, and the corners of one that is too large to count as a drum."""
    pose, corners = item.links[0].pose, item.corners
    radius, height = float(np.linalg.norm(corners[:, :2], axis=1).max()), pose.xyz[2] + float(corners[:, 2].max())
    compact = radius <= COMPACT
    # A cloth is taken by its corners.
    by_middle = not (item.cloth or item.handles)
    yield _Spot(at, np.array(pose.xyz[:2]), wander, radius * compact, min(height, COMPACT), by_middle, vital=True)
    if height > COMPACT:
        yield _Spot(at, np.array(pose.xyz[:2]), wander, 0, height, reached=False, vital=False)
    if not compact or item.cloth or item.handles:
        outline = swept(item.at(Pose()))
        box = [(x, y, 0) for x, y in product(*np.transpose([outline.min(axis=0), outline.max(axis=0)]))]
        for corner in apply(pose.matrix, box):
            yield _Spot(at, corner[:2], wander, 0, 0, reached=bool(item.cloth), vital=False)
    task_from = forward_kinematics(item.links, {})
    for handle in item.handles:
        x, y, z = task_from[handle.link][:3, 3]
        yield _Spot(at, np.array([x, y]), wander, 0, z, reached=True, vital=False)


class _Search:
    """Sites are scored on samples of each spot's range: its middle first, then its edges and corners."""

    def __init__(self, rig: Rig, task: Task) -> None:
        self._rig, self._task = rig, task
        self._items = {name: list(self._posed(name)) for name in task.objects}
        written = {name: spec.at for name, spec in task.objects.items()}
        self._layouts = [
            {**written, **each} for each in (task.axes.layout.choices.values() if task.axes.layout else [{}])
        ]
        tops = sorted(min(max(each.corners[:, 2].max() for each in items), COMPACT) for items in self._items.values())
        rises = task.axes.table_height.ends if task.axes.table_height else (0.0, 0.0)
        self._reach = ReachMap(rig, grasp_height=tops[0], carry_height=sum(tops[-2:]), rises=rises)
        self._ground = Ground(rig, rises)
        self._loose = {name: spec for name, spec in task.objects.items() if (spec.holder or name) not in task.places}
        self._workspace = facing(rig, self._among_bound()) if task.places else rig.workspace

    def _among_bound(self) -> Floats:
        """The site's middle that puts the bound objects' `at` nearest to where they really are."""
        places, site = self._task.places, Site((0, 0), self._rig.workspace.yaw)
        return np.mean([place.xy - site.place(self._layouts[0][name]) for name, place in places.items()], axis=0)

    def _sample_spots(self) -> None:
        task = self._task
        spots: list[_Spot] = []
        for name, spec in self._loose.items():
            holder = spec.holder or name
            wander = 0 if task.objects[holder].fixed else task.variation.xy
            for at, item in product(dict.fromkeys(each[holder] for each in self._layouts), self._items[name]):
                spots += _spots(item, at, wander)
        at, offset, wanders, radius, height, reached, vital = (
            np.array(each)[:, None] for each in zip(*spots, strict=True)
        )
        self._at, self._shift = at, offset + SAMPLES * wanders[..., None]
        self._radius, self._height, self._reached, self._vital = radius, height, reached[:, 0], vital[:, 0]

    def _posed(self, name: str) -> Iterator[Item]:
        """Each kind of an object, turned as the task says, from its own `at` or from its holder's."""
        spec = self._task.objects[name]
        items = largest(self._task, name).values()
        if spec.holder:
            holder = next(self._posed(spec.holder))
            return (stacked(item, spec, holder) for item in items)
        return (item.at(Pose.at(rpy=(0, 0, spec.yaw))) for item in items)

    def best(self) -> Site:
        """Branch and bound: sites are tried in the order of what they cost before any IK."""
        preferred = Site(self._workspace.centre, self._workspace.yaw)
        for name, place in self._task.places.items():
            if not self._reach.covers(np.array(place.xy)):
                log.warning('"%s" is bound to an object at the edge of the robot\'s reach, or past it.', name)
        if not self._loose:
            return preferred
        self._sample_spots()
        samples = preferred.place(self._at, self._shift)
        if self._usable(samples).all() and self._covered(samples).all() and self._clear(samples[None, self._vital]):
            return preferred
        sites, costs = self._candidates()
        middles = self._samples(sites, self._shift[self._vital, :1], self._vital)
        possible = self._ground.usable(middles, self._radius[self._vital], self._height[self._vital]).all(axis=(1, 2))
        possible &= self._clear(middles)
        sites, costs = sites[possible], costs[possible]
        every = self._samples(sites, self._shift, slice(None))
        usable = self._usable(every)
        bounds = costs + MISS_COST * (~usable).mean(axis=(1, 2))
        best, lowest, share = None, math.inf, 0.0
        for index in np.argsort(bounds, kind="stable"):
            if bounds[index] >= lowest:
                break
            if self._reach.covers(every[index, self._vital & self._reached, 0]).all():
                good = float((usable[index] & self._covered(every[index])).mean())
                if (cost := costs[index] + MISS_COST * (1 - good)) < lowest:
                    best, lowest, share = sites[index].tolist(), cost, good
        if best is None:
            raise InputError(
                f'No part of the table has room for "{self._task.name}" where the rig "{self._rig.name}" reaches and '
                "all its fixed cameras see. Check the table's height, centre and size, and where the cameras point."
            )
        if share < 0.8:
            log.warning("Only about %.0f%% of the objects' ranges are both within reach and in view.", 100 * share)
        x, y, yaw, spread = best
        return Site((x, y), yaw, spread)

    def _candidates(self) -> tuple[Floats, Floats]:
        """Rows of x, y, yaw and spread, and what each costs."""
        workspace, middle, found = self._workspace, self._reach.middle, []
        steps = np.arange(-round(self._reach.radius / CELL), round(self._reach.radius / CELL) + 1) * CELL
        home = np.subtract(workspace.centre, middle)
        ways = list(product([spread for spread in SPREADS if spread == 1 or self._fits(spread)], (0.0, math.pi / 2)))
        for offset in np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2):
            x, y = home + offset
            if math.hypot(x, y) > self._reach.radius:
                continue
            # The task keeps facing the robot wherever it goes.
            yaw = workspace.yaw + math.atan2(y, x) - math.atan2(home[1], home[0])
            swing = abs(math.remainder(yaw - workspace.yaw, 2 * math.pi))
            for spread, turn in ways:
                cost = math.hypot(*offset) + 0.1 * swing + 1.2 * (1 - spread) + 0.15 * turn
                found.append((x + middle[0], y + middle[1], yaw + turn, spread, cost))
        rows = np.array(found)
        return rows[:, :4], rows[:, 4]

    def _fits(self, spread: float) -> bool:
        """Whether the objects can be drawn this much closer. Fixed ones keep their distances."""
        specs = {name: spec for name, spec in self._loose.items() if not spec.holder}
        if sum(spec.fixed for spec in specs.values()) > 1:
            return False
        return not any(
            overlap(footprint(first) + np.multiply(at[a], spread), footprint(second) + np.multiply(at[b], spread))
            for at, (a, b) in product(self._layouts, combinations(specs, 2))
            for first, second in product(self._items[a], self._items[b])
        )

    def _samples(self, sites: Floats, shift: Floats, spots: Array | slice) -> Floats:
        """Sites x spots x samples x 2."""
        x, y, yaw, spread = sites.T[..., None, None]
        u, v = np.moveaxis(self._at[spots] * spread[..., None] + shift, -1, 0)
        return np.stack([x + u * np.cos(yaw) - v * np.sin(yaw), y + u * np.sin(yaw) + v * np.cos(yaw)], axis=-1)

    def _clear(self, samples: Floats) -> Array:
        """For each site, whether the middles of the vital spots leave room for the bound objects."""
        clear = np.ones(len(samples), bool)
        for name, place in self._task.places.items():
            radius = max(np.linalg.norm(item.corners[:, :2], axis=1).max() for item in self._items[name])
            gaps = np.linalg.norm(samples[:, :, 0] - place.xy, axis=-1) - self._radius[self._vital, 0] - radius
            clear &= (gaps > ELBOW_ROOM).all(axis=1)
        return clear

    def _usable(self, samples: Floats) -> Array:
        return self._ground.usable(samples, self._radius, self._height)

    def _covered(self, samples: Floats) -> Array:
        covered = np.ones(samples.shape[:-1], dtype=bool)
        covered[self._reached] = self._reach.covers(samples[self._reached])
        return covered

"""Where on the table a task is laid out: within reach, in view of the fixed cameras, and near the rig's workspace."""

import hashlib
import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import Array, Floats, Item, Rig, Task, Vec2, apply, invert, rotation_about
from rigfarm.simulate.reach import CELL, ReachMap

log = logging.getLogger(__name__)

SPREADS = (1.0, 0.85, 0.7)
"""Shares of the distances between nominal places that a cramped rig may fall back on. The variation stays whole."""
VIEW_MARGIN = 0.02
MISS_COST = 6.0
"""Metres from the workspace that are worth going to have every sample reached and seen, rather than none."""
SAMPLES = np.array([(x, y) for x in (0, -1, 1) for y in (0, -1, 1)])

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


def find_site(rig: Rig, task: Task, items: Sequence[Item]) -> Site:
    """The best site, which is looked for once in each process."""
    key = hashlib.sha256((rig.digest() + task.digest()).encode()).digest()
    if key not in _found:
        _found[key] = _Search(rig, task, items).best()
    return _found[key]


class _Search:
    """Sites are scored on samples of each object's range: its middle first, then its edges and corners."""

    def __init__(self, rig: Rig, task: Task, items: Sequence[Item]) -> None:
        self._rig, self._task = rig, task
        self._at = np.array([spec.at for spec in task.objects.values()])[:, None]
        self._radius = np.array([np.linalg.norm(item.corners[:, :2], axis=1).max() for item in items])[:, None]
        self._height = np.array([item.corners[:, 2].max() for item in items])[:, None]
        self._reach = ReachMap(
            rig, grasp_height=float(self._height.min()), carry_height=float(np.sort(self._height[:, 0])[-2:].sum())
        )
        self._table_from_world = invert(rig.table.link().pose.matrix)
        self._views = [(each, invert(np.array(each.parent_from_camera))) for each in rig.cameras.values() if each.fixed]

    def best(self) -> Site:
        """Branch and bound: sites are tried in the order of what they cost before any IK."""
        preferred = Site(self._rig.workspace.centre, self._rig.workspace.yaw)
        samples = self._samples(preferred)
        if self._usable(samples).all() and self._reach.covers(samples).all():
            return preferred
        sites, costs = zip(*self._candidates(), strict=True)
        every = np.array([self._samples(site) for site in sites])
        usable = self._usable(every)
        bounds = np.array(costs) + MISS_COST * (~usable).mean(axis=(1, 2))
        best, lowest, share = None, math.inf, 0.0
        for index in np.argsort(bounds, kind="stable"):
            if bounds[index] >= lowest:
                break
            if usable[index, :, 0].all() and self._reach.covers(every[index, :, 0]).all():
                good = float((usable[index] & self._reach.covers(every[index])).mean())
                if (cost := costs[index] + MISS_COST * (1 - good)) < lowest:
                    best, lowest, share = sites[index], cost, good
        if best is None:
            raise InputError(
                f'No part of the table has room for "{self._task.name}" where the rig "{self._rig.name}" reaches and '
                "all its fixed cameras see. Check the table's height, centre and size, and where the cameras point."
            )
        if share < 0.9:
            log.warning("Only about %.0f%% of the objects' ranges are both within reach and in view.", 100 * share)
        return best

    def _candidates(self) -> Iterator[tuple[Site, float]]:
        workspace, middle = self._rig.workspace, self._reach.middle
        steps = np.arange(-round(self._reach.radius / CELL), round(self._reach.radius / CELL) + 1) * CELL
        home = np.subtract(workspace.centre, middle)
        for offset in np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2):
            x, y = home + offset
            if math.hypot(x, y) > self._reach.radius:
                continue
            # The task keeps facing the robot wherever it goes.
            yaw = workspace.yaw + math.atan2(y, x) - math.atan2(home[1], home[0])
            swing = abs(math.remainder(yaw - workspace.yaw, 2 * math.pi))
            for spread in SPREADS:
                for turn in (0.0, math.pi / 2):
                    cost = math.hypot(*offset) + 0.1 * swing + 1.2 * (1 - spread) + 0.15 * turn
                    yield Site((x + middle[0], y + middle[1]), yaw + turn, spread), cost

    def _samples(self, site: Site) -> Floats:
        """Objects x samples x 2."""
        return site.place(self._at, SAMPLES * self._task.variation.xy)

    def _usable(self, samples: Floats) -> Array:
        """Whether each object is on the table there, clear of the robots' bases, and in view from foot to top."""
        table = self._rig.table
        foot = np.concatenate([samples, np.full((*samples.shape[:-1], 1), table.height)], axis=-1)
        edge = np.divide(table.size, 2) - np.abs(apply(self._table_from_world, foot)[..., :2])
        good = (edge.min(axis=-1) > self._radius) & (self._reach.room(samples) > self._radius)
        for camera, camera_from_world in self._views:
            for lift in (0, self._height[..., None] * (0, 0, 1)):
                points = apply(camera_from_world, foot + lift).reshape(-1, 3)
                good &= camera.sees(points, VIEW_MARGIN).reshape(good.shape).astype(bool)
        return good

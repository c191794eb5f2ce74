"""The rig's robots at some moments of a recording, ready to be drawn, and how each unknown would move them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rigfarm.ground.fixed.balls import Balls, inner_balls
from rigfarm.ground.fixed.unknowns import Hint, pull_of, unknowns_of
from rigfarm.ground.moments import Moment, readings_at
from rigfarm.model import WORLD, Array, Camera, Floats, Link, Recording, Rig, Vec3, joints_of, subtree
from rigfarm.optics import Shapes

BALLS_AN_ARM = 40
DETAIL = (0.0001, 0.0004, 0.0012, 0.003)
NUDGES = {"s": 0.02, "m": 1e-4, "rad": 1e-4}


@dataclass(frozen=True)
class Axis:
    """One way in which a link moves in its parent: its joint, or a correction of its pose."""

    link: str
    direction: Vec3
    turns: bool

    def motions(self, amounts: Floats) -> Floats:
        """A transform for each amount."""
        result, (x, y, z) = np.tile(np.eye(4), (len(amounts), 1, 1)), self.direction
        if self.turns:
            cross, angles = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]]), amounts[:, None, None]
            result[:, :3, :3] += np.sin(angles) * cross + (1 - np.cos(angles)) * (cross @ cross)
        else:
            result[:, :3, 3] = np.outer(amounts, self.direction)
        return result


@dataclass(frozen=True)
class Posed:
    """The robots at every moment."""

    world_from_part: Floats
    """Moments x parts x 4 x 4."""
    twists: Floats
    """Moments x axes x 6: each axis's angular velocity, and the velocity that it gives the world's origin."""


class Figure:
    """Each visual of the rig is a part of its own, so that a drawing tells which material a pixel shows."""

    def __init__(
        self, rig: Rig, recordings: Sequence[Recording], moments: Sequence[Moment], hints: Sequence[Hint] = ()
    ) -> None:
        self.rig, self.recordings, self.moments = rig, recordings, moments
        self.parts = [Link(name=link.name, visuals=(visual,)) for link in rig.links for visual in link.visuals]
        self.unknowns = unknowns_of(rig, recordings)
        self.spreads = np.array([unknown.spread for unknown in self.unknowns])
        self.hinted = pull_of(hints, self.unknowns)
        self.tones = np.array([np.mean(part.visuals[0].material.color) for part in self.parts], np.float32)
        self._joints = joints_of(rig.links)
        self._posing = [index for index, each in enumerate(self.unknowns) if each.kind in ("base", "mount")]
        self._axes = [Axis(u.target, u.axis, u.unit == "rad") for u in (self.unknowns[i] for i in self._posing)]
        self._axes += [Axis(k.name, k.joint.axis, k.joint.kind == "revolute") for k in rig.links if k.joint]
        self.carried = np.array([self._parts_on(axis.link) for axis in self._axes]).reshape(-1, len(self.parts)).T
        """Parts x axes: whether the axis moves the part."""
        self.arms = {arm.name: self._parts_on(arm.base) for arm in rig.arms}
        """Which parts are each arm's."""
        self._last: tuple[bytes, Posed] | None = None

    def posed(self, values: Floats) -> Posed:
        """The robots, with a value for each of `unknowns`."""
        if self._last is None or self._last[0] != values.tobytes():
            self._last = values.tobytes(), self._forward(self._amounts(values))
        return self._last[1]

    def rates(self, values: Floats, free: Array) -> Floats:
        """Moments x axes x free unknowns: how far each axis goes for a unit of each."""
        nudges = np.diag([NUDGES[unknown.unit] for unknown in self.unknowns])[free]
        rates = [(self._amounts(values + each) - self._amounts(values - each)) / (2 * each.sum()) for each in nudges]
        return np.stack(rates, axis=2)

    def parent_from(self, link: Link, values: Floats) -> Floats:
        """A link's corrected pose."""
        pose = link.pose.matrix
        for axis, index in zip(self._axes, self._posing, strict=False):
            if axis.link == link.name:
                pose = pose @ axis.motions(values[index : index + 1])[0]
        return pose

    def which(self, *kinds: str, arm: str | None = None) -> Array:
        """For each unknown, whether it is of one of these kinds, and of that arm."""
        return np.array([each.kind in kinds and arm in (None, each.arm) for each in self.unknowns], bool)

    def draw(self, world_from_part: Floats, camera: Camera, world_from_camera: Floats) -> tuple[Array, Array]:
        """Depth, and the index of the part in each pixel or -1."""
        return self._shapes.draw(world_from_part, camera, world_from_camera)

    @cached_property
    def balls(self) -> Balls:
        """A likeness of the robots that is quick enough to try from everywhere."""
        return inner_balls(self.parts, self._shapes, BALLS_AN_ARM * len(self.rig.arms))

    @cached_property
    def _shapes(self) -> Shapes:
        return Shapes(self.parts, DETAIL)

    def _parts_on(self, link: str) -> Array:
        return np.isin([part.name for part in self.parts], [each.name for each in subtree(self.rig.links, link)])

    def _amounts(self, values: Floats) -> Floats:
        """Moments x axes."""
        given = {(u.kind, u.target): float(value) for u, value in zip(self.unknowns, values, strict=True)}
        widths = {u.arm: given[u.kind, u.target] for u in self.unknowns if u.kind == "width"}
        positions = readings_at(self.rig, self.recordings, self.moments, given.get(("lag", ""), 0.0), widths)
        still, columns = np.zeros(len(self.moments)), []
        for name, joint in self._joints.items():
            if joint.mimic and name not in positions:
                columns.append(joint.mimic.multiplier * positions.get(joint.mimic.leader, still) + joint.mimic.offset)
            else:
                columns.append(positions.get(name, still) + given.get(("offset", name), 0.0))
        return np.column_stack([*(still + values[index] for index in self._posing), *columns])

    def _forward(self, amounts: Floats) -> Posed:
        world_from = {WORLD: np.tile(np.eye(4), (len(amounts), 1, 1))}
        directions, origins = np.zeros((2, *amounts.shape, 3))
        for link in self.rig.links:
            pose = world_from[link.parent] @ link.pose.matrix
            for index, axis in enumerate(self._axes):
                if axis.link == link.name:
                    directions[:, index], origins[:, index] = pose[:, :3, :3] @ axis.direction, pose[:, :3, 3]
                    pose = pose @ axis.motions(amounts[:, index])
            world_from[link.name] = pose
        turns = np.array([[axis.turns] for axis in self._axes])
        twists = np.dstack([directions * turns, np.where(turns, np.cross(origins, directions), directions)])
        return Posed(np.stack([world_from[part.name] for part in self.parts], axis=1), twists)

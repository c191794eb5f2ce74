"""One arm on Pinocchio.

An arm's *command* is its joints in radians or metres, followed by its gripper's width or its hand's joints.
"""

import math
from functools import lru_cache

import numpy as np
import pinocchio as pin

from rigfarm.model import (
    WORLD,
    Arm,
    Array,
    Floats,
    Link,
    Mimic,
    Rig,
    joints_of,
    rotation_about,
    subtree,
    transform,
)

POSITION_TOLERANCE = 3e-4
ANGLE_TOLERANCE = 0.004
LOOSE_ANGLE_TOLERANCE = 0.3
"""Radians that an arm with fewer than six joints may miss an orientation by, since it cannot meet them all."""
LIMIT_MARGIN = 0.02
"""Radians kept clear of a joint's stops, which a real servo's overshoot would hit."""


class Kinematics:
    """Forward and inverse kinematics, and inverse dynamics, in the world's frame."""

    def __init__(self, arm: Arm, links: tuple[Link, ...]) -> None:
        self.arm, self.links = arm, links
        self.size = len(arm.joints)
        self._joints = joints_of(links)
        self._model, frames = _build(links)
        parent, parent_from_link = frames[arm.tool.link]
        tool = pin.Frame("tool", parent, pin.SE3(parent_from_link @ arm.tool.pose.matrix), pin.FrameType.OP_FRAME)
        self._tool = self._model.addFrame(tool)
        self._data = self._model.createData()
        self._carriers = np.array([frames[link.name][0] for link in links])
        self._offsets = np.array([frames[link.name][1] for link in links])
        self._columns = np.array([list(self._joints).index(name) for name in arm.joints])
        named = [*arm.joints, *(arm.hand.joints if arm.hand else [arm.gripper.joint] if arm.gripper else [])]
        laws = [joint.mimic or Mimic(leader=joint.name) for joint in self._joints.values()]
        # A joint that nothing drives stays at zero.
        self._leaders = np.array([named.index(law.leader) if law.leader in named else 0 for law in laws])
        self._gains = np.array([law.multiplier * (law.leader in named) for law in laws])
        self._biases = np.array([law.offset for law in laws])
        self._q = np.zeros(self._model.nq)
        driven = [self._joints[name] for name in arm.joints]
        self.lower, self.upper = np.array([(joint.lower, joint.upper) for joint in driven]).T
        self._motors = [index for index, joint in enumerate(self._joints.values()) if joint.servo]
        self.speed = np.array([joint.speed for joint in self._joints.values() if joint.servo])
        """The limit of each joint that has a servo."""
        self.home = np.array(arm.resting)
        self.shoulder = self.link_poses(self.home)[[link.joint for link in links].index(driven[0]), :3, 3]
        """Where the first joint is."""
        self._home_tool = self.tool(self.home)
        origins = [*self.link_poses(self.home)[[[link.joint for link in links].index(j) for j in driven], :3, 3]]
        slides = sum(joint.upper - joint.lower for joint in driven if joint.kind == "prismatic")
        self.length = float(np.linalg.norm(np.diff([*origins, self._home_tool[:3, 3]], axis=0), axis=1).sum()) + slides
        """The tool gets no farther than this from the shoulder."""

    def configuration(self, command: Floats) -> Floats:
        """The position of every joint of the arm's links, followers included."""
        motors = command.copy()
        if self.arm.gripper:
            motors[-1] = self.arm.gripper.position(command[-1])
        return self._gains * motors[self._leaders] + self._biases

    def driven(self, command: Floats) -> Floats:
        """The position of each joint that has a servo."""
        return self.configuration(command)[self._motors]

    def link_poses(self, command: Floats) -> Floats:
        """`world_from_link` for each of `links`."""
        pin.forwardKinematics(self._model, self._data, self.configuration(command))
        return np.array([pose.homogeneous for pose in self._data.oMi])[self._carriers] @ self._offsets

    def tool(self, joints: Floats) -> Floats:
        """`world_from_tool`. A whole command will do for `joints`."""
        self._q[self._columns] = joints[: self.size]
        pin.forwardKinematics(self._model, self._data, self._q)
        return pin.updateFramePlacement(self._model, self._data, self._tool).homogeneous

    def jacobian(self, joints: Floats) -> Floats:
        """The tool's linear and angular velocity in the world's axes for each joint's (6 x joints)."""
        self._q[self._columns] = joints[: self.size]
        whole = pin.computeFrameJacobian(self._model, self._data, self._q, self._tool, pin.LOCAL_WORLD_ALIGNED)
        return whole.reshape(6, -1)[:, self._columns]

    def torque(self, command: Floats, velocity: Floats, acceleration: Floats) -> Floats:
        """What the arm's joints must give for a motion, gravity included. The fingers are taken to be still."""
        rates = np.zeros((2, self._model.nv))
        rates[:, self._columns] = velocity, acceleration
        return pin.rnea(self._model, self._data, self.configuration(command), *rates)[self._columns]

    def solve(self, world_from_tool: Floats, start: Floats) -> Floats | None:
        """The joints near `start`, and within their limits, that put the tool at a pose; None if there are none."""
        loose, joints = self.size < 6, self.nearest(world_from_tool, start)
        error = pose_error(self.tool(joints), world_from_tool)
        near = np.linalg.norm(error[:3]) < POSITION_TOLERANCE * (3 if loose else 1)
        aligned = np.linalg.norm(error[3:]) < (LOOSE_ANGLE_TOLERANCE if loose else ANGLE_TOLERANCE)
        return joints if near and aligned else None

    def nearest(self, world_from_tool: Floats, start: Floats, margin: float = LIMIT_MARGIN) -> Floats:
        """The joints near `start`, and within their limits, that bring the tool nearest to a pose."""
        # Metres of position that a radian of orientation is worth.
        weights = np.repeat([1.0, 0.02 if self.size < 6 else 0.25], 3)
        margins = np.minimum(margin, (self.upper - self.lower) / 50)
        lower, upper = self.lower + margins, self.upper - margins
        joints, previous = start[: self.size].clip(lower, upper), np.inf
        for iteration in range(60):
            error = pose_error(self.tool(joints), world_from_tool)
            cost = float(np.linalg.norm(weights * error))
            if cost < 1e-5 or (iteration > 5 and cost > 0.995 * previous):
                break
            step = self._step(joints, weights * error, weights, lower, upper, damping=1e-6 + 0.02 * cost**2)
            joints, previous = (joints + step / max(1.0, np.abs(step).max() / 0.5)).clip(lower, upper), cost
        return joints

    def _step(
        self, joints: Floats, error: Floats, weights: Floats, lower: Floats, upper: Floats, damping: float
    ) -> Floats:
        """Damped least squares, solved again without the joints that would push against their limits."""
        jacobian = weights[:, None] * self.jacobian(joints)
        for _ in range(2):
            step: Array = np.linalg.solve(jacobian.T @ jacobian + damping * np.eye(self.size), jacobian.T @ error)
            blocked = ((joints <= lower) & (step < 0)) | ((joints >= upper) & (step > 0))
            if not blocked.any():
                break
            jacobian[:, blocked] = 0
        return step

    def awkwardness(self, world_from_tool: Floats) -> float:
        """Radians between a tool's orientation and the one that it has at home, swung round to face that place."""
        (x0, y0), (x1, y1) = (pose[:2, 3] - self.shoulder[:2] for pose in (self._home_tool, world_from_tool))
        swing, turn = math.atan2(y1, x1) - math.atan2(y0, x0), world_from_tool[:3, :3] @ self._home_tool[:3, :3].T
        trace = math.cos(swing) * (turn[0, 0] + turn[1, 1]) + math.sin(swing) * (turn[1, 0] - turn[0, 1]) + turn[2, 2]
        return math.acos(min(max((trace - 1) / 2, -1), 1))

    def apart(self, one: Floats, other: Floats) -> float:
        """The distance between two commands in the arm's joints, without the fingers."""
        return float(np.linalg.norm(one[: self.size] - other[: self.size]))

    def strain(self, joints: Floats) -> float:
        """How near the joints are to their limits: 0 with room to spare, and 1 for each that is at one."""
        room = np.minimum(joints[: self.size] - self.lower, self.upper - joints[: self.size])
        return float((np.clip(1 - room / np.minimum(0.3, (self.upper - self.lower) / 4), 0, 1) ** 2).sum())


def pose_error(world_from_a: Floats, world_from_b: Floats) -> Floats:
    """The translation and the rotation vector, in the world's axes, that take a to b."""
    turn = pin.log3(world_from_b[:3, :3] @ world_from_a[:3, :3].T)
    return np.concatenate([world_from_b[:3, 3] - world_from_a[:3, 3], turn])


def downward_poses(arm: Kinematics, point: Floats, tilt: float) -> list[Floats]:
    """The tool at a point, coming down and away from the shoulder with its jaws level; the handier way round first."""
    x, y = point[:2] - arm.shoulder[:2]
    rotation = rotation_about((0, 0, 1), math.atan2(y, x)) @ rotation_about((0, 1, 0), math.pi - tilt)
    return sorted([transform(point, rotation), transform(point, rotation * (-1, -1, 1))], key=arm.awkwardness)


def kinematics_of(rig: Rig, arm: Arm) -> Kinematics:
    """An arm's kinematics, built once for each process."""
    return _cached(arm, tuple(subtree(rig.links, arm.base)))


_cached = lru_cache(maxsize=32)(Kinematics)


def _build(links: tuple[Link, ...]) -> tuple[pin.Model, dict[str, tuple[int, Floats]]]:
    """The model, and for each link the joint that carries it with `joint_from_link`."""
    model, frames, armatures = pin.Model(), {WORLD: (0, np.eye(4))}, []
    for link in links:
        carrier, carrier_from_parent = frames[link.parent]
        placement = carrier_from_parent @ link.pose.matrix
        if link.joint:
            kind = (
                pin.JointModelRevoluteUnaligned if link.joint.kind == "revolute" else pin.JointModelPrismaticUnaligned
            )
            carrier = model.addJoint(carrier, kind(np.array(link.joint.axis)), pin.SE3(placement), link.joint.name)
            placement = np.eye(4)
            armatures.append(link.joint.armature)
        if link.inertia:
            inertia = pin.Inertia(link.inertia.mass, np.array(link.inertia.centre), np.array(link.inertia.tensor))
            model.appendBodyToJoint(carrier, inertia, pin.SE3(placement))
        frames[link.name] = carrier, placement
    model.armature = np.array(armatures)
    return model, frames

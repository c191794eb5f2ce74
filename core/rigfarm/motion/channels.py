"""Between the arms' commands, in radians and metres, and the numbers that a dataset holds."""

from collections.abc import Mapping, Sequence

import numpy as np
import pinocchio as pin

from rigfarm.model import Arm, Array, Channel, Floats, Rig, invert, joints_of, transform
from rigfarm.model.rig import END_EFFECTOR
from rigfarm.motion.kinematics import kinematics_of

Commands = dict[str, Floats]
"""A command for each arm, by its name."""


class Channels:
    """A rig's conventions."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._arms = [_ArmChannels(rig, arm) for arm in rig.arms]

    def measured(self, qpos: Array) -> Commands:
        """Joint positions, in the model's order, in the form of commands."""
        return {arm.name: arm.measured(qpos) for arm in self._arms}

    def state(self, qpos: Array) -> Array:
        """The exported state."""
        return self._encode(self._rig.state_channels, self.measured(qpos))

    def action(self, commands: Mapping[str, Floats]) -> Array:
        """The exported action."""
        return self._encode(self._rig.action_channels, commands)

    def commands(self, action: Array, before: Mapping[str, Floats]) -> Commands:
        """What an exported action asks of each arm. A pose is met with the joints nearest to the command before."""
        channels = self._rig.action_channels
        values = {c.source: float(c.decode(value)) for c, value in zip(channels, action, strict=True)}
        return {arm.name: arm.command(values, before[arm.name]) for arm in self._arms}

    def _encode(self, channels: Sequence[Channel], commands: Mapping[str, Floats]) -> Array:
        wanted = {channel.source for channel in channels}
        values: dict[str, float] = {}
        for arm in self._arms:
            values.update(zip((*arm.joints, *arm.fingers), commands[arm.name], strict=True))
            if arm.pose[0] in wanted:
                values.update(zip(arm.pose, arm.flange(commands[arm.name]), strict=True))
        return np.array([c.encode(values[c.source]) for c in channels], dtype=np.float32)


class _ArmChannels:
    def __init__(self, rig: Rig, arm: Arm) -> None:
        self.name, self.joints, self._gripper = arm.name, arm.joints, arm.gripper
        self.fingers = arm.hand.joints if arm.hand else (f"{arm.name}/gripper",) if arm.gripper else ()
        self.pose = [f"{arm.name}/{axis}" for axis in END_EFFECTOR]
        order = list(joints_of(rig.links))
        motors = (*arm.joints, *((arm.gripper.joint,) if arm.gripper else self.fingers))
        self._columns = [order.index(name) for name in motors]
        kinematics = self._kinematics = kinematics_of(rig, arm)
        world_from = dict(
            zip((link.name for link in kinematics.links), kinematics.link_poses(kinematics.home), strict=True)
        )
        self._world_from_base = world_from[arm.base]
        self._flange_from_tool = invert(world_from[arm.flange]) @ kinematics.tool(kinematics.home)

    def measured(self, qpos: Array) -> Floats:
        command = qpos[self._columns].astype(float)
        if self._gripper:
            command[-1] = self._gripper.width(command[-1])
        return command

    def flange(self, command: Floats) -> Floats:
        pose = invert(self._world_from_base) @ self._kinematics.tool(command) @ invert(self._flange_from_tool)
        return np.concatenate([pose[:3, 3], pin.rpy.matrixToRpy(pose[:3, :3])])

    def command(self, values: Mapping[str, float], before: Floats) -> Floats:
        fingers = [values[source] for source in self.fingers]
        if self.pose[0] not in values:
            return np.array([*(values[joint] for joint in self.joints), *fingers])
        pose = np.array([values[source] for source in self.pose])
        base_from_flange = transform(pose[:3], pin.rpy.rpyToMatrix(pose[3:]))
        world_from_tool = self._world_from_base @ base_from_flange @ self._flange_from_tool
        return np.concatenate([self._kinematics.nearest(world_from_tool, before, margin=0), fingers])

"""Between the arms' commands, in radians and metres, and the numbers that a dataset holds."""

from collections.abc import Mapping, Sequence

import numpy as np

from rigfarm.model import Arm, Array, Channel, Floats, Rig, joints_of

Commands = dict[str, Floats]
"""A command for each arm, by its name."""


def sources_of(arm: Arm) -> list[str]:
    """What the numbers of an arm's command are called."""
    return [*arm.joints, *([f"{arm.name}/gripper"] if arm.gripper else [])]


class Channels:
    """A rig's conventions."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._column = {name: index for index, name in enumerate(joints_of(rig.links))}

    def measured(self, qpos: Array) -> Commands:
        """Joint positions, in the model's order, in the form of commands."""
        commands = {}
        for arm in self._rig.arms:
            widths = [arm.gripper.width(qpos[self._column[arm.gripper.joint]])] if arm.gripper else []
            commands[arm.name] = np.array([*(qpos[self._column[name]] for name in arm.joints), *widths])
        return commands

    def state(self, qpos: Array) -> Array:
        """The exported state."""
        return self._encode(self._rig.state_channels, self.measured(qpos))

    def action(self, commands: Mapping[str, Floats]) -> Array:
        """The exported action."""
        return self._encode(self._rig.action_channels, commands)

    def commands(self, action: Array) -> Commands:
        """What an exported action asks of each arm."""
        channels = self._rig.action_channels
        values = {c.source: (float(value) - c.offset) / c.scale for c, value in zip(channels, action, strict=True)}
        return {arm.name: np.array([values[source] for source in sources_of(arm)]) for arm in self._rig.arms}

    def _encode(self, channels: Sequence[Channel], commands: Mapping[str, Floats]) -> Array:
        values = {
            source: value
            for arm in self._rig.arms
            for source, value in zip(sources_of(arm), commands[arm.name], strict=True)
        }
        return np.array([c.scale * values[c.source] + c.offset for c in channels], dtype=np.float32)

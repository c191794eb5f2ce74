"""How a real robot differs from its rig file."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import Field

from rigfarm.errors import InputError, suggest
from rigfarm.model.data import Data
from rigfarm.model.links import joints_of
from rigfarm.model.provenance import Provenance
from rigfarm.model.rig import Channel, Rig
from rigfarm.model.transforms import Pose


class Corrections(Data):
    """What a recording shows of the robots themselves. What is not named here stays the rig's."""

    joint_offsets: Mapping[str, float] = {}
    """By joint: its true position less its reading, in radians or metres."""
    poses: Mapping[str, Pose] = {}
    """By link, where it really is in its parent: the base of a second arm, or a gripper on its flange."""
    lag: Annotated[float, Field(ge=-2, le=2)] = 0.0
    """Seconds by which the recording's pictures trail its joints. A farm's pictures have no lag."""
    provenance: Mapping[str, Provenance] = {}
    """By `lag`, `joint_offsets.<joint>` and `poses.<link>`, also for those that stay the rig's."""

    def applied(self, rig: Rig) -> Rig:
        """The rig with its links where they are, and with channels that read as the real robot's do."""
        known = {"joint_offsets": list(joints_of(rig.links)), "poses": [link.name for link in rig.links]}
        for field, valid in known.items():
            for name in getattr(self, field):
                if name not in valid:
                    raise InputError(
                        f'scene.json: corrections.{field}: the rig "{rig.name}" has no "{name}". '
                        f"Use the rig that the scene was calibrated with. {suggest(name, valid)}"
                    )
        if not self.joint_offsets and not self.poses:
            return rig
        return rig.but(
            links=tuple(
                link.but(pose=self.poses[link.name]) if link.name in self.poses else link for link in rig.links
            ),
            arms=tuple(
                arm.but(home=[self._true(rig, name, q) for name, q in zip(arm.joints, arm.home, strict=True)])
                for arm in rig.arms
            ),
            state_channels=tuple(map(self._as_read, rig.state_channels)),
            action_channels=tuple(map(self._as_read, rig.action_channels)),
        )

    def _true(self, rig: Rig, name: str, reading: float) -> float:
        joint = joints_of(rig.links)[name]
        return min(max(reading + self.joint_offsets.get(name, 0.0), joint.lower), joint.upper)

    def _as_read(self, channel: Channel) -> Channel:
        return channel.but(offset=channel.offset - channel.scale * self.joint_offsets.get(channel.source, 0.0))

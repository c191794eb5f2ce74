"""What an expert is shown."""

from collections.abc import Mapping

from rigfarm.model import Data, Pose, Vec3


class ObjectState(Data):
    """An object as an expert sees it."""

    kind: str
    pose: Pose
    size: Vec3
    """The edges of the box around it, in its own axes."""
    parts: Mapping[str, Pose] = {}
    """Its named places, in the world."""
    joints: Mapping[str, float] = {}
    """The position of each of its joints, by the name of the part that the joint moves."""


class ArmState(Data):
    """An arm as an expert sees it: a tool that can be sent somewhere."""

    base: Vec3
    length: float
    """Metres from `base` to the tool, stretched out."""
    tool: Pose
    opening: float | None
    """Metres that its gripper opens to; None for an arm that has none."""
    holding: str | None


class Snapshot(Data):
    """The world between two requests."""

    time: float
    objects: Mapping[str, ObjectState]
    arms: Mapping[str, ArmState]

"""What a rig's channels can read, in their exported units."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rigfarm.model import Array, Channel, Rig, joints_of, subtree
from rigfarm.model.rig import END_EFFECTOR


class Ranges(NamedTuple):
    """An entry for each channel."""

    low: Array
    high: Array
    wraps: Array
    """True for an end effector's angles, which mean the same after a whole turn."""


def ranges_of(rig: Rig, channels: Sequence[Channel], slack: float = 0.0) -> Ranges:
    """The limits of the joints and grippers, and a box round all that an arm reaches, wider by a share of each."""
    ends = np.array([each.encode(_limits(rig, each.source)) for each in channels])
    low, high = ends.min(axis=1), ends.max(axis=1)
    wraps = np.array([each.source.partition("/")[2] in END_EFFECTOR[3:] for each in channels])
    margin = slack * (high - low)
    return Ranges((low - margin).astype(np.float32), (high + margin).astype(np.float32), wraps)


def _limits(rig: Rig, source: str) -> tuple[float, float]:
    name, _, what = source.partition("/")
    arm = rig.arm(name)
    if what == "gripper" and arm.gripper:
        return arm.gripper.travel[0].width, arm.gripper.max_width
    if what in END_EFFECTOR[3:]:
        return -math.pi, math.pi
    if what in END_EFFECTOR:
        past_flange = {link.name for link in subtree(rig.links, arm.flange)[1:]}
        links = [link for link in subtree(rig.links, arm.base)[1:] if link.name not in past_flange]
        slides = [max(-joint.lower, joint.upper) for joint in joints_of(links).values() if joint.kind == "prismatic"]
        reach = sum(math.hypot(*link.pose.xyz) for link in links) + sum(slides)
        return -reach, reach
    joint = joints_of(rig.links)[source]
    return joint.lower, joint.upper

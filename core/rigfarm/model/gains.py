"""Servos for joints whose description has none."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from rigfarm.model.data import Floats
from rigfarm.model.links import Joint, Link, Servo, subtree
from rigfarm.model.rig import Grip
from rigfarm.model.robot import Gripper
from rigfarm.model.transforms import apply

BANDWIDTH = 45.0
"""rad/s. Stiff enough to follow within a millimetre, and far below what a 2 ms step can integrate."""
FULL_EFFORT_ERROR = 0.15
"""Radians (or metres) off target at which even a light joint's motor gives all that it has."""
FULL_GRIP_ERROR = 0.002
"""Metres of width off target at which a gripper gives all its force, as one that limits its current does."""
GRIP_BANDWIDTH = 120.0


def with_servo(link: Link, links: Sequence[Link], world_from: Mapping[str, Floats], stiffness: float | None) -> Joint:
    """A link's joint with a critically damped servo for the load that it carries in one posture."""
    joint = link.joint
    assert joint is not None
    if joint.servo and not stiffness:
        return joint
    floor = stiffness or joint.effort / FULL_EFFORT_ERROR
    # Descriptions seldom give the rotor's inertia, and without it a light wrist is too quick for the physics step.
    armature = max(joint.armature, floor / (2 * BANDWIDTH) ** 2)
    inertia = _load(link, joint, links, world_from) + armature
    stiffness = stiffness or max(BANDWIDTH**2 * inertia, floor)
    return joint.but(armature=armature, servo=Servo(stiffness=stiffness, damping=2 * math.sqrt(stiffness * inertia)))


def _load(link: Link, joint: Joint, links: Sequence[Link], world_from: Mapping[str, Floats]) -> float:
    axis, origin = world_from[link.name][:3, :3] @ joint.axis, world_from[link.name][:3, 3]
    total = 0.0
    for carried in subtree(links, link.name):
        if carried.inertia and joint.kind == "prismatic":
            total += carried.inertia.mass
        elif carried.inertia:
            lever = np.cross(axis, apply(world_from[carried.name], carried.inertia.centre) - origin)
            local_axis = world_from[carried.name][:3, :3].T @ axis
            total += float(carried.inertia.mass * lever @ lever + local_axis @ carried.inertia.tensor @ local_axis)
    return float(total)


def with_grip_servo(joint: Joint, gripper: Gripper, grip: Grip) -> Joint:
    """The driven joint of a gripper, with a servo that presses each jaw with `grip.force` and no more."""
    closed, opened = gripper.travel[0], gripper.travel[-1]
    leverage = abs((opened.width - closed.width) / (opened.position - closed.position))
    effort = min(joint.effort, grip.force * leverage)
    stiffness = effort * leverage / FULL_GRIP_ERROR
    armature = max(joint.armature, stiffness / GRIP_BANDWIDTH**2)
    servo = Servo(stiffness=stiffness, damping=2 * math.sqrt(stiffness * armature))
    return joint.but(effort=effort, armature=armature, servo=servo)

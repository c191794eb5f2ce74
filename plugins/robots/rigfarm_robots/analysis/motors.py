"""Efforts and speeds, where the file gives none or only placeholders."""

from collections.abc import Sequence

import numpy as np

from rigfarm.model import Floats, Gripper, Hand, apply, subtree, vertices_of
from rigfarm_robots.analysis.pads import FRICTION
from rigfarm_robots.description import UNRATED, Description, Kinematics

_FREE = {"friction": 0.0, "damping": 0.0, "armature": 0.0}
GRAVITY = np.array([0.0, 0.0, -9.81])
POSES = 200
PAYLOAD_SHARE = 0.1
"""Of the arm's moving mass: what it is taken to be built to carry."""
RESERVE = 2.0
WRIST_SHARE = 0.25
SPEED = {"revolute": 3.0, "prismatic": 0.5}
FASTEST = 20.0
GRIP_FORCE, WEAKEST_GRIP = 40.0, 5.0
"""Newtons at each pad."""
GRIP_SPEED, SLOWEST_GRIP, FASTEST_GRIP = 0.15, 0.02, 10.0
"""Metres of width a second."""
TIP_FORCE, WEAKEST_TIP, STRONGEST_TIP = 15.0, 1.0, 70.0
"""Newtons at the end of a straight finger."""


def rate_arm(description: Description, arm: Sequence[str]) -> None:
    """Keep the maker's efforts and speeds where they are believable, and assume the rest from the arm's weight."""
    if not arm:
        return
    joints = [description.joints[name] for name in arm]
    weight, laden = _loads(description, arm)
    efforts = np.array([joint.effort for joint in joints])
    hinges = np.array([joint.kind == "revolute" for joint in joints])
    # One figure for shoulder and wrist alike is a placeholder, unless the same servo could really be in both.
    uniform = len(arm) > 2 and not np.ptp(efforts) and not weight.max() < efforts[0] < 6 * weight.max()
    doubted = uniform | (efforts >= UNRATED) | (efforts < 0.5 * weight)
    assumed = RESERVE * np.maximum(laden, WRIST_SHARE * laden[hinges].max(initial=1.0))
    # The first joint lifts nothing, but has to swing the whole arm.
    assumed[0] = max(assumed[0], assumed[hinges].max(initial=0))
    caps = {
        joint.name: float(f"{cap:.2g}") for joint, cap, doubt in zip(joints, assumed, doubted, strict=True) if doubt
    }
    same_speed = uniform and all(joint.speed == joint.effort for joint in joints)
    unpaced = [joint for joint in joints if same_speed or joint.speed > FASTEST]
    for name, effort in caps.items():
        description.amend_joint(name, effort=effort)
    for joint in unpaced:
        description.amend_joint(joint.name, speed=SPEED[joint.kind])
    description.note(
        "Efforts are missing or look like placeholders, and were assumed from the arm's weight, in N m or N: {}.",
        [f"{name} {effort:g}" for name, effort in caps.items()],
    )
    description.note(
        "Joint speeds are missing or look like placeholders: {} is assumed.",
        [f"{SPEED[joint.kind]:g} {'rad' if joint.kind == 'revolute' else 'm'}/s" for joint in unpaced],
    )
    _ease(description, arm)


def _loads(description: Description, arm: Sequence[str]) -> tuple[Floats, Floats]:
    """The most that gravity asks of each joint, without a payload and with one."""
    kinematics, joints, links = Kinematics(description), description.joints, list(description.links.values())
    owners = [description.link_of(name) for name in arm]
    carried = [[(link.name, link.inertia) for link in subtree(links, owner) if link.inertia] for owner in owners]
    payload = PAYLOAD_SHARE * sum(inertia.mass for _, inertia in carried[0])
    limits = np.array([(joints[name].lower, joints[name].upper) for name in arm])
    most = np.zeros((2, len(arm)))
    for values in np.random.default_rng(0).uniform(limits[:, 0], limits[:, 1], (POSES, len(arm))):
        base_from = kinematics(dict(zip(arm, values, strict=True)))
        moments = {name: inertia.mass * apply(base_from[name], inertia.centre) for name, inertia in carried[0]}
        for index, (name, owner) in enumerate(zip(arm, owners, strict=True)):
            axis, origin = base_from[owner][:3, :3] @ joints[name].axis, base_from[owner][:3, 3]
            mass = sum(inertia.mass for _, inertia in carried[index])
            if joints[name].kind == "prismatic":
                own, extra = mass * GRAVITY @ axis, payload * GRAVITY @ axis
            else:
                lever = np.cross(GRAVITY, axis)
                own = (sum(moments[link] for link, _ in carried[index]) - mass * origin) @ lever
                extra = payload * (base_from[owners[-1]][:3, 3] - origin) @ lever
            most[:, index] = np.maximum(most[:, index], np.abs([own, own + extra]))
    return most[0], most[1]


def _ease(description: Description, arm: Sequence[str]) -> None:
    """Some files brake their joints with more than the motor has, to keep another simulator steady."""
    eased = []
    for joint in (description.joints[name] for name in arm):
        friction, damping = 0.25 * joint.effort, joint.effort / min(joint.speed, SPEED[joint.kind])
        if joint.friction > friction or joint.damping > damping:
            description.amend_joint(
                joint.name, friction=min(joint.friction, friction / 5), damping=min(joint.damping, damping / 5)
            )
            eased.append(joint.name)
    description.note("Friction or damping that the motor could not overcome was reduced: {}.", eased)


def rate_gripper(description: Description, gripper: Gripper) -> None:
    """Let the driven joint press and move as a gripper does, and the others follow it freely."""
    shut, opened, driven = gripper.travel[0], gripper.travel[-1], description.joints[gripper.joint]
    leverage = abs((opened.width - shut.width) / (opened.position - shut.position))
    effort, speed, assumed = driven.effort, driven.speed, [f"the pads' friction of {FRICTION}"]
    if effort >= UNRATED or effort / leverage < WEAKEST_GRIP:
        effort = GRIP_FORCE * leverage
        assumed.append(f"a force of {GRIP_FORCE:g} N")
    if not SLOWEST_GRIP <= speed * leverage <= FASTEST_GRIP:
        speed = GRIP_SPEED / leverage
        assumed.append(f"a speed of {GRIP_SPEED:g} m/s")
    description.note("Assumed for the gripper: {}.", assumed)
    # Without friction and damping, all of the motor's force reaches the pads.
    description.amend_joint(driven.name, effort=effort, speed=speed, **_FREE)
    _free_followers(description)


def rate_hand(description: Description, hand: Hand) -> None:
    """Keep the maker's efforts where they give a fingertip a believable force, and assume the rest."""
    base_from, links, doubted = Kinematics(description)({}), list(description.links.values()), []
    for name in hand.joints:
        joint, owner = description.joints[name], description.link_of(name)
        carried = [apply(base_from[link.name], vertices_of(link.colliders)) for link in subtree(links, owner)]
        reach = np.linalg.norm(np.concatenate(carried) - base_from[owner][:3, 3], axis=1).max(initial=0.01)
        lever = float(reach) if joint.kind == "revolute" else 1.0
        if not WEAKEST_TIP <= joint.effort / lever <= STRONGEST_TIP:
            description.amend_joint(name, effort=float(f"{TIP_FORCE * lever:.2g}"))
            doubted.append(name)
        if joint.speed > FASTEST:
            description.amend_joint(name, speed=SPEED[joint.kind])
            description.note(f"The fingers' speeds are missing or unlikely: {SPEED['revolute']:g} rad/s is assumed.")
    description.note(f"Missing or unlikely efforts were set to give {TIP_FORCE:g} N at the fingertip: {{}}.", doubted)
    _ease(description, hand.joints)
    _free_followers(description)


def _free_followers(description: Description) -> None:
    """Let no joint that mimics another hold it back."""
    joints = description.joints
    for joint in joints.values():
        if joint.mimic:
            leader, ratio, offset = joints[joint.mimic.leader], joint.mimic.multiplier, joint.mimic.offset
            lower, upper = sorted(ratio * limit + offset for limit in (leader.lower, leader.upper))
            ratio = abs(ratio) or 1.0
            description.amend_joint(
                joint.name, lower=lower, upper=upper, effort=leader.effort / ratio, speed=leader.speed * ratio, **_FREE
            )

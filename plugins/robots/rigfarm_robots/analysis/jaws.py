"""Which two bodies of a gripper are its jaws, and the one joint that works them."""

from dataclasses import dataclass

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import Floats, Mimic, apply, invert
from rigfarm_robots.analysis.clouds import body_triangles, scatter, unit
from rigfarm_robots.analysis.linkage import coupled_groups, reduce_group
from rigfarm_robots.analysis.skeleton import Limb, lock
from rigfarm_robots.description import UNRATED, Description, Kinematics, listing, nearest_zero

TIP_LENGTH = 0.01
"""Metres of a finger's end that count as its tip."""


@dataclass(frozen=True)
class Jaw:
    """A rigid body that presses on objects. A fixed jaw is the palm itself."""

    link: str
    """The body's uppermost link."""
    tip: Floats
    """The middle of its end, in that link's frame."""


def find_jaws(description: Description, limb: Limb) -> tuple[Jaw, Jaw]:
    """The two bodies on different branches that reach farthest from the wrist."""
    kinematics, joints = Kinematics(description), description.joints
    rest = {name: nearest_zero(joint) for name, joint in joints.items()}
    base_from = kinematics(rest)
    wrist = base_from[limb.palm][:3, 3]
    branches = [[description.link_of(joint) for joint in finger] for finger in limb.fingers] + [[limb.palm]]
    clouds = {link: scatter(body_triangles(description, link, base_from)) for branch in branches for link in branch}
    moving = [cloud for link, cloud in clouds.items() if link != limb.palm and len(cloud)]
    if not moving:
        raise InputError(f"the links of {listing(finger[0] for finger in limb.fingers)} have no shapes to grasp with.")
    if len(limb.fingers) == 1:
        (finger,) = limb.fingers
        sweep = [
            kinematics(rest | {finger[0]: q}) for q in np.linspace(joints[finger[0]].lower, joints[finger[0]].upper, 13)
        ]
        link = branches[0][0]
        local = apply(invert(base_from[link]), np.concatenate(moving))
        base_from = max(sweep, key=lambda each: np.linalg.norm(apply(each[link], local) - wrist, axis=1).max())
        clouds = {link: scatter(body_triangles(description, link, base_from)) for link in clouds}
        heights = {link: np.linalg.norm(cloud - wrist, axis=1) for link, cloud in clouds.items()}
    else:
        outwards = nearest_axis(description, limb, base_from, np.concatenate(moving).mean(axis=0) - wrist)
        heights = {link: (cloud - wrist) @ outwards for link, cloud in clouds.items()}
    reach = {link: each.max(initial=-np.inf) for link, each in heights.items()}
    ends = sorted((max(branch, key=reach.__getitem__) for branch in branches), key=reach.__getitem__, reverse=True)
    fingers = [link for link in ends if link != limb.palm and reach[link] > reach[ends[0]] - TIP_LENGTH]
    if len(fingers) > 2:
        raise InputError(f"it has {len(fingers)} fingers: {listing(fingers)}. Only grippers with two jaws can be read.")

    def jaw(link: str) -> Jaw:
        tip = clouds[link][heights[link] > reach[link] - TIP_LENGTH]
        return Jaw(link, apply(invert(base_from[link]), (tip.min(axis=0) + tip.max(axis=0)) / 2))

    first, second = sorted(fingers if len(fingers) == 2 else ends[:2], key=list(clouds).index)
    if not len(clouds[second]) or not len(clouds[first]):
        raise InputError(f"{listing([first, second])} are taken for the gripper's jaws, but one has no shape.")
    return jaw(first), jaw(second)


def nearest_axis(description: Description, limb: Limb, base_from: dict[str, Floats], direction: Floats) -> Floats:
    """The axis of the frame that carries the fingers, or of the wrist, that lies near a direction; else itself."""
    axes = [*base_from[limb.carrier][:3, :3].T]
    if wrist := description.links[limb.palm].joint:
        axes.append(base_from[limb.palm][:3, :3] @ wrist.axis)
    direction = unit(direction)
    best = max(axes, key=lambda axis: round(abs(axis @ direction), 3))
    return best * np.sign(best @ direction) if abs(best @ direction) > np.cos(np.radians(25)) else direction


def couple(description: Description, limb: Limb, jaws: tuple[Jaw, Jaw]) -> str:
    """Make one joint work both jaws, hold those that work neither, and name it."""
    ours = {joint for finger in limb.fingers for joint in finger}
    groups = [group for group in coupled_groups(description) if ours.issuperset(group)]
    working: list[list[str]] = []
    for jaw in jaws:
        if path := [joint for joint in description.joints_to(jaw.link) if joint in ours]:
            group = max((group for group in groups if set(group) & set(path)), key=len)
            working += [] if group in working else [group]
    idle = [joint for group in groups if group not in working for joint in group]
    lock(description, idle, "Joints of the gripper that nothing ties to its motor are held fixed: {}.")
    leader, *second = (reduce_group(description, group) for group in working)
    if second:
        _pair(description, leader, second[0], jaws)
    return leader


def _pair(description: Description, leader: str, other: str, jaws: tuple[Jaw, Jaw]) -> None:
    """Tie two jaws that the file leaves apart, so that they close together."""
    kinematics, joints = Kinematics(description), description.joints
    middle = {name: (joints[name].lower + joints[name].upper) / 2 for name in (leader, other)}

    def velocity(name: str, jaw: Jaw) -> Floats:
        return np.subtract(
            *(apply(kinematics(middle | {name: middle[name] + d})[jaw.link], jaw.tip) for d in (1e-4, 0))
        )

    a, b = joints[leader], joints[other]
    # The tips of mirrored jaws move alike along the approach, and against each other across it.
    base_from = kinematics(middle)
    across = np.subtract(*(apply(base_from[jaw.link], jaw.tip) for jaw in jaws))
    first, second = velocity(leader, jaws[0]), velocity(other, jaws[1])
    across = across if np.linalg.norm(across) > TIP_LENGTH else first
    multiplier = -float(np.sign((first @ across) * (second @ across)))
    if not multiplier or a.kind != b.kind:
        raise InputError(f"{leader} and {other} are taken for a gripper's, but do not move its jaws together.")
    # Jaws whose limits do not mirror each other either have their zeros apart, or one has room to spare.
    lower, upper = sorted((multiplier * b.lower, multiplier * b.upper))
    alike = np.isclose(upper - lower, a.upper - a.lower, rtol=0.05) or not max(lower, a.lower) < min(upper, a.upper)
    offset = middle[other] - multiplier * middle[leader] if alike else 0.0
    shift = multiplier * offset
    description.amend_joint(leader, lower=max(a.lower, lower - shift), upper=min(a.upper, upper - shift))
    for name, joint in joints.items():
        if name == other or (joint.mimic and joint.mimic.leader == other):
            own = joint.mimic or Mimic(leader=other)
            mimic = Mimic(
                leader=leader,
                multiplier=round(own.multiplier * multiplier, 5),
                offset=round(own.multiplier * offset + own.offset, 5) + 0.0,
            )
            description.amend_joint(name, mimic=mimic)
    # One motor now does the work of two.
    description.amend_joint(leader, effort=min(a.effort + b.effort, UNRATED))
    description.note(f"Nothing ties the jaws together, so {other} is taken to follow {leader} times {multiplier:.3g}.")

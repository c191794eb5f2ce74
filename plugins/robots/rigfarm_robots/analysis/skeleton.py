"""Which joints are the arm's and which the gripper's."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from rigfarm.errors import InputError
from rigfarm.model import WORLD, Pose, apply, invert
from rigfarm_robots.analysis.clouds import body_triangles, scatter, unit
from rigfarm_robots.analysis.linkage import coupled_groups
from rigfarm_robots.description import UNLIMITED, Description, Kinematics, listing

BACKLASH = math.radians(2)
"""A hinge with less travel only stands for the play in a gear."""
FEWEST_ARM_JOINTS = 4
"""A branch with as many motors in a row is an arm or a finger of a hand, and no jaw."""
FINGER_LENGTH = 0.25
SHUT_GAP, OPEN_GAP = 0.012, 0.02
"""A single jaw comes this near to the fixed one, and moves this far from it."""


@dataclass(frozen=True)
class Limb:
    """One arm, with whatever it ends in."""

    joints: tuple[str, ...]
    palm: str
    """The uppermost link of the body that the arm ends in."""
    carrier: str
    """The link of that body that the fingers are mounted on."""
    fingers: tuple[tuple[str, ...], ...]
    """The joints of each branch that the palm carries."""


def stand_on_base(description: Description) -> None:
    """Put the robot's base at the origin: drop the empty frames above it, unless they turn it upright."""
    if not description.joints:
        raise InputError("it has no joint that moves.")
    base = description.base
    children = [link for link in description.links.values() if link.parent == base]
    if not base.lower().startswith(WORLD) or description.shapes(base) or len(children) != 1 or children[0].joint:
        return
    (child,) = children
    if child.pose.matrix[2, 2] < 0.9999:
        description.amend(child.name, pose=child.pose.but(xyz=(0, 0, 0)))
        return
    if not np.allclose(child.pose.matrix, np.eye(4)):
        description.note(f"The origin is at {child.name}, not where the file places that link in its world.")
    description.amend(child.name, parent=WORLD, pose=Pose())
    description.keep(name for name in description.links if name != base)


def repair_limits(description: Description) -> None:
    """Give every joint that moves by itself a range."""
    followers = {tie.follower for tie in description.ties}
    endless, stuck = [], []
    for name, joint in description.joints.items():
        play = BACKLASH if joint.kind == "revolute" else 1e-6
        # Exporters write two zeros for a joint whose limits were never filled in.
        if 0 <= joint.upper - joint.lower < play and name not in followers and (joint.lower or joint.upper):
            stuck.append(name)
        elif joint.lower >= joint.upper or joint.upper >= UNLIMITED:
            if joint.kind == "prismatic" and name not in followers:
                raise InputError(f'joint "{name}" slides, so it needs a lower limit below an upper one.')
            if joint.lower > joint.upper and (joint.lower, joint.upper) not in ((0, -1), (1, -1)):
                description.amend_joint(name, lower=joint.upper, upper=joint.lower)
                description.note(f"The limits of {name} were the wrong way round.")
                continue
            description.amend_joint(name, lower=-2 * math.pi, upper=2 * math.pi)
            endless += [] if name in followers else [name]
    description.note("Joints without limits are allowed one turn each way: {}.", endless)
    lock(description, stuck, "Joints whose limits leave no travel are held fixed: {}.")


def lock(description: Description, joints: Iterable[str], note: str) -> None:
    """Fix joints as near to zero as their limits allow."""
    names = list(joints)
    for name in names:
        joint, link = description.joints[name], description.links[description.link_of(name)]
        position = min(max(0.0, joint.lower), joint.upper)
        description.amend(link.name, joint=None, pose=Pose.of(link.pose.matrix @ joint.motion(position)))
    description.keep(description.links)
    description.note(note, names)


def find_limb(description: Description) -> Limb:
    """Follow the joints from the base until they fork into fingers. Wheels and heads on the way are held fixed."""
    chains = {name: description.joints_to(description.link_of(name)) for name in description.joints}
    group_of = {joint: group[0] for group in coupled_groups(description) for joint in group}

    def motors(branch: list[str]) -> int:
        return max(len({group_of[joint] for joint in chains[end] if joint in branch}) for end in branch)

    arm: list[str] = []
    while True:
        firsts = [name for name, chain in chains.items() if chain[:-1] == arm]
        branches = [[name for name, chain in chains.items() if first in chain] for first in firsts]
        long = [branch for branch in branches if motors(branch) >= FEWEST_ARM_JOINTS]
        _refuse_hand_or_arms(description, [branch for branch in branches if motors(branch) > 1], long)
        if len(branches) != 1 and not long:
            break
        (main,) = long or branches
        aside = [name for branch in branches if branch is not main for name in branch]
        if any(group_of[name] in {group_of[joint] for joint in main} for name in aside):
            raise InputError(f"the arm has a closed linkage at {listing(firsts)}. Only grippers may have one.")
        lock(description, aside, "Joints that are no part of the arm are held fixed: {}.")
        arm.append(main[0])
    if not branches:
        start = next(index for index, name in enumerate(arm) if group_of[name] == group_of[arm[-1]])
        if _closes_on_its_parent(description, arm[start]):
            arm, branches = arm[:start], [arm[start:]]
    if tied := [name for name in arm if list(group_of.values()).count(group_of[name]) > 1]:
        raise InputError(f"the arm's {listing(tied)} must move with other joints. Only a gripper's joints may.")
    palm = description.link_of(arm[-1]) if arm else description.base
    carrier = description.links[description.link_of(branches[0][0])].parent if branches else palm
    return Limb(joints=tuple(arm), palm=palm, carrier=carrier, fingers=tuple(map(tuple, branches)))


def _refuse_hand_or_arms(description: Description, jointed: list[list[str]], long: list[list[str]]) -> None:
    def length(branch: list[str]) -> float:
        path = description.path_to(description.link_of(branch[-1]))
        below = path[[link.name for link in path].index(description.link_of(branch[0])) + 1 :]
        return sum(math.hypot(*link.pose.xyz) for link in below)

    arms = [branch for branch in long if length(branch) > FINGER_LENGTH]
    if len(arms) > 1:
        raise InputError(
            f"it has {len(arms)} arms or legs, from {listing(arm[0] for arm in arms)}. Only single arms can be read: "
            "give a description of one, and name it twice in the rig."
        )
    if len(long) > 1 or (not arms and len(jointed) > 2):
        raise InputError(
            f"it has a hand with {len(jointed)} jointed fingers, from {listing(finger[0] for finger in jointed)}. "
            "Only grippers with two jaws can be read."
        )


def _closes_on_its_parent(description: Description, name: str) -> bool:
    """Whether the last joint of a chain is a jaw: its far end meets the far end of the body before it, and leaves."""
    joint, link = description.joints[name], description.links[description.link_of(name)]
    base_from = Kinematics(description)({})
    link_from = {other: invert(base_from[link.name]) @ matrix for other, matrix in base_from.items()}
    moving, fixed = (scatter(body_triangles(description, each, link_from)) for each in (link.name, link.parent))
    if not len(moving) or not len(fixed):
        return False
    wrist = link_from[description.body(link.parent)[0]][:3, 3]
    reach = np.linalg.norm(fixed - wrist, axis=1)
    fixed_tip = fixed[reach > 0.85 * reach.max()]
    outwards = unit(fixed_tip.mean(axis=0) - wrist)
    # A wrist that rolls, or a quill that plunges, has its axis along the arm.
    if abs(outwards @ joint.axis) > 0.7:
        return False
    lever = np.linalg.norm(np.cross(moving, joint.axis) if joint.kind == "revolute" else moving - wrist, axis=1)
    moving_tip, tree = moving[lever > 0.85 * lever.max()], KDTree(fixed_tip)
    # A jaw sticks out to one side of its hinge, and the fixed one reaches well past it. A disc does neither.
    one_sided = np.linalg.norm(np.cross(moving_tip.mean(axis=0), joint.axis)) > 0.7 * lever.max()
    if joint.kind == "revolute" and not (one_sided and fixed_tip.mean(axis=0) @ outwards > OPEN_GAP):
        return False
    positions = np.linspace(joint.lower, joint.upper, 49)
    gaps = [tree.query(apply(joint.motion(position), moving_tip))[0].min() for position in positions]
    return min(gaps) < SHUT_GAP and max(gaps) > min(gaps) + OPEN_GAP

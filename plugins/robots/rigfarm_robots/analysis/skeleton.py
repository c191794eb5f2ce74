"""Which joints are the arm's and which the gripper's."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from rigfarm.errors import InputError
from rigfarm.model import WORLD, Pose, apply
from rigfarm_robots.analysis.clouds import body_triangles, scatter, unit
from rigfarm_robots.analysis.linkage import coupled_groups
from rigfarm_robots.description import UNLIMITED, Description, Kinematics, listing, nearest_zero

BACKLASH = math.radians(2)
"""A hinge with less travel only stands for the play in a gear."""
FEWEST_ARM_JOINTS = 4
"""A branch with as many motors in a row is an arm or a finger of a hand, and no jaw."""
FINGER_LENGTH = 0.25
SHIM = 0.02
SIDE_BY_SIDE = 0.012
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
    dexterous: bool = False
    """Whether they are a hand's fingers, and no two jaws."""


class Tree:
    """A description's joints, as branches."""

    def __init__(self, description: Description) -> None:
        self._description = description
        self._chains = {name: description.joints_to(description.link_of(name)) for name in description.joints}
        self.group_of = {joint: group[0] for group in coupled_groups(description) for joint in group}

    def branches(self, above: list[str]) -> list[list[str]]:
        """The joints of each branch that follows a chain from the base, its first one first."""
        firsts = [name for name, chain in self._chains.items() if chain[:-1] == above]
        return [[name for name, chain in self._chains.items() if first in chain] for first in firsts]

    def is_long(self, branch: list[str]) -> bool:
        """Whether it has as many motors in a row as an arm."""
        ours = set(branch)
        rows = ({self.group_of[joint] for joint in self._chains[end] if joint in ours} for end in branch)
        return any(len(row) >= FEWEST_ARM_JOINTS for row in rows)

    def is_arm(self, branch: list[str]) -> bool:
        """Whether it also reaches farther than a finger."""
        top = self._description.link_of(branch[0])
        reach = {top: 0.0}
        for link in self._description.links.values():
            if link.parent in reach:
                reach[link.name] = reach[link.parent] + math.hypot(*link.pose.xyz)
        jointed = (length for name, length in reach.items() if self._description.links[name].joint)
        return self.is_long(branch) and max(jointed) > FINGER_LENGTH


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
    # A gripper is raised by a little so that its face, not its origin, lies at zero.
    if not any(child.pose.xyz[:2]) and 0 < child.pose.xyz[2] < SHIM:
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
        description.amend(link.name, joint=None, pose=Pose.of(link.pose.matrix @ joint.motion(nearest_zero(joint))))
    description.keep(description.links)
    description.note(note, names)


def find_limb(description: Description) -> Limb:
    """Follow the joints from the base until they fork into fingers. Wheels and heads on the way are held fixed."""
    tree = Tree(description)
    group_of, arm = tree.group_of, list[str]()
    while True:
        branches = tree.branches(arm)
        firsts = [branch[0] for branch in branches]
        long = [b for b in branches if tree.is_arm(b)] or [b for b in branches if tree.is_long(b)]
        dexterous = not any(map(tree.is_arm, branches)) and (len(long) > 1 or _are_fingers(description, branches))
        if dexterous or (len(branches) != 1 and not long):
            break
        main, *_ = long or branches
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
    return Limb(joints=tuple(arm), palm=palm, carrier=carrier, fingers=tuple(map(tuple, branches)), dexterous=dexterous)


def _are_fingers(description: Description, branches: list[list[str]]) -> bool:
    """Whether three or more branches lie side by side. The links of two jaws, however many, swing in one plane."""
    if len(branches) < 3:
        return False
    base_from, joints = Kinematics(description)({}), description.joints
    clouds = [
        np.concatenate([scatter(body_triangles(description, description.link_of(name), base_from)) for name in branch])
        for branch in branches
    ]
    shaped = [(branch[-1], cloud.mean(axis=0)) for branch, cloud in zip(branches, clouds, strict=True) if len(cloud)]
    hinges = [name for name, _ in shaped if joints[name].kind == "revolute"]
    if len(hinges) < 3:
        return False
    centres = np.array([centre for _, centre in shaped])
    axes = [base_from[description.link_of(name)][:3, :3] @ joints[name].axis for name in hinges]
    return all(np.ptp(centres @ axis) > SIDE_BY_SIDE for axis in axes)


def _closes_on_its_parent(description: Description, name: str) -> bool:
    """Whether the last joint of a chain is a jaw: its far end meets the far end of the body before it, and leaves."""
    joint, link = description.joints[name], description.links[description.link_of(name)]
    link_from = Kinematics(description).seen_from(link.name)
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

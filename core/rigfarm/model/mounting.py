"""Putting robots together: renaming their parts, and bolting a gripper or a hand to an arm."""

from collections.abc import Callable, Iterable

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model.anatomy import ancestry
from rigfarm.model.links import WORLD, Link, joints_of, subtree
from rigfarm.model.robot import Robot
from rigfarm.model.transforms import Pose, invert

Rename = Callable[[str], str]


def renamed_links(links: Iterable[Link], new: Rename) -> list[Link]:
    """Links, and their joints, under new names."""

    def renamed(link: Link) -> Link:
        joint = link.joint
        if joint:
            joint = joint.but(
                name=new(joint.name), mimic=joint.mimic and joint.mimic.but(leader=new(joint.mimic.leader))
            )
        return link.but(name=new(link.name), parent=WORLD if link.parent == WORLD else new(link.parent), joint=joint)

    return [renamed(link) for link in links]


def renamed(robot: Robot, new: Rename) -> Robot:
    """A robot whose links and joints have new names."""
    gripper, hand = robot.gripper, robot.hand
    return robot.but(
        links=renamed_links(robot.links, new),
        joints=list(map(new, robot.joints)),
        flange=new(robot.flange),
        tool=robot.tool.but(link=new(robot.tool.link)),
        gripper=gripper and gripper.but(joint=new(gripper.joint), jaws=[list(map(new, jaw)) for jaw in gripper.jaws]),
        hand=hand and hand.but(joints=list(map(new, hand.joints)), tips=list(map(new, hand.tips))),
        excluded=[(new(a), new(b)) for a, b in robot.excluded],
    )


def with_gripper(arm: Robot, gripper: Robot, at: Pose) -> Robot:
    """An arm with a gripper or a hand in place of its own. `at` is the gripper's face in the flange's."""
    if not (gripper.gripper or gripper.hand):
        raise InputError(f'"{gripper.name}" has neither jaws nor fingers.')
    gripper, kept = _taken_off(gripper), _bare(arm)
    taken = {link.name for link in kept} | set(joints_of(kept))
    gripper = renamed(gripper, lambda name: f"gripper_{name}" if name in taken else name)
    flange_from_root = (arm.mount or Pose()).matrix @ at.matrix @ invert((gripper.mount or Pose()).matrix)
    root = gripper.links[0].but(parent=arm.flange, pose=Pose.of(flange_from_root))
    names = {link.name for link in kept}
    return arm.but(
        name=f"{arm.name}+{gripper.name}",
        links=(*kept, root, *gripper.links[1:]),
        tool=gripper.tool,
        gripper=gripper.gripper,
        hand=gripper.hand,
        excluded=(*(pair for pair in arm.excluded if names.issuperset(pair)), *gripper.excluded),
        skin=arm.skin if arm.skin == gripper.skin else f"{arm.skin}+{gripper.skin}",
        notes=(*arm.notes, *gripper.notes),
    )


def _bare(arm: Robot) -> list[Link]:
    """The arm up to its flange. What hangs on the flange and carries a finger goes."""
    fingers = arm.hand.tips if arm.hand else [jaw[0] for jaw in arm.gripper.jaws] if arm.gripper else []
    roots = {link.name for finger in fingers for link in ancestry(arm.links, finger) if link.parent == arm.flange}
    roots |= {link.name for link in subtree(arm.links, arm.flange)[1:] if link.joint}
    gone = {link.name for root in roots for link in subtree(arm.links, root)}
    # Where a jaw is part of the flange's own link, that link's shapes are the old gripper's.
    shapes = {"visuals": (), "colliders": ()} if arm.flange in fingers else {}
    return [link.but(**shapes) if link.name == arm.flange else link for link in arm.links if link.name not in gone]


def _taken_off(robot: Robot) -> Robot:
    """The gripper of a robot that may also have an arm."""
    if not robot.joints:
        return robot
    flange, *carried = subtree(robot.links, robot.flange)
    jaws = {name for jaw in robot.gripper.jaws for name in jaw} if robot.gripper else set()
    root = flange.but(parent=WORLD, pose=Pose.of(np.eye(4)), joint=None)
    root = root if flange.name in jaws else Link(name=flange.name)
    names = {link.name for link in (root, *carried)}
    pairs = [pair for pair in robot.excluded if names.issuperset(pair)]
    return robot.but(links=(root, *carried), joints=(), home=None, excluded=pairs)

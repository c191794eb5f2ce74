"""What a rig file may have wrong about the real robots."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rigfarm.model import Arm, Floats, Link, Recording, Rig, Vec3, forward_kinematics, joints_of, subtree

OFFSET, GUESSED_OFFSET, SLIDE_OFFSET = 0.025, 0.25, 0.003
BASE_SHIFT, BASE_TURN = (0.05, 0.05, 0.01), (0.015, 0.015, 0.1)
MOUNT_SHIFT, MOUNT_TURN = 0.015, 0.1
LAG = 0.1
AXES = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))


@dataclass(frozen=True)
class Unknown:
    """One number that is zero if the rig file is right."""

    kind: Literal["offset", "base", "mount", "width", "lag"]
    arm: str
    target: str
    """The joint or the link that it moves."""
    unit: Literal["m", "rad", "s"]
    spread: float
    """Its standard deviation before any picture is seen."""
    axis: Vec3 = AXES[2]
    """In the link's frame, for a base or a mount."""


@dataclass(frozen=True)
class Hint:
    """What something other than the fixed cameras says of some unknowns."""

    targets: Sequence[tuple[str, str]]
    """The kind and the target of each."""
    values: Floats
    covariance: Floats


def pull_of(hints: Sequence[Hint], unknowns: Sequence[Unknown]) -> tuple[Floats, Floats]:
    """The normal equations of the hints, about zero."""
    keys: list[tuple[str, str]] = [(unknown.kind, unknown.target) for unknown in unknowns]
    stiffness, pull = np.zeros((len(keys), len(keys))), np.zeros(len(keys))
    for hint in hints:
        own = [index for index, target in enumerate(hint.targets) if target in keys]
        places, information = (
            [keys.index(hint.targets[i]) for i in own],
            np.linalg.inv(hint.covariance[np.ix_(own, own)]),
        )
        stiffness[np.ix_(places, places)] += information
        pull[places] += information @ hint.values[own]
    return stiffness, pull


def unknowns_of(rig: Rig, recordings: Sequence[Recording]) -> list[Unknown]:
    """All but the first arm's base and first joint, which no picture tells from a move of every camera."""
    unknowns = [Unknown("lag", "", "", "s", LAG)] if all(each.fps for each in recordings) else []
    recorded = [arm for arm in rig.arms if all(arm.name in each.arms for each in recordings)]
    parents, joints = {link.name: link.parent for link in rig.links}, joints_of(rig.links)
    for arm in recorded:
        readings = [each.arms[arm.name] for each in recordings]
        # An arm on a torso is where its maker put it.
        loose = arm is not recorded[0] and parents[arm.base] not in parents
        if loose:
            unknowns += [Unknown("base", arm.name, arm.base, "m", *each) for each in zip(BASE_SHIFT, AXES, strict=True)]
            unknowns += [
                Unknown("base", arm.name, arm.base, "rad", *each) for each in zip(BASE_TURN, AXES, strict=True)
            ]
        angle = GUESSED_OFFSET if any(each.guessed for each in readings) else OFFSET
        mount = list(_mount(rig, arm))
        # A turn of the mount does all that one of the last joint's zero would.
        for name in arm.joints[arm is recorded[0] : len(arm.joints) - bool(mount)]:
            turns = joints[name].kind == "revolute"
            unknowns.append(
                Unknown("offset", arm.name, name, "rad" if turns else "m", angle if turns else SLIDE_OFFSET)
            )
        unknowns += mount
        if arm.gripper and any(each.gripper is None for each in readings):
            unknowns.append(Unknown("width", arm.name, arm.gripper.joint, "m", arm.gripper.max_width / 4))
    return unknowns


def _mount(rig: Rig, arm: Arm) -> Iterator[Unknown]:
    """A gripper that the user bolted on may be turned on the flange, and stand on an adapter."""
    if "+" not in arm.robot or (root := _carrier(rig, arm)) is None:
        return
    world_from = forward_kinematics(rig.links, rig.home())
    approach = world_from[root.name][:3, :3].T @ (world_from[arm.tool.link] @ arm.tool.pose.matrix)[:3, 2]
    x, y, z = np.eye(3)[np.abs(approach).argmax()] * np.sign(approach[np.abs(approach).argmax()])
    yield Unknown("mount", arm.name, root.name, "m", MOUNT_SHIFT, (x, y, z))
    yield Unknown("mount", arm.name, root.name, "rad", MOUNT_TURN, (x, y, z))


def _carrier(rig: Rig, arm: Arm) -> Link | None:
    bolted = (link for link in rig.links if link.parent == arm.flange and not link.joint)
    return next(
        (link for link in bolted if arm.tool.link in {each.name for each in subtree(rig.links, link.name)}), None
    )

"""What a hand's links say about it: its fingers, which way they curl, and where it grasps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rigfarm.model.data import Floats
from rigfarm.model.links import WORLD, Frame, Link, forward_kinematics, joints_of
from rigfarm.model.meshing import vertices_of
from rigfarm.model.robot import Hand
from rigfarm.model.transforms import Pose, apply, invert, transform

RELAXED_CURL = 0.15
"""The share of its travel by which each joint of a waiting hand is bent."""


@dataclass(frozen=True)
class Finger:
    """One finger. Vectors are in the frame of its last link."""

    links: tuple[str, ...]
    """From the first that no other finger shares, to the tip."""
    curls: dict[str, float]
    """For each of its motors: 1 or -1 for the way that closes it, and 0 for one that spreads or twists it."""
    along: Floats
    """From the last joint towards the fingertip."""
    normal: Floats
    """Out of the pad."""


def ancestry(links: Sequence[Link], name: str) -> list[Link]:
    """The links from the root down to one."""
    by_name, chain = {link.name: link for link in links}, []
    while name != WORLD:
        chain.append(by_name[name])
        name = chain[-1].parent
    return chain[::-1]


def fingers_of(links: Sequence[Link], hand: Hand) -> list[Finger]:
    """The thumb first. A finger closes the way in which its last joint bends farther."""
    chains = [ancestry(links, tip) for tip in hand.tips]
    world_from, joints = forward_kinematics(links, {}), joints_of(links)
    fingers = []
    for chain in chains:
        shared = {link.name for other in chains if other is not chain for link in other}
        own = [link for link in chain if link.name not in shared]
        moving = [(link.name, link.joint) for link in own if link.joint]
        world_from_tip, (knuckle, last) = world_from[chain[-1].name], moving[-1]
        pad = apply(world_from_tip, vertices_of(chain[-1].colliders).mean(axis=0))
        axis = world_from[knuckle][:3, :3] @ last.axis * (1 if last.upper >= -last.lower else -1)
        normal = _unit(np.cross(axis, pad - world_from[knuckle][:3, 3]))
        curls = {}
        for name, joint in moving:
            if joint.name in hand.joints:
                agreement = float(world_from[name][:3, :3] @ joints[joint.name].axis @ axis)
                curls[joint.name] = float(np.sign(agreement)) if abs(agreement) > 0.6 else 0.0
        rotation = world_from_tip[:3, :3]
        fingers.append(Finger(tuple(k.name for k in own), curls, np.cross(normal, axis) @ rotation, normal @ rotation))
    return fingers


def relaxed_posture(links: Sequence[Link], hand: Hand) -> tuple[float, ...]:
    """The hand's joints, nearly straight and clear of their stops."""
    joints = joints_of(links)
    curls = {name: curl for finger in fingers_of(links, hand) for name, curl in finger.curls.items()}
    posture = []
    for name in hand.joints:
        lower, upper, curl = joints[name].lower, joints[name].upper, curls.get(name, 0)
        bent = RELAXED_CURL * (upper if curl > 0 else lower if curl < 0 else 0)
        posture.append(round(float(np.clip(bent, lower + 0.03 * (upper - lower), upper - 0.03 * (upper - lower))), 4))
    return tuple(posture)


def palm_of(links: Sequence[Link], hand: Hand) -> Frame:
    """Amid the knuckles: +x is out of the palm, and +z along the straight fingers."""
    world_from, fingers = forward_kinematics(links, {}), fingers_of(links, hand)[1:]
    rotations = [world_from[finger.links[-1]][:3, :3] for finger in fingers]
    along = _unit(np.sum([turn @ finger.along for turn, finger in zip(rotations, fingers, strict=True)], axis=0))
    out = np.sum([turn @ finger.normal for turn, finger in zip(rotations, fingers, strict=True)], axis=0)
    across = _unit(np.cross(along, out))
    middle = np.mean([world_from[finger.links[0]][:3, 3] for finger in fingers[:2]], axis=0)
    chains = [ancestry(links, tip) for tip in hand.tips]
    link = [column[0].name for column in zip(*chains, strict=False) if len({k.name for k in column}) == 1][-1]
    world_from_palm = transform(middle, np.column_stack([np.cross(across, along), across, along]))
    return Frame(link=link, pose=Pose.of(invert(world_from[link]) @ world_from_palm))


def hand_tool(links: Sequence[Link], hand: Hand) -> Frame:
    """About where the fingertips meet, with +z the way that a pinch points."""
    palm, world_from, index = palm_of(links, hand), forward_kinematics(links, {}), fingers_of(links, hand)[1]
    tip = next(link for link in links if link.name == index.links[-1])
    ends = apply(world_from[tip.name], vertices_of(tip.colliders)) - world_from[index.links[0]][:3, 3]
    length = float(np.linalg.norm(ends, axis=1).max())
    approach = _unit(np.array([1.0, 0, 0.7]))
    rotation = np.column_stack([(0, 1, 0), np.cross(approach, (0, 1, 0)), approach])
    return palm.but(pose=Pose.of(palm.pose.matrix @ transform((0.8 * length, 0, 0.1 * length), rotation)))


def _unit(vector: Floats) -> Floats:
    return vector / max(float(np.linalg.norm(vector)), 1e-12)

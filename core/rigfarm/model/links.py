"""Trees of rigid links: what robots, objects and the table are all made of."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import numpy as np
from pydantic import PositiveFloat

from rigfarm.model.data import Data, Floats, Mat3, Vec3
from rigfarm.model.shapes import Collider, Visual
from rigfarm.model.transforms import Pose, rotation_about, transform

WORLD = "world"


class Inertia(Data):
    """How a link's mass is spread."""

    mass: PositiveFloat
    centre: Vec3 = (0.0, 0.0, 0.0)
    tensor: Mat3
    """kg m^2 about the centre, in the link's axes."""


class Mimic(Data):
    """A joint's position is `multiplier * leader + offset`. The leader follows no other joint."""

    leader: str
    multiplier: float = 1.0
    offset: float = 0.0


class Servo(Data):
    """A motor that gives `stiffness * (setpoint - q) - damping * qd`, up to its joint's effort."""

    stiffness: PositiveFloat
    damping: float


class Joint(Data):
    """One degree of freedom at a link's origin, in radians and N m, or in metres and newtons."""

    name: str
    kind: Literal["revolute", "prismatic"] = "revolute"
    axis: Vec3 = (0.0, 0.0, 1.0)
    """A unit vector in the link's frame."""
    lower: float
    upper: float
    effort: PositiveFloat
    speed: PositiveFloat
    damping: float = 0.0
    friction: float = 0.0
    armature: float = 0.0
    """The motor's inertia as felt through its gears."""
    mimic: Mimic | None = None
    servo: Servo | None = None
    """A rig gives one to every joint that it drives and that has none."""

    def motion(self, position: float) -> Floats:
        """The link's frame at a position, in its frame at zero."""
        if self.kind == "prismatic":
            return transform(np.multiply(self.axis, position))
        return transform(rotation=rotation_about(self.axis, position))


class Link(Data):
    """A rigid body. In a sequence of links, parents come before their children."""

    name: str
    parent: str = WORLD
    pose: Pose = Pose()
    """In the parent's frame, with the joint at zero."""
    joint: Joint | None = None
    """None for a link that is fixed to its parent."""
    inertia: Inertia | None = None
    """None for a frame without mass. A link with a joint has mass, itself or in a link fixed to it."""
    visuals: tuple[Visual, ...] = ()
    colliders: tuple[Collider, ...] = ()


class Frame(Data):
    """A frame that is fixed to a link."""

    link: str
    pose: Pose = Pose()


def joints_of(links: Iterable[Link]) -> dict[str, Joint]:
    """The joints by name, in the order of their links."""
    return {link.joint.name: link.joint for link in links if link.joint}


def joint_position(joint: Joint, positions: Mapping[str, float]) -> float:
    """A joint's position: as given, else as its leader dictates, else zero."""
    if joint.name in positions or joint.mimic is None:
        return positions.get(joint.name, 0.0)
    return joint.mimic.multiplier * positions.get(joint.mimic.leader, 0.0) + joint.mimic.offset


def forward_kinematics(links: Iterable[Link], positions: Mapping[str, float]) -> dict[str, Floats]:
    """`world_from_link` for every link and for the world itself."""
    world_from = {WORLD: np.eye(4)}
    for link in links:
        world_from[link.name] = world_from[link.parent] @ link.pose.matrix
        if link.joint:
            world_from[link.name] @= link.joint.motion(joint_position(link.joint, positions))
    return world_from


def subtree(links: Sequence[Link], root: str) -> list[Link]:
    """A link and all that it carries."""
    carried: dict[str, Link] = {}
    for link in links:
        if link.name == root or link.parent in carried:
            carried[link.name] = link
    return list(carried.values())


def rigid_bodies(links: Iterable[Link]) -> dict[str, str]:
    """For each link, the nearest link at or above it that has a joint; `WORLD` for links that cannot move."""
    body = {WORLD: WORLD}
    for link in links:
        body[link.name] = link.name if link.joint else body[link.parent]
    return body

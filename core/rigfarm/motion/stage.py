"""The planner's picture of the world, in which arms are posed and tried without any physics."""

import copy
from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np

from rigfarm.model import (
    Array,
    EpisodeModel,
    Floats,
    Joint,
    Link,
    apply,
    forward_kinematics,
    half_spaces,
    invert,
    joints_of,
    subtree,
)
from rigfarm.motion.collision import Colliders
from rigfarm.motion.grasps import GraspSource, jaw_grasps
from rigfarm.motion.kinematics import kinematics_of

SELF_MARGIN = 0.001


@dataclass(frozen=True)
class Mover:
    """A part of an object that moves along a joint."""

    joint: Joint
    links: tuple[int, ...]
    """The link that has the joint, then those that it carries, with those of the objects that lie in it."""
    grip: Floats
    """Its handle's origin, or else its centre of mass, in that link's frame."""


@dataclass(frozen=True)
class Held:
    """An object that moves with a tool, or a part that follows the tool as far as its joint lets it."""

    object: str
    tool_from_object: Floats
    """Of the part's first link, if it is a part that is held."""
    released: Floats
    """The fingers' state that just lets it go."""
    approach: Floats
    """The direction in which the tool came in, in its own frame."""
    part: Mover | None = None


class Stage:
    """Where every link is, what each arm was last told, and what it holds."""

    def __init__(self, model: EpisodeModel, grasps: GraspSource = jaw_grasps) -> None:
        self.model, self.grasps = model, grasps
        self.colliders = Colliders(model)
        self.arms = {arm.name: kinematics_of(model.rig, arm) for arm in model.rig.arms}
        links, at_home = model.links, forward_kinematics(model.links, model.rig.home())
        self.index = {link.name: index for index, link in enumerate(links)}
        self.poses = np.array([at_home[link.name] for link in links])
        self.commands = {name: arm.home for name, arm in self.arms.items()}
        self.joints = dict.fromkeys(joints_of(links), 0.0)
        """Those of objects as they are on this stage, and those of robots as they were last observed."""
        self.cloth: Array = np.zeros((0, 3))
        """The same of `Observation.cloth`."""
        self.held: dict[str, Held] = {}
        self.object_links = {item.name: [self.index[link.name] for link in item.links] for item in model.objects}
        self.arm_links = {name: [self.index[link.name] for link in arm.links] for name, arm in self.arms.items()}
        self.hand_links = {arm.name: [self.index[link.name] for link in model.rig.hand(arm)] for arm in model.rig.arms}
        self.corners = {item.name: item.corners for item in model.objects}
        self.absent: tuple[int, ...] = ()
        """Links that are taken to be out of the way."""

    def copy(self) -> Self:
        """A stage that can be changed without changing this one."""
        other = copy.copy(self)
        other.poses, other.commands, other.held = self.poses.copy(), dict(self.commands), dict(self.held)
        other.joints = dict(self.joints)
        return other

    def alone(self, arm: str) -> Self:
        """A copy without the other arms and their loads, for looking ahead to when they have moved on."""
        other = self.copy()
        others = [name for name in self.arms if name != arm]
        other.absent = tuple(link for name in others for link in (*self.arm_links[name], *self.load_of(name)))
        return other

    def extent(self, name: str) -> tuple[float, float]:
        """The heights of an object's lowest and highest points."""
        heights = apply(self.pose_of(name), self.corners[name])[:, 2]
        return float(heights.min()), float(heights.max())

    def pose_of(self, link: str) -> Floats:
        """`world_from_link`. An object's first link bears its name."""
        return self.poses[self.index[link]].copy()

    def part(self, name: str, part: str) -> Floats:
        """`world_from_part`."""
        frame = self.model.item(name).parts[part]
        return self.pose_of(frame.link) @ frame.pose.matrix

    def tool(self, arm: str) -> Floats:
        """`world_from_tool`."""
        tool = self.arms[arm].arm.tool
        return self.pose_of(tool.link) @ tool.pose.matrix

    def put(self, arm: str, command: Floats) -> None:
        """Pose an arm, with what it holds."""
        self.commands[arm] = command
        self.poses[self.arm_links[arm]] = self.arms[arm].link_poses(command)
        if not (held := self.held.get(arm)):
            return
        world_from_load = self.arms[arm].tool(command) @ held.tool_from_object
        if part := held.part:
            wanted = apply(invert(self.poses[part.links[0]]) @ world_from_load, part.grip)
            self.put_part(part, self.joints[part.joint.name] + _way(part.joint, part.grip, wanted))
        else:
            self.put_object(held.object, world_from_load)

    def mover(self, name: str, link: Link) -> Mover:
        """The part that a link with a joint begins."""
        assert link.joint
        item = self.model.item(name)
        carried = [each.name for each in subtree(item.links, link.name)]
        links = [self.index[each] for each in carried]
        if item.cavity and item.cavity.link in carried:
            planes = half_spaces(item.cavity.points) @ invert(self.pose_of(item.cavity.link))
            for other, corners in self.corners.items():
                if other != name and (planes @ self.pose_of(other) @ (*corners.mean(axis=0), 1)).max() < 0:
                    links += self.object_links[other]
        grip = np.array(link.inertia.centre if link.inertia else (0.0, 0.0, 0.0))
        if handle := item.handle_on(link.name):
            grip = (invert(self.pose_of(link.name)) @ self.pose_of(handle.link))[:3, 3]
        return Mover(link.joint, tuple(links), grip)

    def put_part(self, part: Mover, position: float) -> None:
        """Slide or swing a part to a position of its joint."""
        links, now = list(part.links), self.poses[part.links[0]]
        motion = part.joint.motion(position - self.joints[part.joint.name])
        # A true inverse: with the transpose, rounding errors would triple at every call.
        self.poses[links] = now @ motion @ np.linalg.inv(now) @ self.poses[links]
        self.joints[part.joint.name] = float(position)

    def put_object(self, name: str, world_from_object: Floats) -> None:
        """Move an object with all its parts."""
        root, *parts = self.object_links[name]
        if parts:
            self.poses[parts] = world_from_object @ invert(self.poses[root]) @ self.poses[parts]
        self.poses[root] = world_from_object

    def put_hand(self, arm: str, world_from_tool: Floats, fingers: Floats) -> None:
        """Pose a gripper alone, as if it floated. `fingers` is the end of a command."""
        kinematics, links = self.arms[arm], self.hand_links[arm]
        command = np.concatenate([kinematics.home[: kinematics.size], fingers])
        poses = kinematics.link_poses(command)[[self.arm_links[arm].index(link) for link in links]]
        self.poses[links] = world_from_tool @ invert(kinematics.tool(command)) @ poses

    def load_of(self, arm: str) -> list[int]:
        """The links of what an arm holds."""
        if not (held := self.held.get(arm)):
            return []
        return list(held.part.links) if held.part else self.object_links[held.object]

    def around(self, arm: str, but: Collection[str] = ()) -> list[int]:
        """Every link that is not the arm's, its load's, or of the objects in `but`."""
        left_out = {*self.arm_links[arm], *self.load_of(arm), *(i for name in but for i in self.object_links[name])}
        return [index for index in range(len(self.poses)) if index not in left_out and index not in self.absent]

    def hit(self, arm: str, margin: float, *, load: bool = True, but: Collection[str] = ()) -> str | None:
        """Names what the arm, and with `load` what it holds, is within `margin` of; or two of its links that touch."""
        links, check = self.arm_links[arm], self.colliders.first_hit
        moving = [*links, *self.load_of(arm)] if load else links
        hand = self.hand_links[arm]
        upper = [link for link in links if link not in hand]
        # A first link sits just above the table for good, so only the hand and its load keep the whole margin.
        return (
            check(self.poses, [*hand, *moving[len(links) :]], self.around(arm, but), margin)
            or check(self.poses, upper, self.around(arm, but), min(margin, 0.005))
            or check(self.poses, upper, moving, SELF_MARGIN)
        )

    def hand_hit(self, arm: str, margin: float) -> str | None:
        """Names what the gripper alone is within `margin` of."""
        return self.colliders.first_hit(self.poses, self.hand_links[arm], self.around(arm), margin)

    def load_hit(self, arm: str, margin: float) -> str | None:
        """Names what the arm's load is within `margin` of, the arm aside."""
        return self.colliders.first_hit(self.poses, self.load_of(arm), self.around(arm), margin)

    def clear(self, arm: str, path: Floats, margin: float, *, load: bool = True, but: Collection[str] = ()) -> bool:
        """Whether an arm hits nothing along a path of commands. It is left where it got to."""
        for command in path:
            self.put(arm, command)
            if self.hit(arm, margin, load=load, but=but):
                return False
        return True


def _way(joint: Joint, start: Floats, goal: Floats) -> float:
    """How far a joint must move to bring a point of its link nearest to another."""
    if joint.kind == "prismatic":
        return float((goal - start) @ joint.axis)
    across = start @ goal - (start @ joint.axis) * (goal @ joint.axis)
    return float(np.arctan2(np.cross(start, goal) @ joint.axis, across))

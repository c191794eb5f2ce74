"""What every robot must be."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from rigfarm.model import (
    WORLD,
    Humanoid,
    Link,
    Robot,
    apply,
    forward_kinematics,
    invert,
    joints_of,
    pack,
    rigid_bodies,
    subtree,
    unpack,
    vertices_of,
)
from rigfarm.protocols import NamedRobot
from rigfarm.testing.expecting import expect, expect_near

LONGEST_REACH = 5.0
"""Metres. A robot that is larger was most likely described in millimetres."""


class RobotSuite:
    """Set `robot`. For a reader of descriptions, override `load` to read a sample."""

    robot: NamedRobot

    def load(self) -> Robot | Humanoid:
        """The robot that is tested."""
        expect(isinstance(self.robot, NamedRobot), "it needs `name` and `load`")
        return self.robot.load()

    def _robots(self) -> list[Robot]:
        loaded = self.load()
        return list(loaded.arms.values()) if isinstance(loaded, Humanoid) else [loaded]

    def test_it_is_the_same_each_time_and_can_be_stored(self) -> None:
        robot = self.load()
        expect(robot.digest() == self.load().digest(), "two loads differ, so a farm could not be resumed")
        text, assets = pack(robot)
        stored = unpack(type(robot), text, lambda digest: assets[digest].to_bytes())
        expect(stored.digest() == robot.digest(), "it changes when it is stored and read again")

    def test_its_links_are_one_tree_with_parents_first(self) -> None:
        for robot in self._robots():
            base, known = robot.links[0], {robot.links[0].name}
            expect(base.parent == WORLD and not base.joint, "the first link must be fixed to WORLD")
            _expect_unique(link.name for link in robot.links)
            _expect_unique(link.joint.name for link in robot.links if link.joint)
            for link in robot.links[1:]:
                expect(link.parent in known, f'{link.name}: its parent "{link.parent}" does not come before it')
                known.add(link.name)

    def test_every_name_refers_to_something(self) -> None:
        for robot in self._robots():
            links = [robot.flange, robot.tool.link, *(name for pair in robot.excluded for name in pair)]
            joints = [*robot.joints, *(j.mimic.leader for j in joints_of(robot.links).values() if j.mimic)]
            if robot.gripper:
                links, joints = [*links, *robot.gripper.jaws[0], *robot.gripper.jaws[1]], [*joints, robot.gripper.joint]
            if robot.hand:
                links, joints = [*links, *robot.hand.tips], [*joints, *robot.hand.joints]
            unknown = {*links} - {link.name for link in robot.links} | {*joints} - {*joints_of(robot.links)}
            expect(not unknown, f"no link or joint is called {', '.join(sorted(unknown))}")

    def test_its_joints_can_move(self) -> None:
        for robot in self._robots():
            joints = joints_of(robot.links)
            for name, joint in joints.items():
                expect(joint.lower < joint.upper, f"{name}: its lower limit is not below its upper one")
                expect_near(np.linalg.norm(joint.axis), 1, 1e-4, f"the length of {name}'s axis")
                expect(not (joint.mimic and joints[joint.mimic.leader].mimic), f"{name} follows a follower")
            expect(robot.home is None or len(robot.home) == len(robot.joints), "`home` needs a value for each joint")
            for name, position in zip(robot.joints, robot.home or (), strict=False):
                expect(joints[name].lower <= position <= joints[name].upper, f"{name}: `home` is beyond its limits")

    def test_what_moves_has_a_possible_inertia(self) -> None:
        for robot in self._robots():
            body = rigid_bodies(robot.links)
            massless = set(body.values()) - {WORLD, *(body[link.name] for link in robot.links if link.inertia)}
            expect(not massless, f"these move, and have no mass: {', '.join(sorted(massless))}")
            for link in robot.links:
                if link.inertia:
                    expect(np.linalg.eigvalsh(link.inertia.tensor)[0] > 0, f"{link.name}: a moment is not positive")

    def test_it_has_shapes_in_metres(self) -> None:
        for robot in self._robots():
            frames = forward_kinematics(robot.links, {})
            for kind in ("visuals", "colliders"):
                points = np.concatenate([apply(frames[k.name], vertices_of(getattr(k, kind))) for k in robot.links])
                expect(len(points), f"it has no {kind}")
                size = np.ptp(points, axis=0).max()
                expect(size < LONGEST_REACH, f"its {kind} span {size:.0f} m. Are they in millimetres?")

    def test_a_grippers_jaws_part_along_y_as_its_travel_says(self) -> None:
        for robot in self._robots():
            if not (gripper := robot.gripper):
                continue
            widths = [state.width for state in gripper.travel]
            expect((np.diff(widths) > 0).all(), "the widths of `travel` must rise")
            closed, opened = (_gap(robot, gripper.travel[end].position) for end in (0, -1))
            # Jaws that swing part less at their roots than at their pads.
            share = (opened - closed) / (widths[-1] - widths[0])
            expect(0.2 < share < 1.5, f"the jaws part along the tool's y by {share:.0%} of what `travel` says")

    def test_a_hands_fingertips_move_and_touch(self) -> None:
        for robot in self._robots():
            for tip in robot.hand.tips if robot.hand else ():
                expect(rigid_bodies(robot.links)[tip] != WORLD, f"{tip}: no joint moves this fingertip")
                expect(any(link.colliders for link in subtree(robot.links, tip)), f"{tip}: it has no colliders")


def _expect_unique(names: Iterable[str]) -> None:
    twice = [name for name, count in Counter(names).items() if count > 1]
    expect(not twice, f"these names are given twice: {', '.join(twice)}")


def _gap(robot: Robot, position: float) -> float:
    """Along the tool's y, from the middle of the second jaw's colliders to that of the first's."""
    assert robot.gripper
    frames = forward_kinematics(robot.links, {robot.gripper.joint: position})
    tool_from_world = invert(frames[robot.tool.link] @ robot.tool.pose.matrix)

    def middle(jaw: list[Link]) -> float:
        points = np.concatenate([apply(frames[link.name], vertices_of(link.colliders)) for link in jaw])
        expect(len(points), "a jaw has no colliders")
        return float(apply(tool_from_world, points)[:, 1].mean())

    first, second = (middle([link for link in robot.links if link.name in jaw]) for jaw in robot.gripper.jaws)
    return first - second

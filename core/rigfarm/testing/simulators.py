"""What every simulator must do."""

from dataclasses import fields
from unittest import SkipTest

import numpy as np

from rigfarm.model import (
    CONTACT,
    WORLD,
    Array,
    Box,
    Collider,
    EpisodeModel,
    Inertia,
    Item,
    Joint,
    Link,
    Mimic,
    Pose,
    Servo,
    Trace,
    Vec3,
    forward_kinematics,
    joints_of,
    matrices,
)
from rigfarm.protocols import Simulator
from rigfarm.testing.bench import GRAVITY, RATE, SIDE, bench, cube, loose, slide
from rigfarm.testing.expecting import expect, expect_near

_UP, _ALONG = (0.0, 0.0, 1.0), (1.0, 0.0, 0.0)
_SERVO = Servo(stiffness=400, damping=40)


class SimulatorSuite:
    """Set `simulator`. A test of something that is not among its `capabilities` is skipped."""

    simulator: Simulator

    def _run(self, model: EpisodeModel, *setpoints: float, seconds: float = 1) -> Trace:
        if missing := model.needs - self.simulator.capabilities:
            raise SkipTest(f"{self.simulator.name} does not declare {', '.join(sorted(missing))}")
        simulation = self.simulator.load(model)
        observations = [simulation.observe()]
        for _ in range(round(seconds * RATE)):
            simulation.advance(np.tile(np.array(setpoints, dtype=float), (model.substeps, 1)))
            observations.append(simulation.observe())
        return Trace.of(observations)

    def test_it_is_a_simulator(self) -> None:
        expect(isinstance(self.simulator, Simulator), "it needs `name`, `capabilities` and `load`")
        expect("rigid_bodies" in self.simulator.capabilities, "every episode needs the capability rigid_bodies")

    def test_links_are_where_the_joints_put_them(self) -> None:
        hinge = Joint(name="hinge", axis=(0, 0.6, 0.8), lower=-2, upper=2, effort=10, speed=10, armature=0.01)
        upper = cube("upper", (0, 0, 0), parent="base", joint=hinge.but(servo=Servo(stiffness=20, damping=1)))
        assert upper.inertia
        model = bench(
            upper.but(pose=Pose.at((0.1, 0, 0.5), (0.3, -0.5, 1)), inertia=upper.inertia.but(centre=(0.01, 0.02, 0))),
            _ram(name="beside").but(parent=WORLD),
            cube("lower", (0.2, 0, 0), parent="upper", joint=slide("reach", _ALONG, armature=1, servo=_SERVO)),
            Link(name="tip", parent="lower", pose=Pose.at((0, 0.1, 0), (0, np.pi / 2, 0))),
        )
        trace = self._run(model, 0.7, -0.03, 0.05)
        expect_near(trace.qpos[-1], (0.7, -0.03, 0.05), 0.02, "the joints, in the model's order")
        for row in (0, 3, -1):
            frames = forward_kinematics(model.links, dict(zip(joints_of(model.links), trace.qpos[row], strict=True)))
            wanted = [frames[link.name] for link in model.links]
            expect_near(matrices(trace.link_poses[row]), wanted, 1e-4, "world_from_link, from xyz and wxyz")

    def test_a_robot_may_have_a_hundred_links(self) -> None:
        links = [Link(name=f"{k}", parent=f"{k - 1}" if k else "base", pose=Pose.at(rpy=(k, 1, 2))) for k in range(100)]
        model = bench(*(link.but(pose=link.pose.but(xyz=(0.01, 0.02, 0.03))) for link in links))
        frames = forward_kinematics(model.links, {})
        found = matrices(self._run(model, seconds=0).link_poses[0])
        expect_near(found, [frames[link.name] for link in model.links], 1e-4, "world_from_link along a chain")

    def test_things_fall_freely(self) -> None:
        trace = self._run(bench(loose(cube("cube", (0, 0, 1)))), seconds=0.4)
        expect_near(trace.link_poses[-1, -1, :3], (0, 0, 1 - GRAVITY * 0.4**2 / 2), 0.006, "a cube after 0.4 s")

    def test_contacts_bear_the_weight(self) -> None:
        contacts = self._run(bench(loose(cube("cube", (0.3, 0, SIDE / 2))))).contacts
        last = contacts[contacts["step"] == RATE]
        expect(contacts.dtype == CONTACT and last["links"].tolist() == [[1, 2]], "one row for table and cube is due")
        expect_near(last["force"], 0.1 * GRAVITY, 0.03, "the force under a cube of 0.1 kg")
        expect_near(last["normal"], _UP, 1e-3, "the normal, from the table to the cube")
        expect_near(last["point"], (0.3, 0, 0), SIDE, "the point of contact")
        expect_near(last["depth"], 0, 5e-4, "the depth")

    def test_a_servo_yields_to_a_load_as_its_stiffness_says(self) -> None:
        ram = _ram(_UP, mass=0.3)
        expect_near(self._run(bench(ram), 0).qpos[-1], -0.3 * GRAVITY / _SERVO.stiffness, 1e-4, "the sag")

    def test_a_servo_gives_no_more_than_its_effort(self) -> None:
        trace = self._run(bench(_ram(effort=0.55)), 0.9, seconds=0.6)
        expect_near(trace.effort[1:], 0.55, 1e-4, "the effort")
        expect_near(trace.qvel[-1], 0.3, 0.006, "the speed that 0.55 N give 0.1 kg and an armature of 1 kg in 0.6 s")

    def test_a_servo_presses_as_its_stiffness_says(self) -> None:
        wall = cube("wall", (SIDE + 0.01, 0, 0.3))
        trace = self._run(bench(_ram(), Item(name="wall", kind="cube", links=(wall,), free=False)), 0.03)
        force = trace.contacts["force"][trace.contacts["step"] == RATE]
        expect_near(force, 0.02 * _SERVO.stiffness, 0.3, "the force on a wall 20 mm short of the setpoint")

    def test_joints_stop_at_their_limits(self) -> None:
        expect_near(self._run(bench(_ram(upper=0.02)), 0.04).qpos[-1], 0.02, 0.001, "a joint that is sent too far")

    def test_the_larger_friction_of_a_pair_holds(self) -> None:
        for friction, larger in ((0.2, 0.5), (0.9, 0.9)):
            # The servo's damping makes it push at a steady crawl.
            ram = _ram(servo=Servo(stiffness=20, damping=200)).but(
                pose=Pose(xyz=(-0.1 - SIDE / 2, 0, SIDE / 2 + 0.001))
            )
            slab = Collider(geometry=Box(size=(0.2, 0.2, SIDE)), friction=friction)
            inertia = Inertia(mass=1, tensor=np.diag([0.0035, 0.0035, 0.0067]).tolist())
            pushed = cube("slab", (0, 0, SIDE / 2), colliders=(slab,), inertia=inertia)
            trace = self._run(bench(ram, loose(pushed), loose(cube("other", (0, 0.5, SIDE / 2)))), 1, seconds=0.6)
            push = 20 * (1 - trace.qpos[-1]) - 200 * np.diff(trace.qpos[-6::5], axis=0) * RATE / 5
            expect_near(push / GRAVITY, larger, 0.15 * larger, f"friction of {friction} on a table of 0.5")

    def test_ignored_pairs_pass_through_each_other_and_no_others_do(self) -> None:
        links = _ram(), _ram(name="other").but(pose=Pose(xyz=(0.05, 0, 0.3)))
        expect(len(self._run(bench(*links), 0.04, 0).contacts), "two links of one robot must collide")
        passing = self._run(bench(*links, excluded=(("ram", "other"),)), 0.04, 0)
        expect(not len(passing.contacts), "links in `ignored_pairs` must not collide")

    def test_a_follower_keeps_to_its_leader(self) -> None:
        joint = slide("follower", _UP, mimic=Mimic(leader="ram", multiplier=-0.5, offset=0.01))
        trace = self._run(bench(_ram(), cube("follower", (0, 0.3, 0.3), parent="base", joint=joint)), 0.04)
        expect_near(trace.qpos[:, 1], 0.01 - 0.5 * trace.qpos[:, 0], 5e-4, "the follower")
        sag = 0.5 * 0.1 * GRAVITY / _SERVO.stiffness
        expect_near(trace.qpos[-1, 0], 0.04 + sag, 2e-4, "the leader, which feels its follower's weight")

    def test_an_objects_joint_slips_only_past_its_friction(self) -> None:
        for friction, fall in ((1.2, 0), (0.5, (GRAVITY - 5) * 0.2**2 / 2)):
            drawer = cube("drawer", (0, 0.1, 0), parent="case", joint=slide("drawer", _UP, friction=friction))
            case = Item(name="case", kind="cube", links=(cube("case", (0, 0, 0.5)), drawer), free=False)
            found = self._run(bench(case), seconds=0.2).qpos[-1]
            expect_near(found, -fall, 0.004, f"a drawer of 0.1 kg that hangs on {friction} N of friction")

    def test_an_episode_repeats_exactly_whatever_else_is_loaded(self) -> None:
        tumbling = cube("cube", (0, 0, 0)).but(pose=Pose.at((0.02, 0.01, 0.36), (0.4, 0.3, 0)))
        model = bench(_ram(), loose(tumbling))
        first, other = self._run(model, 0.02), self.simulator.load(bench(loose(cube("cube", (0, 0, 1)))))
        before: Array = other.observe().link_poses.copy()
        second = self._run(model, 0.02)
        for name in (field.name for field in fields(Trace)):
            expect(np.array_equal(getattr(first, name), getattr(second, name)), f"`{name}` differs between two runs")
        expect(np.array_equal(other.observe().link_poses, before), "one simulation moved another")


def _ram(axis: Vec3 = _ALONG, *, name: str = "ram", mass: float = 0.1, **changes: object) -> Link:
    """A cube on a driven slide, in the air. `changes` are the joint's."""
    return cube(
        name, (0, 0, 0.3), parent="base", mass=mass, joint=slide(name, axis, armature=1, servo=_SERVO).but(**changes)
    )

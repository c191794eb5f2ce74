from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rigfarm.expert.skills.carrying import Pick, Place
from rigfarm.model import EpisodeModel, Pose, apply, invert
from rigfarm.model.objects import Block, Bowl, Cup
from rigfarm.motion import NoPlan, Stage
from rigfarm.motion.paths import route
from rigfarm.motion.pinches import pinches
from rigfarm.motion.timing import Leg, timed
from rigfarm.motion.ways import ways


def stage_with(rig, size, xyz):
    wall = Block(at=(0, 0), size=size).build("wall").at(Pose(xyz=xyz))
    return Stage(EpisodeModel(rig=rig, objects=(wall,), instruction=""))


def swung(stage, angle):
    return stage.commands["left"] + np.eye(7)[0] * angle


@pytest.mark.parametrize("height", [0.2, 0.7])
def test_a_route_goes_round_a_wall(piper_dual, height):
    stage = stage_with(piper_dual, (0.03, 0.2, height), (0, 0.6, 0))
    stage.put("left", swung(stage, 0.6))
    goal = swung(stage, 1.9)
    assert not stage.copy().clear("left", np.linspace(stage.commands["left"], goal, 40), 0)
    waypoints = route(stage, "left", goal)
    assert all(stage.copy().clear("left", np.linspace(a, b, 60), 0.001) for a, b in pairwise(waypoints))
    np.testing.assert_array_equal(waypoints[-1], goal)


def test_a_goal_inside_a_wall_has_no_route(piper_dual):
    stage = stage_with(piper_dual, (0.1, 0.3, 0.5), (0, 0.55, 0))
    with pytest.raises(NoPlan, match="wall"):
        route(stage, "left", swung(stage, np.pi / 2))


@given(st.floats(0.01, 0.08), st.floats(0.01, 0.08), st.floats(-3, 3))
def test_a_block_is_pinched_square_to_its_faces(length, width, yaw):
    link, pose = Block(at=(0, 0), size=(length, width, 0.04)).build("block").links[0], Pose.at((0.3, 0, 0), (0, 0, yaw))
    found = list(pinches(link, pose.matrix))
    assert {round(pinch.width, 4) for pinch in found} == {round(length, 4), round(width, 4)}
    for pinch in found:
        assert np.abs(pinch.axis @ pose.matrix[:3, :3]).max() == pytest.approx(1)
        assert apply(invert(pose.matrix), pinch.centre)[:2] == pytest.approx((0, 0), abs=1e-6)


def test_a_cup_is_pinched_across_or_by_its_wall():
    widths = np.array([pinch.width for pinch in pinches(Cup(at=(0, 0)).build("cup").links[0], np.eye(4))])
    assert set(widths.round(3)) == {0.001, 0.08}


def test_a_flaring_bowl_is_pinched_only_by_its_wall():
    found = list(pinches(Bowl(at=(0, 0)).build("bowl").links[0], np.eye(4)))
    assert found
    assert all(pinch.width < 0.01 for pinch in found)


@given(st.integers(0, 10**6), st.sampled_from([10, 30, 50]))
def test_timed_legs_end_where_they_should_within_the_speed_limits(piper_dual, seed, rate):
    arm = Stage(EpisodeModel(rig=piper_dual, objects=(), instruction="")).arms["left"]
    points = np.random.default_rng(seed).uniform([*arm.lower, 0], [*arm.upper, 0.1], (4, 7))
    motion = timed(arm, [Leg("move", np.array(ends)) for ends in pairwise(points)], rate, tempo=3)
    np.testing.assert_allclose(motion.commands[-1], points[-1], atol=1e-9)
    speeds = np.abs(np.diff([arm.driven(command) for command in (points[0], *motion.commands)], axis=0)) * rate
    assert (speeds <= arm.speed).all()


@pytest.mark.parametrize("yaw", [-0.3, -0.1, 0.1, 0.3, 0.5])
def test_a_block_goes_to_a_bowl_without_a_flip_of_the_wrist(piper_dual, yaw):
    block = Block(at=(0, 0)).build("block").at(Pose.at((0.32, -0.17, 0), (0, 0, yaw)))
    bowl = Bowl(at=(0, 0)).build("bowl").at(Pose(xyz=(0.33, 0.05, 0)))
    stage = Stage(EpisodeModel(rig=piper_dual, objects=(block, bowl), instruction=""))
    legs = next(ways(Pick(arm="right", object="block", to="bowl"), stage))
    stage.held["right"] = legs[-1].held
    stage.put("right", legs[-1].path[-1])
    legs += next(ways(Place(arm="right", inside="bowl"), stage))
    roll, pitch = np.concatenate([leg.path for leg in legs])[:, 3:5].T
    # This wrist is singular where its pitch is zero.
    assert pitch.min() > 0.05 and np.abs(roll).max() < np.pi / 3

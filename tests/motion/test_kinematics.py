import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rigfarm.model import forward_kinematics, transform
from rigfarm.motion import kinematics_of
from rigfarm.motion.kinematics import pose_error

seeds = st.integers(0, 10**6)


@pytest.fixture(scope="module")
def arm(piper_dual):
    return kinematics_of(piper_dual, piper_dual.arms[1])


@given(seeds)
def test_pinocchio_agrees_with_the_model(arm, seed):
    joints = np.random.default_rng(seed).uniform(arm.lower, arm.upper)
    expected = forward_kinematics(arm.links, arm.arm.positions(joints, 0.03))
    np.testing.assert_allclose(
        arm.link_poses(np.append(joints, 0.03)), [expected[k.name] for k in arm.links], atol=1e-9
    )


@given(seeds)
def test_the_jacobian_matches_finite_differences(arm, seed):
    joints = np.random.default_rng(seed).uniform(arm.lower, arm.upper)
    differences = [pose_error(arm.tool(joints), arm.tool(joints + step)) / 1e-6 for step in np.eye(arm.size) * 1e-6]
    np.testing.assert_allclose(arm.jacobian(joints), np.transpose(differences), atol=1e-5)


@given(seeds)
def test_ik_finds_a_nearby_pose_within_limits(arm, seed):
    random = np.random.default_rng(seed)
    joints = random.uniform(arm.lower + 0.1, arm.upper - 0.1)
    joints[[2, 4]] = random.uniform((-2.2, 0.3), (-0.3, 1.1))
    found = arm.solve(arm.tool(joints), joints + random.normal(0, 0.1, arm.size))
    assert ((arm.lower < found) & (found < arm.upper)).all()
    assert np.abs(pose_error(arm.tool(found), arm.tool(joints))[:3]).max() < 3e-4


def test_ik_gives_up_out_of_reach(arm):
    assert arm.solve(transform((arm.length, 0, 0)) @ arm.tool(arm.home), arm.home) is None

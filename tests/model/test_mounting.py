import numpy as np
import pytest

from rigfarm.errors import InputError
from rigfarm.model import forward_kinematics, invert, joints_of


@pytest.fixture
def rig_with(registry, tmp_path):
    def load(arms):
        (tmp_path / "rig.yaml").write_text(f"version: 1\narms: {arms}")
        return registry.rig(tmp_path / "rig.yaml")

    return load


def tool_in_flange(rig):
    arm, world_from = rig.arms[0], forward_kinematics(rig.links, rig.home())
    return invert(world_from[arm.flange]) @ world_from[arm.tool.link] @ arm.tool.pose.matrix


def test_the_tianji_rig_is_dexagents(registry):
    rig = registry.rig("tianji-sharpa")
    assert (len(rig.action_channels), rig.rate, rig.servos.feed_forward) == (58, 15, "dynamics")
    assert [joints_of(rig.links)[name].effort for name in rig.arms[0].joints] == [108, 108, 66, 66, 18, 18, 18]
    assert len({link.name for link in rig.links}) == len(rig.links)


def test_another_arms_gripper_replaces_the_arms_own_at_its_mount(rig_with):
    rig = rig_with("{arm: {robot: piper, gripper: {robot: yam, xyz: [0, 0, 0.02]}}}")
    assert rig.arms[0].gripper.max_width == pytest.approx(0.094, abs=0.001)
    assert "arm/gripper_link1" not in {link.name for link in rig.links}
    assert tool_in_flange(rig)[:3, 2:] == pytest.approx(np.array([(0, 0), (0, 0), (1, 0.1547)]), abs=1e-4)


def test_a_hand_brings_its_channels(rig_with):
    rig = rig_with("{arm: {robot: piper, gripper: {robot: sharpa-right}}}")
    assert [channel.name for channel in rig.action_channels][5:8] == [
        "joint6",
        "right_thumb_CMC_FE",
        "right_thumb_CMC_AA",
    ]
    assert sum(joint.servo is not None for joint in joints_of(rig.links).values()) == 28


def test_joints_are_changed_by_name(rig_with):
    joint = joints_of(rig_with("{arm: {robot: piper, joints: {joint2: {effort: 12, stiffness: 80}}}}").links)[
        "arm/joint2"
    ]
    assert (joint.effort, joint.servo.stiffness) == (12, 80)


@pytest.mark.parametrize(
    ("arms", "message"),
    [
        ("{arm: {robot: tianji-marvin}}", 'arms.arm.limb: .* no arm "arm". .*left, right'),
        ("{left: {robot: tianji-marvin}, b: {robot: tianji-marvin, limb: left}}", "already"),
        ("{arm: {robot: piper, limb: left}}", "has one arm"),
        ("{arm: {robot: sharpa-left}}", "no arm joints"),
        ("{arm: {robot: piper, gripper: {robot: tianji-marvin}}}", "arms.arm.gripper.robot"),
        ("{arm: {robot: piper, joints: {joint9: {effort: 1}}}}", 'arms.arm.joints: no joint "joint9"'),
        ("{arm: {robot: piper, joints: {joint1: {lower: 3}}}}", "must be below"),
        ("{arm: {robot: piper, excluded: [[link1, lnk2]]}}", 'Did you mean "link2"'),
    ],
)
def test_arms_that_cannot_be_are_refused(rig_with, arms, message):
    with pytest.raises(InputError, match=message):
        rig_with(arms)

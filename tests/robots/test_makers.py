"""The makers' own files, against their data sheets and against MuJoCo."""

import mujoco
import numpy as np
import pytest

from rigfarm.model import apply, forward_kinematics, half_spaces, joints_of, vertices_of
from robots.descriptions import link_named, noted, tool_from_links

# Arm joints, opening in metres, whether it opens as its joint rises, and the fingertips' distance from the flange.
GRIPPERS = {
    "panda/panda_description/urdf/panda.urdf": (7, 0.080, True, 0.113),
    "xarm7/xarm7.xml": (7, 0.086, False, 0.172),
    "robotiq_2f85/2f85.xml": (0, 0.085, False, 0.173),
    "yam/arm/yam/yam.urdf": (6, 0.094, False, 0.145),
    "so101/so101_new_calib.urdf": (5, None, True, 0.104),
}


@pytest.mark.parametrize("path", GRIPPERS)
@pytest.mark.slow
def test_grippers_are_as_their_makers_say(shared, registry, path):
    count, opening, rises, tips = GRIPPERS[path]
    robot = registry.robot(path, shared / "robots")
    gripper = robot.gripper
    assert len(robot.joints) == count
    assert opening is None or gripper.max_width == pytest.approx(opening, abs=0.003)
    assert (gripper.travel[-1].position > gripper.travel[0].position) == rises
    assert gripper.tip - tool_from_links(robot, 0)[robot.flange][2, 3] == pytest.approx(tips, abs=0.003)
    others = set(joints_of(robot.links)) - {*robot.joints, gripper.joint}
    assert all(joints_of(robot.links)[name].mimic.leader == gripper.joint for name in others)


@pytest.mark.parametrize("path", GRIPPERS)
def test_the_gap_between_the_jaws_is_as_wide_as_the_travel_says(shared, registry, path):
    robot, width = registry.robot(path, shared / "robots"), 0.03
    tool_from, centre = tool_from_links(robot, width), robot.gripper.centre(width)

    def touched(offset):
        point = (*(centre + np.array([0, offset, 0])), 1)
        hulls = [(link.name, vertices_of([each])) for link in robot.links for each in link.colliders]
        return {name for name, hull in hulls if (half_spaces(apply(tool_from[name], hull)) @ point).max() < 1e-4}

    for side, jaw in zip((1, -1), robot.gripper.jaws, strict=True):
        assert not touched(side * (width / 2 - 0.001))
        assert touched(side * (width / 2 + 0.001)) & set(jaw)


@pytest.mark.parametrize(("path", "pad"), [("xarm7/xarm7.xml", "left_finger"), ("robotiq_2f85/2f85.xml", "left_pad")])
def test_a_reduced_linkage_moves_as_mujoco_moves_the_whole(shared, registry, path, pad):
    robot, model = registry.robot(path, shared / "robots"), mujoco.MjModel.from_xml_path(str(shared / "robots" / path))
    data = mujoco.MjData(model)
    data.ctrl[-1] = 150
    mujoco.mj_step(model, data, 1000)
    ours = forward_kinematics(
        robot.links, {name: data.joint(name).qpos[0] for name in (*robot.joints, robot.gripper.joint)}
    )
    assert data.joint(robot.gripper.joint).qpos[0] > 0.3
    moved = ours[pad][:3, 3] - ours[model.body(1).name][:3, 3]
    assert moved == pytest.approx(data.body(pad).xpos - data.body(1).xpos, abs=0.001)


def test_the_panda_keeps_its_colours_and_its_true_collisions(shared, registry):
    robot = registry.robot("panda/panda_description/urdf/panda.urdf", shared / "robots")
    shades = [visual.material.color[0] for visual in link_named(robot, "panda_link0").visuals]
    assert min(shades) < 0.3 and max(shades) > 0.9
    assert ("panda_link5", "panda_hand") not in robot.excluded


def test_an_arm_without_a_hand_has_its_home_and_its_torques(shared, registry):
    robot = registry.robot("xarm7/xarm7_nohand.xml", shared / "robots")
    assert (robot.gripper, robot.flange, robot.home[3]) == (None, "attachment_site", 0.909)
    assert [joint.effort for joint in joints_of(robot.links).values()] == [50, 50, 30, 30, 30, 20, 20]


def test_a_link_whose_visual_is_missing_is_drawn_as_it_collides(shared, registry):
    robot = registry.robot("piper/piper/urdf/piper_with_gripper_description.xacro", shared / "robots")
    assert noted(robot, "missing", "link2.dae")
    assert np.ptp(vertices_of(link_named(robot, "link2").visuals), axis=0).max() > 0.28


def test_a_plug_beside_the_wrist_does_not_move_the_flange(shared, registry):
    robot = registry.robot("panda/panda_description/urdf/panda.urdf", shared / "robots")
    np.testing.assert_allclose(robot.mount.xyz, 0, atol=1e-6)

"""Two arms, hands, and the faces that grippers are bolted by."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rigfarm.errors import InputError
from rigfarm.model import Pose, forward_kinematics, joints_of
from rigfarm.model.mounting import with_gripper
from robots.descriptions import arm, box, joint, link, link_named, noted, read, sliders, urdf


def standing(prefix, xyz, parent="base", rpy="0 0 0"):
    foot = link(f"{prefix}foot", box("0.05 0.05 0.1", "0 0 0.05"))
    mount = joint(f"{prefix}bolts", parent, f"{prefix}foot", xyz, kind="fixed", rpy=rpy)
    return foot + mount + arm(prefix, f"{prefix}foot")


def frame_at_zero(robot, frame):
    return forward_kinematics(robot.links, {})[frame.link] @ frame.pose.matrix


@pytest.mark.parametrize(("y", "names"), [(0.3, ("left", "right")), (-0.3, ("right", "left"))])
def test_arms_side_by_side_are_named_by_where_they_are(tmp_path, y, names):
    both = read(tmp_path, urdf(standing("", f"0 {y} 0"), sliders(), standing("x", f"0 {-y} 0")))
    first, second = (both.arms[name] for name in names)
    assert (first.joints[0], first.gripper.max_width) == ("j1", pytest.approx(0.08))
    assert (second.joints[0], second.gripper) == ("xj1", None)
    assert frame_at_zero(second, second.tool)[:3, 3] == pytest.approx((0, -y, 0.64))
    assert [each.name for each in both.torso] == ["base"]


def test_a_waist_and_legs_are_held_and_a_third_arm_is_refused(tmp_path):
    chest = link("chest", box("0.1 0.3 0.1")) + joint("waist", "base", "chest", "0 0 0.5")
    shoulders = arm("a", "chest").replace('xyz="0 0 0.15"', 'xyz="0 0.2 0.15"', 1) + arm("b", "chest")
    legs = standing("c", "0 0.1 0", rpy="3.14 0 0") + standing("d", "0 -0.1 0", rpy="3.14 0 0")
    whole = read(tmp_path, urdf(chest, shoulders, legs))
    assert [(side, each.joints[0]) for side, each in whole.arms.items()] == [("left", "aj1"), ("right", "bj1")]
    assert not joints_of(whole.torso) and noted(whole, "held fixed", "waist")
    assert whole.arms["left"].links[0].pose.xyz == pytest.approx((0, 0.2, 0.65))
    assert ("chest", "al1") in whole.excluded
    with pytest.raises(InputError, match="3 arms or legs"):
        read(tmp_path, urdf(*(standing(name, f"0 {y} 0") for y, name in enumerate("abc"))))


def finger(name, xyz, sign):
    parts = [link(f"{name}{n}", box("0.012 0.012 0.036", "0 0 0.02"), mass=0.01) for n in (1, 2)]
    bend = {"axis": f"0 {sign} 0", "limits": (-0.1, 1.5, 1)}
    parts.append(joint(f"{name}_a", "l4", f"{name}1", xyz, **bend))
    return "".join([*parts, joint(f"{name}_b", f"{name}1", f"{name}2", "0 0 0.04", **bend)])


@settings(max_examples=3)
@given(order=st.permutations(range(4)), side=st.sampled_from([1, -1]))
def test_the_thumb_comes_first_in_whatever_order_the_file_has(tmp_path_factory, order, side):
    fingers = [finger("t", f"0.04 {side * 0.03} 0.04", -1)]
    fingers += [finger(name, f"-0.04 {side * y} 0.04", 1) for name, y in zip("imr", (0.03, 0, -0.03), strict=True)]
    robot = read(tmp_path_factory.mktemp("toy"), urdf(arm(), *(fingers[index] for index in order)))
    assert (robot.hand.tips, len(robot.hand.joints), len(robot.joints)) == (("t2", "i2", "m2", "r2"), 8, 4)
    assert [link_named(robot, name).colliders[0].friction for name in ("t1", "t2")] == [0.5, 1.2]
    assert {"i2", "m2"} not in map(set, robot.excluded)
    assert robot.mount.matrix[:3, 2] == pytest.approx((0, 0, 1))


@pytest.mark.parametrize("side", ["left", pytest.param("right", marks=pytest.mark.slow)])
def test_the_sharpa_wave_is_as_its_maker_says(shared, registry, side):
    robot = registry.robot(f"sharpa_wave/{side}_hand.xml", shared / "robots")
    assert robot.hand.tips == tuple(f"{side}_{name}_DP" for name in ("thumb", "index", "middle", "ring", "pinky"))
    assert (len(robot.hand.joints), robot.joints) == (22, ())
    assert joints_of(robot.links)[f"{side}_index_MCP_FE"].effort == 1.864
    assert robot.mount.matrix == pytest.approx(np.eye(4))
    assert sum(len(each.colliders) for each in robot.links) < 30


def test_a_gripper_that_shares_the_arms_last_link_comes_off_whole(tmp_path):
    text = urdf(arm(), sliders()).replace('<parent link="hand"/>', '<parent link="l4"/>')
    robot = read(tmp_path, text)
    other = read(tmp_path, f"<robot>{link('l4')}{sliders(0.03, xyz='0 0 0')}</robot>", "gripper.urdf")
    fitted = with_gripper(robot, other, Pose())
    assert not any(each.visuals for each in fitted.links if each.name == "l4")
    assert frame_at_zero(fitted, fitted.tool)[:3, 3] == pytest.approx((0, 0, 0.68 - other.gripper.tip), abs=1e-4)


@pytest.mark.slow
def test_the_xarms_gripper_goes_where_its_maker_puts_it(shared, registry):
    whole, bare, hand = (registry.robot(f"xarm7/{n}.xml", shared / "robots") for n in ("xarm7", "xarm7_nohand", "hand"))
    wanted = forward_kinematics(whole.links, {})["xarm_gripper_base_link"]
    for robot in (whole, bare):
        fitted = forward_kinematics(with_gripper(robot, hand, Pose()).links, {})["xarm_gripper_base_link"]
        assert fitted[:3, 2:] == pytest.approx(wanted[:3, 2:], abs=1e-6)

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

from rigfarm.model import Pose, apply, forward_kinematics, half_spaces, joints_of, vertices_of
from rigfarm_robots.analysis.convex import MAX_POINTS, clip, decompose, small_hull, volume
from robots.descriptions import arm, box, joint, link, link_named, noted, read, sliders, tool_from_links, urdf

SIGN = st.sampled_from([1, -1])


@settings(max_examples=10)
@given(
    stroke=st.floats(0.015, 0.06),
    signs=st.tuples(SIGN, SIGN),
    tilt=st.floats(-0.6, 0.6),
    yaw=st.floats(-3, 3),
    mimic=st.booleans(),
)
def test_sliders_are_measured_however_they_are_mounted(tmp_path_factory, stroke, signs, tilt, yaw, mimic):
    robot = read(tmp_path_factory.mktemp("toy"), urdf(arm(), sliders(stroke, signs, f"{tilt} 0 {yaw}", mimic)))
    gripper = robot.gripper
    assert (robot.joints, robot.flange, robot.tool.link) == (("j1", "j2", "j3", "j4"), "l4", "hand")
    assert gripper.max_width == pytest.approx(2 * stroke, abs=1e-5)
    assert gripper.position(2 * stroke) == pytest.approx(signs[0] * stroke, abs=1e-5)
    assert joints_of(robot.links)["slide_b"].mimic.multiplier == signs[0] * signs[1]
    assert robot.tool.pose.matrix == pytest.approx(Pose(xyz=(0, 0, 0.08 - gripper.tip)).matrix, abs=1e-4)
    assert gripper.jaws == (("a",), ("b",))
    assert noted(robot, "Nothing ties the jaws") != mimic


def test_a_hinged_jaw_is_a_gripper_and_a_hinged_wrist_is_not(tmp_path):
    def ending_in(fixed):
        palm = link("palm", box("0.02 0.04 0.02", "0 0 0.01") + fixed) + joint(
            "mount", "l4", "palm", "0 0 0.04", kind="fixed"
        )
        jaw = link("jaw", box("0.02 0.01 0.07", "0 0 0.035"))
        return read(
            tmp_path,
            urdf(arm(), palm, jaw, joint("hinge", "palm", "jaw", "0 0.005 0.02", "1 0 0", limits=(-1.2, 0, 2))),
        )

    robot = ending_in(box("0.02 0.01 0.07", "0 -0.005 0.055"))
    assert (robot.gripper.joint, len(robot.joints)) == ("hinge", 4)
    assert robot.gripper.position(0.03) < 0
    # The fixed jaw stays where it is, so the middle of what is held moves by half its width.
    assert robot.gripper.centre(0.03)[1] == pytest.approx(0.015, abs=5e-4)
    wrist = ending_in("")
    assert (wrist.gripper, len(wrist.joints)) == (None, 5)


def test_an_arm_without_a_gripper_ends_at_its_face(tmp_path):
    robot = read(tmp_path, urdf(arm()))
    world_from_tool = forward_kinematics(robot.links, {})[robot.tool.link] @ robot.tool.pose.matrix
    assert pytest.approx(np.array([(0, 0, 1), (0, 0, 0.64)]), abs=1e-6) == world_from_tool[:3, 2:].T
    assert (robot.flange, robot.mount) == (robot.tool.link, robot.tool.pose)


def test_the_world_link_goes_unless_it_turns_the_robot_upright(tmp_path):
    moved = read(tmp_path, urdf(arm(), joint("stand", "world", "base", "1 2 3", kind="fixed")))
    assert (moved.links[0].name, moved.links[0].pose) == ("base", Pose())
    turned = read(tmp_path, urdf(arm(), joint("stand", "world", "base", kind="fixed", rpy="1.5707963 0 0")))
    assert forward_kinematics(turned.links, {})["l4"][:3, 3] == pytest.approx((0, -0.6, 0), abs=1e-6)


def test_wheels_are_held_and_endless_joints_get_a_range(tmp_path):
    wheel = link("wheel", box("0.05 0.01 0.05")) + joint("axle", "base", "wheel", "0 0.1 0", kind="continuous")
    robot = read(tmp_path, urdf(wheel, arm().replace('"j4" type="revolute"', '"j4" type="continuous"')))
    assert list(joints_of(robot.links)) == ["j1", "j2", "j3", "j4"]
    assert joints_of(robot.links)["j4"].upper == pytest.approx(2 * np.pi)
    assert noted(robot, "held fixed", "axle")


def test_missing_masses_and_placeholder_efforts_are_made_up_for(tmp_path):
    text = urdf(arm()).replace('<mass value="0.2"/>', '<mass value="0"/>')
    for effort in range(8, 12):
        text = text.replace(f'effort="{effort}"', 'effort="1000"')
    robot = read(tmp_path, text)
    assert link_named(robot, "l2").inertia.mass == pytest.approx(1200 * 0.04 * 0.04 * 0.13, rel=0.01)
    holding = 9.81 * 1200 * 0.04**2 * (0.13 * 0.065 + 0.13 * 0.215 + 0.04 * 0.32)
    assert 1.5 * holding < joints_of(robot.links)["j2"].effort < 4 * holding
    assert noted(robot, "masses", "l2")
    assert noted(robot, "Efforts", "j2")


def test_the_makers_figures_are_kept(tmp_path):
    robot = read(tmp_path, urdf(arm()))
    assert [(each.effort, each.speed) for each in joints_of(robot.links).values()] == [(11, 2), (10, 2), (9, 2), (8, 2)]
    assert link_named(robot, "l2").inertia.tensor[0][0] == pytest.approx(4e-5)


def test_links_that_always_overlap_are_excluded_and_others_are_not(tmp_path):
    assert read(tmp_path, urdf(arm())).excluded == ()
    assert read(tmp_path, urdf(arm(), base=box("0.06 0.06 0.31", "0 0 0.155"))).excluded == (("base", "l2"),)


def test_a_finger_that_reaches_round_leaves_the_gap_free(tmp_path):
    hooked = sliders()
    for side in (1, -1):
        parts = [("0.02 0.04 0.008", 0.02, 0.004), ("0.02 0.008 0.06", 0.036, 0.03), ("0.02 0.04 0.02", 0.02, 0.05)]
        shapes = "".join(box(size, f"0 {side * y} {z}") for size, y, z in parts)
        hooked = hooked.replace(box("0.02 0.01 0.06", f"0 {side * 0.005} 0.03"), shapes)
    robot = read(tmp_path, urdf(arm(), hooked))
    finger = link_named(robot, "a")
    for collider in finger.colliders:
        assert (half_spaces(vertices_of([collider])) @ (0, 0.01, 0.025, 1)).max() > 0
    pad = apply(tool_from_links(robot, 0.05)["a"], vertices_of(finger.colliders[:1]))
    assert np.ptp(pad[np.isclose(pad[:, 1], 0.025, atol=1e-5)], axis=0) == pytest.approx((0.02, 0, 0.02), abs=1e-4)
    assert finger.colliders[0].friction == 1.2


@given(seed=st.integers(0, 1000), level=st.floats(-1, 1))
def test_clipping_shares_out_the_area(seed, level):
    random = np.random.default_rng(seed)
    triangles, normal = random.normal(size=(20, 3, 3)), random.normal(size=3)
    above, below = clip(triangles, normal, level), clip(triangles, -normal, -level)
    assert (above @ normal >= level - 1e-9).all()
    areas = [trimesh.triangles.area(each).sum() for each in (triangles, above, below)]
    assert areas[1] + areas[2] == pytest.approx(areas[0])


@given(seed=st.integers(0, 1000), thickness=st.sampled_from([0, 0.001, 0.05]))
def test_a_small_hull_is_solid_and_holds_nearly_all(seed, thickness):
    points = np.random.default_rng(seed).uniform(-1, 1, (300, 3)) * (0.05, 0.03, thickness)
    hull = np.array(small_hull(points).points)
    planes = half_spaces(hull)
    assert len(hull) <= MAX_POINTS
    assert (points @ planes[:, :3].T + planes[:, 3]).max() < 0.004


def test_a_bent_part_is_cut_and_a_straight_one_is_not():
    straight = trimesh.creation.box(bounds=[(0, 0, 0), (0.2, 0.025, 0.025)]).triangles
    bent = np.concatenate([straight, straight[..., ::-1]])
    assert len(decompose(straight, 3, 0.12)) == 1
    assert sum(volume(np.array(hull.points)) for hull in decompose(bent, 3, 0.12)) < 0.5 * volume(bent.reshape(-1, 3))


def test_a_jaw_with_room_to_spare_still_mirrors_the_other(tmp_path):
    head, _, tail = sliders().rpartition('lower="0"')
    gripper = read(tmp_path, urdf(arm(), f'{head}lower="-0.03"{tail}')).gripper
    assert gripper.max_width == pytest.approx(0.08)
    assert gripper.centre(0.08) == pytest.approx(0, abs=1e-6)

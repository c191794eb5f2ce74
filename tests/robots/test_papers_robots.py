import hashlib
import runpy
from functools import cache
from itertools import combinations
from pathlib import Path

import mujoco
import numpy as np
import pytest

from rigfarm.errors import InputError
from rigfarm.model import (
    EpisodeModel,
    Pose,
    apply,
    forward_kinematics,
    ignored_pairs,
    invert,
    joints_of,
    vertices_of,
)
from rigfarm.model.mounting import with_gripper
from rigfarm.registry import Registry
from rigfarm_robots.builtin.robot import DATA, BuiltinRobot
from rigfarm_robots.builtin.sheet import read_sheet
from rigfarm_robots.builtin.skin import links_of
from rigfarm_robots.builtin.solids import Loft

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "builtins.py"))
NAMES = ("yam", "tianji-marvin", "sharpa-left", "sharpa-right")


@cache
def own(name):
    return read_sheet(DATA / f"{name}.yaml").robot(name)


def meshes_of(name, shared):
    return shared / "robots" / Path(BENCHMARK["DESCRIPTIONS"][name]).parts[0]


def points_in(frame, robot, links, shapes="colliders", positions=None):
    world_from = forward_kinematics(robot.links, positions or {})
    chosen = [link for link in robot.links if link.name in links and getattr(link, shapes)]
    points = [apply(world_from[link.name], vertices_of(getattr(link, shapes))) for link in chosen]
    return apply(invert(world_from[frame[0]] @ frame[1].matrix), np.concatenate(points))


@pytest.mark.parametrize("name", NAMES)
def test_frames_and_limits_are_those_that_mujoco_reads(shared, name):
    links, model = links_of(own(name)), BENCHMARK["published"](name, shared / "robots")
    metres, radians = BENCHMARK["frame_errors"](links, model, poses=25)
    assert metres.max() < 1e-5
    assert radians.max() < 1e-4
    joints = joints_of(links)
    assert len(joints) == model.njnt
    for joint in joints.values():
        assert (joint.lower, joint.upper) == pytest.approx(model.joint(joint.name).range, abs=1e-6)
        if name != "yam":
            assert joint.effort == pytest.approx(model.jnt_actfrcrange[model.joint(joint.name).id, 1])


@pytest.mark.parametrize("name", NAMES)
def test_inertias_are_those_that_mujoco_reads(shared, name):
    model = BENCHMARK["published"](name, shared / "robots")
    for link in (link for link in links_of(own(name)) if link.inertia):
        body, rotation = model.body(link.name), np.zeros(9)
        mujoco.mju_quat2Mat(rotation, body.iquat)
        tensor = rotation.reshape(3, 3) @ np.diag(body.inertia) @ rotation.reshape(3, 3).T
        # To the masses that these two declare, MuJoCo adds that of their collision shapes.
        if link.name.endswith(("hand_C_MC", "pinky_MC")):
            assert 0.75 < link.inertia.mass / body.mass[0] < 1
        else:
            assert link.inertia.mass == pytest.approx(body.mass[0])
        assert link.inertia.centre == pytest.approx(body.ipos, abs=2e-4)
        expected = tensor * link.inertia.mass / body.mass[0]
        assert np.array(link.inertia.tensor) == pytest.approx(expected, abs=0.02 * expected.max())


@pytest.mark.parametrize("name", NAMES)
def test_the_published_meshes_cover_our_shapes_and_change_no_physics(shared, name, tmp_path, monkeypatch):
    monkeypatch.setenv("RIGFARM_CACHE", str(tmp_path))
    robot = BuiltinRobot(DATA / f"{name}.yaml")
    robot.fetch_meshes(meshes_of(name, shared))
    ours, theirs = links_of(own(name)), links_of(robot.load())
    assert [link.but(visuals=()) for link in theirs] == [link.but(visuals=()) for link in ours]
    scores = BENCHMARK["overlaps"](ours, theirs, poses=1)
    assert 0.8 <= scores.min() <= scores.max() < 1


@pytest.mark.parametrize("name", ["yam", "sharpa-left", "sharpa-right"])
def test_the_checksums_are_those_of_the_published_files(shared, name):
    skin = read_sheet(DATA / f"{name}.yaml").skin
    for file in (file for link in skin.files for file in skin.files_of(link)):
        assert hashlib.sha256((meshes_of(name, shared) / file.path).read_bytes()).hexdigest() == file.sha256


def test_meshes_without_a_licence_are_not_downloaded():
    with pytest.raises(InputError, match=r"No licence.*tianji-marvin --from FOLDER"):
        BuiltinRobot(DATA / "tianji-marvin.yaml").fetch_meshes(None)


def test_the_left_hand_collides_as_the_right_ones_mirror_image():
    left, right = own("sharpa-left"), own("sharpa-right")
    angles = np.random.default_rng(0).uniform(0, 0.26, 22)
    for a, b in zip(left.links, right.links, strict=True):
        if b.colliders:
            ours, other = (
                points_in(
                    (hand.flange, Pose()),
                    hand,
                    {link.name},
                    positions=dict(zip(hand.hand.joints, angles, strict=True)),
                )
                for hand, link in ((left, a), (right, b))
            )
            mirrored = np.percentile(other * (1, -1, 1), (0, 100), axis=0)
            assert np.percentile(ours, (0, 100), axis=0) == pytest.approx(mirrored, abs=1e-5)


@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_the_yams_pads_are_as_far_apart_as_its_travel_says(share):
    yam = own("yam")
    width, tool = share * yam.gripper.max_width, (yam.tool.link, yam.tool.pose)
    positions = {yam.gripper.joint: yam.gripper.position(width)}
    plus, minus = (points_in(tool, yam, jaw, positions=positions) for jaw in yam.gripper.jaws)
    assert (plus[:, 1].min(), minus[:, 1].max()) == pytest.approx((width / 2, -width / 2), abs=1e-5)
    assert plus[:, 2].max() == pytest.approx(yam.gripper.tip, abs=1e-4)


@pytest.mark.parametrize("hand", ["sharpa-left", "sharpa-right"])
@pytest.mark.parametrize("name", ["piper", "yam", "tianji-marvin"])
def test_a_hand_sits_on_any_flange_without_a_gap(name, hand):
    arm = own(name).arms["left"] if name == "tianji-marvin" else own(name)
    whole, fingers = with_gripper(arm, own(hand), Pose()), {link.name for link in own(hand).links}
    face = (arm.flange, arm.mount or Pose())
    wrist = {arm.flange, next(link.parent for link in arm.links if link.name == arm.flange)}
    assert points_in(face, whole, wrist, "visuals")[:, 2].max() == pytest.approx(0, abs=1e-4)
    assert points_in(face, whole, fingers, "visuals")[:, 2].min() == pytest.approx(0, abs=1e-4)
    world_from = forward_kinematics(whole.links, {})
    palm = invert(world_from[arm.flange] @ face[1].matrix) @ world_from[own(hand).flange]
    assert palm == pytest.approx(Pose(xyz=(0, 0, 0.0295)).matrix, abs=1e-6)


@pytest.mark.parametrize(
    "arms",
    [
        "a: {robot: yam}",
        "a: {robot: yam, gripper: {robot: sharpa-left}}",
        "a: {robot: piper, gripper: {robot: yam}}",
        "left: {robot: tianji-marvin, gripper: {robot: sharpa-left, rpy: [0, 0, 3.14159]}}, "
        "right: {robot: tianji-marvin, gripper: {robot: sharpa-right, rpy: [0, 0, 3.14159]}}",
    ],
    ids=["yam", "yam-sharpa", "piper-yam", "tianji-sharpa"],
)
def test_nothing_touches_at_home(arms, tmp_path):
    (tmp_path / "rig.yaml").write_text(f"version: 1\narms: {{{arms}}}\n")
    rig = Registry().rig(tmp_path / "rig.yaml")
    ignored = {frozenset(pair) for pair in ignored_pairs(EpisodeModel(rig=rig, objects=(), instruction=""))}
    spec, world_from, owners = mujoco.MjSpec(), forward_kinematics(rig.links, rig.home()), []
    for link in rig.links:
        for collider in link.colliders:
            points = apply(world_from[link.name], vertices_of([collider]))
            spec.add_mesh(name=str(len(owners)), uservert=points.ravel())
            spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=str(len(owners)))
            owners.append(link.name)
    model = spec.compile()
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    touching = [
        (a, b)
        for (i, a), (j, b) in combinations(enumerate(owners), 2)
        if a != b and frozenset((a, b)) not in ignored and mujoco.mj_geomDistance(model, data, i, j, 0.01, None) < 1e-3
    ]
    assert touching == []


def test_a_smooth_loft_through_circles_is_a_cone():
    (mesh,) = Loft(loft=[(z, -r, r, -r, r, r) for z, r in ((0, 20), (4, 16), (10, 10))], smooth=True).meshes()
    a, b, c = mesh.vertices[mesh.faces].astype(float).transpose(1, 0, 2)
    volume = np.einsum("ij,ij->", a, np.cross(b, c)) / 6
    assert volume == pytest.approx(np.pi * 0.01 * (0.02**2 + 0.02 * 0.01 + 0.01**2) / 3, rel=0.02)
    wall = np.abs(mesh.normals[:, 2]) < 0.99
    outwards = mesh.vertices[wall, :2] / np.linalg.norm(mesh.vertices[wall, :2], axis=1, keepdims=True)
    assert mesh.normals[wall] == pytest.approx(np.column_stack([outwards, np.ones(wall.sum())]) / 2**0.5, abs=1e-5)

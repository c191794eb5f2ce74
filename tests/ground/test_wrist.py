"""Cameras on a wrist. The table is projected by OpenCV's lens model, not by the code under test."""

import json
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ground.synthetic import Stills, error_of
from rigfarm.ground.tracks import Tracks, track
from rigfarm.ground.workcell import Workcell
from rigfarm.ground.wrist import carrier_of, fit_wrist_camera, follow_wrist
from rigfarm.ground.wrist.eye import FIGURES, Eye
from rigfarm.ground.wrist.ride import MOST_SHOTS, Ride
from rigfarm.model import (
    Camera,
    Pose,
    RecordedArm,
    RecordedCamera,
    Recording,
    apply,
    forward_kinematics,
    invert,
    look_at,
    transform,
)
from rigfarm.motion import kinematics_of
from rigfarm.optics import Shapes

SIZE, FPS, FRAMES, TABLE = (320, 240), 10, 36, -0.03
K = np.array([[230, 0, 159.5], [0, 230, 119.5], [0, 0, 1]])
LINK = "left/link6"
TRUE = look_at((-0.085, 0.012, 0.03), (0.01, -0.02, 0.2), up=(-1, 0.3, 0))


@pytest.fixture(scope="module")
def rig(registry):
    """Without cameras, so that nothing says where to start."""
    return registry.rig("piper-dual").but(cameras={})


def texture(side=500):
    noise = np.random.default_rng(0).normal(size=(side, side)).astype("f4")
    return (150 + 110 * cv2.GaussianBlur(noise, (0, 0), 1.5)).clip(60, 255).astype(np.uint8)


def joints_at(rig, times, turning):
    """The tool wanders over the table."""
    kinematics = kinematics_of(rig, rig.arm("left"))
    joints = np.array([0, 1.1, -0.9, 0, 1.0, 0])
    middle, rows = kinematics.tool(joints), []
    for time in times:
        shift = 0.05 * np.sin(time * np.array([1.9, 2.6, 1.3]) + (0, 1, 2))
        turn = Rotation.from_rotvec(turning * np.sin(time * np.array([2.3, 1.5, 1.8]) + (2, 0, 4))).as_matrix()
        rows.append(joints := kinematics.nearest(middle @ transform(shift, turn), joints))
    return np.array(rows)


def recorded(rig, turning=0.25, lag=0.0, pose=TRUE, parent=LINK, gripper=False, k1=0.0, wobble=0.0):
    """A textured table from a camera on the left arm, and black robots before it if the `gripper` is to be seen."""
    times, pictures, top = np.arange(FRAMES) / FPS, [], texture()
    widths, shapes = np.where(times < 1.8, 0.07, 0.02), Shapes(rig.links)
    pixels = np.dstack(np.meshgrid(*map(np.arange, SIZE))).reshape(-1, 1, 2).astype(float)
    rays = cv2.convertPointsToHomogeneous(cv2.undistortPoints(pixels, K, np.array([k1, 0, 0, 0]))).reshape(-1, 3)
    camera = Camera(width=SIZE[0], height=SIZE[1], K=K.tolist(), parent_from_camera=pose.tolist())
    sways = wobble * np.sin(np.outer(times, (4.1, 3.3, 5.2)))
    for joints, width, sway in zip(joints_at(rig, times - lag, turning), widths, sways, strict=True):
        world_from = forward_kinematics(rig.links, rig.home() | rig.arm("left").positions(joints, width))
        eye = world_from[parent] @ pose @ Pose.at(rpy=sway).matrix
        ways = rays @ eye[:3, :3].T
        hits = (eye[:2, 3] + ways[:, :2] * (TABLE - eye[2, 3]) / np.minimum(ways[:, 2:], -0.05)) / 0.002 + 100
        grey = cv2.remap(top, hits.reshape(*SIZE[::-1], 2).astype("f4"), None, 1, borderMode=cv2.BORDER_REFLECT)
        if gripper:
            grey[shapes.draw(np.array([world_from[link.name] for link in rig.links]), camera, eye)[1] >= 0] = 10
        pictures.append(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB))
    left = RecordedArm(joints=joints_at(rig, times, turning), gripper=widths)
    right = RecordedArm(joints=rig.arm("right").home + 0.2 * np.sin(np.outer(times, [1, 2, 1.4, 0, 2.7, 1.7])))
    cameras = {"eye": RecordedCamera(images=Stills(pictures), mount_known=False)}
    return Recording(path=Path("recording.yaml"), arms={"left": left, "right": right}, cameras=cameras, fps=FPS)


def fitted(rig, recording, arm="left", motion=None):
    return fit_wrist_camera(Workcell(rig=rig, recordings=[recording], cameras={}), "eye", arm, print, motion)


def off_by(rig, camera, true=TRUE, parent=LINK):
    world_from = forward_kinematics(rig.links, rig.home())
    return error_of(world_from[camera.parent] @ camera.parent_from_camera, world_from[parent] @ true)


@pytest.mark.slow
def test_motion_gives_pose_lens_lag_zeros_and_table(rig):
    pose, offsets = TRUE @ transform(rotation=Rotation.from_rotvec((0, 0, 2.5)).as_matrix()), [0, 0, 0.02, 0, -0.02, 0]
    true = recorded(rig, lag=0.13, pose=pose, k1=-0.1)
    recording = replace(true, arms={"left": replace(true.arms["left"], joints=true.arms["left"].joints - offsets)})
    motion = follow_wrist(rig, [recording], "eye", "left")
    assert motion.lag == pytest.approx(0.13, abs=0.003)
    assert motion.offsets == pytest.approx(offsets[1:-1], abs=0.006)
    corrected = replace(true.arms["left"], joints=joints_at(rig, np.arange(FRAMES) / FPS - 0.13, 0.25))
    fit = fitted(rig, replace(true, arms={"left": corrected}), motion=motion)
    millimetres, degrees = off_by(rig, fit.camera, pose)
    assert millimetres < 3 and degrees < 0.5
    assert fit.camera.K[0][0] == pytest.approx(K[0, 0], rel=0.01)
    assert fit.camera.distortion[0] == pytest.approx(-0.1, abs=0.02)
    assert (fit.camera.verdict, fit.messages) == ("good", [])
    assert {each.label for each in fit.camera.provenance.values()} == {"fitted"}
    assert np.median(fit.landmarks[:, 2]) == pytest.approx(TABLE, abs=0.003)


@pytest.mark.slow
def test_a_wrist_that_does_not_turn_leaves_the_place_assumed(rig):
    fit = fitted(rig, recorded(rig, turning=0.0))
    origin, (millimetres, degrees) = fit.camera.provenance["parent_from_camera"], off_by(rig, fit.camera)
    assert (fit.camera.verdict, origin.label) == (None, "assumed")
    assert millimetres < 1000 * origin.range["m"][1] and degrees < 1
    assert "turn the wrist" in fit.messages[0] and "its place" in fit.messages[0]


@pytest.mark.slow
def test_the_grippers_outline_then_gives_the_place(rig):
    recording = recorded(rig, turning=0.0, gripper=True)
    fit = fitted(rig, replace(recording, cameras={"eye": replace(recording.cameras["eye"], K=K)}))
    assert fit.camera.verdict == "good" and off_by(rig, fit.camera)[0] < 4
    assert fit.camera.provenance["K"].label == "measured" and np.array_equal(fit.camera.K, K)


@pytest.mark.slow
def test_a_loose_camera_is_poor_and_nothing_of_it_is_called_fitted(rig):
    fit = fitted(rig, recorded(rig, wobble=np.radians(3)))
    assert fit.camera.verdict == "poor" and "firmly fixed" in fit.messages[0] and fit.landmarks is None
    assert {each.label for each in fit.camera.provenance.values()} == {"unknown"}


@pytest.mark.slow
def test_a_camera_before_the_last_joint_is_put_there(rig):
    world_from = forward_kinematics(rig.links, rig.home())
    pose = invert(world_from["left/link5"]) @ world_from[LINK] @ TRUE
    camera = fitted(rig, recorded(rig, pose=pose, parent="left/link5")).camera
    assert camera.parent == "left/link5" and off_by(rig, camera, pose, "left/link5")[0] < 5


@pytest.mark.slow
def test_the_pictures_tell_the_arm(rig):
    recording = recorded(rig, gripper=True)
    assert carrier_of([recording], rig, "eye") == "left"
    wrong = fitted(rig, recording, arm="right")
    assert wrong.camera is None and 'moves as the joints of "right" say' in wrong.messages[0]
    close_up = look_at((0.55, 0.35, 0.45), (0.25, 0.3, 0.2))
    assert carrier_of([recorded(rig, pose=close_up, parent="world", gripper=True)], rig, "eye") is None


@pytest.mark.parametrize("fps", [FPS, None])
def test_without_motion_the_rigs_camera_is_assumed(registry, fps):
    rig, pictures = registry.rig("piper-dual"), Stills([np.zeros((240, 320, 3), np.uint8)] * 5)
    arms = {"left": RecordedArm(joints=np.tile(rig.arm("left").home, (5, 1)))}
    cameras = {"eye": RecordedCamera(images=pictures, mount="left", mount_known=False)}
    recording = Recording(path=Path("recording.yaml"), arms=arms, cameras=cameras, fps=fps)
    fit = fitted(rig, recording)
    assert carrier_of([recording], rig, "eye") == "left"
    assert fit.camera.camera() == rig.cameras["cam_left_wrist"].resized(*SIZE)
    assert all(each.label == "assumed" and each.range for each in fit.camera.provenance.values())
    assert ("hardly moves" if fps else "no video") in fit.messages[0]


def test_blank_pictures_are_not_fitted(rig):
    arms = {"left": RecordedArm(joints=joints_at(rig, np.arange(20) / FPS, 0.2))}
    cameras = {"eye": RecordedCamera(images=Stills([np.full((60, 80, 3), 200, np.uint8)] * 20))}
    recording = Recording(path=Path("recording.yaml"), arms=arms, cameras=cameras, fps=FPS)
    assert carrier_of([recording], rig, "eye") is None
    assert "the table may be bare" in fitted(rig, recording).messages[0]


def test_a_long_ride_has_no_more_shots_and_keeps_to_the_rigs_kinematics(rig):
    arm, rng = rig.arm("right"), np.random.default_rng(0)
    rows = [arm.home + np.cumsum(rng.normal(0, 0.02, (2000, 6)), axis=0) for _ in range(2)]
    recordings = [Recording(path=Path(), arms={"right": RecordedArm(joints=k)}, cameras={}, fps=30) for k in rows]
    ride = Ride.of(rig, arm, recordings)
    assert MOST_SHOTS / 2 < len(ride) <= MOST_SHOTS and set(ride.episodes) == {0, 1}
    for pose, episode, frame in zip(ride.poses()[::9], ride.episodes[::9], ride.frames[::9], strict=True):
        assert pose == pytest.approx(forward_kinematics(rig.links, arm.positions(rows[episode][frame]))[ride.link])


@pytest.mark.parametrize("seed", range(3))
def test_an_eye_projects_as_opencv_does_and_its_slopes_are_its_derivatives(seed):
    rng = np.random.default_rng(seed)
    eye = Eye(TRUE, np.array([6, 0, 320, 240, 0]) + rng.normal(0, (0.2, 0.1, 9, 9, 0.08)))
    points, camera = rng.uniform((-0.1, -0.1, 0.2), (0.1, 0.1, 0.5), (20, 3)), eye.camera((640, 480), LINK)
    pixels = cv2.projectPoints(points, np.zeros(3), np.zeros(3), np.array(camera.K), np.array(camera.distortion))[0]
    assert eye.project(points) == pytest.approx(pixels[:, 0])
    assert eye.rays(pixels[:, 0]) * points[:, 2:] == pytest.approx(points, abs=1e-6)
    for figure, change in enumerate(1e-7 * np.eye(FIGURES)):
        moved = eye.moved(change)
        step = moved.project(apply(invert(moved.link_from_camera) @ TRUE, points)) - eye.project(points)
        assert step / 1e-7 == pytest.approx(eye.slopes(points)[..., figure], rel=1e-3, abs=0.01)


def test_points_are_followed_through_a_turn_and_a_zoom():
    warps = [cv2.getRotationMatrix2D((150, 100), 3 * step, 1.04**step) for step in range(6)]
    tracks = track((cv2.warpAffine(texture(), warp, SIZE) for warp in warps), range(6))
    sources = np.array([cv2.invertAffineTransform(warp) for warp in warps])[tracks.frames]
    origins = np.einsum("nij,nj->ni", sources, np.column_stack([tracks.pixels, np.ones(len(sources))]))
    assert (tracks.lengths == 6).sum() > 50
    assert np.median(Tracks(tracks.ids, tracks.frames, origins).travel) < 0.2
    pieces = tracks.cut(4)
    assert pieces.lengths.max() == 4 and np.array_equal(pieces.pixels, tracks.pixels)


@pytest.mark.slow
def test_a_filmed_recording_loads_and_shows_its_objects_where_its_truth_has_them(registry, tmp_path):
    try:
        import mujoco.egl  # noqa: F401
    except (ImportError, AttributeError, OSError) as error:
        pytest.skip(f"no EGL: {error}")
    from ground.filmed import filmed

    folder = filmed(tmp_path, 102, most_frames=2)
    recording = registry.sources["folder"].read(folder, registry.rig(folder / "rig.yaml"))
    truth = json.loads((folder / "truth.json").read_text())
    camera, picture = truth["cameras"]["cam_high"], next(recording.cameras["cam_high"].images.read([0]))
    blocks = [each for each in truth["objects"] if each["kind"] == "block"]
    assert blocks and recording.arms["left"].commands.shape == (2, 6)
    for block in blocks:
        middle = np.add(block["position"], (0, 0, block["size"][2] / 2))
        x, y, depth = camera["K"] @ apply(invert(np.array(camera["parent_from_camera"])), middle)
        assert np.corrcoef(picture[round(y / depth), round(x / depth)], block["color"])[0, 1] > 0.9

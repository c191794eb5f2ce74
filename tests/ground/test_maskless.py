"""Calibration from pictures and joints alone."""

import re
from dataclasses import replace

import numpy as np
import pytest

from ground.synthetic import Stills, bare_camera, error_of, fitted, recording_of, swept_joints
from rigfarm.errors import InputError
from rigfarm.ground import calibrate, load_scene, sam
from rigfarm.ground.fixed import finding
from rigfarm.ground.fixed.findings import corrections_of, found_camera
from rigfarm.ground.moments import between
from rigfarm.model import Camera, Pose, forward_kinematics, look_at, transform

FPS = 10


@pytest.fixture(autouse=True)
def first_search_only(monkeypatch):
    """Good fits must not need the longer searches, and poor ones would wait for them."""
    monkeypatch.setattr(finding, "ATTEMPTS", finding.ATTEMPTS[:1])


def camera_at(eye, focal=300.0):
    K = ((focal, 0, 199.5), (0, focal, 149.5), (0, 0, 1))
    return Camera(width=400, height=300, K=K, parent_from_camera=look_at(eye, (0.2, 0, 0.25)).tolist())


def video_of(readings, cameras):
    return replace(recording_of(readings, cameras), fps=FPS)


@pytest.fixture(scope="module")
def one_arm(piper):
    """The true joints, the camera, and its pictures."""
    rng, camera = np.random.default_rng(0), camera_at((0.55, -0.4, 0.5))
    joints = swept_joints(piper, rng)
    return joints, camera, bare_camera(piper, joints, camera, rng)


@pytest.fixture(scope="module")
def two_arms(piper_dual):
    """The same, on a rig whose second arm stands 4 cm aside; and where that arm stands."""
    rng, camera, base = np.random.default_rng(1), camera_at((0.95, 0.1, 0.65)), piper_dual.arms[1].base
    links = [
        k.but(pose=Pose.of(transform((0.03, -0.03, 0)) @ k.pose.matrix)) if k.name == base else k
        for k in piper_dual.links
    ]
    real = piper_dual.but(links=links)
    joints = swept_joints(real, rng)
    return joints, camera, bare_camera(real, joints, camera, rng), forward_kinematics(links, {})[base]


def test_a_camera_its_lens_a_joint_s_zero_and_the_lag_are_found(piper, one_arm, tmp_path):
    joints, true, recorded = one_arm
    # The pictures trail by 60 ms, and the elbow is 0.05 rad beyond its reading.
    readings = between(joints["arm"], np.arange(len(joints["arm"])) + 0.06 * FPS) - [0, 0, 0.05, 0, 0, 0]
    dark = replace(recorded, images=Stills([np.full_like(each, 3) for each in recorded.images.pictures]))
    recording = video_of({"arm": readings}, {"front": recorded, "dark": dark})
    result = calibrate(recording, piper, tmp_path / "scene", segmenter=False)
    scene = load_scene(tmp_path / "scene")
    found, corrections = scene.cameras["front"], scene.corrections
    millimetres, degrees = error_of(found.parent_from_camera, true.parent_from_camera)
    assert found.verdict == "good" and millimetres < 10 and degrees < 0.7
    assert millimetres < 3000 * found.provenance["parent_from_camera"].uncertainty["m"]
    assert found.K[0][0] == pytest.approx(300, rel=0.02) and found.provenance["K"].label == "fitted"
    assert corrections.lag == pytest.approx(0.06, abs=0.005)
    assert corrections.joint_offsets == {"arm/joint3": pytest.approx(0.05, abs=0.01)}
    assert corrections.provenance["joint_offsets.arm/joint1"].label == "assumed"
    assert not result.good and "dark" not in scene.cameras
    assert any('"dark" is left out: its pictures are black' in message for message in result.messages)
    page = result.report.read_text(encoding="utf-8")
    assert re.findall("<figcaption>(Start|Middle|End)", page) == ["Start", "Middle", "End"]
    assert all(word in page for word in ("joint_offsets.arm/joint3", "Behaviour", "friction", " px"))


@pytest.mark.slow
def test_the_second_arm_s_base_is_found(piper_dual, two_arms):
    joints, true, recorded, world_from_base = two_arms
    fit = fitted(piper_dual, video_of(joints, {"front": recorded}))
    corrections, base = corrections_of(fit)[0], piper_dual.arms[1].base
    assert error_of(found_camera(fit, "front").camera.parent_from_camera, true.parent_from_camera)[0] < 15
    assert error_of(corrections.poses[base].matrix, world_from_base)[0] < 8
    assert corrections.provenance[f"poses.{base}"].label == "fitted" and not fit.swapped


@pytest.mark.slow
def test_swapped_arms_are_named(piper_dual, two_arms):
    joints, _, recorded, _ = two_arms
    fit = fitted(piper_dual, video_of({"left": joints["right"], "right": joints["left"]}, {"front": recorded}))
    assert fit.swapped and "swapped" in found_camera(fit, "front").messages[0]
    corrections = corrections_of(fit)[0]
    assert not corrections.poses and "fitted" not in {each.label for each in corrections.provenance.values()}


@pytest.mark.slow
def test_the_wrong_rig_is_a_poor_fit_that_corrects_nothing_and_says_what_was_not_tried(rig_of, one_arm):
    joints, _, recorded = one_arm
    fit = fitted(rig_of("arms: {arm: {robot: yam}}"), video_of(joints, {"front": recorded}))
    found, corrections = found_camera(fit, "front"), corrections_of(fit)[0]
    assert found.outcome.verdict == "poor" and found.camera.provenance["K"].label == "unknown"
    assert (
        "wrong rig" in found.messages[0] and "SAM 2's masks was not made, as it was switched off" in found.messages[0]
    )
    assert not corrections.joint_offsets and "fitted" not in {each.label for each in corrections.provenance.values()}


def test_a_robot_that_never_moves_and_a_lone_black_camera_are_bad_input(piper, one_arm, tmp_path):
    joints, _, recorded = one_arm
    with pytest.raises(InputError, match="the robot never moves"):
        calibrate(video_of({"arm": 0 * joints["arm"]}, {"front": recorded}), piper, tmp_path / "scene")
    black = replace(recorded, images=Stills([0 * each for each in recorded.images.pictures]))
    with pytest.raises(InputError, match=r"cameras\.front: its pictures are black"):
        calibrate(video_of(joints, {"front": black}), piper, tmp_path / "scene")
    with pytest.raises(InputError, match="other arms, cameras or picture sizes"):
        calibrate([video_of(joints, {name: recorded}) for name in "ab"], piper, tmp_path / "scene")
    assert not list(tmp_path.iterdir())


def test_a_frozen_video_is_not_fitted(piper, one_arm):
    joints, _, recorded = one_arm
    frozen = replace(recorded, images=Stills(recorded.images.pictures[:1] * len(recorded.images)))
    assert not fitted(piper, video_of(joints, {"front": frozen})).cameras


def test_without_the_vision_extra_the_way_out_is_named(monkeypatch):
    monkeypatch.setattr(sam.importlib.util, "find_spec", lambda name: None)
    assert "rigfarm[vision]" in sam.Sam(wanted=True).lacking

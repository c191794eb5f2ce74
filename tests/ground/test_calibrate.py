import re
from dataclasses import replace

import numpy as np
import pytest

from ground.synthetic import (
    Stills,
    backdrop,
    error_of,
    fitted,
    random_camera,
    random_joints,
    recorded_camera,
    recording_of,
)
from rigfarm.errors import InputError
from rigfarm.ground import calibrate, load_scene
from rigfarm.ground.fixed import finding
from rigfarm.ground.fixed.findings import found_camera

SMALL = (400, 300)
BARREL = (-0.25, 0.08, 0.001, -0.001, 0.0)


@pytest.fixture(autouse=True)
def first_search_only(monkeypatch):
    """Good fits must not need the longer searches, and poor ones would wait for them."""
    monkeypatch.setattr(finding, "ATTEMPTS", finding.ATTEMPTS[:1])


def staged(rig, seed, stills=5, spread=0.7, **options):
    """Joints, the true camera, and what it recorded."""
    rng = np.random.default_rng(seed)
    joints = random_joints(rig, rng, stills, spread)
    camera = random_camera(rig, joints, rng, size=SMALL, **options)
    return joints, camera, recorded_camera(rig, joints, camera, rng)


def assert_found(found, true, within=10):
    millimetres, degrees = error_of(found.parent_from_camera, true.parent_from_camera)
    assert millimetres < within and degrees < 0.5


@pytest.mark.parametrize(("seed", "options"), [(0, {}), (1, {"close": True, "distortion": BARREL})])
@pytest.mark.slow
def test_a_camera_is_found_from_anywhere_and_its_plate_is_the_backdrop(piper, tmp_path, seed, options):
    joints, true, recorded = staged(piper, seed, **options)
    steps = []
    result = calibrate(recording_of(joints, {"front": recorded}), piper, tmp_path / "scene", steps.append)
    assert result.good and not result.cameras["front"].bad_stills
    assert any(step.startswith("front: ") for step in steps)
    found = load_scene(tmp_path / "scene").cameras["front"]
    assert_found(found, true)
    assert (found.K, found.distortion) == (true.K, true.distortion)
    assert found.provenance["parent_from_camera"].label == "fitted"
    assert (np.abs(found.plate.pixels.astype(int) - backdrop(true)).max(axis=2) > 30).mean() < 0.005
    assert len(list((tmp_path / "scene/overlays/front").glob("*.png"))) == 5


@pytest.mark.slow
def test_two_arms_several_cameras_and_a_bad_still(piper_dual, tmp_path):
    joints, high, recorded = staged(piper_dual, 2, stills=6)
    rng = np.random.default_rng(3)
    side = random_camera(piper_dual, joints, rng, close=True, size=SMALL)
    cameras = {"high": recorded, "side": recorded_camera(piper_dual, joints, side, rng)}
    cameras["cam_left_wrist"] = cameras["thumb"] = replace(recorded, masks=None, K=None, mount="left")
    for rows in joints.values():
        rows[4] = rows[0]
    recording = recording_of(joints, cameras)
    result = calibrate(replace(recording, path=tmp_path / "<b>.yaml"), piper_dual, tmp_path / "scene")
    assert result.good
    assert [each.verdict for each in result.cameras.values()] == ["good", "good", "assumed", "assumed"]
    # The high one is two metres away.
    for name, true, within in (("high", high, 15), ("side", side, 5)):
        assert_found(result.scene.cameras[name], true, within)
        assert result.cameras[name].bad_stills == ("still_4.png",)
    wrist = result.scene.cameras["cam_left_wrist"]
    assert (wrist.parent, wrist.width, wrist.provenance["parent_from_camera"].label) == ("left/link6", 400, "assumed")
    page = result.report.read_text(encoding="utf-8")
    assert "a bad still" in page and "&lt;b&gt;.yaml" in page
    assert set(re.findall(r'(?:src|href)="(.{5})', page)) == {"data:"}


def poor_fit(rig, joints, recorded):
    found = found_camera(fitted(rig, recording_of(joints, {"front": recorded})), "front")
    assert found.camera.verdict == "poor" and found.camera.provenance["parent_from_camera"].label == "unknown"
    return " ".join(found.messages)


def test_a_robot_that_never_moves_is_a_poor_fit(piper, tmp_path):
    joints, _, recorded = staged(piper, 4, stills=3, spread=0.0, close=True)
    result = calibrate(recording_of(joints, {"front": recorded}), piper, tmp_path / "scene")
    assert not result.good and "one pose only" in result.messages[0]
    assert load_scene(tmp_path / "scene").cameras["front"].verdict == "poor"


def test_joints_of_other_pictures_are_a_poor_fit(piper):
    joints, _, recorded = staged(piper, 5, stills=3)
    joints["arm"] = np.roll(joints["arm"], 1, axis=0)
    assert "the fit is poor" in poor_fit(piper, joints, recorded)


def test_a_wrong_focal_length_is_suspected(piper):
    joints, _, recorded = staged(piper, 6, close=True)
    wrong = replace(recorded, K=recorded.K * (1.25, 1.25, 1))
    assert re.search(r"focal length about (19|20|21)% shorter", poor_fit(piper, joints, wrong))


def test_a_robot_too_far_to_fix_the_distance_is_a_poor_fit_though_it_overlaps(piper):
    joints, near, _ = staged(piper, 7, stills=3)
    back = np.array(near.parent_from_camera)
    back[:3, 3] -= 12 * back[:3, 2]
    far = near.but(K=(np.array(near.K) * (9, 9, 1)).tolist(), parent_from_camera=back.tolist())
    messages = poor_fit(piper, joints, recorded_camera(piper, joints, far))
    assert re.search("leave the pose open|fits as well", messages)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"masks": Stills([np.zeros((300, 400), bool)] * 2)}, r"cameras\.front\.masks: they are black"),
        ({"masks": Stills([np.ones((300, 400), bool)] * 2)}, "invert them"),
    ],
)
def test_a_recording_that_cannot_be_fitted_is_bad_input(piper, tmp_path, change, message):
    joints, _, recorded = staged(piper, 0, stills=2)
    with pytest.raises(InputError, match=message):
        calibrate(recording_of(joints, {"front": replace(recorded, **change)}), piper, tmp_path / "scene")
    assert not list(tmp_path.iterdir())

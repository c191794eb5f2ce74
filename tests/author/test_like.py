"""`rig new --like` and `--motor-calibration`."""

import json

import numpy as np
import pytest

from episodes import installed
from recordings import NAMES, Take, datafarm, described, hdf5, lerobot, take
from rigfarm import api
from rigfarm.errors import InputError
from rigfarm.ground.behaviour import fit_behaviour
from rigfarm.motion import Channels
from servos import NAMES as MOTOR_NAMES
from servos import calibrations, normalised

SO101 = "robots/so101/so101_new_calib.urdf"


def drafted(model, folder, **options):
    draft = api.new_rig(model, out=folder / "rig.yaml", arms=2, **options)
    return installed().rig(draft.path), " ".join(draft.notes)


@pytest.mark.parametrize("write", [lerobot, hdf5, datafarm, lambda *given: described(*given, units=("deg", "mm"))])
@pytest.mark.slow
def test_a_rig_gets_a_recordings_units_cameras_and_start(write, tmp_path):
    truth = take().but(cameras=("cam: high", "cam_right_wrist") if write is lerobot else ("cam_a", "cam_right_wrist"))
    truth = truth.but(cameras=tuple(name.replace(":", "") for name in truth.cameras))
    written = truth.scaled(180 / np.pi, 1000)
    rig, _ = drafted("piper", tmp_path, like=write(tmp_path / "recording", written))
    start = {
        arm.name: np.array([*arm.home, width]) for arm, width in zip(rig.arms, truth.state[0, [6, 13]], strict=True)
    }
    np.testing.assert_allclose(Channels(rig).action(start), written.state[0], atol=0.05)
    assert {
        name: (camera.width, camera.height, camera.parent.partition("/")[0]) for name, camera in rig.cameras.items()
    } == {
        truth.cameras[0]: (64, 48, "world"),
        "cam_right_wrist": (64, 48, "right"),
    }
    assert write is datafarm or [channel.name for channel in rig.state_channels] == NAMES


def test_where_units_are_in_doubt_the_rig_holds_a_guess_and_says_so(tmp_path):
    rig, notes = drafted("piper", tmp_path, like=lerobot(tmp_path / "set", take().scaled(gripper=10)))
    assert "holds a guess" in notes and "channels.gripper" in notes
    assert installed().sources["lerobot"].read(tmp_path / "set", rig).arms["left"].gripper is not None


def wandering(seed=0):
    time, phases = np.arange(90)[:, None] / 30, np.random.default_rng(seed).uniform(0, 6, 12)
    return [0, -0.6, 0.5, 0.9, -1, 0.4] * 2 + 0.4 * np.sin(2 * time + phases)


@pytest.mark.parametrize("degrees", [False, True])
@pytest.mark.slow
def test_calibration_files_give_the_true_joints(degrees, shared, tmp_path):
    files, low, high = calibrations(tmp_path)
    rows = normalised(truth := wandering(), low, high, degrees)
    recording = lerobot(tmp_path / "set", Take(rows, rows, MOTOR_NAMES))
    rig, notes = drafted(shared / SO101, tmp_path, like=recording, motor_calibration=files[::-1])
    read = installed().sources["lerobot"].read(recording, rig)
    for arm, angles in zip(rig.arms, np.hsplit(truth, 2), strict=True):
        assert not read.arms[arm.name].guessed
        np.testing.assert_allclose(read.arms[arm.name].joints, angles[:, :5], atol=8e-4)
        np.testing.assert_allclose(read.arms[arm.name].gripper, list(map(arm.gripper.width, angles[:, 5])), atol=1e-4)
    commands = {name: np.r_[arm.joints[7], arm.gripper[7]] for name, arm in read.arms.items()}
    np.testing.assert_allclose(Channels(rig).action(commands), rows[7], atol=1e-3)
    assert "another calibration" not in notes


def test_calibration_files_that_do_not_belong_are_named(shared, tmp_path):
    files, low, high = calibrations(tmp_path)
    rows = normalised(wandering(), low, high)
    recording = lerobot(tmp_path / "set", Take(rows, rows, MOTOR_NAMES))
    with pytest.raises(InputError, match=r"once for each arm \(left, right\)"):
        drafted(shared / SO101, tmp_path, motor_calibration=files[:1])
    with pytest.raises(InputError, match=r"follower_left\.json: it has the motors shoulder_pan.* has joint1"):
        drafted("piper", tmp_path, motor_calibration=files)
    calibrations(tmp_path, seed=1)
    assert (
        "another calibration of left_shoulder_pan"
        in drafted(shared / SO101, tmp_path, like=recording, motor_calibration=files)[1]
    )
    files[0].write_text(json.dumps({"shoulder_pan": {"range_min": 2047, "range_max": 2047}}))
    with pytest.raises(InputError, match=r"follower_left\.json: shoulder_pan: `range_max` must be above"):
        drafted(shared / SO101, tmp_path, motor_calibration=files)


def test_a_real_dataset_loads_as_it_is_and_shows_its_delay(shared, tmp_path):
    dataset = shared / "recordings/so101_lerobot_v21"
    rig, notes = drafted(shared / SO101, tmp_path, like=dataset)
    recording = installed().sources["lerobot"].read(dataset, rig)
    assert (recording.episodes, recording.instruction, set(rig.cameras)) == (
        (1, 2),
        "Clap twice",
        {"left", "top", "right"},
    )
    assert [channel.name for channel in rig.action_channels] == MOTOR_NAMES
    assert all(arm.guessed for arm in recording.arms.values()) and "--motor-calibration" in notes
    assert 4 <= fit_behaviour([recording], rig).delay * 30 <= 5

"""Aria recordings: made-up ones against their truth, and real MPS files against Aria's own library."""

import json
import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest

from aria_files import LAG, START, aria, write_mp4
from episodes import installed
from people import conversion_errors, person
from rigfarm import api
from rigfarm.errors import InputError
from rigfarm.recordings import read_person

TRUTH = person(size=(256, 192))
TRAJECTORY = "mps_take_vrs/slam/closed_loop_trajectory.csv"
CALIBRATION = "mps_take_vrs/slam/online_calibration.jsonl"
HANDS = "mps_take_vrs/hand_tracking/hand_tracking_results.csv"


def read(path, **options):
    return read_person(installed().sources, path, **options)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return aria(tmp_path_factory.mktemp("aria"), TRUTH, side=88, video="sideways")


@pytest.fixture
def take(original, tmp_path):
    return shutil.copytree(original, tmp_path / "prise n°1 [é]")


def rewrite(path, change):
    """Change a table's rows of numbers."""
    header = path.read_text().split("\n")[0]
    rows = change(np.loadtxt(path, delimiter=",", skiprows=1))
    np.savetxt(path, rows, "%.15g", ",", header=header, comments="")


def later(column, amount):
    return lambda rows: rows + amount * (np.arange(rows.shape[1]) == column)


def retext(path, old, new):
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    "options",
    [{}, {"video": "sideways", "calibration": "old", "hands": "v1", "up": "y"}, {"calibration": "factory", "every": 3}],
    ids=str,
)
def test_conversion_keeps_the_truth(tmp_path, options):
    result = api.convert(aria(tmp_path, TRUTH, **options), out=tmp_path / "out")
    metres, pixels = conversion_errors(TRUTH, result.hdf5)
    assert metres < 1e-4 and pixels < 0.25 and (result.frames, result.fps) == (16, 30)
    for side, hand in read(result.hdf5).person.hands.items():
        expected = TRUTH.person.hands[side].world_from_joint
        assert np.allclose(hand.world_from_wrist, expected[:, 0], atol=2e-3)
        assert np.allclose(hand.world_from_joint[:, 11:14], expected[:, 11:14], atol=1e-2)


def test_a_vrs_file_brings_its_own_calibration(tmp_path, capfd):
    pytest.importorskip("projectaria_tools", reason="the extra `aria` is not installed")
    truth = person(frames=2, size=(256, 192))
    path = aria(tmp_path, truth, side=1408, video="vrs", calibration="factory") / "take.vrs"
    result = api.convert(path, out=tmp_path / "out")
    metres, pixels = conversion_errors(truth, result.hdf5)
    assert metres < 1e-4 and pixels < 1 and "lens is taken from take.vrs" in result.notices[0]
    assert not capfd.readouterr().out
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match=r"take\.vrs: cut off"):
        read(path)


def test_only_vrs_needs_the_extra(take, monkeypatch):
    monkeypatch.setitem(sys.modules, "projectaria_tools.core", None)
    (take / "take.vrs").write_bytes(b"VisionRe")
    assert read(take / "take.mp4").person.hands["left"].seen.all()
    with pytest.raises(InputError, match=r"pip install 'rigfarm\[aria\]'"):
        read(take)


@pytest.mark.parametrize("hands", ["wrists", "wrists_v2"])
def test_the_oldest_files_give_wrists_and_no_fingers(tmp_path, hands):
    found = read(aria(tmp_path, TRUTH, side=88, hands=hands))
    assert "no fingers" in found.notices[0] and ("face down" in found.notices[0]) == (hands == "wrists")
    hand, expected = (
        read(api.convert(tmp_path, out=tmp_path / "out").hdf5).person.hands["left"],
        TRUTH.person.hands["left"],
    )
    assert not hand.has_fingers and np.isnan(hand.joints[:, 1:]).all()
    assert np.allclose(hand.joints[:, 0], expected.joints[:, 0], atol=1e-4)
    assert np.allclose(hand.world_from_wrist, expected.world_from_wrist, atol=0.15)


def test_gaps_in_hand_tracking_are_bridged_only_when_short(tmp_path):
    lost = {"left": range(4, 12), "right": (6, 7)}
    hands = {side: replace(hand, seen=~np.isin(range(16), lost[side])) for side, hand in TRUTH.person.hands.items()}
    found = read(aria(tmp_path, replace(TRUTH, person=replace(TRUTH.person, hands=hands)), side=88))
    assert (
        "left hand is not seen in frames 4 to 11" in found.notices[0] and "bridged: frames 6 to 7" in found.notices[1]
    )
    assert np.abs(found.person.hands["right"].joints - TRUTH.person.hands["right"].joints).max() < 0.002


@pytest.mark.parametrize(
    "change",
    [lambda rows: np.delete(rows, range(30, 235), 0), lambda rows: np.vstack([later(0, 1)(rows[:235]), rows[235:]])],
    ids=["lost", "another map"],
)
def test_the_longest_unbroken_trajectory_is_used(take, change):
    rewrite(take / TRAJECTORY, change)
    found = read(take)
    assert "Frames 7 to 15 of the video's 16 are used" in found.notices[1]
    assert np.allclose(found.person.world_from_camera, TRUTH.person.world_from_camera[7:], atol=1e-5)


def test_a_dropped_frame_does_not_shorten_time(take):
    stamps = [round((START - LAG + n / 30) * 1e9) for n in range(16) if n != 5]
    write_mp4(take / "take.mp4", np.zeros((15, 88, 88, 3), np.uint8), 88, 30, str(stamps))
    found = read(take)
    assert found.fps == 30 and "dropped 1 " in found.notices[0]
    assert np.abs(found.person.hands["left"].joints - TRUTH.person.hands["left"].joints).max() < 0.001


def test_each_video_of_a_folder_has_its_own_mps_folder(take):
    shutil.copy(take / "take.mp4", take / "take2.mp4")
    shutil.copytree(take / "mps_take_vrs", take / "mps_take2_vrs")
    rewrite(take / TRAJECTORY, later(2, 1.0))
    first, second = (read(take, episode=n).person.world_from_camera[0, 0, 3] for n in (0, 1))
    assert first - second == pytest.approx(1) and read(take / "mps_take2_vrs").path.name == "take2.mp4"


def test_tables_are_read_as_spreadsheets_save_them(take, original):
    for name, encoding in ((TRAJECTORY, "utf-8-sig"), (HANDS, "utf-16")):
        text = (take / name).read_text().replace(",", ";").replace(".", ",")
        (take / name).write_text(f"Take 1\n\n{text}\n", encoding, newline="\r\n")
    assert np.array_equal(read(take).person.hands["left"].joints, read(original).person.hands["left"].joints)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda at: rewrite(at / HANDS, later(0, 1e8)), "hands' times miss the trajectory: they run from 250.0 to"),
        (lambda at: rewrite(at / HANDS, lambda rows: rows * (rows > 1e6)), "hands are never seen"),
        (lambda at: rewrite(at / "timestamps.csv", lambda rows: rows + 1e10), "frames' times miss the trajectory"),
        (lambda at: rewrite(at / "timestamps.csv", lambda rows: rows[1:]), "frame counts differ: it has 16 .* 15"),
        (lambda at: rewrite(at / TRAJECTORY, lambda rows: rows[::-1]), "row 2: tracking_timestamp_us does not rise"),
        (lambda at: rewrite(at / TRAJECTORY, later(5, 3)), "row 1: the quaternion world_device"),
        (lambda at: rewrite(at / TRAJECTORY, lambda rows: rows[:0]), "it has no rows"),
        (lambda at: retext(at / TRAJECTORY, "-9.81", "#N/A"), 'row 1: gravity_z_world holds "#N/A"'),
        (lambda at: retext(at / HANDS, "tx_left_landmark_3", "x"), 'no column "tx_left_landmark_3_device"'),
        (lambda at: retext(at / CALIBRATION, "camera-rgb", "other"), 'none has the Label "camera-rgb"'),
        (lambda at: retext(at / CALIBRATION, "FisheyeRad", "Other"), "line 1: camera-rgb: Projection.Name"),
        (lambda at: retext(at / CALIBRATION, json.dumps([1408] * 2), "[640, 480]"), "does not suit frames of 88x88"),
        (lambda at: (at / "timestamps.csv").unlink(), "its frames have no times"),
        (lambda at: (at / "take.mp4").unlink(), "no video: put the .vrs file, or the MP4"),
        (lambda at: (at / HANDS).unlink(), "no hand_tracking_results.csv"),
        (lambda at: (at / CALIBRATION).unlink(), "no online_calibration.jsonl"),
    ],
)
def test_each_fault_has_its_message(take, fault, message):
    fault(take)
    with pytest.raises(InputError, match=message):
        read(take)


@pytest.mark.filterwarnings("ignore:WristAndPalmPoses")
def test_real_mps_files_are_read_as_arias_library_reads_them(shared):
    pytest.importorskip("projectaria_tools", reason="the extra `aria` is not installed")
    import aria_reference as reference

    sample = shared / "recordings/aria_mps_sample"
    for compare in (reference.poses, reference.mounts, reference.landmarks, reference.projections):
        assert max(compare(sample)) < 1e-6, compare.__name__
    assert reference.rectified(sample) < 1
    with pytest.raises(InputError, match=r"hands' times miss the trajectory.*no video"):
        read(sample)

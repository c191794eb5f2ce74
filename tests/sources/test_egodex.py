"""EgoDex files, a person's tracking, mirroring, and `convert`."""

import json
from dataclasses import replace

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation, Slerp

import recordings
from episodes import installed
from people import KEYS, conversion_errors, egodex, person, pixels_of
from rigfarm import api
from rigfarm.cli import main
from rigfarm.errors import InputError
from rigfarm.model import HEAD, mirrored, poses_at, tracked_hand, transform
from rigfarm.recordings import read_person, shows_person, source_of
from rigfarm.testing import SourceSuite

TRUTH = person()
LABELS = {
    "llm_type": "reversible",
    "which_llm_description": "2",
    "llm_description": "Put it back.",
    "llm_description2": "Right hand: turn the upright café cup clockwise, then left.",
    "llm_objects": np.array(["left shoe", "cup"], h5py.string_dtype()),
    "environment": "hand:right",
    "annotated": True,
}


def read(path, **options):
    return read_person(installed().sources, path, **options)


def contents(path):
    with h5py.File(path) as file:
        tables = {f"{group}/{key}": file[group][key][()] for group in file for key in file[group]}
        return tables | dict(file.attrs)


def edited(folder, changes):
    """Each key's table is replaced by what its function makes of it, or removed."""
    with h5py.File(folder / "0.hdf5", "a") as file:
        for key, change in changes.items():
            table = file[key][()]
            del file[key]
            if change:
                file[key] = change(table)
    return folder


def unseen(*frames):
    return lambda confidence: np.where(np.isin(range(len(confidence)), frames), 0.01, confidence)


@pytest.mark.parametrize(("name", "episode"), [("7.hdf5", None), ("7.mp4", None), (".", 7)])
def test_either_file_or_the_folder_gives_the_truth(tmp_path, name, episode):
    egodex(egodex(tmp_path, TRUTH, 7, **LABELS), person(frames=3), 2)
    with h5py.File(tmp_path / "7.hdf5"):  # As it may be in a notebook.
        found = read(tmp_path / name, episode=episode)
    assert (found.episode, found.fps, found.notices, found.person.objects) == (7, 30, (), ("left shoe", "cup"))
    assert found.instruction == LABELS["llm_description2"]
    assert np.allclose(found.person.world_from_camera, TRUTH.person.world_from_camera, atol=1e-6)
    assert np.allclose(found.person.body["right_forearm"].position, TRUTH.person.body["right_forearm"].position)
    for side, hand in TRUTH.person.hands.items():
        assert np.allclose(found.person.hands[side].world_from_joint, hand.world_from_joint, atol=1e-6)


def test_confidences_and_attributes_may_be_absent(tmp_path):
    egodex(tmp_path, TRUTH, confidences=False)
    blank = {f"transforms/left{key}": lambda poses: poses * (np.arange(16) < 9)[:, None, None] for key in KEYS}
    found = read(edited(tmp_path, blank))
    assert (found.instruction, found.person.objects) == (None, ()) and "no confidences" in found.notices[0]
    again = read(api.convert(tmp_path, out=tmp_path / "out").hdf5)
    for hands in (found.person.hands, again.person.hands):
        assert hands["right"].seen.all() and hands["left"].seen.tolist() == [True] * 9 + [False] * 7


def test_only_short_gaps_are_bridged_and_all_are_reported(tmp_path):
    gaps = {"confidences/rightHand": unseen(0, 4, 5), "confidences/leftHand": unseen(*range(3, 10))}
    wrong = {"transforms/rightHand": lambda poses: poses + np.isin(range(16), (4, 5))[:, None, None] * np.eye(4, k=3)}
    found = read(edited(egodex(tmp_path, TRUTH), gaps | wrong))
    left, right = found.person.hands.values()
    assert np.flatnonzero(right.bridged).tolist() == [4, 5] and not left.bridged.any()
    assert np.abs(right.joints - TRUTH.person.hands["right"].joints)[1:].max() < 0.002
    assert np.isnan(left.joints[3:10]).all() and np.isnan(right.world_from_wrist[0]).all()
    told = " ".join(found.notices)
    assert "right hand's tracking were bridged: frames 4 to 5." in told and "right hand is not seen in frame 0." in told
    assert "left hand is not seen in frames 3 to 9." in told
    assert "right hand is not seen in frames 3 to 9." in " ".join(mirrored(found).notices)


@given(st.lists(st.booleans(), min_size=16, max_size=16), st.sampled_from([10, 15, 30]))
def test_a_frame_is_bridged_if_sightings_are_near_on_both_sides(seen, fps):
    hand = tracked_hand(TRUTH.person.hands["left"].world_from_joint, np.outer(seen, np.ones(25)), fps)
    for frame in range(16):
        before, after = ([n for n in part if seen[n]] for part in (range(frame + 1), range(frame, 16)))
        assert hand.known[frame] == bool(before and after and after[0] - before[-1] - 1 <= fps // 5)


@given(st.integers(0, 1000))
def test_poses_are_interpolated_as_scipy_does(seed):
    chance = np.random.default_rng(seed)
    known, turns = np.cumsum(chance.uniform(0.1, 1, 5)), Rotation.from_quat(chance.normal(size=(5, 4)))
    times = chance.uniform(known[0], known[-1], 6)
    poses = np.array([transform((time, 0, -time), turn) for time, turn in zip(known, turns.as_matrix(), strict=True)])
    found = poses_at(times, known, poses)
    assert np.allclose(found[:, :3, :3], Slerp(known, turns)(times).as_matrix()) and np.allclose(found[:, 0, 3], times)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({f"confidences/{side}Hand": np.zeros_like for side in ("left", "right")}, "hands are never seen"),
        ({"transforms/leftThumbTip": lambda rows: rows[1:]}, "frame counts differ: transforms/leftThumbTip has 15"),
        ({"transforms/camera": lambda rows: rows[1:]}, "0.mp4: the frame counts differ: it has 16 .* for 15"),
        ({"transforms/camera": lambda rows: rows * np.nan}, "transforms/camera: frame 0 is no"),
        ({"transforms/camera": None}, "transforms/camera: missing"),
        ({"transforms/rightThumbTip": None}, "rightThumbTip: missing"),
        ({"camera/intrinsic": lambda K: K * [[2], [2], [1]]}, "far from that of the 96x72 video"),
        ({"camera/intrinsic": lambda K: "none"}, "camera/intrinsic: its shape"),
        ("0.mp4", "0.mp4: missing. An EgoDex episode needs its MP4"),
        ("0.hdf5", "0.hdf5: missing. It holds"),
    ],
)
def test_each_fault_has_its_message(tmp_path, changes, message):
    egodex(tmp_path, TRUTH)
    (tmp_path / changes).unlink() if isinstance(changes, str) else edited(tmp_path, changes)
    with pytest.raises(InputError, match=message):
        api.convert(min(tmp_path.iterdir()), out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_robots_recording_and_a_persons_are_told_apart(tmp_path):
    sources, human, robot = installed().sources, egodex(tmp_path / "a", TRUTH), recordings.hdf5(tmp_path)
    assert shows_person(sources, human) and not shows_person(sources, robot)
    with pytest.raises(InputError, match=r"a person's recording \(egodex\), but"):
        source_of(sources, human)
    with pytest.raises(InputError, match=r"a robot's recording \(hdf5\), but"):
        read(robot)


def test_the_mirror_shows_the_other_hand_where_the_flipped_picture_does(tmp_path):
    found = read(egodex(tmp_path, TRUTH, **LABELS))
    twin = mirrored(found)
    assert twin.instruction == "Left hand: turn the upright café cup counterclockwise, then right."
    assert twin.person.objects == ("right shoe", "cup") and set(twin.person.body) == {"left_forearm"}
    before, after = (
        pixels_of(each.person.hands[side].joints[5], each.cameras[HEAD].K, each.person.world_from_camera[5])
        for each, side in ((found, "right"), (twin, "left"))
    )
    assert np.allclose(after, (95, 0) + before * (-1, 1))
    assert np.array_equal(
        next(twin.cameras[HEAD].images.read([5])), next(found.cameras[HEAD].images.read([5]))[:, ::-1]
    )
    assert mirrored(twin).cameras[HEAD].images is found.cameras[HEAD].images


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda p: {"hands": dict(zip(p.hands, reversed(p.hands.values()), strict=True))}, "the other hand"),
        (lambda p: {"world_from_camera": p.world_from_camera * (1, -1, -1, 1)}, "not upright"),
        (lambda p: {"world_from_camera": p.world_from_camera * (-1, 1, -1, 1)}, "OpenCV's axes"),
    ],
)
def test_the_suite_passes_a_mirror_and_catches_wrong_axes(change, message):
    suite = SourceSuite()
    suite.source, suite._read = installed().sources["egodex"], lambda: mirrored(TRUTH)
    suite.test_readings_are_the_rigs_in_radians_and_metres()
    suite._read = lambda: replace(TRUTH, person=replace(TRUTH.person, **change(TRUTH.person)))
    with pytest.raises(AssertionError, match=message):
        suite.test_readings_are_the_rigs_in_radians_and_metres()


def test_mirroring_the_files_twice_changes_nothing(tmp_path, capsys):
    first, once, twice = egodex(tmp_path / "à b", TRUTH, **LABELS), tmp_path / "once", tmp_path / "twice"
    assert main(["convert", str(first), "--out", str(once), "--mirror", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["seen"] == {"left": 16, "right": 16}
    assert contents(once / "0.hdf5")["environment"] == "hand:left"
    assert main(["convert", str(once / "0.mp4"), "--out", str(twice), "--mirror"]) == 0
    np.testing.assert_equal(contents(twice / "0.hdf5"), contents(first / "0.hdf5"))
    assert conversion_errors(TRUTH, twice / "0.hdf5")[1] < 0.5
    before, after = (next(read(each).cameras[HEAD].images.read([0])).mean() for each in (first, twice))
    assert abs(after - before) < 0.5
    assert main(["convert", str(first), "--out", str(once)]) == 2 and "holds other files" in capsys.readouterr().err


@pytest.mark.parametrize("task", ["basic_pick_and_place", "add_remove_lid"])
def test_real_clips_meet_the_suite_and_survive_two_mirrors(shared, tmp_path, task):
    suite = SourceSuite()
    suite.source, suite.sample = installed().sources["egodex"], shared / "recordings/egodex" / task / "0.hdf5"
    suite.test_readings_are_the_rigs_in_radians_and_metres()
    found = read(suite.sample)
    suite.source.write(mirrored(mirrored(found)), tmp_path / "0.hdf5")
    np.testing.assert_equal(contents(tmp_path / "0.hdf5"), contents(suite.sample))
    # The body is nearly its own mirror image, which shows that its joints' axes are reflected rightly.
    for name, joint in mirrored(found).person.body.items():
        own, twin = (np.linalg.inv(p.body["hip"].world_from_joint[0]) for p in (found.person, mirrored(found).person))
        alike = (own @ found.person.body[name].world_from_joint[0]).T @ twin @ joint.world_from_joint[0]
        assert "arm" in name or np.trace(alike[:3, :3]) > 2, name

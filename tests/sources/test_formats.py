"""The formats that are found from their files, and what real ones get wrong."""

import json
import tracemalloc
from functools import partial

import numpy as np
import pyarrow.parquet as pq
import pytest

from episodes import installed
from recordings import GRIPPERS, K, datafarm, described, hdf5, lerobot, take, write_video
from rigfarm.errors import InputError
from rigfarm.recordings import source_of

WRITERS = {
    "lerobot v2.0": partial(lerobot, version="v2.0"),
    "lerobot v2.1": lerobot,
    "lerobot v2.1 images": partial(lerobot, images=True),
    "lerobot v3.0": partial(lerobot, version="v3.0"),
    "lerobot v3.0 images": partial(lerobot, version="v3.0", images=True),
    "hdf5": hdf5,
    "hdf5 compressed": partial(hdf5, compress=True),
    "datafarm": datafarm,
    "folder": described,
}
SEVERAL = [name for name in WRITERS if name.startswith(("lerobot", "hdf5"))]
VIDEO = "videos/chunk-000/observation.images.cam_high/episode_000000.mp4"


def load(path, rig, episode=None):
    return source_of(installed().sources, path).read(path, rig, episode)


def rows(recording, joints="joints", gripper="gripper"):
    return np.column_stack([getattr(arm, part) for arm in recording.arms.values() for part in (joints, gripper)])


def assert_shows(recording, truth, indices):
    np.testing.assert_allclose(rows(recording), truth.state, atol=1e-6)
    assert tuple(recording.cameras) == truth.cameras
    for name, camera in recording.cameras.items():
        assert len(camera.images) == len(truth.state)
        seen = np.array(list(camera.images.read(indices)), int)
        assert np.abs(seen - truth.pictures(name)[indices]).max() <= 3


def edit_info(root, change):
    info = json.loads((root / "meta/info.json").read_text())
    change(info)
    (root / "meta/info.json").write_text("\ufeff" + json.dumps(info, indent=1), encoding="utf-8", newline="\r\n")


@pytest.mark.parametrize("kind", WRITERS)
def test_one_recording_loads_the_same_from_every_format(kind, piper_dual, tmp_path):
    truth, place = take(), tmp_path / "prise [1] é"
    recording = load(WRITERS[kind](place, truth), piper_dual)
    assert source_of(installed().sources, place).name == kind.split()[0]
    assert_shows(recording, truth, list(range(24)))
    assert recording.fps == 30
    assert [(each.mount, each.mount_known) for each in recording.cameras.values()] == [(None, True), ("left", True)]
    assert recording.instruction == (None if kind.startswith("hdf5") else truth.instruction)
    if kind == "datafarm":
        assert recording.cameras["cam_high"].K.ravel().tolist() == K and recording.arms["left"].commands is None
    else:
        np.testing.assert_allclose(rows(recording, "commands", "gripper_commands"), truth.action, atol=1e-6)


@pytest.mark.parametrize("kind", SEVERAL)
def test_each_episode_has_its_own_rows_and_frames(kind, piper_dual, tmp_path):
    takes = [take(41 + seed, seed) for seed in range(3)]
    WRITERS[kind](tmp_path, *takes)
    for number in (2, 1):
        recording = load(tmp_path, piper_dual, number)
        assert (recording.episode, recording.episodes) == (number, (0, 1, 2))
        assert_shows(recording, takes[number], [0, 1, 1, 29, 40 + number])
    with pytest.raises(InputError, match=r"no episode 3\. Choices for --episode: 0 to 2"):
        load(tmp_path, piper_dual, 3)


def test_an_episodes_file_is_a_recording(piper_dual, tmp_path):
    takes = take(), take(seed=1)
    old, aloha = lerobot(tmp_path / "old", *takes), hdf5(tmp_path / "aloha", *takes)
    files = [
        *old.rglob("episode_000001.*"),
        aloha / "episode_1.hdf5",
        datafarm(tmp_path, takes[1]) / "episode/cam_high.mp4",
    ]
    for file in files:
        assert_shows(load(file, piper_dual), takes[1], [3])


def test_metadata_that_is_wrong_or_absent_does_no_harm(piper_dual, tmp_path):
    def spoil(info):
        info["version"] = info.pop("codebase_version")
        info["features"]["action"]["names"] = {"motors": info["features"]["action"]["names"]}
        info["features"]["observation.state"]["names"] = None
        info["features"]["observation.images.cam_high"] |= {"shape": [3, 480, 640], "info": {"video.codec": "av1"}}
        info["features"]["observation.images.depth"] = {"dtype": "video", "shape": [48, 64, 1]}

    truth = take().but(fps=17)
    edit_info(lerobot(tmp_path, truth), spoil)
    (tmp_path / "meta/episodes.jsonl").unlink()
    table = pq.read_table(file := next(tmp_path.rglob("*.parquet"))).select(["action", "timestamp"])
    pq.write_table(table.append_column("observation.state", [truth.state.tolist()]), file)
    recording = load(tmp_path, piper_dual)
    assert_shows(recording, truth, [23])
    assert recording.fps == 30
    assert all(words in " ".join(recording.notices) for words in ("17 frames a second", "are h264", "images.depth"))


def test_a_width_below_zero_is_shut_and_a_spare_frame_is_dropped(piper_dual, tmp_path):
    truth = take()
    truth.state[5, GRIPPERS] = -0.002
    write_video(lerobot(tmp_path, truth) / VIDEO, truth.pictures("cam_high")[:-1])
    recording = load(tmp_path, piper_dual)
    assert recording.arms["left"].gripper[5] == 0
    assert {len(rows(recording)), *(len(camera.images) for camera in recording.cameras.values())} == {23}


def cut(path):
    path.write_bytes(path.read_bytes()[: -path.stat().st_size // 8])


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda root: cut(root / VIDEO), r"episode_000000\.mp4: cut off after \d+ frames"),
        (lambda root: write_video(root / VIDEO, take(9).pictures("cam_high")), "cut off: 9 frames, but .* has 24"),
        (lambda root: write_video(root / VIDEO, take(40).pictures("cam_high")), "40 frames, .* cannot be paired"),
        (lambda root: (root / VIDEO).unlink(), r"episode 0 is listed, but videos/.* is missing.* Whole episodes: 1\."),
        (lambda root: cut(root / "data/chunk-000/episode_000000.parquet"), r"000000\.parquet: cut off, damaged"),
        (lambda root: edit_info(root, lambda info: info.update(codebase_version="v1.6")), "Choices: v2.0, v2.1, v3.0"),
        (lambda root: edit_info(root, lambda info: info.update(data_path="../{episode_index}")), "out of the dataset"),
        (lambda root: edit_info(root, lambda info: info.pop("fps")), r"info\.json: fps: missing"),
    ],
)
def test_each_fault_has_its_own_message(harm, message, piper_dual, tmp_path):
    harm(lerobot(tmp_path, take(), take(seed=1)))
    with pytest.raises(InputError, match=message):
        load(tmp_path, piper_dual, 0)


def test_the_first_whole_episode_is_the_default(piper_dual, tmp_path):
    (lerobot(tmp_path, take(), take(seed=1)) / VIDEO).unlink()
    recording = load(tmp_path, piper_dual)
    assert (recording.episode, recording.episodes) == (1, (1,))
    assert "missing: 0." in recording.notices[0]


@pytest.mark.parametrize("kind", ["lerobot v3.0", "lerobot v3.0 images", "hdf5"])
def test_pictures_are_not_kept_in_memory(kind, piper_dual, tmp_path):
    truth = take(300).but(cameras=("cam_high",))
    load(WRITERS[kind](tmp_path, truth), piper_dual)
    tracemalloc.start()
    count = sum(1 for _ in load(tmp_path, piper_dual).cameras["cam_high"].images.read(range(300)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 300 and peak < truth.pictures("cam_high").nbytes / 4

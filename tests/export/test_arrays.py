"""The `npz` and `lerobot-v2.1` exports of a real farm. `make check-lerobot` has LeRobot itself read the latter."""

import json

import numpy as np
import pyarrow.parquet as pq
import pytest

from rigfarm import api
from rigfarm.model import apply, invert, matrices

RIG = """
extends: piper-dual
rate: 10
channels: {angles: deg, gripper: {closed: 1, open: 0}}
cameras: {cam_left_wrist: null}
"""


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    (folder / "rig.yaml").write_text(RIG)
    api.run("place-block", rig=folder / "rig.yaml", out=folder / "farm", n=2, size=(320, 240), workers=1)
    return folder / "farm"


@pytest.fixture(scope="module")
def episode(farm):
    api.export(farm, format="npz", out=farm.parent / "npz", episode=1, depth=True)
    folder = farm.parent / "npz" / "episode_000001"
    return folder, dict(np.load(folder / "data.npz")), json.loads((folder / "meta.json").read_text())


@pytest.mark.parametrize(("camera", "step"), [("cam_high", 0), ("cam_right_wrist", 12), ("cam_right_wrist", 30)])
def test_depth_unprojects_onto_the_stored_block(episode, camera, step):
    folder, data, meta = episode
    depth = np.load(folder / f"depth_{camera}.npz")["depth"]
    assert (depth.dtype, depth.shape) == (np.uint16, (meta["steps"], 240, 320))
    rows, columns = np.nonzero(depth[step])
    rays = np.linalg.solve(meta["cameras"][camera]["K"], [columns, rows, np.ones_like(rows)]).T
    world = apply(data[f"world_from_camera/{camera}"][step], rays * depth[step][rows, columns, None] / 1000)
    local = apply(invert(matrices(data["object/block"][step])), world)
    top = local[(np.abs(local[:, :2]) < 0.013).all(axis=1) & (local[:, 2] < 0.05), 2]
    assert len(top) > 20
    # Depth is rounded to a millimetre, and shapes are simplified within 0.6 of a pixel, which is 2 mm from above.
    assert top == pytest.approx(0.035, abs=0.002)


def test_arrays_are_by_joint_in_si_units_with_phases(episode):
    folder, data, _ = episode
    assert data["joint_names"].tolist()[5:8] == ["left/joint6", "left/gripper_joint1", "right/joint1"]
    assert np.abs(data["qpos"][2:] - data["action"][:-2]).max() < 0.2
    assert np.abs(np.gradient(data["qpos"], data["timestamp"], axis=0) - data["qvel"]).mean() < 0.02
    arm = next(name for name in ("left", "right") if "carry" in data[f"phase/{name}"])
    carrying = data[f"phase/{arm}"] == "carry"
    assert set(data[f"phase_object/{arm}"][carrying]) == {"block"}
    assert np.linalg.norm((data[f"ee/{arm}"] - data["object/block"])[carrying, :3], axis=1).max() < 0.03
    assert (folder / "cam_high.mp4").is_file()


def test_the_older_lerobot_format_holds_the_same_frames(farm, tmp_path):
    api.export(farm, format="lerobot-v2.1", out=tmp_path)
    info = json.loads((tmp_path / "meta/info.json").read_text())
    paths = [tmp_path / info["data_path"].format(episode_chunk=0, episode_index=index) for index in range(2)]
    assert pq.read_table(paths).equals(pq.read_table(farm / "lerobot/data/chunk-000/file-000.parquet"))
    assert len(list(tmp_path.glob("videos/chunk-000/*/*.mp4"))) == info["total_videos"] == 4


def test_depth_goes_only_with_arrays(farm, tmp_path):
    with pytest.raises(api.InputError, match="only --format npz"):
        api.export(farm, format="lerobot-v3", out=tmp_path, depth=True)

"""The example policy and the openpi channels, on a small farm's own files."""

import json
import runpy
import sys
from importlib import import_module
from pathlib import Path

import av
import numpy as np
import pyarrow.parquet as pq
import pytest

from rigfarm import api
from rigfarm.model import Rollout

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def policy_module(monkeypatch):
    """Imports one of the example's. A benchmark has the name of one of them."""
    pytest.importorskip("torch")
    monkeypatch.syspath_prepend(EXAMPLES / "policy")
    names = [path.stem for path in (EXAMPLES / "policy").glob("*.py")]
    for name in names:
        monkeypatch.delitem(sys.modules, name, raising=False)
    yield import_module
    for name in names:
        sys.modules.pop(name, None)


def pictures(path):
    with av.open(path) as video:
        return np.array([frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)])


def test_the_policy_reads_each_picture_with_the_actions_that_followed(policy_module, farm):
    shown = policy_module("demonstrations").read(farm / "lerobot", horizon=5)
    last = Rollout.load(folder := farm / "episodes" / f"{shown.episodes - 1:06d}")
    rows = np.arange(0, last.steps, 3)
    assert np.array_equal(shown.states[-len(rows) :], last.state[rows])
    assert np.array_equal(shown.chunks[-len(rows)], last.action[:5])
    assert np.array_equal(shown.chunks[-1, -1], last.action[-1])
    column = shown.cameras.index("observation.images.cam_high")
    assert np.array_equal(shown.images[-len(rows) :, column], pictures(folder / "cam_high.mp4")[rows])


def test_the_policy_learns_a_small_farm_and_acts_in_the_environment(policy_module, farm, tmp_path):
    network, first = policy_module("network"), Rollout.load(farm / "episodes" / "000000")
    policy_module("training").train(farm / "lerobot", tmp_path / "policy.pt", steps=60)
    policy, record = network.load(tmp_path / "policy.pt")
    seen = {f"observation.images.{path.stem}": pictures(path)[0] for path in farm.glob("episodes/000000/*.mp4")}
    acted = policy.act(seen | {"observation.state": first.state[0]})[: first.steps]
    due = first.action[: len(acted)]
    assert record["steps"] == 60 and np.abs(acted - due).mean() < np.abs(first.state[0] - due).mean() / 2
    assert policy_module("scoring").score(policy, farm, layouts=1) == [[]]


def test_the_openpi_channels_fit_the_older_export(farm, tmp_path):
    api.export(farm, format="lerobot-v2.1", out=tmp_path / "old")
    channels = runpy.run_path(str(EXAMPLES / "openpi" / "farm_channels.py"))["Channels"]
    names = json.loads((tmp_path / "old/meta/info.json").read_text())["features"]["action"]["names"]
    assert channels().joints == tuple("gripper" not in name for name in names)
    table = pq.read_table(tmp_path / "old/data/chunk-000/episode_000000.parquet").to_pydict()
    images = {path.parent.name: pictures(path)[0] for path in tmp_path.glob("old/videos/*/*/episode_000000.mp4")}
    row = {"observation.state": table["observation.state"][0], "action": np.array(table["action"], np.float32)}
    row["action"][-1, 6] = 0

    inputs = channels().to_model(row | {key: each.transpose(2, 0, 1) / 255 for key, each in images.items()})
    assert inputs["actions"][[0, -1], 6] == pytest.approx([0, 1]), "0 is open and 1 closed"
    assert np.array_equal(inputs["image"]["right_wrist_0_rgb"], images["observation.images.cam_right_wrist"])
    padded = np.pad(inputs["actions"], ((0, 0), (0, 18)))
    assert channels().from_model({"actions": padded})["actions"] == pytest.approx(row["action"], abs=1e-6)

    one_eyed = channels(cameras=("cam_high", None, None)).to_model(row | images)
    assert list(one_eyed["image_mask"].values()) == [True, False, False]
    with pytest.raises(ValueError, match="14 channels"):
        channels(count=7, grippers=(6,)).to_model(row | images)

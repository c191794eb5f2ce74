"""Datasets that share a recording's keys, and `export --with`."""

import json

import av
import numpy as np
import pyarrow.parquet as pq
import pytest

from episodes import installed
from recordings import datafarm, lerobot, take
from rigfarm import api
from rigfarm.errors import InputError
from rigfarm.export.dataset import Episode, spec_of
from rigfarm.export.lerobot import write_lerobot
from rigfarm.export.video import encode_frames
from rigfarm.ground.behaviour import fit_behaviour

DEGREES = 180 / np.pi


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    out = tmp_path_factory.mktemp("joining") / "farm"
    api.run("place-block", rig="piper-dual", out=out, n=1, size=(64, 48), look="plain", workers=1)
    return out


def column(root, key):
    return np.array(pq.read_table(root / "data")[key].to_pylist())


def info(root):
    return json.loads((root / "meta/info.json").read_text())


@pytest.mark.parametrize("format", ["lerobot-v3", "lerobot-v2.1"])
def test_real_rows_stay_as_they_are_and_the_farms_take_their_units(format, farm, piper_dual, tmp_path):
    takes = [take(seed=seed).scaled(DEGREES, 1000) for seed in range(2)]
    real = lerobot(tmp_path / "real", *takes, version="v3.0", keys=("state", "actions", "image_"))
    api.export(farm, format=format, out=(out := tmp_path / "out"), recording=real)
    with np.load(farm / "episodes/000000/rollout.npz") as rollout:
        ours = take().but(state=rollout["state"], action=rollout["action"]).scaled(DEGREES, 1000)
    stats = json.loads((out / "meta/stats.json").read_text())
    for key, field in (("state", "state"), ("actions", "action")):
        rows = column(out, key)
        np.testing.assert_array_equal(rows[:48], column(real, key))
        np.testing.assert_allclose(rows[48:], getattr(ours, field), atol=1e-4)
        np.testing.assert_allclose(stats[key]["q99"], np.quantile(rows, 0.99, axis=0))
    assert info(out)["robot_type"] == "mine"
    assert set(info(real)["features"]) == {key for key in info(out)["features"] if not key.endswith(("index", "stamp"))}
    origins = json.loads((out / "meta/origins.json").read_text())["episodes"]
    assert [each["origin"] for each in origins] == ["real", "real", "farm"]
    again = installed().sources["lerobot"].read(out, piper_dual, 1)
    seen = np.array(list(again.cameras["cam_left_wrist"].images.read(range(24))), int)
    assert again.instruction == takes[1].instruction and np.abs(seen - takes[1].pictures("cam_left_wrist")).max() <= 6


def test_a_recording_without_commands_gets_the_next_state(farm, tmp_path, caplog):
    api.export(farm, format="lerobot-v3", out=tmp_path / "out", recording=datafarm(tmp_path / "real"))
    np.testing.assert_allclose(column(tmp_path / "out", "action")[:23], take().state[1:], atol=1e-6)
    assert "next frame's state" in caplog.text and "cam_right_wrist" in caplog.text


@pytest.mark.parametrize(
    ("given", "format", "message"),
    [
        (take().but(fps=20), "lerobot-v3", "20 frames a second, but the farm has 30"),
        (take().but(cameras=("cam_side",)), "lerobot-v3", "has the cameras cam_side, but the farm has cam_high"),
        (take(), "npz", "only these formats"),
    ],
)
def test_what_cannot_be_joined_is_refused(given, format, message, farm, tmp_path):
    with pytest.raises(InputError, match=message):
        api.export(farm, format=format, out=tmp_path / "out", recording=datafarm(tmp_path / "real", given))
    assert not (tmp_path / "out").exists()


def test_split_features_and_deltas_are_written_as_they_were_read(piper_dual, tmp_path):
    truth = take(60)
    real = lerobot(tmp_path / "real", truth.but(action=truth.action - truth.state))
    described, table = info(real), pq.read_table(file := next(real.rglob("*.parquet")))
    del described["features"]["observation.state"]
    for side, rows in zip(("left", "right"), np.hsplit(truth.state, 2), strict=True):
        for part, values in (("joints", rows[:, :6]), ("gripper", rows[:, 6:])):
            key = f"observation.{side}_{part}"
            described["features"][key] = {"dtype": "float64", "shape": [values.shape[1]], "names": None, "fps": 30}
            table = table.append_column(key, [values.tolist()])
    pq.write_table(table, file)
    (real / "meta/info.json").write_text(json.dumps(described))
    rig = fit_behaviour([installed().sources["lerobot"].read(real, piper_dual)], piper_dual).applied(piper_dual)
    episode = Episode(instruction="", state=truth.state, action=truth.action, videos={})
    write_lerobot(out := tmp_path / "out", spec_of(rig, {}), [episode])
    assert set(rig.cameras) == set(truth.cameras)
    for key, feature in described["features"].items():
        if feature["dtype"] != "video":
            np.testing.assert_allclose(column(out, key).reshape(60, -1), column(real, key), atol=1e-7)
            assert info(out)["features"][key] == feature


@pytest.mark.parametrize("codec", ["av1", "hevc"])
def test_other_codecs_keep_every_frame_and_its_time(codec, tmp_path):
    pictures = take(12).pictures("cam_high")
    encode_frames(pictures, tmp_path / "a.mp4", (96, 72), 15, codec)
    with av.open(str(tmp_path / "a.mp4")) as video:
        assert video.streams.video[0].codec_context.codec.canonical_name == codec
        frames = list(video.decode(video=0))
    np.testing.assert_allclose([frame.time for frame in frames], np.arange(12) / 15)
    np.testing.assert_allclose([f.to_ndarray(format="rgb24")[9, 9] for f in frames], pictures[:, 9, 9] * 1.0, atol=4)

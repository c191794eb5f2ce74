"""The files and their statistics. `make check-lerobot` has LeRobot's own reader go through a dataset."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from rigfarm.export import lerobot
from rigfarm.export.dataset import DatasetSpec, Episode, Recorded
from rigfarm.export.lerobot import write_lerobot
from rigfarm.export.statistics import of_pixels

SPEC = DatasetSpec(robot_type="rig", fps=30, state=["a", "b"], action=["a", "b"], cameras={"top": (64, 48)})
SHARES = {"min": 0, "q01": 0.01, "q10": 0.1, "q50": 0.5, "q90": 0.9, "q99": 0.99, "max": 1}


def by_numpy(values):
    quantiles = {name: np.quantile(values, share, axis=0) for name, share in SHARES.items()}
    return quantiles | {"mean": values.mean(axis=0), "std": values.std(axis=0)}


def read(folder):
    return pa.concat_tables(pq.read_table(path) for path in sorted(folder.rglob("*.parquet")))


@pytest.fixture
def episodes(tmp_path):
    """Of unequal lengths and far apart, so that no average of the episodes' statistics would be right."""
    rng, made = np.random.default_rng(0), []
    for index in range(7):
        video = tmp_path / f"{index}.mp4"
        video.write_bytes(bytes([index]))
        state, action = rng.normal(index**2, 1, (2, 3 + 5 * index, 2)).astype(np.float32)
        videos = {"top": Recorded(video, rng.integers(0, 9, (3, 256)))}
        made.append(Episode(instruction=["Empile-les.", "42"][index % 2], state=state, action=action, videos=videos))
    return made


def test_every_episode_is_where_its_row_says_across_files_and_chunks(episodes, tmp_path, monkeypatch):
    monkeypatch.setattr(lerobot, "EPISODES_A_FILE", 2)
    monkeypatch.setattr(lerobot, "FILES_A_CHUNK", 3)
    root = tmp_path / "dataset"
    total = write_lerobot(root, SPEC, iter(episodes))
    info, frames = json.loads((root / "meta/info.json").read_text()), read(root / "data")
    tasks = pq.read_table(root / "meta/tasks.parquet")["task"].to_pylist()
    assert frames["index"].to_pylist() == list(range(total)) and info["total_frames"] == total
    for episode, row in zip(episodes, read(root / "meta/episodes").to_pylist(), strict=True):

        def path(template, prefix, row=row):
            place = {name: row[f"{prefix}/{name}"] for name in ("chunk_index", "file_index")}
            return root / info[template].format(video_key="observation.images.top", **place)

        own = frames[row["dataset_from_index"] : row["dataset_to_index"]].to_pydict()
        np.testing.assert_array_equal(own["observation.state"], episode.state)
        np.testing.assert_array_equal(own["action"], episode.action)
        np.testing.assert_allclose(own["timestamp"], np.arange(row["length"]) / 30, atol=1e-6)
        assert {tasks[index] for index in own["task_index"]} == {episode.instruction}
        assert set(own["index"]) <= set(pq.read_table(path("data_path", "data"))["index"].to_pylist())
        assert path("video_path", "videos/observation.images.top").samefile(episode.videos["top"].path)


def test_statistics_are_those_of_all_frames(episodes, tmp_path):
    write_lerobot(tmp_path / "dataset", SPEC, episodes)
    stats = json.loads((tmp_path / "dataset/meta/stats.json").read_text())
    actions = np.concatenate([episode.action for episode in episodes], dtype=np.float64)
    for name, expected in by_numpy(actions).items():
        np.testing.assert_allclose(stats["action"][name], expected, rtol=1e-12)
    assert stats["action"]["count"] == stats["observation.images.top"]["count"] == [len(actions)]


@given(arrays(np.uint8, st.tuples(st.integers(1, 200), st.just(3))))
def test_a_histogram_gives_the_statistics_of_its_pixels(pixels):
    stats = of_pixels(np.array([np.bincount(channel, minlength=256) for channel in pixels.T]), 1)
    for name, expected in by_numpy(pixels / 255).items():
        np.testing.assert_allclose(stats[name], expected.reshape(3, 1, 1), atol=1e-9)


def test_a_channel_that_holds_only_noise_is_named(tmp_path, caplog):
    rows = np.random.default_rng(0).normal(0, [1, 1e-6], (50, 2))
    spec = DatasetSpec(robot_type="rig", fps=30, state=["busy", "idle"], action=["busy", "idle"], cameras={})
    write_lerobot(tmp_path, spec, [Episode(instruction="Wait.", state=rows, action=rows, videos={})])
    assert "idle" in caplog.text and "busy" not in caplog.text

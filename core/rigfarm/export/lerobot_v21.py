"""LeRobot v2.1, which openpi reads: a table and a video for each episode."""

import json
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq

from rigfarm.export.dataset import DatasetSpec, Episode, Recorded, features, frame_columns, ready, share, to_table
from rigfarm.export.statistics import Totals

EPISODES_A_CHUNK = 1000
_DATA_PATH = "data/chunk-{episode_chunk:03d}/episode_{episode_index:06d}.parquet"
_VIDEO_PATH = "videos/chunk-{episode_chunk:03d}/{video_key}/episode_{episode_index:06d}.mp4"
_STATISTICS = ("min", "max", "mean", "std", "count")


def write_lerobot_v21(folder: Path, spec: DatasetSpec, episodes: Iterable[Episode]) -> int:
    """Write one or more episodes as a dataset, and return the number of time steps."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        totals = Totals(Path(scratch))
        frames = _write(folder, spec, episodes, totals)
        # LeRobot pools the episodes' statistics. Other readers of this version want the whole, with quantiles.
        totals.write(folder / "meta/stats.json")
    return frames


def _write(folder: Path, spec: DatasetSpec, episodes: Iterable[Episode], totals: Totals) -> int:
    tasks: dict[str, int] = {}
    count = frames = 0
    for episode in episodes:
        task, length = tasks.setdefault(episode.instruction, len(tasks)), len(episode.action)
        columns = frame_columns(episode, spec, count, frames, task)
        videos = {spec.video_key(name): video for name, video in episode.videos.items()}
        _write_files(folder, columns, videos, count)
        stats = totals.add(columns, {key: video.histogram for key, video in videos.items()})
        kept = {key: {name: each[name] for name in _STATISTICS} for key, each in stats.items()}
        _append(folder / "meta/episodes.jsonl", episode_index=count, tasks=[episode.instruction], length=length)
        _append(folder / "meta/episodes_stats.jsonl", episode_index=count, stats=kept)
        count, frames = count + 1, frames + length
    for instruction, task in tasks.items():
        _append(folder / "meta/tasks.jsonl", task_index=task, task=instruction)
    info = {
        "codebase_version": "v2.1",
        "robot_type": spec.robot_type,
        "fps": spec.fps,
        "total_episodes": count,
        "total_frames": frames,
        "total_tasks": len(tasks),
        "total_videos": count * len(spec.cameras),
        "total_chunks": -(-count // EPISODES_A_CHUNK),
        "chunks_size": EPISODES_A_CHUNK,
        "splits": {"train": f"0:{count}"},
        "data_path": _DATA_PATH,
        "video_path": _VIDEO_PATH if spec.cameras else None,
        "features": features(spec),
    }
    (folder / "meta/info.json").write_text(json.dumps(info, indent=2))
    return frames


def _write_files(folder: Path, columns: Mapping[str, Any], videos: Mapping[str, Recorded], number: int) -> None:
    place = {"episode_chunk": number // EPISODES_A_CHUNK, "episode_index": number}
    pq.write_table(to_table(columns), ready(folder / _DATA_PATH.format(**place)))
    for key, video in videos.items():
        share(video.path, ready(folder / _VIDEO_PATH.format(video_key=key, **place)))


def _append(path: Path, **line: Any) -> None:
    with ready(path).open("a") as file:
        print(json.dumps(line, default=np.ndarray.tolist), file=file)

"""LeRobot v3.0."""

import itertools
import json
import logging
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from rigfarm.export.dataset import DatasetSpec, Episode, Recorded, features, frame_columns, ready, share, to_table
from rigfarm.export.statistics import Statistics, Totals

log = logging.getLogger(__name__)

EPISODES_A_FILE = 50
FILES_A_CHUNK = 1000
NEAR_CONSTANT = 1e-3
"""A channel whose 1st and 99th percentiles are closer than this (a milliradian or a millimetre) holds only noise."""

_FILE = "chunk-{chunk_index:03d}/file-{file_index:03d}"
_DATA_PATH = f"data/{_FILE}.parquet"
_EPISODES_PATH = f"meta/episodes/{_FILE}.parquet"
_VIDEO_PATH = f"videos/{{video_key}}/{_FILE}.mp4"


def write_lerobot(folder: Path, spec: DatasetSpec, episodes: Iterable[Episode]) -> int:
    """Write one or more episodes as a dataset, a few at a time, and return the number of time steps."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        writer = _Writer(folder, spec, Path(scratch))
        remaining = iter(episodes)
        while batch := list(itertools.islice(remaining, EPISODES_A_FILE)):
            writer.add_file(batch)
        writer.finish()
    return writer.frames


class _Writer:
    def __init__(self, folder: Path, spec: DatasetSpec, scratch: Path) -> None:
        self.folder, self.spec = folder, spec
        self.episodes = self.frames = 0
        self.tasks: dict[str, int] = {}
        self.totals = Totals(scratch)

    def add_file(self, batch: Sequence[Episode]) -> None:
        place = _place(self.episodes // EPISODES_A_FILE)
        tables, rows = zip(*(self._add(episode, place) for episode in batch), strict=True)
        with pq.ParquetWriter(ready(self.folder / _DATA_PATH.format(**place)), tables[0].schema) as file:
            for table in tables:
                file.write_table(table)
        pq.write_table(pa.Table.from_pylist(rows), ready(self.folder / _EPISODES_PATH.format(**place)))

    def finish(self) -> None:
        meta = self.folder / "meta"
        stats = self.totals.write(meta / "stats.json")
        (meta / "info.json").write_text(json.dumps(self._info(), indent=2))
        pq.write_table(_task_table(list(self.tasks)), meta / "tasks.parquet")
        _warn_of_constants(self.spec, stats)

    def _add(self, episode: Episode, place: Mapping[str, int]) -> tuple[pa.Table, dict[str, Any]]:
        """An episode's frames, and its row in the table of episodes."""
        task = self.tasks.setdefault(episode.instruction, len(self.tasks))
        columns, length = frame_columns(episode, self.spec, self.episodes, self.frames, task), len(episode.action)
        row: dict[str, Any] = {"episode_index": self.episodes, "tasks": [episode.instruction], "length": length}
        row |= {"dataset_from_index": self.frames, "dataset_to_index": self.frames + length}
        row |= _under("data", place) | _under("meta/episodes", place)
        videos = {self.spec.video_key(name): video for name, video in episode.videos.items()}
        stats = self.totals.add(columns, {key: video.histogram for key, video in videos.items()})
        for key, video in videos.items():
            row |= self._add_video(key, video, length)
        row |= {f"stats/{key}/{name}": value.tolist() for key, each in stats.items() for name, value in each.items()}
        self.episodes += 1
        self.frames += length
        return to_table(columns), row

    def _add_video(self, key: str, video: Recorded, length: int) -> dict[str, Any]:
        # A file for each episode keeps timestamps small: late in a long video float32 misses the reader's tolerance.
        place = _place(self.episodes)
        share(video.path, ready(self.folder / _VIDEO_PATH.format(video_key=key, **place)))
        return _under(f"videos/{key}", {**place, "from_timestamp": 0.0, "to_timestamp": length / self.spec.fps})

    def _info(self) -> dict[str, Any]:
        return {
            "codebase_version": "v3.0",
            "robot_type": self.spec.robot_type,
            "fps": self.spec.fps,
            "total_episodes": self.episodes,
            "total_frames": self.frames,
            "total_tasks": len(self.tasks),
            "splits": {"train": f"0:{self.episodes}"},
            "chunks_size": FILES_A_CHUNK,
            "data_files_size_in_mb": 100,
            "video_files_size_in_mb": 200,
            "data_path": _DATA_PATH,
            "video_path": _VIDEO_PATH if self.spec.cameras else None,
            "features": features(self.spec),
        }


def _task_table(instructions: Sequence[str]) -> pa.Table:
    """The reader takes a prompt from the pandas index. Without this metadata it would silently get a number."""
    columns = [
        {"name": name, "field_name": name, "pandas_type": kind, "numpy_type": dtype, "metadata": None}
        for name, kind, dtype in (("task_index", "int64", "int64"), ("task", "unicode", "object"))
    ]
    pandas = json.dumps({"index_columns": ["task"], "column_indexes": [], "columns": columns})
    return pa.table({"task_index": np.arange(len(instructions)), "task": instructions}, metadata={"pandas": pandas})


def _warn_of_constants(spec: DatasetSpec, stats: Mapping[str, Statistics]) -> None:
    still = dict.fromkeys(
        name
        for parts, names in ((spec.parts("state"), spec.state), (spec.parts("action"), spec.action))
        for key, part in parts.items()
        for name, spread in zip(names[part], stats[key]["q99"] - stats[key]["q01"], strict=True)
        if spread < NEAR_CONSTANT
    )
    if still:
        log.warning(
            "These channels hardly move in this dataset, so normalising them turns noise into full-scale input: %s.",
            ", ".join(still),
        )


def _place(number: int) -> dict[str, int]:
    return {"chunk_index": number // FILES_A_CHUNK, "file_index": number % FILES_A_CHUNK}


def _under(prefix: str, values: Mapping[str, Any]) -> dict[str, Any]:
    return {f"{prefix}/{name}": value for name, value in values.items()}

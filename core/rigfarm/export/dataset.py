"""What the versions of LeRobot's format share."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from rigfarm.model import Array

STATE, ACTION = "observation.state", "action"
_COUNTERS = ("frame_index", "episode_index", "index", "task_index")


@dataclass(frozen=True, kw_only=True)
class DatasetSpec:
    """What all the episodes have in common."""

    robot_type: str
    fps: int
    state: Sequence[str]
    """The channels' names."""
    action: Sequence[str]
    cameras: Mapping[str, tuple[int, int]]
    """Width and height, by name."""


class Recorded(NamedTuple):
    """An H.264 video of one episode, and the 3 x 256 counts of its red, green and blue values."""

    path: Path
    histogram: Array


@dataclass(frozen=True, kw_only=True)
class Episode:
    """Row t of `state`, and frame t of each video, is what was seen before row t of `action` was sent."""

    instruction: str
    state: Array
    action: Array
    videos: Mapping[str, Recorded]


def frame_columns(episode: Episode, fps: int, number: int, first_row: int, task: int) -> dict[str, Array]:
    """The table of an episode's frames."""
    frame = np.arange(len(episode.action), dtype=np.int64)[:, None]
    return {
        STATE: episode.state.astype(np.float32),
        ACTION: episode.action.astype(np.float32),
        "timestamp": (frame / fps).astype(np.float32),
        "frame_index": frame,
        "episode_index": np.full_like(frame, number),
        "index": frame + first_row,
        "task_index": np.full_like(frame, task),
    }


def to_table(columns: Mapping[str, Array]) -> pa.Table:
    """With no metadata: Hugging Face's would tie a file to one version of `datasets`."""
    return pa.table({key: _arrow(values) for key, values in columns.items()})


def features(spec: DatasetSpec) -> dict[str, dict[str, Any]]:
    """For `info.json`."""
    videos = {video_key(name): _video_feature(*size, spec.fps) for name, size in spec.cameras.items()}
    return table_features(spec) | videos


def table_features(spec: DatasetSpec) -> dict[str, dict[str, Any]]:
    """Those that are columns."""
    return {
        STATE: {"dtype": "float32", "shape": [len(spec.state)], "names": list(spec.state)},
        ACTION: {"dtype": "float32", "shape": [len(spec.action)], "names": list(spec.action)},
        "timestamp": {"dtype": "float32", "shape": [1], "names": None},
        **{name: {"dtype": "int64", "shape": [1], "names": None} for name in _COUNTERS},
    }


def _video_feature(width: int, height: int, fps: int) -> dict[str, Any]:
    video = {"height": height, "width": width, "codec": "h264", "pix_fmt": "yuv420p", "fps": fps, "channels": 3}
    info = {f"video.{name}": value for name, value in video.items()} | {"is_depth_map": False, "has_audio": False}
    return {"dtype": "video", "shape": [height, width, 3], "names": ["height", "width", "channels"], "info": info}


def _arrow(values: Array) -> pa.Array:
    """LeRobot stores a feature of one number as a scalar."""
    flat, width = pa.array(values.ravel()), values.shape[1]
    return flat if width == 1 else pa.FixedSizeListArray.from_arrays(flat, width)


def share(source: Path, target: Path) -> None:
    """A hard link takes no room, and unlike a symbolic one it survives moving the dataset."""
    try:
        target.hardlink_to(source)
    except OSError:
        shutil.copyfile(source, target)


def video_key(camera: str) -> str:
    """A camera's feature."""
    return f"observation.images.{camera}"


def ready(path: Path) -> Path:
    """A file's path, with its folder made."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return path

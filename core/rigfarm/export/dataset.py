"""What the versions of LeRobot's format share."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa

from rigfarm.errors import InputError
from rigfarm.model import Array, Keys, Rig

_COUNTERS = ("frame_index", "episode_index", "index", "task_index")


@dataclass(frozen=True, kw_only=True)
class DatasetSpec:
    """What all the episodes have in common."""

    robot_type: str | None
    fps: int
    state: Sequence[str]
    """The channels' names."""
    action: Sequence[str]
    cameras: Mapping[str, tuple[int, int]]
    """Width and height, by name."""
    keys: Keys = field(default_factory=Keys)

    def video_key(self, camera: str) -> str:
        """A camera's feature."""
        return self.keys.cameras.get(camera, f"observation.images.{camera}")

    def parts(self, table: Literal["state", "action"]) -> dict[str, slice]:
        """The features that hold the state or the action, each with its channels."""
        given, channels = getattr(self.keys, table), len(getattr(self, table))
        widths = {given: channels} if isinstance(given, str) else given
        if sum(widths.values()) != channels:
            raise InputError(f"The rig's dataset.{table} takes {sum(widths.values())} channels, but it has {channels}.")
        return {
            key: slice(end - widths[key], end) for key, end in zip(widths, accumulate(widths.values()), strict=True)
        }


def spec_of(rig: Rig, cameras: Mapping[str, tuple[int, int]]) -> DatasetSpec:
    """That of a rig's episodes, with videos of these sizes."""
    return DatasetSpec(
        robot_type=rig.name if rig.dataset.robot_type == "" else rig.dataset.robot_type,
        fps=rig.rate,
        state=[channel.name for channel in rig.state_channels],
        action=[channel.name for channel in rig.action_channels],
        cameras=cameras,
        keys=rig.dataset,
    )


class Recorded(NamedTuple):
    """A video of one episode, and the 3 x 256 counts of its red, green and blue values."""

    path: Path
    histogram: Array


@dataclass(frozen=True, kw_only=True)
class Episode:
    """Row t of `state`, and frame t of each video, is what was seen before row t of `action` was sent."""

    instruction: str
    state: Array
    action: Array
    videos: Mapping[str, Recorded]


def frame_columns(episode: Episode, spec: DatasetSpec, number: int, first_row: int, task: int) -> dict[str, Array]:
    """The table of an episode's frames."""
    frame = np.arange(len(episode.action), dtype=np.int64)[:, None]
    action = episode.action.astype(np.float64)
    for name in set(spec.keys.deltas) & set(spec.state) & set(spec.action):
        action[:, spec.action.index(name)] -= episode.state[:, spec.state.index(name)]
    columns = {
        **{key: episode.state[:, part] for key, part in spec.parts("state").items()},
        **{key: action[:, part] for key, part in spec.parts("action").items()},
        "timestamp": frame / spec.fps,
        "frame_index": frame,
        "episode_index": np.full_like(frame, number),
        "index": frame + first_row,
        "task_index": np.full_like(frame, task),
    }
    return {key: columns[key].astype(feature["dtype"]) for key, feature in table_features(spec).items()}


def to_table(columns: Mapping[str, Array]) -> pa.Table:
    """With no metadata: Hugging Face's would tie a file to one version of `datasets`."""
    return pa.table({key: _arrow(values) for key, values in columns.items()})


def features(spec: DatasetSpec) -> dict[str, dict[str, Any]]:
    """For `info.json`."""
    videos = {spec.video_key(name): _video_feature(*size, spec) for name, size in spec.cameras.items()}
    return table_features(spec) | _as_declared(videos, spec)


def table_features(spec: DatasetSpec) -> dict[str, dict[str, Any]]:
    """Those that are columns."""
    names = {key: spec.state[part] for key, part in spec.parts("state").items()}
    names |= {key: spec.action[part] for key, part in spec.parts("action").items()}
    usual: dict[str, dict[str, Any]] = {
        **{key: {"dtype": "float32", "shape": [len(own)], "names": list(own)} for key, own in names.items()},
        "timestamp": {"dtype": "float32", "shape": [1], "names": None},
        **{name: {"dtype": "int64", "shape": [1], "names": None} for name in _COUNTERS},
    }
    return _as_declared(usual, spec)


def _as_declared(usual: Mapping[str, dict[str, Any]], spec: DatasetSpec) -> dict[str, dict[str, Any]]:
    """With what another dataset says of the same features, as far as that is true of ours."""
    features = {}
    for key, ours in usual.items():
        theirs = dict(spec.keys.declared.get(key, {}))
        shape, dtype = theirs.pop("shape", None), theirs.pop("dtype", None)
        features[key] = ours | theirs
        if ours["dtype"] == "video" and isinstance(shape, list) and shape[:1] == [3]:
            features[key]["shape"] = [3, *ours["shape"][:2]]
        if (ours["dtype"], dtype) == ("float32", "float64"):
            features[key]["dtype"] = dtype
    return features


def _video_feature(width: int, height: int, spec: DatasetSpec) -> dict[str, Any]:
    video = {"height": height, "width": width, "codec": spec.keys.codec, "pix_fmt": "yuv420p"}
    video |= {"fps": spec.fps, "channels": 3}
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


def ready(path: Path) -> Path:
    """A file's path, with its folder made."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return path

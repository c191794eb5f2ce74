"""A dataset's `meta/info.json`, and which of its features are the state, the action and the cameras."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from rigfarm.errors import InputError
from rigfarm.model import read_json, validate
from rigfarm_sources.sizes import MAX_TABLE_BYTES

INFO = Path("meta", "info.json")
COUNTERS = ("timestamp", "frame_index", "episode_index", "index", "task_index")
STATES = ("observation.state", "state", "observation.qpos", "observations.state", "observation.proprio", "qpos")
ACTIONS = ("action", "actions")
POSITIONS = re.compile("joint|qpos|arm|gripper|hand|left|right")
OTHERS = re.compile(r"vel|effort|torque|force|current|speed|(?<![a-z])(ee|eef|tcp|pose|end|cartesian|camera)(?![a-z])")
CAMERA_PREFIX = re.compile(r"^(observations?[._])?((images?|rgb)[._])*")
MAX_NAMES_DEPTH = 4


class Feature(BaseModel):
    """A column or a video. What it says of types, sizes and codecs is often wrong, so the files decide those."""

    model_config = ConfigDict(extra="allow")

    dtype: str
    shape: list[int] = []
    names: Any = None
    info: Mapping[str, Any] | None = None

    @property
    def width(self) -> int:
        """How many numbers it has in a frame."""
        return math.prod(self.shape)

    @property
    def is_picture(self) -> bool:
        """Whether it comes from a camera."""
        return self.dtype in ("video", "image")

    def flat_names(self) -> list[str]:
        """Its columns' names, whether they are listed, nested, or under a key such as `motors`."""
        return list(_flattened(self.names, MAX_NAMES_DEPTH))


class Info(BaseModel):
    """The keys that matter here."""

    version: str | float | None = Field(default=None, validation_alias=AliasChoices("codebase_version", "version"))
    fps: float = Field(gt=0, le=500)
    robot_type: str | None = None
    features: Mapping[str, Feature]
    chunks_size: int = Field(default=1000, gt=0)
    data_path: str | None = None
    video_path: str | None = None


def read_info(root: Path) -> Info:
    """Of the dataset at `root`."""
    content = read_json(root / INFO, MAX_TABLE_BYTES)
    version = content.get("codebase_version", content.get("version")) if isinstance(content, dict) else None
    if version is not None and not re.match(r"v?[23]\b", str(version)):
        raise InputError(f'{root / INFO}: codebase_version: "{version!s:.20}" is not read. Choices: v2.0, v2.1, v3.0.')
    return validate(Info, content, root / INFO)


def state_keys(info: Info, root: Path) -> list[str]:
    """The feature that holds the joints, or those that they are spread over."""
    numeric = _numeric(info)
    parts = _parts([key for key in numeric if "action" not in key.lower()])
    whole = [key for key in STATES if key in numeric][:1]
    if whole and any("joint" in key for key in parts) and not _names_joints(info.features[whole[0]]):
        # Beside features of joints, a state of unnamed or other numbers is as a rule the tool's pose.
        same_width = info.features[whole[0]].width == sum(info.features[key].width for key in parts)
        return whole if same_width and not info.features[whole[0]].flat_names() else parts
    if not (whole or parts):
        raise InputError(
            f"{root / INFO}: features: none holds joints. Expected observation.state, but there are: "
            f"{', '.join(numeric) or 'no numbers'}."
        )
    return whole or parts


def action_keys(info: Info) -> list[str]:
    """The same for what the joints were told."""
    numeric = _numeric(info)
    return [key for key in ACTIONS if key in numeric][:1] or _parts([key for key in numeric if "action" in key.lower()])


def camera_keys(info: Info) -> dict[str, str]:
    """The features of colour cameras, by their short names."""
    keys = [key for key, feature in info.features.items() if feature.is_picture and not _is_depth(key, feature)]
    short = {CAMERA_PREFIX.sub("", key) or key: key for key in keys}
    return short if len(short) == len(keys) else {key: key for key in keys}


def column_names(info: Info, keys: Sequence[str], widths: Sequence[int]) -> list[str] | None:
    """A name for each column of these features side by side; None where a lone feature has none."""
    names: list[str] = []
    for key, width in zip(keys, widths, strict=True):
        own = info.features[key].flat_names()
        if len(keys) == 1:
            return own if len(own) == width else None
        stem = key.removeprefix("observation.").removeprefix("state.").removeprefix("action.")
        names += [f"{stem}.{name}" for name in (own if len(own) == width else range(width))]
    return names or None


def _numeric(info: Info) -> list[str]:
    numbers = ("float", "int", "uint", "double")
    return [key for key, each in info.features.items() if each.dtype.startswith(numbers) and key not in COUNTERS]


def _parts(keys: Sequence[str]) -> list[str]:
    return [key for key in keys if POSITIONS.search(key.lower()) and not OTHERS.search(key.lower())]


def _names_joints(feature: Feature) -> bool:
    names = [name.lower() for name in feature.flat_names()]
    return len(names) == feature.width and not any(re.search(r"(?<![a-z])[xyz]$", name) for name in names)


def _is_depth(key: str, feature: Feature) -> bool:
    marks = feature.info or {}
    return bool(marks.get("is_depth_map") or marks.get("video.is_depth_map") or "depth" in key.lower())


def _flattened(names: Any, depth: int) -> Iterator[str]:
    if isinstance(names, str):
        yield names
    elif depth and isinstance(names, dict) and all(isinstance(place, int) for place in names.values()):
        yield from sorted(names, key=names.__getitem__)
    elif depth and isinstance(names, list | dict):
        for each in names.values() if isinstance(names, dict) else names:
            yield from _flattened(each, depth - 1)

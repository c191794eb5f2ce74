"""DataFarm's episode folder: `puppet_state.json`, and a video for each camera."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from pydantic import BaseModel, Field

from rigfarm.errors import InputError
from rigfarm.model import Log, RecordedCamera, Recording, Rig, decode, read_json, read_text, validate
from rigfarm_sources.episodes import Shortened, choose, common_length
from rigfarm_sources.globs import numeric_order
from rigfarm_sources.intrinsics import intrinsics_in
from rigfarm_sources.sizes import MAX_TABLE_BYTES
from rigfarm_sources.video import Video

STATES, CAMERAS, QUALITY, REQUEST = "puppet_state.json", "camera_parameters.json", "quality.json", "request.txt"
SIDES = ("left", "right")
USUAL_RATE = 30
M = TypeVar("M", bound=BaseModel)


class _Arm(BaseModel):
    position: list[float]


class _Frame(BaseModel):
    """Its timestamps are not read: they have been seen rounded until all are the same."""

    left: _Arm | None = None
    right: _Arm | None = None


class _States(BaseModel):
    frames: list[_Frame] = Field(min_length=1)
    joint_names: list[str] | None = None


class _Camera(BaseModel):
    camera_info: Mapping[str, Any] | None = None


class _Cameras(BaseModel):
    cameras: Mapping[str, _Camera | None] = {}


class _Quality(BaseModel):
    fps: float | None = None


class DataFarmSource:
    """Reads an episode's folder, a file in it, or the folder above one or more."""

    name = "datafarm"

    def reads(self, path: Path) -> bool:
        """Whether there is a `puppet_state.json`."""
        return bool(_folders(path))

    def read(self, path: Path, rig: Rig, episode: int | None = None) -> Recording:
        """The recording, in metres and radians."""
        if not (folders := _folders(path)):
            raise InputError(f"{path}: holds no {STATES}.")
        episode = choose(path, episode, range(len(folders)))
        folder = folders[episode]
        names, state = _state(folder / STATES)
        lenses = _optional(_Cameras, folder / CAMERAS).cameras
        # Other videos, such as a mosaic of the views, may lie beside the cameras'.
        files = [file for file in sorted(folder.glob("*.mp4")) if file.stem.startswith("cam") or file.stem in lenses]
        videos = {file: Video(file, str(folder), masks=False) for file in files}
        length, notices = common_length(len(state), videos)
        absent = sorted(set(lenses) - {file.stem for file in files})
        notices += tuple(f'The camera "{name}" is left out, as there is no {name}.mp4.' for name in absent)
        request = next(
            (each / REQUEST for each in (folder, folder.absolute().parent) if (each / REQUEST).is_file()), None
        )
        log = Log(
            path=folder,
            state=state[:length],
            state_names=names,
            cameras={file.stem: _camera(video, length, lenses.get(file.stem), file) for file, video in videos.items()},
            fps=_optional(_Quality, folder / QUALITY).fps or USUAL_RATE,
            instruction=read_text(request, 1 << 20).strip() if request else None,
            episode=episode,
            episodes=tuple(range(len(folders))),
            notices=notices,
        )
        return decode(log, rig)


def _folders(path: Path) -> list[Path]:
    if path.is_file():
        return [path.parent] if path.suffix.lower() in (".json", ".mp4") and (path.parent / STATES).is_file() else []
    if (path / STATES).is_file():
        return [path]
    return sorted((file.parent for file in path.glob(f"*/{STATES}")), key=numeric_order)


def _optional(kind: type[M], path: Path) -> M:
    return validate(kind, read_json(path, MAX_TABLE_BYTES), path) if path.is_file() else kind()


def _state(path: Path) -> tuple[list[str] | None, np.ndarray]:
    states = validate(_States, read_json(path, MAX_TABLE_BYTES), path)
    widths = {side: len(arm.position) for side in SIDES if (arm := getattr(states.frames[0], side))}
    rows = []
    for number, frame in enumerate(states.frames):
        for side, width in (widths or {SIDES[0]: 1}).items():
            if not (arm := getattr(frame, side)) or len(arm.position) != width:
                raise InputError(f"{path}: frames.{number}.{side}.position: expected a value for each joint.")
        rows.append([value for side in widths for value in getattr(frame, side).position])
    names = [f"{side}_{name}" for side in widths for name in states.joint_names or ()]
    return names if len(names) == len(rows[0]) else None, np.array(rows)


def _camera(video: Video, length: int, lens: _Camera | None, file: Path) -> RecordedCamera:
    images = Shortened(video, length)
    if not (lens and lens.camera_info):
        return RecordedCamera(images=images)
    try:
        K, distortion = intrinsics_in(lens.camera_info, file.with_name(CAMERAS), video.size)
    except InputError as error:
        raise InputError(f"{file.parent}: cameras.{file.stem}.camera_info: {error}") from error
    return RecordedCamera(images=images, K=K, distortion=distortion)

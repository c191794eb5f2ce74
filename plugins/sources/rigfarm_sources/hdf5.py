"""ALOHA's layout: a file for each episode, with the pictures in it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import Array, Floats, Keys, Log, RecordedCamera, Recording, Rig, decode
from rigfarm_sources.episodes import Shortened, choose, common_length
from rigfarm_sources.hdf5_files import attribute, check_chunks, episode_files, opened
from rigfarm_sources.image_files import decode_image
from rigfarm_sources.sizes import MAX_IMAGE_BYTES, check_size, check_table

STATE, ACTION, IMAGES = "observations/qpos", "action", "observations/images"


class Hdf5Source:
    """Reads an `episode_<n>.hdf5`, or a folder of them."""

    name = "hdf5"

    def reads(self, path: Path) -> bool:
        """Whether it has ALOHA's `observations`. A damaged file is claimed too, so that `read` can say so."""
        if not (files := episode_files(path)):
            return False
        try:
            with opened(next(iter(files.values()))) as file:
                return "observations" in file
        except InputError:
            return True

    def read(self, path: Path, rig: Rig, episode: int | None = None) -> Recording:
        """The recording, in metres and radians."""
        files = episode_files(path)
        episode = choose(path, episode, sorted(files))
        path = files[episode]
        with opened(path) as file:
            state, action = _table(file, STATE, path), _table(file, ACTION, path) if ACTION in file else None
            if not hasattr(images := file.get(IMAGES), "keys"):
                raise InputError(f"{path}: no group {IMAGES}, and calibration needs a camera.")
            cameras = {name: _Pictures(path, f"{IMAGES}/{name}", images[name]) for name in images}
            rate, instruction = attribute(file, "fps", "frame_rate"), attribute(file, "instruction", "task")
        length, notices = common_length(len(state), {path / IMAGES / name: each for name, each in cameras.items()})
        if not isinstance(rate, int | float):
            rate = rig.rate
            notices += (f"The file does not give its rate, so it is taken to be the rig's `rate`, {rate} a second.",)
        log = Log(
            path=path,
            state=state[:length],
            action=action[:length] if action is not None and len(action) == len(state) else action,
            cameras={name: RecordedCamera(images=Shortened(each, length)) for name, each in cameras.items()},
            fps=rate,
            keys=Keys(cameras={name: "observation.images." + re.sub(r"[^\w\-. ]", "_", name)[:64] for name in cameras}),
            gripper=(0, 1),
            instruction=instruction if isinstance(instruction, str) else None,
            episode=episode,
            episodes=tuple(sorted(files)),
            notices=notices,
        )
        return decode(log, rig)


class _Pictures:
    """One camera's dataset: frames as they are, or each as a JPEG in a row."""

    def __init__(self, path: Path, key: str, frames: Any) -> None:
        self._path, self._key = path, key
        shape: tuple[int, ...] = getattr(frames, "shape", None) or (0,)
        self._packed = len(shape) <= 2
        self._planar = len(shape) == 4 and shape[1] == 3 != shape[3]
        self._length = shape[0]
        plain = len(shape) == 4 and (self._planar or shape[3] in (3, 4)) and frames.dtype == np.uint8
        if not self._length or not (self._packed or plain):
            raise InputError(f"{path}: {key}: expected frames x height x width x 3 bytes, or a JPEG in each row.")
        check_table(f"{path}: {key}", self._length, 0)
        check_chunks(frames, f"{path}: {key}")
        if self._packed and frames.nbytes // self._length > MAX_IMAGE_BYTES:
            raise InputError(f"{path}: {key}: a frame is larger than the limit of {MAX_IMAGE_BYTES >> 20} MiB.")
        if self._packed:
            height, width = decode_image(bytes(frames[0]), path / key).shape[:2]
        else:
            height, width = shape[2:] if self._planar else shape[1:3]
        self._size = width, height
        check_size(path / key, self._size)

    def __len__(self) -> int:
        return int(self._length)

    def label(self, index: int) -> str:
        return f"frame {index}"

    def read(self, indices: Sequence[int]) -> Iterator[Array]:
        with opened(self._path) as file:
            for index in indices:
                frame = file[self._key][index]
                if self._packed:
                    # ALOHA hands RGB to OpenCV's encoder, which takes it for BGR.
                    frame = decode_image(bytes(frame), self._path / self._key / str(index), self._size)[..., ::-1]
                yield np.ascontiguousarray(frame.transpose(1, 2, 0) if self._planar else frame[..., :3])


def _table(file: Any, key: str, path: Path) -> Floats:
    table = file.get(key)
    if getattr(table, "ndim", 0) != 2 or table.dtype.kind not in "fiu":
        raise InputError(f"{path}: {key}: expected a table of numbers, with a row for each frame.")
    check_table(f"{path}: {key}", len(table), table.size)
    check_chunks(table, f"{path}: {key}")
    return np.asarray(table, dtype=np.float64)

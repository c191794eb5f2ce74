"""The RGB stream of a VRS file, through `projectaria-tools`."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import Array
from rigfarm_sources.sizes import check_size

INSTALL = "pip install 'rigfarm[aria]'"
MAGIC = b"VisionRe"
RGB_STREAM = "214-1"


class Vrs:
    """Frames as the sensor lies."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            if file.read(len(MAGIC)) != MAGIC:
                raise InputError(f"{path}: damaged, or no VRS file. Copy it again.")
        try:
            from projectaria_tools.core import data_provider, sensor_data, stream_id
        except ImportError as error:
            raise InputError(
                f"{path}: reading VRS needs projectaria-tools: {INSTALL}. Or give a video from Aria's vrs_to_mp4."
            ) from error
        self._stream = stream_id.StreamId(RGB_STREAM)
        with self._reading():
            self._provider: Any = data_provider.create_vrs_data_provider(str(path.resolve()))
            if self._provider is None or RGB_STREAM not in map(str, self._provider.get_all_streams()):
                raise InputError(f"{path}: cut off, or without the RGB stream ({RGB_STREAM}). Record with RGB on.")
            nanoseconds = self._provider.get_timestamps_ns(self._stream, sensor_data.TimeDomain.DEVICE_TIME)
            configuration = self._provider.get_image_configuration(self._stream)
            self.calibration: str | None = self._provider.get_file_tags().get("calib_json")
        self.stamps = np.array(nanoseconds, dtype=np.float64) * 1e-9
        self.size: tuple[int, int] = configuration.image_width, configuration.image_height
        check_size(path, self.size)

    def __len__(self) -> int:
        return len(self.stamps)

    def label(self, index: int) -> str:
        """The frame's number, from 0."""
        return f"frame {index}"

    def read(self, indices: Sequence[int]) -> Iterator[Array]:
        """RGB bytes."""
        for index in indices:
            with self._reading():
                image = self._provider.get_image_data_by_index(self._stream, index)[0]
                frame = np.array(image.to_numpy_array()) if image.is_valid() else None
            if frame is None or frame.shape != (*self.size[::-1], 3):
                raise InputError(f"{self._path}: frame {index} is damaged, or no RGB picture. Copy the file again.")
            yield frame

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """The library logs from C++ to both streams, and stdout is for a command's result."""
        sys.stdout.flush()
        kept = {number: os.dup(number) for number in (1, 2)}
        try:
            with Path(os.devnull).open("wb") as nowhere:
                for number in kept:
                    os.dup2(nowhere.fileno(), number)
                yield
        except (RuntimeError, ValueError, IndexError) as error:
            raise InputError(f"{self._path}: cut off or damaged ({str(error)[:120]!r}). Copy it again.") from error
        finally:
            for number, copy in kept.items():
                os.dup2(copy, number)
                os.close(copy)

"""The RGB camera's lens and place on the glasses, from MPS's online calibration or from the factory's."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PositiveInt

from rigfarm.errors import InputError
from rigfarm.model import Floats, Vec3, matrices, poses_at, read_text, validate
from rigfarm_sources.aria.lens import Fisheye

RGB = "camera-rgb"
MAX_BYTES = 512 << 20
FULL, BINNED, MARGIN = 2880, 1408, 32
"""The first generation films with its whole sensor, or cuts a margin from it and halves the rest."""


class _Entry(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class _Projection(_Entry):
    Name: Literal["FisheyeRadTanThinPrism", "Fisheye624"]
    Params: Annotated[list[float], Field(min_length=15, max_length=15)]


class _Pose(_Entry):
    Translation: Vec3
    UnitQuaternion: tuple[float, Vec3]


class _Camera(_Entry):
    Projection: _Projection
    T_Device_Camera: _Pose
    TimeOffsetSec_Device_Camera: Annotated[float, Field(gt=-1, lt=1)] = 0.0
    ImageSizes: tuple[PositiveInt, PositiveInt] | None = None
    tracking_timestamp_us: float = 0.0

    @property
    def pose(self) -> list[float]:
        w, xyz = self.T_Device_Camera.UnitQuaternion
        return [*self.T_Device_Camera.Translation, w, *xyz]


@dataclass(frozen=True)
class Calibration:
    """One record, or many over time."""

    path: Path
    records: list[_Camera]

    @property
    def times(self) -> Floats:
        """Seconds on the device's clock."""
        return np.array([each.tracking_timestamp_us for each in self.records]) * 1e-6

    def device_from_sensor(self, times: Floats) -> Floats:
        """Times x 4 x 4. The frame of the glasses bends as they are worn."""
        return poses_at(times, self.times, matrices([each.pose for each in self.records]))

    def exposure_times(self, stamps: Floats) -> Floats:
        """When the frames with these stamps were taken."""
        return stamps - np.interp(stamps, self.times, [each.TimeOffsetSec_Device_Camera for each in self.records])

    def lens(self, time: float, size: tuple[int, int]) -> Fisheye:
        """The lens as it was nearest to a time, for frames of this width and height."""
        record = self.records[int(np.abs(self.times - time).argmin())]
        parameters = np.array(record.Projection.Params)
        # Older files give no size, but the lens is near the middle of the picture.
        sizes = [record.ImageSizes] if record.ImageSizes else [(FULL, FULL), (BINNED, BINNED), size]
        own = next((each for each in sizes if np.abs(parameters[1:3] / each - 0.5).max() < 0.05), None)
        if own and size[0] <= own[0] and abs(size[0] * own[1] / own[0] - size[1]) < 1:
            if own != (FULL, FULL) or FULL // round(FULL / size[0]) == size[0]:
                return Fisheye(parameters, own).resized(size)
            if BINNED // max(round(BINNED / size[0]), 1) == size[0]:
                return Fisheye(parameters, own).resized(size, MARGIN)
        raise InputError(
            f"{self.path}: {RGB}: a lens centred at ({parameters[1]:.0f}, {parameters[2]:.0f}) does not suit frames of "
            f"{size[0]}x{size[1]}. Export the video uncropped, at the size that was recorded or that divided by 2, 3..."
        )


def read_calibration(path: Path, text: str | None = None) -> Calibration:
    """A `.jsonl` with a record a line, or one JSON object. `text` is the latter where it is stored in another file."""
    text = read_text(path, MAX_BYTES) if text is None else text
    lines = dict(enumerate(text.split("\n"), 1)) if path.suffix.lower() == ".jsonl" else {0: text}
    cameras = [_camera(f"{path}: line {n}" if n else str(path), line) for n, line in lines.items() if line.strip()]
    records = {each.tracking_timestamp_us: each for each in cameras if each}
    if not records:
        raise InputError(f'{path}: CameraCalibrations: none has the Label "{RGB}". Record with the RGB camera on.')
    return Calibration(path, [records[time] for time in sorted(records)])


def _camera(where: str, text: str) -> _Camera | None:
    try:
        record: Any = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where}: cut off, or not JSON. Copy it again.") from error
    cameras = record.get("CameraCalibrations") if isinstance(record, dict) else None
    if not isinstance(cameras, list):
        raise InputError(f"{where}: CameraCalibrations: missing, or no list.")
    for index, entry in enumerate(cameras):
        if isinstance(entry, dict) and entry.get("Label") == RGB:
            sizes, config = record.get("ImageSizes"), entry.get("ConfigData")
            size = sizes[index] if isinstance(sizes, list) and index < len(sizes) else None
            if isinstance(config, dict) and "ImageWidth" in config:
                size = config["ImageWidth"], config.get("ImageHeight")
            more = {"ImageSizes": size, "tracking_timestamp_us": record.get("tracking_timestamp_us", 0)}
            camera = validate(_Camera, entry | more, f"{where}: {RGB}")
            if abs(np.linalg.norm(camera.pose[3:]) - 1) > 0.01 or camera.Projection.Params[0] <= 0:
                raise InputError(f"{where}: {RGB}: expected a UnitQuaternion of length 1, and a focal length above 0.")
            return camera
    return None

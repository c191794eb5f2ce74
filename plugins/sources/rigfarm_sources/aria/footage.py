"""The RGB camera's frames and their times, from a VRS file or an exported video."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import Array, Floats, Frames
from rigfarm_sources.aria.columns import Columns
from rigfarm_sources.aria.files import VRS
from rigfarm_sources.aria.vrs import Vrs
from rigfarm_sources.episodes import MAX_PERSON_FRAMES, SPARE_FRAMES
from rigfarm_sources.video import Video

EXPORTERS_TIMES, OWN_TIMES = "mp4_to_vrs_time_ns.csv", "timestamps.csv"


@dataclass(frozen=True, kw_only=True)
class Footage:
    """Fisheye frames."""

    path: Path
    frames: Frames
    size: tuple[int, int]
    stamps: Floats
    """Seconds on the device's clock."""
    turned: bool
    """Whether the frames were turned upright as they were exported."""
    factory_calibration: str | None = None
    notices: tuple[str, ...] = ()

    def steady(self, usable: Array) -> tuple[Array, float]:
        """Which of the usable frames to show at each tick of a steady clock, and its rate. A gap repeats a frame."""
        stamps, first = np.unique(self.stamps[usable], return_index=True)
        steps = np.diff(stamps)
        ticks = np.maximum(np.round(steps / np.quantile(steps, 0.5, method="lower")), 1)
        if ticks.sum() >= MAX_PERSON_FRAMES:
            raise InputError(f"{self.path}: over the limit of {MAX_PERSON_FRAMES} frames. Cut it into tasks.")
        rate = float(ticks.sum() / steps.sum())
        chosen = np.repeat(np.flatnonzero(usable)[first], [*ticks.astype(int), 1])
        return chosen, float(round(rate)) if abs(round(rate) / rate - 1) < 0.005 else rate


def read_footage(path: Path) -> Footage:
    """Aria's `vrs_to_mp4` turns the frames and leaves their times. Any other export must bring a table of them."""
    if path.suffix.lower() == VRS:
        vrs = Vrs(path)
        return Footage(
            path=path, frames=vrs, size=vrs.size, stamps=vrs.stamps, turned=False, factory_calibration=vrs.calibration
        )
    video = Video(path, "Aria's video", masks=False, exact=True)
    origin, nanoseconds, turned = _times(path, video.description)
    counts = f"it has {len(video)} frames, and {origin} has times for {len(nanoseconds)}"
    # The exporter's times count from the first frame. A table from elsewhere may lack any row.
    if abs(len(video) - len(nanoseconds)) > SPARE_FRAMES * turned:
        raise InputError(f"{path}: the frame counts differ: {counts}. Export it again, and do not cut it.")
    for frame in np.flatnonzero(np.diff(nanoseconds) < 0)[:1]:
        raise InputError(f"{path}: in {origin}, the time of frame {frame + 1} is before that of frame {frame}.")
    notices = (f"The video's frame counts differ: {counts}. The end is trimmed.",) * (len(video) != len(nanoseconds))
    if not turned:
        notices += (f"The frames' times are from {origin}, so the frames are taken to lie as the sensor does.",)
    stamps = nanoseconds[: len(video)] * 1e-9
    return Footage(path=path, frames=video, size=video.size, stamps=stamps, turned=turned, notices=notices)


def _times(path: Path, description: str) -> tuple[str, Floats, bool]:
    """Where the times are, they in nanoseconds, and whether `vrs_to_mp4` wrote them."""
    try:
        listed = np.array(json.loads(description), dtype=np.float64)
        if listed.ndim == 1 and len(listed) and np.isfinite(listed).all():
            return "its description tag", listed, True
    except (ValueError, TypeError, RecursionError, OverflowError):
        pass
    for name in (f"{path.stem}.{OWN_TIMES}", OWN_TIMES, EXPORTERS_TIMES):
        if (table := path.with_name(name)).is_file():
            turned = name == EXPORTERS_TIMES
            return name, Columns(table).numbers(["vrs_device_time_ns" if turned else "timestamp_ns"])[:, 0], turned
    raise InputError(
        f"{path}: its frames have no times on the device's clock, so they cannot be paired with poses. Export it with "
        f"Aria's vrs_to_mp4, or put a {OWN_TIMES} beside it, with the column timestamp_ns and a row for each frame."
    )

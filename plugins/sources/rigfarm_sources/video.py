"""Frames in a video, counted and never timed: recorders' clocks are often wrong."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import Array
from rigfarm_sources.sizes import check_size

if TYPE_CHECKING:
    from av import VideoFrame
    from av.container import InputContainer

# FFmpeg goes by content, and would follow a playlist under a video's name to other files and hosts.
CONTAINERS = "mov,mp4,matroska,webm,avi"
MAX_FRAMES = 2_000_000
WORTH_SEEKING = 8
"""Frames. A seek that skips fewer costs more than decoding them."""


@dataclass(frozen=True)
class _Index:
    size: tuple[int, int]
    codec: str
    length: int
    stamps: Array | None
    """Each frame's time in the stream's ticks; None where they do not tell the frames apart."""
    keys: Array
    """The frames at which decoding can start."""
    tick: float
    rate: float | None
    description: str


class Video:
    """One video file, or the part of it from `seconds[0]` up to `seconds[1]`.

    FFmpeg's quick way to RGB darkens by one level. `exact` is slower and does not, for frames that are encoded again.
    """

    def __init__(
        self, path: Path, origin: str, masks: bool, seconds: tuple[float, float] | None = None, exact: bool = False
    ) -> None:
        if not path.is_file():
            raise InputError(f"{path}: missing. Copy it again.")
        self._path, self._origin, self._masks, self._exact = path, origin, masks, exact
        status = path.stat()
        index = self._index = _indexed(path, status.st_mtime_ns, status.st_size)
        self.size, self.codec, self.rate = index.size, index.codec, index.rate
        self.description = index.description
        self._first, self._end = 0, index.length
        if seconds:
            if index.stamps is None:
                raise InputError(f"{path}: its frames have no times, so its episodes cannot be told apart.")
            times = (index.stamps - index.stamps[0]) * index.tick
            half = float(np.median(np.diff(times))) / 2 if len(times) > 1 else 1e-3
            self._first, self._end = np.searchsorted(times, np.subtract(seconds, half)).tolist()

    def __len__(self) -> int:
        return max(self._end - self._first, 0)

    def label(self, index: int) -> str:
        """The frame's number, from 0."""
        return f"frame {index}"

    def read(self, indices: Sequence[int]) -> Iterator[Array]:
        """RGB bytes, or booleans for masks."""
        from av.video.reformatter import Interpolation

        way = (
            Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT if self._exact else None
        )
        try:
            for frame in self._decode([self._first + int(index) for index in indices]):
                rgb = frame.to_ndarray(format="rgb24", width=self.size[0], height=self.size[1], interpolation=way)
                yield rgb.max(axis=2) > 127 if self._masks else rgb
        except InputError as error:
            raise InputError(f"{self._origin}: {error}") from error

    def _decode(self, indices: Sequence[int]) -> Iterator["VideoFrame"]:
        stamps, keys = self._index.stamps, self._index.keys
        with _opened(self._path) as container:
            stream = container.streams.video[0]
            stream.thread_type = "AUTO"
            frames, frame, reached = container.decode(stream), None, -1
            for index in indices:
                # The one before the nearest, since a container may seek by the time of decoding and so land late.
                earlier = keys[keys <= index][-2:]
                if stamps is not None and len(earlier) and earlier[0] > reached + WORTH_SEEKING:
                    container.seek(int(stamps[earlier[0]]), stream=stream)
                    frames = container.decode(stream)
                while reached < index:
                    frame = next(frames, None)
                    stamp = frame.pts if frame else None
                    reached = reached + 1 if stamps is None or stamp is None else int(np.searchsorted(stamps, stamp))
                    if frame is None or reached > index:
                        raise InputError(f"{self._path}: cut off or damaged at frame {index} of {self._index.length}.")
                assert frame is not None
                yield frame


@lru_cache(maxsize=16)
def _indexed(path: Path, modified: int, size: int) -> _Index:
    """Kept, since one file may hold hundreds of episodes."""
    with _opened(path) as container:
        stream = container.streams.video[0]
        check_size(path, (stream.width, stream.height))
        demuxed = islice(container.demux(stream), MAX_FRAMES + 1)
        packets = [(p.pts, p.is_keyframe, p.is_discard, p.is_corrupt) for p in demuxed if p.size]
        if len(packets) > MAX_FRAMES:
            raise InputError(f"{path}: more than the limit of {MAX_FRAMES:,} frames. Give a part of it.")
        # An AVI counts the frames that its recorder dropped, which have no packet, and gives no true times.
        avi = container.format.name == "avi"
        whole = sum(not corrupt for *_, corrupt in packets)
        if whole < max(0 if avi else stream.frames, len(packets), 1):
            raise InputError(f"{path}: cut off after {whole} frames. Copy it again.")
        shown = [(stamp, key) for stamp, key, discarded, _ in packets if not discarded]
        distinct = sorted({stamp for stamp, _ in shown if stamp is not None})
        stamps = np.array(distinct) if distinct and len(distinct) == len(shown) and not avi else None
        keys = np.searchsorted(distinct, sorted(stamp for stamp, key in shown if key and stamp is not None))
        codec, tick = stream.codec_context.codec.canonical_name, float(stream.time_base or 0)
        rate = float(stream.average_rate) if stream.average_rate else None
        description = {key.lower(): text for key, text in container.metadata.items()}.get("description", "")
        return _Index((stream.width, stream.height), codec, len(shown), stamps, keys, tick, rate, description)


@contextmanager
def _opened(path: Path) -> Iterator["InputContainer"]:
    import av

    try:
        with av.open(str(path.resolve()), options={"format_whitelist": CONTAINERS}) as container:
            if not container.streams.video or container.streams.video[0].codec_context is None:
                raise InputError(f"{path}: holds no video that can be decoded.")
            yield container
    except av.FFmpegError as error:
        raise InputError(f"{path}: cut off, damaged or no video ({error.strerror}).") from error

"""Clips as MP4 files that training code can seek in."""

import math
import os
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import cast

import numpy as np

from rigfarm.model import Array, Camera
from rigfarm.optics import ArrayPicture, Picture

KEYFRAME_INTERVAL = 10
QUANTISER = 22
"""A constant one spares x264 the look-ahead of its rate control, which is over a quarter of its time."""
HISTOGRAM_STRIDE = 4
ENCODERS = {
    "h264": ("libx264", {"preset": "ultrafast", "qp": str(QUANTISER), "x264-params": "chromaloc=1"}),
    "av1": ("libsvtav1", {"preset": "12", "crf": "24", "svtav1-params": "lp=1"}),
    "hevc": (
        "libx265",
        {"preset": "ultrafast", "qp": str(QUANTISER), "x265-params": "log-level=none:pools=none:bframes=0:open-gop=0"},
    ),
}
"""H.264 is the quickest by far. The others are for farms that must merge with a dataset that uses them."""
# FFmpeg's numbers for what `to_yuv` makes: BT.601's matrix in limited range, over sRGB's primaries and curve. Readers
# that ignore tags assume this matrix too.
_COLOR_TAGS = {"colorspace": 6, "color_range": 1, "color_primaries": 1, "color_trc": 13}


@dataclass(frozen=True)
class Video:
    """One camera's clip."""

    content: bytes
    """An MP4 file: yuv420p, with frame i at exactly i / fps."""
    frames: int
    histogram: Array
    """3 x 256 counts of the R, G and B values before compression, at every fourth row and column of every frame."""


class _Encoder:
    def __init__(self, path: Path, size: tuple[int, int], fps: int, format: str) -> None:
        import av

        # SVT-AV1 prints a page for each file unless this says otherwise.
        os.environ.setdefault("SVT_LOG", "1")
        self._path, self._frames, self._histogram = path, 0, np.zeros((3, 256), np.int64)
        # FFmpeg's own choice. LeRobot's merge strings files together, which works only if their clocks tick alike.
        timescale = fps << max(math.ceil(math.log2(10_000 / fps)), 0)
        options = {"movflags": "+faststart", "fflags": "+bitexact", "video_track_timescale": str(timescale)}
        self._container = av.open(str(path), "w", format="mp4", options=options)
        encoder, settings = ENCODERS[format]
        self._stream = cast("av.VideoStream", self._container.add_stream(encoder, rate=fps, options=settings))
        codec = self._stream.codec_context
        codec.width, codec.height, codec.pix_fmt = *size, "yuv420p"
        codec.time_base, codec.gop_size, codec.thread_count = Fraction(1, fps), KEYFRAME_INTERVAL, 1
        for name, value in _COLOR_TAGS.items():
            setattr(codec, name, value)

    def add(self, picture: Picture) -> None:
        import av

        from rigfarm.optics.color import count_values

        frame = av.VideoFrame.from_numpy_buffer(picture.yuv(), format="yuv420p")
        frame.pts = self._frames
        self._container.mux(self._stream.encode(frame))
        self._frames += 1
        count_values(picture.rgb()[::HISTOGRAM_STRIDE, ::HISTOGRAM_STRIDE], self._histogram)

    def finish(self) -> Video:
        if not self._frames:
            raise ValueError("a video needs at least one frame")
        self._container.mux(self._stream.encode(None))
        self.close()
        return Video(content=self._path.read_bytes(), frames=self._frames, histogram=self._histogram)

    def close(self) -> None:
        self._container.close()


def encode_clip(
    frames: Iterable[Mapping[str, Picture]], cameras: Mapping[str, Camera], fps: int, codec: str = "h264"
) -> dict[str, Video]:
    """Encode each camera's pictures as they come. The same pictures give the same bytes."""
    # Moving the index to the front, so that browsers can start at once, needs a real file.
    with tempfile.TemporaryDirectory(prefix="rigfarm-") as folder, ExitStack() as stack:
        encoders = {
            name: stack.enter_context(closing(_Encoder(Path(folder, f"{n}.mp4"), (it.width, it.height), fps, codec)))
            for n, (name, it) in enumerate(cameras.items())
        }
        for pictures in frames:
            for name, encoder in encoders.items():
                encoder.add(pictures[name])
        return {name: encoder.finish() for name, encoder in encoders.items()}


def encode_frames(frames: Iterable[Array], path: Path, size: tuple[int, int], fps: int, codec: str) -> Array:
    """Write RGB frames as a video of this width and height, and return its histogram."""
    import cv2

    with closing(_Encoder(path, size, fps, codec)) as encoder:
        for frame in frames:
            fits = frame.shape[1::-1] == size
            encoder.add(ArrayPicture(frame if fits else cv2.resize(frame, size, interpolation=cv2.INTER_AREA)))
        return encoder.finish().histogram

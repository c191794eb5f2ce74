"""From a video file to small pictures, refusing one that does not pair up with the actions."""

import io
from typing import Any

import av
import cv2
import numpy as np

from rigfarm.model import Array, Camera
from rigfarm.model.camera import MAX_PIXELS_A_SIDE
from rigfarm.verify.pixels.findings import Finding

PIXELS = 160 * 120
"""About how many a picture is reduced to."""
RATE_TOLERANCE, ASPECT_TOLERANCE = 0.01, 0.02
_RGB_FROM_YUV = np.array([(1.164, 0, 1.596, -222.9), (1.164, -0.392, -0.813, 135.6), (1.164, 2.017, 0, -276.8)])
"""BT.601 in limited range. Another matrix only shifts colours, which no check minds."""


def reduced(camera: Camera) -> Camera:
    """The camera at the size at which it is checked."""
    scale = min(np.sqrt(PIXELS / (camera.width * camera.height)), 1)
    return camera.resized(max(round(camera.width * scale), 16), max(round(camera.height * scale), 16))


def shrink(image: Array, size: tuple[int, int]) -> Array:
    """Each pixel is the mean of those that it covers."""
    # OpenCV halves several times faster than it does anything else.
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2), interpolation=cv2.INTER_AREA)
    return image if image.shape[1::-1] == size else cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)


def decode(name: str, content: bytes, camera: Camera, steps: int, rate: int) -> Array | Finding:
    """Steps x H x W x 3 sRGB at the size of `reduced(camera)`, or what is wrong with the file."""
    small = reduced(camera)
    frames, times = np.empty((steps, small.height, small.width, 3), np.uint8), list[float]()

    def fault(cause: str, detail: str) -> Finding:
        return Finding(cause=cause, camera=name, first=0, last=steps - 1, detail=detail)

    try:
        # Naming the format keeps FFmpeg from following a playlist to other files or to the network.
        with av.open(io.BytesIO(content), "r", format="mp4", metadata_errors="ignore") as container:
            container.streams.video[0].thread_count = 1
            for frame in container.decode(video=0):
                if len(times) == steps:
                    return fault("frame_count", f"it has more frames than the {steps} actions.")
                if problem := _misshapen(frame, camera, small):
                    return fault("frame_size", problem)
                _reduce(frame, frames[len(times)])
                times.append(frame.time or 0.0)
    except (av.FFmpegError, IndexError, ValueError, AttributeError, OSError):
        return fault("unreadable", "it cannot be decoded as an MP4 video.")
    if len(times) != steps:
        return fault("frame_count", f"it has {len(times)} frames for {steps} actions.")
    due = np.arange(steps) / rate
    if (np.abs(np.subtract(times, times[0]) - due) > RATE_TOLERANCE * due + 0.25 / rate).any():
        found = (steps - 1) / max(times[-1] - times[0], 1e-9)
        return fault("frame_rate", f"its frames come at {found:.4g} a second, and the actions evenly at {rate}.")
    return frames


def _misshapen(frame: Any, camera: Camera, small: Camera) -> str | None:
    size = f"it is {frame.width}x{frame.height}"
    if abs(frame.width / frame.height * camera.height / camera.width - 1) > ASPECT_TOLERANCE:
        return f"{size}, which is not the shape of the camera's {camera.width}x{camera.height}."
    if not small.width <= frame.width <= 2 * MAX_PIXELS_A_SIDE:
        return f"{size}, and can be checked at widths from {small.width} to {2 * MAX_PIXELS_A_SIDE}."
    return None


def _reduce(frame: Any, out: Array) -> None:
    if frame.format.name != "yuv420p":
        frame = frame.reformat(format="yuv420p")
    planes = [
        np.frombuffer(plane, np.uint8).reshape(plane.height, plane.line_size)[:, : plane.width]
        for plane in frame.planes
    ]
    cv2.transform(cv2.merge([shrink(plane, (out.shape[1], out.shape[0])) for plane in planes]), _RGB_FROM_YUV, out)

"""Pairs of frames, the simulation's beside the video's, laid out to be read by a model or a person."""

import io
import json
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

import av
import cv2
import numpy as np

from rigfarm.model import Array, Camera, ImagePart, Rollout, TextPart
from rigfarm.verify.review.plain import PlainDrawing

SMALL, LARGE = (384, 320), (768, 640)
"""The box that one picture fills. Two small pairs, or one large, are about as wide as models take without shrinking."""
PAIRS_A_SHEET = 6
FEWEST_SHEETS, MOST_SHEETS, MOST_SHEETS_IN_ALL = 2, 6, 48
SECONDS_APART = 1.0
CAPTION, GAP, GUTTER = 22, 4, 24


class UnreadableVideoError(Exception):
    """A delivered video cannot be shown."""


def moments(steps: int, rate: float, cameras: int) -> list[int]:
    """The frames that are shown unasked: the first, the last, and between them about one a second."""
    wanted = math.ceil((steps / rate / SECONDS_APART + 1) / PAIRS_A_SHEET)
    sheets = max(1, min(max(wanted, FEWEST_SHEETS), MOST_SHEETS, MOST_SHEETS_IN_ALL // cameras))
    return sorted(set(np.linspace(0, steps - 1, sheets * PAIRS_A_SHEET).round().astype(int).tolist()))


class Sheets:
    """The pairs of one episode."""

    def __init__(self, rollout: Rollout, cameras: Mapping[str, Camera], videos: Mapping[str, bytes | Path]) -> None:
        self._rollout, self._cameras, self._videos = rollout, cameras, videos
        self._plain = PlainDrawing(rollout)

    def overview(self, surroundings: Mapping[str, Array]) -> Iterator[TextPart | ImagePart]:
        """Every camera at the same moments."""
        frames = moments(self._rollout.steps, self._rollout.model.rig.rate, len(self._cameras))
        for name in self._cameras:
            if name in surroundings:
                yield TextPart(text=f"Camera {json.dumps(name)}: a photograph of its surroundings.")
                yield ImagePart.of(resized(surroundings[name], _fitted(self._cameras[name], LARGE)))
            pairs = self._pairs(name, frames, SMALL)
            for start in range(0, len(frames), PAIRS_A_SHEET):
                shown = slice(start, start + PAIRS_A_SHEET)
                yield TextPart(text=f"Camera {json.dumps(name)}, frames {frames[shown]}:")
                yield ImagePart.of(grid(pairs[shown], columns=2))

    def closer(self, name: str, frames: Collection[int]) -> Iterator[TextPart | ImagePart]:
        """Large pairs, two to an image."""
        steps = sorted(set(frames))
        pairs = self._pairs(name, steps, LARGE)
        for start in range(0, len(steps), 2):
            yield TextPart(text=f"Camera {json.dumps(name)}, frames {steps[start : start + 2]}:")
            yield ImagePart.of(grid(pairs[start : start + 2], columns=1))

    def _pairs(self, name: str, steps: Sequence[int], box: tuple[int, int]) -> list[Array]:
        size = _fitted(self._cameras[name], box)
        # Drawn larger and then shrunk, so that edges are smooth.
        camera = self._cameras[name].resized(*(max(16, 2 * side) for side in size))
        pairs = []
        for step, delivered in zip(steps, self._delivered(name, steps, size), strict=True):
            left = captioned(resized(self._plain.draw(camera, step), size), f"frame {step}: simulation")
            right = captioned(delivered, f"frame {step}: video")
            pairs.append(np.hstack([left, np.zeros((len(left), GAP, 3), np.uint8), right]))
        return pairs

    def _delivered(self, name: str, steps: Sequence[int], size: tuple[int, int]) -> list[Array]:
        """Frames are counted, not sought by time, as a dataset's rows are."""
        video, pictures, count = self._videos.get(name), [], 0
        if video is None:
            raise UnreadableVideoError(f'The camera "{name}" has no video.')
        try:
            with (
                io.BytesIO(video) if isinstance(video, bytes) else video.open("rb") as file,
                # Naming the format keeps FFmpeg from following a playlist to other files or to the network.
                av.open(file, "r", format="mp4", metadata_errors="ignore") as mp4,
            ):
                for count, frame in enumerate(mp4.decode(video=0), 1):
                    if count - 1 in steps:
                        pictures.append(resized(frame.to_ndarray(format="rgb24"), size))
        except (av.FFmpegError, OSError, IndexError) as error:
            raise UnreadableVideoError(f'The video of "{name}" cannot be read: {error}.') from error
        if count != self._rollout.steps:
            raise UnreadableVideoError(f'The video of "{name}" has {count} frames for {self._rollout.steps} actions.')
        return pictures


def _fitted(camera: Camera, box: tuple[int, int]) -> tuple[int, int]:
    scale = min(box[0] / camera.width, box[1] / camera.height)
    return max(1, round(camera.width * scale)), max(1, round(camera.height * scale))


def resized(pixels: Array, size: tuple[int, int]) -> Array:
    """To a width and a height."""
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if size[0] < pixels.shape[1] else cv2.INTER_CUBIC)


def captioned(pixels: Array, text: str) -> Array:
    """Under a strip that holds a line of ASCII."""
    strip = np.zeros((CAPTION, pixels.shape[1], 3), np.uint8)
    cv2.putText(strip, text, (4, CAPTION - 6), cv2.FONT_HERSHEY_SIMPLEX, 0.55, (255, 255, 255), 1, cv2.LINE_AA)
    return np.vstack([strip, pixels])


def grid(pairs: Sequence[Array], columns: int) -> Array:
    """In reading order, with a wide white gutter so that no picture is taken for its neighbour's partner."""
    height, width = pairs[0].shape[0] + GUTTER // 2, pairs[0].shape[1] + GUTTER
    shape = (math.ceil(len(pairs) / columns) * height - GUTTER // 2, columns * width - GUTTER, 3)
    sheet = np.full(shape, 255, np.uint8)
    for index, pair in enumerate(pairs):
        top, left = index // columns * height, index % columns * width
        sheet[top : top + pair.shape[0], left : left + pair.shape[1]] = pair
    return sheet

"""Aria's Fisheye624 lens, and turning its pictures into a pinhole's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from rigfarm.model import Array, Floats, Frames, rotation_about, transform


@dataclass(frozen=True)
class Fisheye:
    """In the sensor's own axes, with pixel centres at whole numbers."""

    parameters: Floats
    """f, cx, cy, then six radial, two tangential and four thin-prism terms."""
    size: tuple[int, int]

    def project(self, points: Floats) -> Floats:
        """The pixels of points (... x 3) in the camera's frame."""
        focal, centre, radial, tangential, prism = np.split(self.parameters, [1, 3, 9, 11])
        off_axis = np.linalg.norm(points[..., :2], axis=-1, keepdims=True)
        angle = np.arctan2(off_axis, points[..., 2:])
        bent = angle * np.polyval([*radial[::-1], 1], angle**2)
        plane = points[..., :2] * bent / np.maximum(off_axis, 1e-300)
        square = bent**2
        plane = plane + 2 * (plane @ tangential)[..., None] * plane + square * tangential
        return focal * (plane + square * prism[::2] + square**2 * prism[1::2]) + centre

    def resized(self, size: tuple[int, int], margin: int = 0) -> Self:
        """After `margin` pixels are cut from every edge, and the rest is scaled to a size."""
        scale, parameters = size[0] / (self.size[0] - 2 * margin), self.parameters.copy()
        parameters[0] *= scale
        parameters[1:3] = (parameters[1:3] - margin + 0.5) * scale - 0.5
        return type(self)(parameters, size)

    @property
    def sideways(self) -> bool:
        """Whether it is of the first generation, whose sensor is square and lies on its side."""
        return self.size[0] == self.size[1]

    @property
    def sensor_from_upright(self) -> Floats:
        """The axes of a picture that has been turned upright, which is a quarter turn clockwise or none."""
        return transform(rotation=rotation_about((0, 0, 1), -np.pi / 2 * self.sideways).round())


@dataclass(frozen=True)
class Rectified:
    """Chosen frames of a fisheye's video, as an upright pinhole of the same size and central sharpness sees them."""

    frames: Frames
    chosen: Array
    lens: Fisheye
    turned: bool
    """Whether the video's frames are upright already."""

    @property
    def K(self) -> Floats:
        """The pinhole's."""
        focal, (width, height) = self.lens.parameters[0], self.lens.size
        return np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])

    def __len__(self) -> int:
        return len(self.chosen)

    def label(self, index: int) -> str:
        """The frame's number, from 0."""
        return f"frame {index}"

    def read(self, indices: Sequence[int]) -> Iterator[Array]:
        """RGB bytes."""
        import cv2

        for frame in self.frames.read([int(self.chosen[index]) for index in indices]):
            yield cv2.remap(frame, *self._lookup, cv2.INTER_LINEAR)

    @cached_property
    def _lookup(self) -> tuple[Array, Array]:
        """The x and y in the video of each of the pinhole's pixels."""
        width, height = self.lens.size
        sensor_from_pixel = self.lens.sensor_from_upright[:3, :3] @ np.linalg.inv(self.K)
        lookup = np.empty((2, height, width), np.float32)
        for row in range(height):
            pixels = np.column_stack([np.arange(width), np.full(width, row), np.ones(width)])
            x, y = self.lens.project(pixels @ sensor_from_pixel.T).T
            lookup[:, row] = (height - 1 - y, x) if self.turned and self.lens.sideways else (x, y)
        return lookup[0], lookup[1]

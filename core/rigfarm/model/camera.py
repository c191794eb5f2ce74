"""A pinhole camera in OpenCV axes: x right, y down, z forward, and pixel centres at whole numbers."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field

from rigfarm.model.data import Data, Floats, Mat3, Mat4
from rigfarm.model.links import WORLD

MAX_PIXELS_A_SIDE = 4096
Side = Annotated[int, Field(ge=16, le=MAX_PIXELS_A_SIDE)]


def opencv_coefficients(distortion: tuple[float, ...]) -> tuple[float, ...]:
    """Refuse a number of distortion coefficients that OpenCV has no model for."""
    if len(distortion) not in (0, 4, 5, 8):
        raise ValueError(f"{len(distortion)} values; expected k1, k2, p1, p2, then k3, then k4, k5, k6, or none")
    return distortion


class Camera(Data):
    """Where a camera is and how it projects."""

    width: Side
    height: Side
    K: Mat3
    distortion: tuple[float, ...] = ()
    """OpenCV's coefficients (k1, k2, p1, p2, then k3, then k4, k5, k6); empty for none."""
    parent: str = WORLD
    """`WORLD`, or the link that carries it."""
    parent_from_camera: Mat4

    @property
    def fixed(self) -> bool:
        """Whether it stands still in the world."""
        return self.parent == WORLD

    def resized(self, width: int, height: int) -> Self:
        """The same view, stretched to another size as resizing the image would stretch it."""
        x, y = width / self.width, height / self.height
        stretch = np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])
        return self.but(width=width, height=height, K=(stretch @ self.K).tolist())

    def sees(self, points: Floats, margin: float = 0.0) -> Floats:
        """Whether points of the camera's frame (N x 3) are in view, `margin` of the image clear of its edges."""
        depth = np.maximum(points[:, 2:], 1e-9)
        share = (points @ np.transpose(self.K))[:, :2] / depth / (self.width, self.height)
        return (points[:, 2] > 0) & (np.abs(share - 0.5) <= 0.5 - margin).all(axis=1)

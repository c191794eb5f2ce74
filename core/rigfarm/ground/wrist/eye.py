"""A camera on a link, as the few numbers that are fitted."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from rigfarm.model import Camera, Floats, invert, transform

PLACE, TURN, POSE, LENS = slice(0, 3), slice(3, 6), slice(0, 6), slice(6, 11)
FOCAL, FIGURES = 6, 11
"""A change of an eye is a shift and a turn in its own axes, and then a change of each figure of its lens."""


@dataclass(frozen=True)
class Eye:
    """Where a camera sits on its link, and how it projects."""

    link_from_camera: Floats
    lens: Floats
    """The logarithms of fx and of fy / fx; cx and cy; and OpenCV's k1."""

    @classmethod
    def of(cls, link_from_camera: Floats, K: Floats) -> Self:
        """A pinhole."""
        return cls(link_from_camera, np.array([np.log(K[0, 0]), np.log(K[1, 1] / K[0, 0]), K[0, 2], K[1, 2], 0]))

    @property
    def focals(self) -> Floats:
        """fx and fy."""
        return np.exp(self.lens[0] + np.array([0, self.lens[1]]))

    def camera(self, size: tuple[int, int], parent: str) -> Camera:
        """The same as a `Camera`."""
        (fx, fy), (cx, cy, k1) = self.focals.tolist(), self.lens[2:].tolist()
        return Camera(
            width=size[0],
            height=size[1],
            K=((fx, 0, cx), (0, fy, cy), (0, 0, 1)),
            distortion=(k1, 0, 0, 0) if k1 else (),
            parent=parent,
            parent_from_camera=self.link_from_camera.tolist(),
        )

    def moved(self, change: Floats) -> Self:
        """After a change."""
        return type(self)(self.link_from_camera @ motions(change[None, POSE])[0], self.lens + change[LENS])

    def since(self, other: "Eye") -> Floats:
        """The change that takes another eye to this."""
        step = invert(other.link_from_camera) @ self.link_from_camera
        return np.concatenate([step[:3, 3], Rotation.from_matrix(step[:3, :3]).as_rotvec(), self.lens - other.lens])

    def rays(self, pixels: Floats) -> Floats:
        """The points at a depth of 1 that pixels show."""
        flat = bent = (pixels - self.lens[2:4]) / self.focals
        for _ in range(8 if self.lens[4] else 0):
            flat = bent / np.maximum(1 + self.lens[4] * (flat**2).sum(axis=-1, keepdims=True), 0.5)
        return np.concatenate([flat, np.ones_like(flat[..., :1])], axis=-1)

    def project(self, points: Floats) -> Floats:
        """The pixels of points in the camera's frame."""
        flat = points[..., :2] / np.maximum(points[..., 2:], 1e-3)
        return flat * (1 + self.lens[4] * (flat**2).sum(axis=-1, keepdims=True)) * self.focals + self.lens[2:4]

    def slopes(self, points: Floats) -> Floats:
        """How the pixels of still points follow a change of the eye: N x 2 x `FIGURES`."""
        depth = np.maximum(points[:, 2:], 1e-3)
        flat, slopes = points[:, :2] / depth, np.zeros((len(points), 2, FIGURES))
        squared = (flat**2).sum(axis=1, keepdims=True)
        bend = 1 + self.lens[4] * squared
        by_flat = bend[:, None] * np.eye(2) + 2 * self.lens[4] * flat[:, :, None] * flat[:, None, :]
        by_flat *= (self.focals / depth)[:, :, None]
        by_point = np.concatenate([by_flat, -by_flat @ flat[:, :, None]], axis=2)
        slopes[..., PLACE], slopes[..., TURN] = -by_point, np.cross(by_point, points[:, None])
        slopes[..., FOCAL] = flat * bend * self.focals
        slopes[:, 1, FOCAL + 1], slopes[..., FOCAL + 2 : FOCAL + 4] = slopes[:, 1, FOCAL], np.eye(2)
        slopes[..., FOCAL + 4] = flat * squared * self.focals
        return slopes


@dataclass(frozen=True)
class Belief:
    """An eye, and how well it is known."""

    eye: Eye
    covariance: Floats
    """Of a change of it."""

    def worst(self, part: slice) -> tuple[float, Floats]:
        """The largest standard deviation of its place or of its turn, and that direction in the camera's axes."""
        variances, directions = np.linalg.eigh(self.covariance[part, part])
        return float(np.sqrt(variances[-1])), directions[:, -1]

    def given(self, other: "Belief") -> "Belief":
        """With what another, independent one knows."""
        own, added = np.linalg.inv(self.covariance), np.linalg.inv(other.covariance)
        covariance = np.linalg.inv(own + added)
        return Belief(self.eye.moved(covariance @ added @ other.eye.since(self.eye)), covariance)

    @classmethod
    def about(cls, eye: Eye, place: float, turn: float, lens: ArrayLike) -> "Belief":
        """With these standard deviations."""
        return cls(eye, np.diag(np.concatenate([[place] * 3, [turn] * 3, np.broadcast_to(lens, 5)]) ** 2))

    @property
    def deviations(self) -> Floats:
        """The standard deviation of each figure."""
        return np.sqrt(np.diag(self.covariance))


def motions(twists: Floats) -> Floats:
    """Rows of a shift and a rotation vector, as 4x4 matrices."""
    matrices = np.tile(transform(), (len(twists), 1, 1))
    matrices[:, :3, :3], matrices[:, :3, 3] = Rotation.from_rotvec(twists[:, 3:]).as_matrix(), twists[:, :3]
    return matrices

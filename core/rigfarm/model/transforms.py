"""Rigid transforms. Quaternions are wxyz, and `a_from_b` takes a point in frame b to frame a."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from rigfarm.model.data import Data, Floats, Vec3, Vec4


def transform(xyz: ArrayLike = (0, 0, 0), rotation: ArrayLike | None = None) -> Floats:
    """A 4x4 matrix from a translation and a 3x3 rotation."""
    matrix = np.eye(4)
    matrix[:3, 3] = xyz
    if rotation is not None:
        matrix[:3, :3] = rotation
    return matrix


def invert(a_from_b: Floats) -> Floats:
    """`b_from_a`."""
    rotation = a_from_b[:3, :3].T
    return transform(-rotation @ a_from_b[:3, 3], rotation)


def apply(a_from_b: Floats, points: ArrayLike) -> Floats:
    """Points of frame b (... x 3), in frame a."""
    return np.asarray(points) @ a_from_b[:3, :3].T + a_from_b[:3, 3]


def rotation_about(axis: ArrayLike, angle: float) -> Floats:
    """The 3x3 rotation about a unit axis."""
    x, y, z = np.asarray(axis)
    cross = np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]])
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross


def matrices(poses: ArrayLike) -> Floats:
    """Rows of xyz and wxyz (... x 7) as matrices (... x 4 x 4)."""
    rows = np.asarray(poses, dtype=np.float64)
    flat = rows.reshape(-1, 7)
    result = np.tile(np.eye(4), (len(flat), 1, 1))
    result[:, :3, :3] = Rotation.from_quat(flat[:, 3:], scalar_first=True).as_matrix()
    result[:, :3, 3] = flat[:, :3]
    return result.reshape(*rows.shape[:-1], 4, 4)


def look_at(eye: ArrayLike, target: ArrayLike, up: ArrayLike = (0, 0, 1)) -> Floats:
    """`parent_from_camera`, in OpenCV axes, of a camera at `eye` that faces `target`."""
    forward = np.subtract(target, eye, dtype=np.float64)
    right = np.cross(forward, np.asarray(up, dtype=np.float64))
    if np.linalg.norm(right) < 1e-9:
        raise ValueError("the line of sight has no length, or runs along `up`")
    forward, right = forward / np.linalg.norm(forward), right / np.linalg.norm(right)
    return transform(eye, np.column_stack([right, np.cross(forward, right), forward]))


class Pose(Data):
    """Where a frame is in its parent."""

    xyz: Vec3 = (0.0, 0.0, 0.0)
    wxyz: Vec4 = (1.0, 0.0, 0.0, 0.0)

    @property
    def matrix(self) -> Floats:
        """`parent_from_frame`."""
        # Written out, since SciPy is slow over a single rotation.
        w, x, y, z = self.wxyz
        if not (norm := w * w + x * x + y * y + z * z):
            raise ValueError("a quaternion must not be zero")
        s = 2 / norm
        return np.array(
            [
                (1 - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y), self.xyz[0]),
                (s * (x * y + w * z), 1 - s * (x * x + z * z), s * (y * z - w * x), self.xyz[1]),
                (s * (x * z - w * y), s * (y * z + w * x), 1 - s * (x * x + y * y), self.xyz[2]),
                (0.0, 0.0, 0.0, 1.0),
            ]
        )

    @classmethod
    def of(cls, matrix: ArrayLike) -> Self:
        """From a 4x4 matrix."""
        array = np.asarray(matrix, dtype=np.float64)
        wxyz = Rotation.from_matrix(array[:3, :3]).as_quat(canonical=True, scalar_first=True)
        return cls(xyz=array[:3, 3].tolist(), wxyz=wxyz.tolist())

    @classmethod
    def at(cls, xyz: ArrayLike = (0, 0, 0), rpy: ArrayLike = (0, 0, 0)) -> Self:
        """From a translation and URDF's roll, pitch and yaw about fixed axes."""
        return cls.of(transform(xyz, Rotation.from_euler("xyz", rpy).as_matrix()))

"""Places on the drawn robots in one camera's pixels, and how they move with every unknown."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation

from rigfarm.ground.fixed.figure import Figure, Posed
from rigfarm.ground.fixed.sight import Placement
from rigfarm.model import Array, Camera, Floats, invert, transform

OF_CAMERA = 10
"""A camera's unknowns: a turn and a shift, the focal length, the principal point, and the margin."""


@dataclass(frozen=True)
class Marks:
    """Each is followed along one direction of the picture, which is called outwards."""

    camera: Camera
    """Before the placement's changes to its lens."""
    placement: Placement
    frames: Array
    edges: Floats
    """Rows as `lines.trace` gives them."""

    @cached_property
    def K(self) -> Floats:
        """Of the placed camera."""
        return np.array(self.placement.lens(self.camera).K)

    @cached_property
    def points(self) -> Floats:
        """In the camera's frame."""
        depths = self.edges[:, 2:3]
        return np.hstack([(self.edges[:, :2] - self.K[:2, 2]) / np.diag(self.K)[:2] * depths, depths])

    @property
    def parts(self) -> Array:
        """Which part each edge is of."""
        return self.edges[:, 5].astype(int)

    def camera_jacobian(self, pivot: Floats) -> Floats:
        """Pixels outwards that each edge goes with the camera's unknowns. A longer lens also steps back."""
        normals, push, width = self.edges[:, 3:5], self._push, self.camera.width
        zoom = (normals * (self.edges[:, :2] - self.K[:2, 2])).sum(axis=1) + push[:, 2] * pivot[2]
        fatter = width * (self.edges[:, 6] < 2)
        turn = np.cross(self.points - pivot, push)
        return np.column_stack([turn, push * pivot[2], zoom, normals * width, fatter])

    def figure_jacobian(self, figure: Figure, posed: Posed, rates: Floats) -> Floats:
        """Likewise with the figure's unknowns."""
        rotation, origin = self.placement.world_from_camera[:3, :3], self.placement.world_from_camera[:3, 3]
        force = self._push @ rotation.T
        wrench = np.hstack([np.cross(self.points @ rotation.T + origin, force), force])
        speeds = (posed.twists[self.frames] @ wrench[..., None])[..., 0] * figure.carried[self.parts]
        return np.asarray((speeds[:, None] @ rates[self.frames])[:, 0])

    @cached_property
    def _push(self) -> Floats:
        """Pixels outwards for a metre along each of the camera's axes."""
        flat = self.edges[:, 3:5] * np.diag(self.K)[:2] / self.points[:, 2:]
        return np.column_stack([flat, -(flat * self.points[:, :2]).sum(axis=1) / self.points[:, 2]])


def stepped(before: Placement, step: Floats, pivot: Floats) -> Placement:
    """The camera after a change of its unknowns."""
    turn = Rotation.from_rotvec(step[:3]).as_matrix()
    shift = (step[3:6] + np.array([0, 0, np.expm1(step[6])])) * pivot[2]
    return replace(
        before,
        world_from_camera=before.world_from_camera @ invert(transform(pivot - turn @ pivot + shift, turn)),
        focal=before.focal + float(step[6]),
        centre=(before.centre[0] + float(step[7]), before.centre[1] + float(step[8])),
        margin=before.margin + float(step[9]),
    )


def travel(pivot: Floats) -> Floats:
    """3 x the camera's unknowns: the metres that each moves the camera by."""
    result = np.zeros((3, OF_CAMERA))
    result[:, :3] = np.cross(np.eye(3), pivot).T
    result[:, 3:6], result[2, 6] = -pivot[2] * np.eye(3), -pivot[2]
    return result

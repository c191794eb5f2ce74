"""What one fixed camera shows of the robots, at one resolution."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from rigfarm.ground.fixed import change
from rigfarm.ground.fixed.change import SAME, SURE
from rigfarm.model import Array, Camera, Floats

HIDDEN = 12
"""The evidence against a robot in a pixel that it would never uncover."""
BARE_EDGE = 0.25
"""What an edge is worth that does not move, and has no more change on one side than on the other."""


@dataclass(frozen=True)
class Placement:
    """A guess at a camera."""

    world_from_camera: Floats
    focal: float = 0.0
    """The log of its focal length over the one that it was given, or first guessed to have."""
    centre: tuple[float, float] = (0.0, 0.0)
    """Likewise the shift of its principal point, in widths of the picture."""
    margin: float = 0.0
    """By how much the robots look fatter all round than they are drawn, in widths of the picture."""

    def lens(self, camera: Camera) -> Camera:
        """The camera with this focal length and principal point."""
        (fx, skew, cx), (_, fy, cy), last = camera.K
        factor, (dx, dy) = float(np.exp(self.focal)), np.multiply(self.centre, camera.width).tolist()
        K = ((fx * factor, skew, cx + dx), (0.0, fy * factor, cy + dy), last)
        return camera.model_copy(update={"K": K})


@dataclass(frozen=True, kw_only=True)
class Sight:
    """Arrays have an entry for each of the figure's moments."""

    camera: Camera
    """A pinhole."""
    known: Array
    """The pixels that the real camera has."""
    images: Array
    room: Array
    """The picture without the robots."""
    robot: Array
    """Evidence for a robot in each pixel, from -100 to 100."""
    masked: bool = False
    """Whether the images are masks."""

    @classmethod
    def of_images(cls, camera: Camera, known: Array, images: Array, covered: Array | None = None) -> Self:
        """The room is what most frames show, of those in which a pixel is not `covered`."""
        room = change.middle(images, covered)
        robot = change.evidence(images, room) * known
        if covered is not None:
            robot *= ~covered.all(axis=0)
        return cls(camera=camera, known=known, images=images, room=room, robot=robot)

    @classmethod
    def of_masks(cls, camera: Camera, known: Array, masks: Array) -> Self:
        """Masks are bytes: 255 on the robot."""
        images = np.array([cv2.cvtColor(cv2.GaussianBlur(mask, (0, 0), 1), cv2.COLOR_GRAY2RGB) for mask in masks])
        robot = np.where(masks > 127, np.int8(SURE), np.int8(-SURE)) * known
        return cls(camera=camera, known=known, images=images, room=np.zeros_like(images[0]), robot=robot, masked=True)

    @cached_property
    def size(self) -> float:
        """The side of a square as large as the robots usually look, in pixels."""
        areas = np.count_nonzero(self.robot > 0, axis=(1, 2))
        return max(float(np.sqrt(np.quantile(areas, 0.6))), 4.0)

    @cached_property
    def inner(self) -> Array:
        """The pixels that are well within the picture."""
        return cv2.erode(self.known.view(np.uint8), np.ones((9, 9), np.uint8)) > 0

    @cached_property
    def accounts(self) -> Array:
        """Rooms x frames x pixels of evidence. Where a robot lingers, the room is what the other frames show."""
        if self.masked:
            return self.robot.reshape(1, len(self.robot), -1)
        other = change.evidence(self.images, change.middle(self.images, self.robot < SAME / 2)) * self.known
        return np.array([self.robot, other]).reshape(2, len(self.robot), -1)

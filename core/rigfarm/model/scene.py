"""What a recording shows of a real workcell, and how well each part of it is known."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, field_validator
from scipy.spatial.transform import Rotation

from rigfarm.model.assets import Image
from rigfarm.model.behaviour import Behaviour
from rigfarm.model.camera import Camera, opencv_coefficients
from rigfarm.model.corrections import Corrections
from rigfarm.model.data import Data, Mat3, Mat4, Name, Vec3
from rigfarm.model.provenance import Provenance, completed
from rigfarm.model.rig import Rig
from rigfarm.model.scene_frames import Reference, UsedFrames
from rigfarm.model.scene_hand import HandPhoto
from rigfarm.model.scene_lamp import SceneLamp
from rigfarm.model.scene_table import SceneObject, SceneTable

ROUNDING = 0.01
"""How far from orthonormal a rotation may be: that of one typed with three decimals, and some."""


class ColorResponse(Data):
    """How a camera shows the robot, in linear RGB: on average, `black + gain * the material's colour`."""

    gain: Vec3
    """The factor from the robot's material colours to how they appear in the recording."""
    black: Vec3
    """The black level."""

    @field_validator("gain", "black")
    @classmethod
    def _not_negative(cls, color: Vec3) -> Vec3:
        if min(color) < 0:
            raise ValueError("must not be negative")
        return color


class SceneCamera(Camera):
    """A real camera."""

    iou: Annotated[float, Field(ge=0, le=1)] | None = None
    """Mean overlap of the drawn robot with its masks; None where nothing was fitted."""
    verdict: Literal["good", "poor"] | None = None
    """What the fit was called; None where nothing was fitted."""
    plate: Image | None = None
    """What a fixed camera sees with the robot taken away, in its own pixels, lens distortion included."""
    response: ColorResponse | None = None
    provenance: Mapping[str, Provenance] = Field(default={}, validate_default=True)
    """By field: at least `K` and `parent_from_camera`."""

    def camera(self) -> Camera:
        """The camera alone."""
        return Camera(**{name: getattr(self, name) for name in Camera.model_fields})

    @field_validator("provenance")
    @classmethod
    def _complete(cls, given: Mapping[str, Provenance]) -> dict[str, Provenance]:
        return completed(given, ("K", "parent_from_camera"), cls.model_fields)

    @field_validator("K")
    @classmethod
    def _pinhole(cls, K: Mat3) -> Mat3:
        if min(K[0][0], K[1][1]) <= 0 or K[1][0] != 0 or K[2] != (0, 0, 1):
            raise ValueError("expected the rows [fx, 0, cx], [0, fy, cy], [0, 0, 1], with fx and fy above zero")
        return K

    @field_validator("distortion")
    @classmethod
    def _opencv(cls, distortion: tuple[float, ...]) -> tuple[float, ...]:
        return opencv_coefficients(distortion)

    @field_validator("parent_from_camera")
    @classmethod
    def _rigid(cls, given: Mat4) -> Any:
        matrix = np.array(given)
        if np.abs(matrix[3] - (0, 0, 0, 1)).max() > 1e-9:
            raise ValueError("the last row must be [0, 0, 0, 1]. Give rows, with the position in the last column")
        if np.abs(matrix[:3, :3]).max() > 1 + ROUNDING:
            raise ValueError("not a rigid transform: its 3x3 part scales")
        error = np.abs(matrix[:3, :3] @ matrix[:3, :3].T - np.eye(3)).max()
        if error > ROUNDING:
            raise ValueError(
                "not a rigid transform: its 3x3 part scales or shears. Give it with three decimals or more"
            )
        if np.linalg.det(matrix[:3, :3]) < 0:
            raise ValueError("not a rigid transform: it mirrors. The camera's axes are x right, y down, z forward")
        if error < 1e-9:
            return given
        matrix[:3, :3] = Rotation.from_matrix(matrix[:3, :3]).as_matrix()
        return tuple(map(tuple, matrix.tolist()))


class Scene(Data):
    """A real workcell, in the world frame of the rig that it was calibrated with."""

    version: Literal[1] = 1
    cameras: Mapping[Name, SceneCamera]
    table: SceneTable = SceneTable()
    objects: tuple[SceneObject, ...] = ()
    """What stands on the table."""
    hands: Mapping[Name, tuple[HandPhoto, ...]] = {}
    """By riding camera, photographs of the gripper beside it."""
    lamp: SceneLamp | None = None
    """What casts the shadows."""
    behaviour: Behaviour | None = None
    """How the real robot follows its commands."""
    references: tuple[Reference, ...] = ()
    """A few moments of the recording, as they were."""
    frames_used: tuple[UsedFrames, ...] = ()
    """Those that gave pixels to its pictures, which a fair comparison with the recording leaves out."""
    corrections: Corrections = Corrections()
    """How the real robots differ from the rig."""

    def corrected(self, rig: Rig) -> Rig:
        """The rig as it really stands. Its joints are true angles, and its channels give the real robot's readings."""
        return self.corrections.applied(rig)

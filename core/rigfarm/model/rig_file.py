"""A rig as users write it. `assemble` turns it into a `Rig`."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, PositiveFloat, model_validator

from rigfarm.model.camera import Side, opencv_coefficients
from rigfarm.model.data import Data, Name, Vec2, Vec3
from rigfarm.model.dialect import Conventions, Keys
from rigfarm.model.links import WORLD
from rigfarm.model.rig import Defaults, Servos, Workspace
from rigfarm.model.table import Table
from rigfarm.model.transforms import Pose


class Placement(Data):
    """Where a frame is in its parent."""

    xyz: Vec3 = (0.0, 0.0, 0.0)
    """Metres."""
    rpy: Vec3 = (0.0, 0.0, 0.0)
    """Roll, pitch and yaw in radians about fixed axes, as in URDF."""

    def pose(self) -> Pose:
        """The same as a `Pose`."""
        return Pose.at(self.xyz, self.rpy)


class ToolEntry(Placement):
    """The grasp point: +z is the approach, and the jaws close along y."""

    link: str


class GripEntry(Data):
    """How the gripper is used."""

    opening: PositiveFloat | None = None
    """Metres that it opens to; by default all the way."""
    squeeze: PositiveFloat = 0.012
    """Metres by which the command is narrower than the object that is held."""
    force: PositiveFloat = 8.0
    """Newtons that each jaw, or a hand's thumb, presses with. The maker's limit still holds."""
    friction: float | None = Field(default=None, ge=0, le=3)
    """Of the fingers, in place of the robot's own."""


class GripperEntry(Placement):
    """A gripper or a hand in place of the arm's own, and where its face is on the flange's: +z points outwards."""

    robot: str
    """A name from `rigfarm list`, or the path of a description from the rig file's folder."""


class JointEntry(Data):
    """Figures in place of the robot's own, in radians and N m, or in metres and newtons."""

    lower: float | None = None
    upper: float | None = None
    effort: PositiveFloat | None = None
    speed: PositiveFloat | None = None
    stiffness: PositiveFloat | None = None
    """Of the servo. Its damping is critical unless it is given."""
    damping: PositiveFloat | None = None


class ArmEntry(Data):
    """One robot and where it stands."""

    robot: str
    """A name from `rigfarm list`, or the path of a URDF, xacro or MJCF file from the rig file's folder."""
    limb: str | None = None
    """Which arm of a robot that has several; by default the one that is called as this arm is."""
    base: Placement = Placement()
    """The robot's base link, in the world. Arms of one robot give the same, and share its torso."""
    gripper: GripperEntry | None = None
    home: tuple[float, ...] | None = None
    """The arm's joints when an episode starts and ends."""
    tool: ToolEntry | None = None
    """In place of the robot's own."""
    grip: GripEntry = GripEntry()
    joints: Mapping[str, JointEntry] = {}
    """Changes to joints, by name."""
    excluded: tuple[tuple[str, str], ...] = ()
    """More pairs of this arm's links that never collide."""


class CameraEntry(Placement):
    """A camera in OpenCV axes (x right, y down, z forward), aimed by `rpy` or by `look_at`."""

    parent: str = WORLD
    """`world`, or a link as `<arm>/<link>`. With one arm, the link's name is enough."""
    look_at: Vec3 | None = None
    """A point in the parent's frame."""
    up: Vec3 = (0.0, 0.0, 1.0)
    """With `look_at`: the direction in the parent's frame that is up in the picture."""
    width: Side = 640
    height: Side = 480
    focal: PositiveFloat | tuple[PositiveFloat, PositiveFloat] | None = None
    """Pixels, one figure or fx and fy; by default 0.94 of the width, which is a view of 56 degrees."""
    principal: Vec2 | None = None
    """cx and cy in pixels; by default the middle."""
    distortion: Annotated[tuple[float, ...], AfterValidator(opencv_coefficients)] = ()
    """OpenCV's k1, k2, p1, p2, then k3, then k4, k5, k6."""
    placeholder: bool = False
    """True for a camera that the real cell may not have. It is left out whenever a Scene is given."""

    @model_validator(mode="after")
    def _aimed_once(self) -> Self:
        if self.look_at and any(self.rpy):
            raise ValueError("give `rpy` or `look_at`, not both")
        return self


class RigFile(Data):
    """Robots, cameras and a table, and the conventions of the data that they give."""

    version: Literal[1]
    extends: str | None = None
    """A rig's name, or a path from this file's folder. Keys here change that rig's, and `null` removes one."""
    arms: Annotated[Mapping[Name, ArmEntry], Field(min_length=1, max_length=8)]
    """By name, in the order of their channels. The arm of a one-arm rig is called `arm`."""
    cameras: Annotated[Mapping[Name, CameraEntry], Field(max_length=16)] = {}
    table: Table = Table()
    workspace: Workspace | None = None
    """By default the middle of the table."""
    rate: int = Field(default=30, ge=1, le=500)
    """Actions and frames a second."""
    channels: Conventions = Conventions()
    dataset: Keys = Keys()
    servos: Servos = Servos()
    tempo: float = Field(default=1.0, ge=0.1, le=3)
    """The speed of motions, where 1 is a practised teleoperator's."""
    defaults: Defaults = Defaults()

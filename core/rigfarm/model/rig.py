"""A rig with every name looked up and every default filled in: content, with no path in it."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, PositiveFloat

from rigfarm.model.camera import Camera
from rigfarm.model.data import Data, Floats, Vec2
from rigfarm.model.dialect import Conventions, Keys
from rigfarm.model.links import Frame, Link, subtree
from rigfarm.model.robot import Gripper, Hand
from rigfarm.model.table import Table

END_EFFECTOR = ("eef_x", "eef_y", "eef_z", "eef_roll", "eef_pitch", "eef_yaw")
"""The flange in its arm's base link, with URDF's roll, pitch and yaw."""


class Grip(Data):
    """How a gripper is used."""

    opening: PositiveFloat
    """Metres that it opens to."""
    squeeze: PositiveFloat
    """Metres by which the command is narrower than the object that is held."""
    force: PositiveFloat
    """Newtons that each jaw presses with, at most."""


class Arm(Data):
    """One robot of a rig. Its links and joints are named `<arm>/<the maker's name>`."""

    name: str
    robot: str
    skin: str
    base: str
    joints: tuple[str, ...]
    flange: str
    tool: Frame
    gripper: Gripper | None
    hand: Hand | None = None
    grip: Grip | None
    """None for an arm with neither a gripper nor a hand."""
    jaws: tuple[tuple[str, ...], ...] = ()
    """The two sets of links between which things are held. For a hand: the thumb's, and the rest of it."""
    home: tuple[float, ...]
    relaxed: tuple[float, ...] = ()
    """A hand's joints when it waits."""

    @property
    def resting(self) -> tuple[float, ...]:
        """The command with which an episode starts."""
        return (*self.home, *((self.grip.opening,) if self.gripper and self.grip else self.relaxed))

    def positions(self, joints: Sequence[float], width: float | None = None) -> dict[str, float]:
        """Joint positions by name, for `forward_kinematics`. Without a width the gripper is open.

        `joints` are the arm's, which a hand's may follow; without those the hand is relaxed.
        """
        names, rest = (self.hand.joints, self.relaxed) if self.hand else ((), ())
        values = [*joints, *(rest if len(joints) == len(self.joints) else ())]
        named = dict(zip((*self.joints, *names), map(float, values), strict=True))
        if self.gripper and self.grip:
            named[self.gripper.joint] = self.gripper.position(self.grip.opening if width is None else width)
        return named


class Channel(Data):
    """One exported number: `scale * value + offset`, where the value is in radians or metres."""

    name: str
    source: str
    """A joint; `<arm>/gripper` for the width between the pads; or `<arm>/<one of END_EFFECTOR>`."""
    unit: str
    scale: float = 1.0
    offset: float = 0.0
    curve: tuple[Vec2, ...] = ()
    """For a gripper that reports its motor: widths, each with the motor's position, which is then the value."""

    def encode(self, value: ArrayLike) -> Floats:
        """From radians or metres."""
        if self.curve:
            value = np.interp(np.asarray(value, float), *np.transpose(self.curve))
        return self.scale * np.asarray(value, float) + self.offset

    def decode(self, number: ArrayLike) -> Floats:
        """To radians or metres."""
        value = (np.asarray(number, float) - self.offset) / self.scale
        if not self.curve:
            return value
        positions, widths = np.transpose(sorted(knot[::-1] for knot in self.curve))
        return np.asarray(np.interp(value, positions, widths))


class Servos(Data):
    """What happens between an action and the motors."""

    delay: float = Field(default=0.0, ge=0, le=1)
    """Seconds until a command takes effect."""
    feed_forward: Literal["none", "gravity", "dynamics"] = "gravity"
    """The torque that the controller adds from its model of the arm, inside the motors' limits."""


class Workspace(Data):
    """Where on the table tasks are best laid out."""

    centre: Vec2
    yaw: float = 0.0
    """The direction that a task calls +x: away from the robot."""


class Defaults(Data):
    """The plugins that are used where no flag names one."""

    simulator: str = "mujoco"
    renderer: str = "raster"


class Rig(Data):
    """Robots, cameras and a table, and the conventions of the data that they give."""

    name: str
    links: tuple[Link, ...]
    arms: tuple[Arm, ...]
    excluded: tuple[tuple[str, str], ...]
    cameras: Mapping[str, Camera]
    placeholders: tuple[str, ...] = ()
    """Cameras that stand in for real ones, and give way to any Scene."""
    table: Table
    workspace: Workspace
    rate: int
    servos: Servos
    tempo: float
    state_channels: tuple[Channel, ...]
    action_channels: tuple[Channel, ...]
    defaults: Defaults
    conventions: Conventions = Conventions()
    """What the channels follow from."""
    dataset: Keys = Keys()

    def arm(self, name: str) -> Arm:
        """The arm with this name."""
        return {arm.name: arm for arm in self.arms}[name]

    def hand(self, arm: Arm) -> list[Link]:
        """An arm's links past its last joint."""
        wrist = next(link for link in self.links if link.joint and link.joint.name == arm.joints[-1])
        return subtree(self.links, wrist.name)

    def home(self) -> dict[str, float]:
        """The position of every driven joint when an episode starts."""
        return {name: q for arm in self.arms for name, q in arm.positions(arm.home).items()}

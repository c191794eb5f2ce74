"""An arm, a gripper or an arm with its gripper, as data that no engine owns."""

from collections.abc import Mapping
from typing import Annotated

import numpy as np
from pydantic import Field

from rigfarm.model.data import Data, Floats, Vec3
from rigfarm.model.links import Frame, Link
from rigfarm.model.transforms import Pose


class JawState(Data):
    """A gripper at one position of its driven joint."""

    position: float
    width: float
    """Metres between the pads."""
    centre: Vec3 = (0.0, 0.0, 0.0)
    """The point midway between the pads, in the tool frame. It moves where a jaw is fixed or swings."""


class Gripper(Data):
    """Two jaws worked by one motor. Its other joints mimic the driven one."""

    joint: str
    jaws: tuple[tuple[str, ...], tuple[str, ...]]
    """The links that may press on an object: first those on the tool's +y side, then those on its -y side."""
    travel: Annotated[tuple[JawState, ...], Field(min_length=2)]
    """From closed to open, with rising widths."""
    tip: float = 0.008
    """How far the fingertips reach past the pads' centre, along the approach."""

    @property
    def max_width(self) -> float:
        """Metres between the pads when they are open."""
        return self.travel[-1].width

    def position(self, width: float) -> float:
        """The driven joint's position at a width."""
        return float(np.interp(width, [s.width for s in self.travel], [s.position for s in self.travel]))

    def width(self, position: float) -> float:
        """The width at a position of the driven joint."""
        states = sorted(self.travel, key=lambda state: state.position)
        return float(np.interp(position, [s.position for s in states], [s.width for s in states]))

    def centre(self, width: float) -> Floats:
        """Where, in the tool frame, the middle of an object of this width is held."""
        widths, centres = [s.width for s in self.travel], np.array([s.centre for s in self.travel])
        return np.array([np.interp(width, widths, column) for column in centres.T])


class Hand(Data):
    """Fingers with joints of their own. Which way they curl, and how they grasp, is worked out from their shapes."""

    joints: Annotated[tuple[str, ...], Field(min_length=2)]
    """The joints that have motors, in the order of their channels. Others mimic them."""
    tips: Annotated[tuple[str, ...], Field(min_length=2)]
    """The last link of each finger, which has colliders: the thumb's, then the others' from the thumb outwards."""


class Robot(Data):
    """What a robot plugin hands over. Its first link is the base, at the origin, with `WORLD` for a parent."""

    name: str
    links: tuple[Link, ...]
    joints: tuple[str, ...]
    """The arm's joints from base to flange, without the gripper's. Empty for a gripper by itself."""
    flange: str
    """The link that a gripper is bolted to. For a gripper by itself, its first link."""
    mount: Pose | None = None
    """The flange's face, in that link, with +z outwards; for a gripper by itself, its own face, with +z towards the
    fingers. By default the link's own frame."""
    tool: Frame
    """The grasp point: +z is the approach, and the jaws close along y. Without a gripper, the flange's face."""
    gripper: Gripper | None = None
    hand: Hand | None = None
    """In place of a gripper. `hand_tool` gives a tool frame that suits it."""
    home: tuple[float, ...] | None = None
    """A resting position of `joints`, where the description has one."""
    excluded: tuple[tuple[str, str], ...] = ()
    """Pairs of links that never collide, beyond those that are fixed together or share a joint."""
    skin: str = "own"
    """Whose visual shapes these are: `own` (modelled here), `maker` (fetched meshes) or `file` (an imported model)."""
    notes: tuple[str, ...] = ()
    """What was assumed or repaired, a sentence each."""


class Humanoid(Data):
    """Several arms on one torso, which stands still. No two of its links or joints have the same name."""

    name: str
    torso: tuple[Link, ...]
    """Links without joints, the first at the origin."""
    arms: Mapping[str, Robot]
    """By a name such as `left`. The first link of each has `WORLD` for a parent, and its pose from the origin."""
    excluded: tuple[tuple[str, str], ...] = ()
    """Pairs of a torso's link and an arm's that never collide."""
    notes: tuple[str, ...] = ()

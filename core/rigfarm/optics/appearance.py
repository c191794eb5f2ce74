"""What was drawn for one episode under one look. Every renderer draws the same data."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from rigfarm.model import Camera, Data, Floats, Image, Vec2, Vec3
from rigfarm.model.scene_hand import HandPhoto
from rigfarm.optics.srgb import LUMINANCE

Pattern = Literal["plain", "wood", "cloth", "stone", "laminate", "tiles", "marble", "concrete", "brushed"]
Figure = Literal["checked", "chessboard", "striped", "dotted", "grid"]
INK = {"checked": 0.56, "chessboard": 0.5, "striped": 0.5, "dotted": 0.23, "grid": 0.15}
"""The share of a surface that each figure covers."""


def rounded(values: ArrayLike) -> Vec3:
    """Three numbers, short enough to read in a file."""
    x, y, z = np.round(np.asarray(values, dtype=np.float64), 4).tolist()
    return x, y, z


class Motif(Data):
    """A figure that is printed on a surface, or woven into it."""

    figure: Figure
    color: Vec3
    repeats: PositiveInt
    """How many times it repeats within the finish's period."""


class Finish(Data):
    """A surface: a repeating pattern between two sRGB colours."""

    pattern: Pattern = "plain"
    color: Vec3
    accent: Vec3 = (0.0, 0.0, 0.0)
    period: PositiveFloat = 1.0
    """Metres after which it repeats."""
    angle: float = 0.0
    roughness: float = 0.7
    seed: int = 0
    motif: Motif | None = None

    @property
    def mean_color(self) -> Floats:
        """About what its sRGB comes to from far away."""
        share = 0.0 if self.pattern == "plain" else 0.4
        ground = np.multiply(self.color, 1 - share) + np.multiply(self.accent, share)
        return ground + (self.motif.color - ground) * INK[self.motif.figure] if self.motif else ground


class Block(Data):
    """A box of the room, in the frame of the table's link."""

    centre: Vec3
    size: Vec3
    finish: Finish


class Surroundings(Data):
    """Photographs on the inside of a box that stands on the floor round the table."""

    half_size: Vec2
    sides: Image
    """The floor, then the sides at +x, +y, -x and -y, then the ceiling: six squares in a row."""


class Light(Data):
    """A distant lamp."""

    direction: Vec3
    """A unit vector towards it, in the world."""
    strength: float
    """The linear brightness of a white surface that faces it."""
    softness: float = 0.1
    """Its angular radius."""


class Lighting(Data):
    """All the light. Only `key` casts a shadow of its own."""

    key: Light
    fill: Light
    ambient: float
    kelvin: float = 6500.0
    """The lamps' colour temperature, as a camera that is balanced for 6500 K sees it."""
    color: Vec3 = (1.0, 1.0, 1.0)
    """A filter over every lamp and the room's light, in linear RGB."""

    @property
    def level(self) -> float:
        """The linear brightness of a white table, before `tint`."""
        return self.ambient + sum(lamp.strength * max(lamp.direction[2], 0) for lamp in (self.key, self.fill))

    @property
    def tint(self) -> Floats:
        """The linear RGB of all the light: Planck's law at three wavelengths, at luminance 1, through `color`."""
        metres = np.array([610e-9, 550e-9, 465e-9])
        color = np.expm1(1.4388e-2 / (metres * 6500)) / np.expm1(1.4388e-2 / (metres * self.kelvin))
        return color / (color @ LUMINANCE) * self.color


class CameraOffset(Data):
    """How far a camera was moved from the rig's, in its own axes."""

    xyz: Vec3
    rotation: Vec3
    """A rotation vector."""


class Grade(Data):
    """Makes drawn robots and objects match a recording: `gain * color + black` in linear RGB, before the tint."""

    gain: Vec3 = (1.0, 1.0, 1.0)
    black: Vec3 = (0.0, 0.0, 0.0)
    scenery: Vec3 = (1.0, 1.0, 1.0)
    """The gain on the table and the room, for a camera without a plate: its own exposure and white balance."""
    softness: NonNegativeFloat = 0.0
    """For such a camera, the deviation in pixels of the blur that makes its picture no sharper than the real ones."""


class Appearance(Data):
    """Everything that a renderer needs beyond the Rollout."""

    version: Literal[1] = 1
    look: str
    cameras: Mapping[str, Camera]
    """The cameras as they are drawn, offsets included."""
    offsets: Mapping[str, CameraOffset] = {}
    table: Finish
    top: Image | None = None
    """A photograph of the table's whole top, shown in place of its finish. Columns run along +x, and rows along -y."""
    room: tuple[Block, ...]
    """Floor, walls and furniture. A camera with a plate shows that instead."""
    surroundings: Surroundings | None = None
    """What the plates show round the table, shown in place of the room."""
    legs: tuple[Block, ...]
    """What the table stands on, drawn wherever the table is."""
    lighting: Lighting
    plates: Mapping[str, Image] = {}
    """Photographs behind fixed cameras, as their lenses saw them. Their sizes may differ from the cameras'."""
    relight: Vec3 = (1.0, 1.0, 1.0)
    """The linear gain that brings the plates under this look's light."""
    table_in_plates: bool = False
    """Whether the plates show a table where the model has one. If not, a whole table is drawn over them."""
    covered: Vec3 | None = None
    """The sRGB of the photographed table, where the look lays another top over it."""
    mounts: Mapping[str, tuple[tuple[Vec2, ...], ...]] = {}
    """By camera, convex outlines on a drawn table within which its plate shows what the robots are bolted to."""
    grades: Mapping[str, Grade] = {}
    hands: Mapping[str, tuple[HandPhoto, ...]] = {}
    """By riding camera, photographs of the gripper beside it."""

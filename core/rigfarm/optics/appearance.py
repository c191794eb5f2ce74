"""What was drawn for one episode under one look. Every renderer draws the same data."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
from pydantic import PositiveFloat

from rigfarm.model import Camera, Data, Floats, Image, Vec2, Vec3

Pattern = Literal["plain", "wood", "cloth", "stone", "laminate", "tiles"]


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


class Block(Data):
    """A box of the room, in the frame of the table's link."""

    centre: Vec3
    size: Vec3
    finish: Finish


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

    @property
    def tint(self) -> Floats:
        """The lamps' linear RGB, of luminance 1: Planck's law at three wavelengths."""
        metres = np.array([610e-9, 550e-9, 465e-9])
        color = np.expm1(1.4388e-2 / (metres * 6500)) / np.expm1(1.4388e-2 / (metres * self.kelvin))
        return color / (color @ (0.2126, 0.7152, 0.0722))


class CameraOffset(Data):
    """How far a camera was moved from the rig's, in its own axes."""

    xyz: Vec3
    rotation: Vec3
    """A rotation vector."""


class Grade(Data):
    """Makes drawn robots and objects match a recording: `gain * color + black`, in linear RGB."""

    gain: Vec3 = (1.0, 1.0, 1.0)
    black: Vec3 = (0.0, 0.0, 0.0)


class Appearance(Data):
    """Everything that a renderer needs beyond the Rollout."""

    version: Literal[1] = 1
    look: str
    cameras: Mapping[str, Camera]
    """The cameras as they are drawn, offsets included."""
    offsets: Mapping[str, CameraOffset] = {}
    table: Finish
    room: tuple[Block, ...]
    """Floor, walls and furniture. A camera with a plate shows that instead."""
    legs: tuple[Block, ...]
    """What the table stands on, drawn wherever the table is."""
    lighting: Lighting
    plates: Mapping[str, Image] = {}
    """Photographs behind fixed cameras, as their lenses saw them. Their sizes may differ from the cameras'."""
    table_in_plates: bool = False
    """Whether the plates' own table takes the shadows. If not, the table is drawn over them."""
    mounts: Mapping[str, tuple[tuple[Vec2, ...], ...]] = {}
    """By camera, convex outlines on a drawn table within which its plate shows what the robots are bolted to."""
    grades: Mapping[str, Grade] = {}

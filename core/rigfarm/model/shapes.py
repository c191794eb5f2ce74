"""What a link looks like, and what it collides as."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat

from rigfarm.model.assets import Image, Mesh
from rigfarm.model.data import Data, Vec3
from rigfarm.model.transforms import Pose


class Box(Data):
    """A box about the origin."""

    kind: Literal["box"] = "box"
    size: tuple[PositiveFloat, PositiveFloat, PositiveFloat]
    """Whole edges, not halves."""


class Sphere(Data):
    """A sphere about the origin."""

    kind: Literal["sphere"] = "sphere"
    radius: PositiveFloat


class Cylinder(Data):
    """A cylinder about the origin, along z."""

    kind: Literal["cylinder"] = "cylinder"
    radius: PositiveFloat
    length: PositiveFloat


class Capsule(Data):
    """A cylinder about the origin, along z, with half a sphere added to each end."""

    kind: Literal["capsule"] = "capsule"
    radius: PositiveFloat
    length: PositiveFloat


class Hull(Data):
    """The convex hull of a few points (64 or so are plenty)."""

    kind: Literal["hull"] = "hull"
    points: Annotated[tuple[Vec3, ...], Field(min_length=4)]


class Surface(Data):
    """Any triangles. It is only drawn; what collides is convex."""

    kind: Literal["surface"] = "surface"
    mesh: Mesh


Convex = Annotated[Box | Sphere | Cylinder | Capsule | Hull, Field(discriminator="kind")]
Geometry = Annotated[Box | Sphere | Cylinder | Capsule | Hull | Surface, Field(discriminator="kind")]


class Material(Data):
    """How a surface reflects light."""

    color: Vec3 = (0.7, 0.7, 0.7)
    """sRGB from 0 to 1. It multiplies the texture."""
    roughness: float = 0.5
    metallic: float = 0.0
    texture: Image | None = None
    """Laid on by the mesh's `uv`."""


class Visual(Data):
    """A shape that is drawn."""

    geometry: Geometry
    pose: Pose = Pose()
    material: Material = Material()


class Collider(Data):
    """A shape that touches."""

    geometry: Convex
    pose: Pose = Pose()
    friction: float = 0.5
    """The coefficient of sliding friction. Of two that touch, the larger holds."""
    softness: float = Field(default=0.0, ge=0, le=1)
    """0 is rigid. Above it the contact is compliant, and how deep things sink in is the dent."""

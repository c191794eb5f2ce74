"""What things that are turned on a lathe are built from."""

from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np
from pydantic import model_validator
from scipy.ndimage import gaussian_filter

from rigfarm.model.assets import Image, Mesh
from rigfarm.model.data import Floats, Vec2, Vec3
from rigfarm.model.meshing import lathe
from rigfarm.model.objects.spec import ObjectSpec
from rigfarm.model.shapes import Collider, Hull, Material, Surface, Visual
from rigfarm.model.transforms import Pose

CHROME = Material(color=(0.82, 0.83, 0.85), roughness=0.25, metallic=0.8)
GRAIN = 0.12
"""Metres across a plank after which its grain repeats."""
_UNMOVED = Pose()


class Bounded(ObjectSpec):
    """An object whose shape makes sense only within some sizes."""

    limits: ClassVar[tuple[tuple[str, float, float], ...]]
    """Fields, each with the least and the most metres that it may be."""

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        for field, least, most in self.limits:
            if not least <= np.min(getattr(self, field)) <= np.max(getattr(self, field)) <= most:
                raise ValueError(f"`{field}` must be from {least} to {most} m")
        return self


def turned(profile: Sequence[Vec2], material: Material, pose: Pose = _UNMOVED, sides: int = 40) -> Visual:
    """The look of (radius, z) points that are turned about z."""
    return Visual(geometry=Surface(mesh=lathe(profile, sides)), pose=pose, material=material)


def sawn(profile: Sequence[Vec2], color: Vec3) -> Visual:
    """The same, cut from a plank, so that the grain runs straight across its top."""
    mesh = lathe(profile, 40)
    x, y, z = mesh.vertices.T
    grained = Mesh(mesh.vertices, mesh.faces, mesh.normals, np.column_stack([y + z, x / 2]) / GRAIN)
    return Visual(geometry=Surface(mesh=grained), material=varnished(color))


def arc(centre: Vec2, radius: float, start: float, stop: float, points: int = 5) -> list[Vec2]:
    """Part of a circle in a profile. Angles are in degrees: 0 is outwards, and 90 is up."""
    angles = np.radians(np.linspace(start, stop, points))
    return [(round(centre[0] + radius * np.cos(a), 9), centre[1] + radius * np.sin(a)) for a in angles]


def prism(section: Sequence[Vec2], sides: int) -> Floats:
    """Sides x points x 3: a section at each corner of a polygon whose faces are at its radii, one facing +x."""
    angles = (np.arange(sides) - 0.5) * 2 * np.pi / sides
    radii, heights = np.array(section).T / [[np.cos(np.pi / sides)], [1]]
    x, y = np.outer(np.cos(angles), radii), np.outer(np.sin(angles), radii)
    return np.stack([x, y, np.broadcast_to(heights, x.shape)], axis=-1).round(7)


def solid(points: Floats, friction: float) -> Collider:
    """The hull of points (... x 3)."""
    return Collider(geometry=Hull(points=points.reshape(-1, 3).tolist()), friction=friction)


def staves(section: Sequence[Vec2], sides: int, friction: float) -> list[Collider]:
    """A ring with a convex section, as convex pieces."""
    corners = prism(section, sides)
    return [solid(corners[[side - 1, side]], friction) for side in range(sides)]


def varnished(color: Vec3) -> Material:
    """Varnished wood, whose grain runs down the texture."""
    noise = gaussian_filter(np.random.default_rng(0).normal(size=(96, 96)), (14, 0.7), mode="wrap")
    shade = 0.94 + 0.04 * noise / noise.std()
    return printed(shade[..., None] * color, roughness=0.45)


def printed(colors: Floats, roughness: float) -> Material:
    """A material from rows of sRGB colours between 0 and 1."""
    return Material(color=(1, 1, 1), roughness=roughness, texture=Image((colors * 255).clip(0, 255).round()))

"""Round, hollow things."""

from itertools import pairwise
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from rigfarm.model.assets import Image, Mesh
from rigfarm.model.data import Floats, Vec2
from rigfarm.model.item import Cavity, Item
from rigfarm.model.links import Link
from rigfarm.model.meshing import lathe
from rigfarm.model.objects.spec import Color, Length, Mass, ObjectSpec, shell_inertia
from rigfarm.model.shapes import Collider, Hull, Material, Surface, Visual


class Vessel(ObjectSpec):
    """Something round and hollow."""

    top_radius: Length
    bottom_radius: Length
    height: Length
    wall: Length
    mass: Mass
    color: Color

    @model_validator(mode="after")
    def _hollow(self) -> Self:
        if 4 * self.wall >= min(self.top_radius, self.bottom_radius, self.height):
            raise ValueError("`wall` must be under a quarter of the radii and the height")
        return self

    def _item(self, name: str, kind: str, outside: list[Vec2], floor: float, staves: int, look: Visual) -> Item:
        """`outside` is the wall's (radius, z) from the bottom up, and `floor` the height of the inner bottom."""
        radii, heights = np.array(outside).T
        floor_radius = float(np.interp(floor, heights, radii))
        inside = [(floor_radius - self.wall, floor), *((r - self.wall, z) for r, z in outside if z > floor)]
        # Staves meet the true radius in the middle of their faces, where a jaw presses.
        edges = (np.arange(staves + 1) - 0.5) * 2 * np.pi / staves
        rays = np.column_stack([np.cos(edges), np.sin(edges)]) / np.cos(np.pi / staves)
        pieces = [_ring([(radii[0] - self.wall, 0), (floor_radius - self.wall, floor)], rays[:-1:2])]
        # Only the foot meets the table: a ring of staves would do so in a hundred points, for the solver to share out.
        raised = (float(np.interp(self.wall, heights, radii)), self.wall)
        for band in pairwise([raised, *outside[1:]]):
            section = [*band, *((r - self.wall, z) for r, z in band)]
            pieces += [_ring(section, rays[side : side + 2]) for side in range(staves)]
        link = Link(
            name=name,
            inertia=shell_inertia(lathe([(0, 0), *outside], sides=staves), self.mass),
            visuals=(look,),
            colliders=tuple(Collider(geometry=Hull(points=p.tolist()), friction=self.friction) for p in pieces),
        )
        return Item(
            name=name, kind=kind, links=(link,), cavity=Cavity(link=name, points=_ring(inside, rays[:-1]).tolist())
        )


class Cup(Vessel):
    """A paper cup, printed with a band of colour. Like cups nest."""

    kind: Literal["cup"] = "cup"
    top_radius: Length = 0.04
    bottom_radius: Length = 0.028
    height: Length = 0.088
    wall: Length = 0.001
    mass: Mass = 0.008
    color: Color = (0.16, 0.38, 0.68)

    def build(self, name: str) -> Item:
        """The object, standing at the origin."""
        top, bottom, height, wall = self.top_radius, self.bottom_radius, self.height, self.wall
        # The floor is recessed, as a real one is, so that a nested cup stands on it and does not wedge.
        floor = min(max(1.5 * wall * height / max(top - bottom, wall), wall), height / 6)
        floor_radius = bottom + (top - bottom) * floor / height - wall
        rim = [
            (top + wall * (np.cos(a) * 1.1 - 0.1), height + wall * (np.sin(a) - 1)) for a in np.linspace(-1.4, np.pi, 5)
        ]
        outer = [(0, 0), (bottom, 0), *rim]
        mesh = lathe([*outer, (floor_radius, floor), (0, floor)], sides=40)
        look = Visual(geometry=Surface(mesh=_plain_inside(mesh)), material=self._print())
        return self._item(name, self.kind, [(bottom, 0), (top, height)], floor, staves=24, look=look)

    def _print(self) -> Material:
        rows = np.linspace(0, 1, 128)
        inked = ((rows > 0.24) & (rows < 0.72)) | ((rows > 0.16) & (rows < 0.19)) | ((rows > 0.77) & (rows < 0.8))
        column = np.where(inked[:, None], self.color, (0.94, 0.93, 0.9)) * 255
        return Material(color=(1, 1, 1), roughness=0.7, texture=Image(np.repeat(column[:, None], 8, axis=1)))


class Bowl(Vessel):
    """A glazed bowl."""

    kind: Literal["bowl"] = "bowl"
    top_radius: Length = 0.075
    bottom_radius: Length = 0.042
    height: Length = 0.045
    wall: Length = 0.004
    mass: Mass = 0.2
    color: Color = (0.86, 0.88, 0.87)

    def _outside(self, points: int) -> list[Vec2]:
        flare = self.top_radius - self.bottom_radius
        return [
            (self.bottom_radius + flare * share, self.height * (0.55 * share + 0.45 * share**3))
            for share in np.linspace(0, 1, points)
        ]

    def build(self, name: str) -> Item:
        """The object, standing at the origin."""
        outside, half = self._outside(9), self.wall / 2
        lip = [(self.top_radius - half + half * np.cos(a), self.height + half * np.sin(a) / 2) for a in (0.8, 1.6, 2.4)]
        inside = [(r - self.wall, z) for r, z in reversed(outside) if z > 1.5 * self.wall]
        floor = [(self.bottom_radius - half, self.wall), (0, self.wall)]
        mesh = lathe([(0, 0), *outside, *lip, *inside, *floor], sides=48)
        look = Visual(geometry=Surface(mesh=mesh), material=Material(color=self.color, roughness=0.2))
        return self._item(name, self.kind, self._outside(3), self.wall, staves=16, look=look)


def _ring(section: list[Vec2], rays: Floats) -> Floats:
    """Points of a (radius, z) section, repeated along horizontal rays."""
    return np.array([(*(radius * ray), z) for radius, z in section for ray in rays]).round(7)


def _plain_inside(mesh: Mesh) -> Mesh:
    """Pin the texture of what faces the axis or upwards to its first rows, which carry no print."""
    assert mesh.uv is not None and mesh.normals is not None
    outer = np.einsum("ij,ij->i", mesh.normals[:, :2], mesh.vertices[:, :2]) > 0
    uv = np.column_stack([mesh.uv[:, 0], np.where(outer, mesh.uv[:, 1].clip(0.02, 0.98), 0.02)])
    return Mesh(mesh.vertices, mesh.faces, mesh.normals, uv)

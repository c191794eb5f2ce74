"""The objects that a task can ask for. Each is a few figures, from which it builds its shapes as data."""

from abc import abstractmethod
from itertools import pairwise
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from rigfarm.model.assets import Image, Mesh
from rigfarm.model.data import Data, Floats, Vec2
from rigfarm.model.episode import Cavity, Item
from rigfarm.model.links import Inertia, Link
from rigfarm.model.meshing import hull_mesh, lathe
from rigfarm.model.shapes import Box, Collider, Hull, Material, Surface, Visual
from rigfarm.model.transforms import Pose

Length = Annotated[float, Field(ge=0.001, le=2)]
Mass = Annotated[float, Field(ge=0.001, le=50)]
Share = Annotated[float, Field(ge=0, le=1)]
Color = tuple[Share, Share, Share]


class ObjectSpec(Data):
    """What every object of a task has."""

    at: Vec2
    """Its nominal place, in metres from the middle of the workspace: +x is away from the robot, +y to its left."""
    yaw: float = 0.0
    """Its nominal turn, in radians."""
    friction: float = Field(default=0.5, gt=0, le=2)

    @abstractmethod
    def build(self, name: str) -> Item:
        """The object, standing at the origin."""


class Block(ObjectSpec):
    """A solid block of painted wood."""

    kind: Literal["block"] = "block"
    size: tuple[Length, Length, Length] = (0.035, 0.035, 0.035)
    mass: Mass = 0.03
    color: Color = (0.75, 0.16, 0.13)

    def build(self, name: str) -> Item:
        """The object, standing at the origin."""
        size, middle = np.array(self.size), Pose(xyz=(0, 0, self.size[2] / 2))
        bevel = 0.035 * size.min()
        corners = np.array(list(np.ndindex(2, 2, 2))) * 2 - 1
        bevelled = hull_mesh(np.concatenate([corners * (size / 2 - bevel * (1 - axis)) for axis in np.eye(3)]))
        link = Link(
            name=name,
            inertia=_inertia(corners * size / 2 / np.sqrt(3) + middle.xyz, np.ones(8), self.mass),
            visuals=(Visual(geometry=Surface(mesh=bevelled), pose=middle, material=Material(color=self.color)),),
            colliders=(Collider(geometry=Box(size=self.size), pose=middle, friction=self.friction),),
        )
        return Item(name=name, kind=self.kind, links=(link,))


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
            inertia=_shell_inertia(lathe([(0, 0), *outside], sides=staves), self.mass),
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


AnyObject = Annotated[Block | Bowl | Cup, Field(discriminator="kind")]


def _ring(section: list[Vec2], rays: Floats) -> Floats:
    """Points of a (radius, z) section, repeated along horizontal rays."""
    return np.array([(*(radius * ray), z) for radius, z in section for ray in rays]).round(7)


def _plain_inside(mesh: Mesh) -> Mesh:
    """Pin the texture of what faces the axis or upwards to its first rows, which carry no print."""
    assert mesh.uv is not None and mesh.normals is not None
    outer = np.einsum("ij,ij->i", mesh.normals[:, :2], mesh.vertices[:, :2]) > 0
    uv = np.column_stack([mesh.uv[:, 0], np.where(outer, mesh.uv[:, 1].clip(0.02, 0.98), 0.02)])
    return Mesh(mesh.vertices, mesh.faces, mesh.normals, uv)


def _shell_inertia(mesh: Mesh, mass: float) -> Inertia:
    a, b, c = mesh.vertices[mesh.faces].astype(float).transpose(1, 0, 2)
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1)
    # The middles of a triangle's edges have its second moments exactly.
    return _inertia(np.concatenate([a + b, b + c, c + a]) / 2, np.tile(areas, 3), mass)


def _inertia(points: Floats, weights: Floats, mass: float) -> Inertia:
    spread = np.cov(points.T, aweights=weights, bias=True)
    tensor = mass * (np.trace(spread) * np.eye(3) - spread)
    centre = np.average(points, axis=0, weights=weights)
    return Inertia(mass=mass, centre=centre.round(7).tolist(), tensor=tensor.round(12).tolist())

"""A box, a jar, a lid for either, and a bottle."""

from itertools import pairwise
from typing import Literal

import numpy as np

from rigfarm.model.assets import Mesh
from rigfarm.model.data import Floats, Vec2, Vec3
from rigfarm.model.fittings import DOCK
from rigfarm.model.item import Cavity, Item
from rigfarm.model.links import Frame, Link
from rigfarm.model.meshing import hull_mesh, lathe, vertices_of
from rigfarm.model.objects.spec import Color, Length, Mass, point_inertia, shell_inertia
from rigfarm.model.objects.turning import GRAIN, Bounded, arc, printed, prism, sawn, solid, staves, turned, varnished
from rigfarm.model.shapes import Box, Collider, Cylinder, Material, Surface, Visual
from rigfarm.model.transforms import Pose

WALL = 0.005
"""Metres: of a box and of a jar, so that a lid of the same `size` or `radius` fits."""
PLUG, PLAY = 0.005, 0.0015
"""Metres by which a lid goes down into its container, and that are left all round it there."""
COVER = 0.006
KNOB_RADIUS, KNOB_HEIGHT = 0.012, 0.035
BEECH = (0.84, 0.66, 0.44)


def _board(size: Vec3, centre: Vec3, color: Vec3, friction: float) -> tuple[Visual, Collider]:
    """A plank with eased edges, whose grain runs along it."""
    corners = np.array(list(np.ndindex(2, 2, 2))) * 2 - 1
    mesh = hull_mesh(np.concatenate([corners * (np.divide(size, 2) - 0.0006 * (1 - axis)) for axis in np.eye(3)]))
    thin, across, along = mesh.vertices[:, np.argsort(size)].T
    grained = Mesh(mesh.vertices, mesh.faces, uv=np.column_stack([across + thin, along / 2]) / GRAIN)
    pose = Pose(xyz=centre)
    return (
        Visual(geometry=Surface(mesh=grained), pose=pose, material=varnished(color)),
        Collider(geometry=Box(size=size), pose=pose, friction=friction),
    )


def _points(points: Floats) -> tuple[Vec3, ...]:
    return tuple((x, y, z) for x, y, z in points.reshape(-1, 3).tolist())


def _seat(name: str, height: float) -> dict[str, Frame]:
    return {DOCK: Frame(link=name, pose=Pose(xyz=(0, 0, height - PLUG)))}


class OpenBox(Bounded):
    """A wooden box without a top."""

    limits = (("size", 0.03, 0.6),)
    kind: Literal["box"] = "box"
    size: tuple[Length, Length, Length] = (0.14, 0.11, 0.06)
    mass: Mass = 0.13
    color: Color = BEECH

    def build(self, name: str) -> Item:
        """The object, standing at the origin."""
        x, y, z = self.size
        places = [((x, y, WALL), (0.0, 0.0, WALL / 2))]
        for side in (-0.5, 0.5):
            places.append(((x, WALL, z - WALL), (0, side * (y - WALL), (z + WALL) / 2)))
            places.append(((WALL, y - 2 * WALL, z - WALL), (side * (x - WALL), 0, (z + WALL) / 2)))
        visuals, colliders = zip(*(_board(*place, self.color, self.friction) for place in places), strict=True)
        corners = np.array(list(np.ndindex(2, 2, 2))) - 0.5
        lumps = np.concatenate([corners * size / np.sqrt(3) + centre for size, centre in places])
        inertia = point_inertia(lumps, np.repeat([np.prod(size) for size, _ in places], 8), self.mass)
        room = corners * (x - 2 * WALL, y - 2 * WALL, z - WALL) + (0, 0, (z + WALL) / 2)
        link = Link(name=name, inertia=inertia, visuals=visuals, colliders=colliders)
        cavity = Cavity(link=name, points=_points(room))
        return Item(name=name, kind=self.kind, links=(link,), cavity=cavity, parts=_seat(name, z))


class Jar(Bounded):
    """A glazed storage jar with straight sides."""

    limits = (("radius", 0.025, 0.15), ("height", 0.03, 0.4))
    kind: Literal["jar"] = "jar"
    radius: Length = 0.05
    height: Length = 0.08
    mass: Mass = 0.28
    color: Color = (0.36, 0.55, 0.6)

    def build(self, name: str) -> Item:
        """The object, standing at the origin."""
        outer, inner, top = self.radius, self.radius - WALL, self.height
        lip = arc((outer - WALL / 2, top - WALL / 2), WALL / 2, 0, 180, points=7)
        profile = [(0, 0), *arc((outer - WALL, WALL), WALL, -90, 0), *lip, (inner, WALL), (0, WALL)]
        wall = staves([(inner, WALL), (outer, WALL), (outer, top), (inner, top)], 20, self.friction)
        link = Link(
            name=name,
            inertia=shell_inertia(lathe(profile), self.mass),
            visuals=(turned(profile, Material(color=self.color, roughness=0.2), sides=48),),
            colliders=(solid(prism([(inner, 0), (outer, WALL)], 12), self.friction), *wall),
        )
        cavity = Cavity(link=name, points=_points(prism([(inner, WALL), (inner, top)], 20)))
        return Item(name=name, kind=self.kind, links=(link,), cavity=cavity, parts=_seat(name, top))


class Lid(Bounded):
    """A wooden lid with a knob, and a plug beneath that keeps it on a box or a jar."""

    limits = (("size", 0.03, 0.6), ("radius", 0.025, 0.15))
    kind: Literal["lid"] = "lid"
    fits: Literal["box", "jar"] = "box"
    size: tuple[Length, Length] = (0.14, 0.11)
    """The length and width of the box that it fits."""
    radius: Length = 0.05
    """That of the jar that it fits."""
    mass: Mass = 0.06
    color: Color = BEECH

    def build(self, name: str) -> Item:
        """The object, standing at the origin."""
        top = PLUG + COVER
        visuals, colliders = zip(*(self._square() if self.fits == "box" else self._round()), strict=True)
        head = arc((KNOB_RADIUS - 0.005, top + KNOB_HEIGHT - 0.005), 0.005, 0, 90)
        knob = [(KNOB_RADIUS, top), (0.0095, top + 0.002), (0.0095, top + 0.004), (KNOB_RADIUS, top + 0.007), *head]
        dark = varnished((0.55 * self.color[0], 0.45 * self.color[1], 0.4 * self.color[2]))
        grip = Collider(
            geometry=Cylinder(radius=KNOB_RADIUS, length=KNOB_HEIGHT),
            pose=Pose(xyz=(0, 0, top + KNOB_HEIGHT / 2)),
            friction=self.friction,
        )
        link = Link(
            name=name,
            inertia=shell_inertia(hull_mesh(vertices_of(colliders)), self.mass),
            visuals=(*visuals, turned([*knob, (0, top + KNOB_HEIGHT)], dark, sides=24)),
            colliders=(*colliders, grip),
        )
        parts = {"knob": Frame(link=name, pose=Pose(xyz=(0, 0, top + 0.65 * KNOB_HEIGHT)))}
        return Item(name=name, kind=self.kind, links=(link,), parts=parts)

    def _square(self) -> list[tuple[Visual, Collider]]:
        (x, y), inset = self.size, 2 * (WALL + PLAY)
        return [
            _board((x - inset, y - inset, PLUG), (0, 0, PLUG / 2), self.color, self.friction),
            _board((x, y, COVER), (0, 0, PLUG + COVER / 2), self.color, self.friction),
        ]

    def _round(self) -> list[tuple[Visual, Collider]]:
        discs = [(self.radius - WALL - PLAY, 0.0, PLUG), (self.radius, PLUG, PLUG + COVER)]
        return [
            (
                sawn([(0, low), (r, low), *arc((r - 0.002, high - 0.002), 0.002, 0, 90), (0, high)], self.color),
                solid(prism([(r, low), (r, high)], 20), self.friction),
            )
            for r, low, high in discs
        ]


class Bottle(Bounded):
    """An open, quarter-litre bottle of white plastic with a label. What it holds counts only in its mass."""

    limits = (("radius", 0.015, 0.06), ("height", 0.07, 0.35))
    kind: Literal["bottle"] = "bottle"
    radius: Length = 0.026
    height: Length = 0.15
    mass: Mass = 0.12
    color: Color = (0.15, 0.45, 0.75)

    def build(self, name: str) -> Item:
        """The object, standing at the origin."""
        body, neck, top, wall = self.radius, 0.5 * self.radius, self.height, 0.0015
        shoulder, throat = 0.62 * top, 0.87 * top
        curve = [
            (neck + (body - neck) * (1 + np.cos(np.pi * share)) / 2, shoulder + (throat - shoulder) * share)
            for share in np.linspace(0, 1, 10)
        ]
        threads = [point for z in (0.9, 0.935, 0.97) for point in arc((neck, z * top), 0.007 * top, -80, 80, points=4)]
        outside = [(0, 0), *arc((body - 0.004, 0.004), 0.004, -90, 0), *curve, *threads, (neck, top)]
        inside = [(r - wall, z) for r, z in [(neck, top), *curve[::-1], (body, wall)]]
        stations: list[Vec2] = [(body, wall), (body, 0.67 * top), (neck, 0.84 * top), (neck, top)]
        sections = [[*band, *((r - wall, z) for r, z in band)] for band in pairwise(stations)]
        label = [(body + 0.0003, 0.14 * top), (body + 0.0003, 0.56 * top)]
        link = Link(
            name=name,
            inertia=shell_inertia(lathe(outside), self.mass),
            visuals=(
                turned([*outside, *inside, (0, wall)], Material(color=(0.93, 0.94, 0.93), roughness=0.3)),
                turned(label, self._label()),
            ),
            colliders=(
                solid(prism([(body - wall, 0), (body, wall)], 8), self.friction),
                *(stave for section in sections for stave in staves(section, 16, self.friction)),
            ),
        )
        room = prism([(r - wall, z) for r, z in stations], 16)
        parts = {
            "grip": Frame(link=name, pose=Pose(xyz=(0, 0, 0.48 * top))),
            "mouth": Frame(link=name, pose=Pose(xyz=(0, 0, top))),
        }
        return Item(
            name=name, kind=self.kind, links=(link,), cavity=Cavity(link=name, points=_points(room)), parts=parts
        )

    def _label(self) -> Material:
        down, around = np.mgrid[0:1:64j, 0:1:128j]
        wave = np.abs(down - 0.55 - 0.12 * np.sin(6 * np.pi * around)) < 0.07
        rules = np.abs(np.abs(down - 0.5) - 0.41) < 0.015
        return printed(np.where((wave | rules)[..., None], (0.96, 0.96, 0.94), self.color), roughness=0.4)

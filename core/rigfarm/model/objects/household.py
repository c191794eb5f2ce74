"""Plain stand-ins for what people handle in their videos: a tray, a rounded bar and a cup's lid."""

from itertools import product
from typing import Literal

import numpy as np

from rigfarm.model.item import Cavity, Item
from rigfarm.model.links import Link
from rigfarm.model.meshing import hull_mesh
from rigfarm.model.objects.joinery import open_box
from rigfarm.model.objects.spec import Color, Length, Mass, point_inertia, solid_inertia
from rigfarm.model.objects.turning import Bounded, arc, prism, solid, turned
from rigfarm.model.shapes import Box, Collider, Material, Surface, Visual
from rigfarm.model.transforms import Pose

BOARD = 0.003
"""Metres: a tray's walls and floor."""
PLUG = 0.003
"""Metres by which a cup's lid goes down into the cup."""
OVERHANG = 0.002
"""Metres by which a lid's radius is more than that of the rim that it fits."""
_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))


class Tray(Bounded):
    """A shallow box of cardboard, such as the lid of a shoe box, with its open side up."""

    limits = (("size", 0.01, 0.7),)
    kind: Literal["tray"] = "tray"
    size: tuple[Length, Length, Length] = (0.3, 0.2, 0.04)
    mass: Mass = 0.12
    color: Color = (0.76, 0.62, 0.44)

    def build(self, name: str) -> Item:
        """The object, standing at the origin."""
        x, y, z = self.size
        boards = np.array(open_box(((-x / 2, -y / 2, 0), (x / 2, y / 2, z)), BOARD))
        sizes, middles = np.ptp(boards, axis=1), boards.mean(axis=1)
        shapes = [(Box(size=a.tolist()), Pose(xyz=b.tolist())) for a, b in zip(sizes, middles, strict=True)]
        lumps = (_CORNERS * sizes[:, None] / np.sqrt(3) + middles[:, None]).reshape(-1, 3)
        look = Material(color=self.color, roughness=0.8)
        link = Link(
            name=name,
            inertia=point_inertia(lumps, sizes.prod(axis=1).repeat(8), self.mass),
            visuals=tuple(Visual(geometry=box, pose=pose, material=look) for box, pose in shapes),
            colliders=tuple(Collider(geometry=box, pose=pose, friction=self.friction) for box, pose in shapes),
        )
        room = _CORNERS * (x - 2 * BOARD, y - 2 * BOARD, z - BOARD) + (0, 0, (z + BOARD) / 2)
        return Item(name=name, kind=self.kind, links=(link,), cavity=Cavity(link=name, points=room.tolist()))


class Bar(Bounded):
    """A long case of plastic with rounded edges, such as a stapler, a remote control or a case for glasses."""

    limits = (("size", 0.004, 0.5),)
    kind: Literal["bar"] = "bar"
    size: tuple[Length, Length, Length] = (0.16, 0.04, 0.045)
    mass: Mass = 0.12
    color: Color = (0.12, 0.12, 0.13)

    def build(self, name: str) -> Item:
        """The object, standing at the origin."""
        size, middle = np.array(self.size), Pose(xyz=(0, 0, self.size[2] / 2))
        radius = 0.22 * size.min()
        bulges = np.array([way for way in product(range(4), repeat=3) if sum(way) == 3], dtype=float)
        bulges *= radius / np.linalg.norm(bulges, axis=1, keepdims=True)
        rounded = hull_mesh((2 * _CORNERS[:, None] * (size / 2 - radius + bulges)).reshape(-1, 3))
        look = Material(color=self.color, roughness=0.35)
        link = Link(
            name=name,
            inertia=solid_inertia([_CORNERS * size + middle.xyz], self.mass),
            visuals=(Visual(geometry=Surface(mesh=rounded), pose=middle, material=look),),
            colliders=(Collider(geometry=Box(size=self.size), pose=middle, friction=self.friction),),
        )
        return Item(name=name, kind=self.kind, links=(link,))


class CupLid(Bounded):
    """The plastic lid of a paper cup. It lies loose on a rim 2 mm less in radius, and a plug beneath centres it."""

    limits = (("radius", 0.015, 0.2), ("height", 0.008, 0.08))
    kind: Literal["cup_lid"] = "cup_lid"
    radius: Length = 0.042
    height: Length = 0.018
    mass: Mass = 0.005
    color: Color = (0.93, 0.93, 0.91)

    def build(self, name: str) -> Item:
        """The object, standing at the origin."""
        radius, top = self.radius, self.height
        plug, cap = [(radius - 0.011, 0.0), (radius - 0.008, PLUG)], [(radius, PLUG), (radius, top)]
        groove = [(radius, 0.55 * top), (radius - 0.001, 0.6 * top), *arc((radius - 0.003, top - 0.002), 0.002, 0, 90)]
        dish = [(0.85 * radius - 0.003, top), (0.8 * radius - 0.003, top - 0.0015), (0, top - 0.0015)]
        pieces = prism(plug, 12), prism(cap, 24)
        link = Link(
            name=name,
            inertia=solid_inertia([each.reshape(-1, 3) for each in pieces], self.mass),
            visuals=(turned([(0, 0), *plug, cap[0], *groove, *dish], Material(color=self.color, roughness=0.4)),),
            colliders=tuple(solid(each, self.friction) for each in pieces),
        )
        return Item(name=name, kind=self.kind, links=(link,))

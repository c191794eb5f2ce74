"""A drum and its stick."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from rigfarm.model.item import Item
from rigfarm.model.links import Frame, Link
from rigfarm.model.meshing import lathe
from rigfarm.model.objects.spec import Color, Length, Mass, point_inertia, shell_inertia
from rigfarm.model.objects.turning import CHROME, Bounded, arc, prism, solid, staves, turned, varnished
from rigfarm.model.shapes import Capsule, Collider, Cylinder, Material, Sphere, Visual
from rigfarm.model.transforms import Pose, apply

HOOP_WIDTH, HOOP_HEIGHT, HOOP_RISE = 0.006, 0.013, 0.004
"""Metres. The last is how far a hoop stands above the head."""
LUGS = 8


class Drum(Bounded):
    """An eight-inch side drum: a lacquered shell, chrome hoops and lugs, and a coated head."""

    limits = (("radius", 0.04, 0.3), ("height", 0.05, 0.4))
    kind: Literal["drum"] = "drum"
    radius: Length = 0.1
    height: Length = 0.09
    mass: Mass = 0.6
    color: Color = (0.68, 0.07, 0.08)

    def build(self, name: str) -> Item:
        """The object, standing at the origin."""
        outer, inner, top = self.radius, self.radius - HOOP_WIDTH, self.height
        under = top - HOOP_HEIGHT
        hoop = [(inner, under), (outer, under), (outer, top), (inner, top)]
        shell = Link(
            name=name,
            inertia=shell_inertia(lathe([(outer, 0), (outer, top)]), 0.95 * self.mass),
            visuals=tuple(self._shell()),
            colliders=(solid(prism([(outer, 0), (outer, under)], 16), self.friction), *staves(hoop, 16, self.friction)),
        )
        film = [(inner + 0.001, 0), (0.3 * inner, 0), (0, 0)]
        depth = HOOP_HEIGHT - HOOP_RISE
        head = Link(
            name=f"{name}/head",
            parent=name,
            pose=Pose(xyz=(0, 0, top - HOOP_RISE)),
            inertia=shell_inertia(lathe(film), 0.05 * self.mass),
            visuals=(
                turned(film[:2], Material(color=(0.93, 0.91, 0.85), roughness=0.75), sides=64),
                turned(film[1:], Material(color=(0.8, 0.77, 0.69), roughness=0.75), sides=64),
            ),
            colliders=(
                Collider(
                    geometry=Cylinder(radius=inner, length=depth),
                    pose=Pose(xyz=(0, 0, -depth / 2)),
                    friction=self.friction,
                ),
            ),
        )
        parts = {"head": Frame(link=head.name), "rim": Frame(link=name, pose=Pose(xyz=(-(inner + outer) / 2, 0, top)))}
        return Item(name=name, kind=self.kind, links=(shell, head), parts=parts)

    def _shell(self) -> Iterator[Visual]:
        outer, inner, top = self.radius, self.radius - HOOP_WIDTH, self.height
        lacquer = Material(color=self.color, roughness=0.2)
        yield turned([(0, 0.002), (inner, 0.002), (inner, top - HOOP_RISE - 0.001)], lacquer, sides=64)
        for low in (0, top - HOOP_HEIGHT):
            bead = arc((inner + 0.002, low + HOOP_HEIGHT - 0.002), 0.002, 0, 180)
            flange = [(inner, low), (outer, low), (outer, low + 0.003), (inner + 0.004, low + 0.004)]
            yield turned([*flange, *bead, (inner, low)], CHROME, sides=64)
        rod, lug = Cylinder(radius=0.0016, length=top - 0.012), Capsule(radius=0.0045, length=0.22 * top)
        for angle in np.arange(LUGS) * 2 * np.pi / LUGS:
            for shape, radius in ((rod, outer - 0.002), (lug, outer - 0.0045)):
                pose = Pose(xyz=(radius * np.cos(angle), radius * np.sin(angle), top / 2))
                yield Visual(geometry=shape, pose=pose, material=CHROME)


class Drumstick(Bounded):
    """A child's maple drumstick, which lies with its tip towards +x."""

    limits = (("length", 0.15, 0.45), ("radius", 0.005, 0.015))
    kind: Literal["drumstick"] = "drumstick"
    length: Length = 0.28
    radius: Length = 0.0075
    mass: Mass = 0.028
    color: Color = (0.97, 0.85, 0.62)

    def build(self, name: str) -> Item:
        """The object, lying at the origin."""
        radius, end, bead = self.radius, self.length / 2, 0.9 * self.radius
        lying = Pose.at((0, 0, radius), (0, np.pi / 2, 0))
        along = lying.matrix
        shaft = [(radius, -end), (radius, 0.4 * end), (0.5 * radius, end - 1.85 * bead)]
        profile = [
            (0, -end),
            *arc((radius / 2, radius / 2 - end), radius / 2, -90, 0),
            *shaft[1:],
            *arc((0, end - bead), bead, -45, 90, points=8),
        ]
        hull = prism(shaft, 12)
        # Rings at these radii have the moments of the discs that they stand for.
        stations = np.linspace(-end, end, 41)
        radii = np.interp(stations, [z for _, z in profile], [r for r, _ in profile])
        rings = prism(list(zip(radii / np.sqrt(2), stations, strict=True)), 12).reshape(-1, 3)

        def at(distance: float) -> Pose:
            return lying.but(xyz=(distance, 0, radius))

        link = Link(
            name=name,
            inertia=point_inertia(apply(along, rings), np.tile(radii**2, 12), self.mass),
            visuals=(turned(profile, varnished(self.color), lying, sides=20),),
            colliders=(
                solid(apply(along, hull).round(7), self.friction),
                Collider(geometry=Sphere(radius=bead), pose=at(end - bead), friction=self.friction),
            ),
        )
        parts = {"grip": Frame(link=name, pose=at(-0.3 * end)), "tip": Frame(link=name, pose=at(end - bead))}
        return Item(name=name, kind=self.kind, links=(link,), parts=parts)

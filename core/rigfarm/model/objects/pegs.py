"""A peg and its socket."""

from typing import Annotated, Literal

from pydantic import Field

from rigfarm.model.fittings import DOCK
from rigfarm.model.item import Cavity, Item
from rigfarm.model.links import Frame, Link
from rigfarm.model.meshing import lathe
from rigfarm.model.objects.spec import Color, Length, Mass, shell_inertia
from rigfarm.model.objects.turning import Bounded, prism, sawn, solid, staves, turned, varnished
from rigfarm.model.transforms import Pose

CHAMFER = 0.0015
SIDES = 16
SOCKET_WALL, SOCKET_FLOOR = 0.028, 0.006


class Peg(Bounded):
    """A stained dowel with chamfered ends, which stands on one of them."""

    limits = (("radius", 0.004, 0.04), ("height", 0.02, 0.3))
    kind: Literal["peg"] = "peg"
    radius: Length = 0.011
    height: Length = 0.075
    mass: Mass = 0.018
    color: Color = (0.9, 0.42, 0.12)

    def build(self, name: str) -> Item:
        """The object, standing at the origin."""
        radius, top = self.radius, self.height
        side = [(radius - CHAMFER, 0), (radius, CHAMFER), (radius, top - CHAMFER), (radius - CHAMFER, top)]
        profile = [(0, 0), *side, (0, top)]
        link = Link(
            name=name,
            inertia=shell_inertia(lathe(profile), self.mass),
            visuals=(turned(profile, varnished(self.color), sides=28),),
            colliders=(solid(prism(side, SIDES), self.friction),),
        )
        return Item(name=name, kind=self.kind, links=(link,))


class Socket(Bounded):
    """A round block of beech with a countersunk hole for a peg."""

    limits = (("radius", 0.004, 0.04), ("depth", 0.008, 0.2))
    kind: Literal["socket"] = "socket"
    radius: Length = 0.011
    """That of the peg that it takes."""
    clearance: Annotated[float, Field(ge=0.0005, le=0.01)] = 0.001
    """Metres all round the peg."""
    depth: Length = 0.04
    mass: Mass = 0.15
    color: Color = (0.86, 0.7, 0.48)

    def build(self, name: str) -> Item:
        """The object, standing at the origin."""
        bore, floor = self.radius + self.clearance, SOCKET_FLOOR
        outer, top = bore + SOCKET_WALL, floor + self.depth
        wall = [(outer, top - CHAMFER), (outer - CHAMFER, top), (bore + CHAMFER, top), (bore, top - CHAMFER)]
        profile = [(0, 0), (outer, 0), *wall, (bore, floor), (0, floor)]
        link = Link(
            name=name,
            inertia=shell_inertia(lathe(profile), self.mass),
            visuals=(sawn(profile, self.color),),
            colliders=(
                solid(prism([(outer, 0), (outer, floor)], SIDES), self.friction),
                *staves([(outer, floor), *wall, (bore, floor)], SIDES, self.friction),
            ),
        )
        cavity = Cavity(link=name, points=prism([(bore, floor), (bore, top)], SIDES).reshape(-1, 3).tolist())
        parts = {
            "hole": Frame(link=name, pose=Pose(xyz=(0, 0, top))),
            DOCK: Frame(link=name, pose=Pose(xyz=(0, 0, floor))),
        }
        return Item(name=name, kind=self.kind, links=(link,), cavity=cavity, parts=parts)

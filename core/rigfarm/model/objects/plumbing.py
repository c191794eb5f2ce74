"""A kitchen faucet, and the spray head that is pulled down from it."""

from itertools import pairwise
from typing import Literal

import numpy as np
from pydantic import Field

from rigfarm.model.data import Floats
from rigfarm.model.fittings import DOCK, Handle, Hose, Magnet, Spray
from rigfarm.model.item import Item
from rigfarm.model.links import Frame, Link
from rigfarm.model.meshing import lathe
from rigfarm.model.objects.joinery import RUBBER, STEEL, Span, board, inertia_of, loose_joint, post, shown, solid, tube
from rigfarm.model.objects.spec import Color, Length, Mass
from rigfarm.model.objects.turning import Bounded
from rigfarm.model.shapes import Capsule, Collider, Material
from rigfarm.model.transforms import Pose, rotation_about

PIPE, HEAD = 0.013, 0.017
"""Radii, in metres."""
SEAT = 0.004
"""Metres of the spout's mouth that have no collider, so that a docked head rests on its magnet alone."""
DECK, VALVE = 0.006, 0.055
"""The heights of the plate and of the valve on it."""
SPRAY = Spray(nozzle="nozzle", valve="lever", opens=np.radians(17.5))


class Faucet(Bounded):
    """A gooseneck with a `dock` in its mouth, and a valve with a `lever` on its -y side.

    It is bolted down. The lever points away from the column, swings forwards, and stays where it is left.
    """

    kind: Literal["faucet"] = "faucet"
    fixed: bool = True
    height: Length = 0.43
    reach: Length = 0.15
    """Metres from the column to the mouth."""
    swivel: float = Field(default=-0.6, ge=-1.6, le=1.6)
    """Radians by which the spout is turned about the column, from -x."""
    spread: Length = 0.1
    """Metres from the column to the valve."""
    resistance: float = Field(default=0.08, gt=0, le=5)
    """N m that it takes to swing the lever."""
    color: Color = STEEL.color
    limits = (("height", 0.3, 0.7), ("reach", 0.08, 0.3), ("spread", 0.07, 0.3))

    def build(self, name: str) -> Item:
        """The object, standing at the origin."""
        metal, valve, bend = STEEL.but(color=self.color), (0.0, -self.spread), self.reach / 2
        mouth = self.height - PIPE - bend - 0.015
        flat = [(bend * (np.cos(a) - 1), 0, mouth + 0.015 + bend * np.sin(a)) for a in np.linspace(0, np.pi, 25)]
        arch = np.array(flat) @ rotation_about((0, 0, 1), self.swivel).T
        x, y, _ = arch[-1]
        deck: Span = (-0.032, -self.spread - 0.032, 0), (0.032, 0.032, DECK)
        foot = [(0.027, DECK), (0.027, 0.011), (0.025, 0.013), (0.022, 0.014)]
        collar = [(0, 0), (HEAD, 0), (HEAD, 0.009), (HEAD - 0.001, 0.012), (PIPE, 0.016)]
        visuals = (
            shown(board(deck, 0.003), metal),
            shown(lathe([*foot, (0.022, 0.09), (0.0205, 0.096), (0.016, 0.103), (PIPE, 0.112)]), metal),
            shown(tube([(0, 0, 0.1), arch[0] - (0, 0, 0.01), *arch], PIPE, sides=20), metal),
            shown(lathe(collar), metal, Pose(xyz=(x, y, mouth))),
            shown(lathe([*foot, (0.022, VALVE), (0, VALVE)]), metal, Pose(xyz=(*valve, 0))),
        )
        colliders = (
            solid(deck, self.friction),
            post(0.023, 0, 0.1, self.friction),
            post(PIPE, 0.1, arch[0, 2], self.friction),
            *(self._pipe(*ends) for ends in pairwise(arch[::4])),
            post(HEAD, mouth + SEAT, mouth + 0.016, self.friction, (x, y)),
            post(0.023, 0, VALVE, self.friction, valve),
        )
        body = Link(name=name, inertia=inertia_of(colliders, 2.0), visuals=visuals, colliders=colliders)
        hub, blade = self._lever(name, metal)
        parts = {
            DOCK: Frame(link=name, pose=Pose.at((x, y, mouth), (np.pi, 0, self.swivel))),
            "lever": Frame(link=hub.name, pose=blade.pose),
        }
        handles = (Handle(link=blade.name),)
        return Item(name=name, kind=self.kind, links=(body, hub, blade), free=False, parts=parts, handles=handles)

    def _pipe(self, start: Floats, end: Floats) -> Collider:
        length = float(np.linalg.norm(end - start))
        lean = -np.arccos((end - start)[2] / length)
        shape, pose = Capsule(radius=PIPE, length=length), Pose.at((start + end) / 2, (0, lean, self.swivel))
        return Collider(geometry=shape, pose=pose, friction=self.friction)

    def _lever(self, name: str, metal: Material) -> tuple[Link, Link]:
        """A hub with the blade's root, and the end of the blade, which is what is held."""
        half, top, grip, length = 0.008, 0.03, 0.045, 0.115
        root = (
            post(0.022, 0, top, self.friction),
            solid(((grip - length, -half, 0.002), (0, half, top - 0.002)), self.friction),
        )
        cap = lathe([(0, 0), (0.022, 0), (0.022, top - 0.002), (0.02, top), (0, top)])
        hub = Link(
            name=f"{name}/lever",
            parent=name,
            pose=Pose.at((0, -self.spread, VALVE + 0.001), (0, 0, np.pi / 2)),
            joint=loose_joint(f"{name}/lever", (0, 0, -1), np.pi / 2, self.resistance, slides=False),
            inertia=inertia_of(root, 0.09),
            visuals=(shown(cap, metal), shown(board(((-length, -half, 0.002), (0, half, top - 0.002)), 0.004), metal)),
            colliders=root,
        )
        end = (solid(((-grip / 2, -half, 0.002 - top / 2), (grip / 2, half, top / 2 - 0.002)), self.friction),)
        pose = Pose(xyz=(grip / 2 - length, 0, top / 2))
        return hub, Link(name=f"{name}/blade", parent=hub.name, pose=pose, inertia=inertia_of(end, 0.04), colliders=end)


class SprayHead(Bounded):
    """A faucet's pull-down head. By itself it stands on its hose's end; `docked`, it hangs with its `nozzle` down."""

    kind: Literal["spray_head"] = "spray_head"
    length: Length = 0.11
    mass: Mass = 0.1
    magnet: float = Field(default=6.0, gt=0, le=100)
    """Newtons with which it clings to its dock. Its own weight is among them."""
    color: Color = STEEL.color
    limits = (("length", 0.06, 0.2),)

    def build(self, name: str) -> Item:
        """The object, standing at the origin."""
        end = self.length
        shell = [(0, 0.001), (HEAD - 0.001, 0.001), (HEAD, 0.002), (HEAD, end - 0.03), (HEAD + 0.0015, end - 0.008)]
        face = [(HEAD + 0.0015, end - 0.008), (HEAD + 0.0015, end - 0.002), (HEAD - 0.001, end), (0, end)]
        toggle = board(((-HEAD - 0.0012, -0.005, 0.5 * end), (0.002 - HEAD, 0.005, 0.5 * end + 0.024)), 0.0014)
        visuals = (shown(lathe(shell), STEEL.but(color=self.color)), shown(lathe(face), RUBBER), shown(toggle, RUBBER))
        body = (post(HEAD, 0, end, self.friction),)
        return Item(
            name=name,
            kind=self.kind,
            links=(Link(name=name, inertia=inertia_of(body, self.mass), visuals=visuals, colliders=body),),
            parts={"nozzle": Frame(link=name, pose=Pose.at((0, 0, end), (np.pi, 0, 0)))},
            handles=(Handle(link=name, side=(1, 0, 0), round_about=(0, 0, 1)),),
            magnet=Magnet(to=self.docked, force=self.magnet) if self.docked else None,
            hose=Hose(to=self.docked, radius=0.006, material=RUBBER, spray=SPRAY) if self.docked else None,
        )

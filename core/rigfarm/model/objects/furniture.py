"""Things with a part that slides or swings. Their fronts face -x, which is towards the robot."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from rigfarm.model.data import Vec2
from rigfarm.model.fittings import Handle
from rigfarm.model.item import Cavity, Item
from rigfarm.model.links import Frame, Link
from rigfarm.model.meshing import lathe
from rigfarm.model.objects.joinery import (
    RUBBER,
    STEEL,
    Span,
    board,
    inertia_of,
    inside_of,
    joined,
    knob,
    loose_joint,
    open_box,
    post,
    shown,
    solid,
    wood,
)
from rigfarm.model.objects.spec import Color, Length, Mass
from rigfarm.model.objects.turning import Bounded
from rigfarm.model.shapes import Collider, Cylinder, Material, Visual
from rigfarm.model.transforms import Pose

PANEL, TRAY, PLAY = 0.009, 0.005, 0.0015
"""Metres: the thickness of a case's boards and of a drawer's, and the gap around a drawer."""
SHALLOWEST_DRAWER = 0.04
PLYWOOD = (0.95, 0.86, 0.7)


class Cabinet(Bounded):
    """A wooden chest of drawers for a desk. The top one is `drawer`, and those below are `drawer_2` and so on."""

    kind: Literal["cabinet"] = "cabinet"
    size: tuple[Length, Length, Length] = (0.17, 0.2, 0.15)
    """Depth, width and height."""
    drawers: int = Field(default=2, ge=1, le=6)
    mass: Mass = 1.2
    """Of the case. A drawer weighs an eighth of it."""
    resistance: float = Field(default=1.0, gt=0, le=100)
    """Newtons that it takes to slide a drawer."""
    color: Color = (0.66, 0.45, 0.27)
    front_color: Color = (0.93, 0.92, 0.88)
    limits = (("size", 0.05, 1.0),)

    @model_validator(mode="after")
    def _roomy(self) -> Self:
        if self._bay < SHALLOWEST_DRAWER:
            raise ValueError(f"each drawer needs {SHALLOWEST_DRAWER} m of height: give fewer `drawers` or more `size`")
        return self

    @property
    def _bay(self) -> float:
        return (self.size[2] - 2 * PANEL) / self.drawers

    def build(self, name: str) -> Item:
        """The object, standing at the origin."""
        x, y, top = self.size[0] / 2, self.size[1] / 2, self.size[2]
        boards: list[Span] = [
            *(((-x, -y, z), (x, y, z + PANEL)) for z in (0, top - PANEL)),
            *(((-x, side, PANEL), (x, side + PANEL, top - PANEL)) for side in (-y, y - PANEL)),
            ((x - TRAY, PANEL - y, PANEL), (x, y - PANEL, top - PANEL)),
        ]
        colliders = tuple(solid(each, self.friction) for each in boards)
        look = shown(joined(map(board, boards)), wood(self.color))
        links = [Link(name=name, inertia=inertia_of(colliders, self.mass), visuals=(look,), colliders=colliders)]
        parts, handles = {}, []
        for index in range(self.drawers):
            part = f"drawer_{index + 1}" if index else "drawer"
            drawer, head, handle = self._drawer(name, part, top - PANEL - (index + 1) * self._bay + PLAY)
            parts[part] = Frame(link=drawer.name, pose=Pose(xyz=(0, 0, TRAY)))
            links += [drawer, head]
            handles.append(handle)
        cavity = Cavity(link=parts["drawer"].link, points=inside_of(self._tray, TRAY))
        return Item(name=name, kind=self.kind, links=links, cavity=cavity, parts=parts, handles=handles)

    @property
    def _tray(self) -> Span:
        x, y = self.size[0] / 2, self.size[1] / 2 - PANEL - PLAY
        return (PANEL - TRAY - x, -y, 0), (x - TRAY - PLAY, y, self._bay - 0.01)

    def _drawer(self, name: str, part: str, height: float) -> tuple[Link, Link, Handle]:
        x, y, top = self.size[0] / 2, self._tray[1][1], self._bay - 2 * PLAY
        front: Span = (-x - 0.001, -y, 0), (PANEL - x, y, top)
        boards = [((max(low[0], PANEL - x), *low[1:]), high) for low, high in open_box(self._tray, TRAY)[:-1]]
        head, neck, handle = knob(f"{name}/{part}", (front[0][0], 0, top / 2), self.friction)
        colliders = (*(solid(each, self.friction) for each in (*boards, front)), neck)
        paint = Material(color=self.front_color, roughness=0.4)
        drawer = Link(
            name=head.parent,
            parent=name,
            pose=Pose(xyz=(0, 0, height)),
            joint=loose_joint(head.parent, (-1, 0, 0), 0.82 * self.size[0], self.resistance, slides=True),
            inertia=inertia_of(colliders, self.mass / 8),
            visuals=(shown(joined(map(board, boards)), wood(PLYWOOD)), shown(board(front, 0.002), paint)),
            colliders=colliders,
        )
        return drawer, head, handle


class HingedBox(Bounded):
    """A wooden box whose `lid` is hinged at the back, and stays where it is left."""

    kind: Literal["hinged_box"] = "hinged_box"
    size: tuple[Length, Length, Length] = (0.11, 0.16, 0.08)
    """Depth, width and height."""
    mass: Mass = 0.4
    """Without the lid, which weighs a sixth of it."""
    color: Color = (0.55, 0.33, 0.19)
    limits = (("size", 0.05, 1.0),)

    def build(self, name: str) -> Item:
        """The object, standing at the origin."""
        x, y, rim = self.size[0] / 2, self.size[1] / 2, self.size[2] - PANEL
        tray: Span = (-x, -y, 0), (x, y, rim)
        colliders = tuple(solid(each, self.friction) for each in open_box(tray, PANEL))
        pin = Cylinder(radius=0.003, length=y / 3)
        hinges = [Pose.at((x + 0.001, side * y / 2, rim), (np.pi / 2, 0, 0)) for side in (-1, 1)]
        look = shown(joined(map(board, open_box(tray, PANEL))), wood(self.color))
        visuals = (look, *(Visual(geometry=pin, pose=pose, material=STEEL) for pose in hinges))
        box = Link(name=name, inertia=inertia_of(colliders, self.mass), visuals=visuals, colliders=colliders)
        top: Span = (-2 * x, -y, 0), (0, y, PANEL)
        head, neck, handle = knob(f"{name}/lid", (-2 * x, 0, PANEL / 2), self.friction, ball=True)
        assert head.inertia
        weight = 9.81 * (self.mass / 6 * x - head.inertia.mass * head.pose.xyz[0])
        lid = Link(
            name=head.parent,
            parent=name,
            pose=Pose(xyz=(x, 0, rim)),
            joint=loose_joint(head.parent, (0, 1, 0), 1.9, 1.3 * weight, slides=False),
            inertia=inertia_of([solid(top, self.friction)], self.mass / 6),
            visuals=(shown(board(top, 0.002), wood(self.color)),),
            colliders=(solid(top, self.friction), neck),
        )
        return Item(
            name=name,
            kind=self.kind,
            links=(box, lid, head),
            cavity=Cavity(link=name, points=inside_of(tray, PANEL)),
            parts={"lid": Frame(link=lid.name, pose=Pose(xyz=(-x, 0, PANEL)))},
            handles=(handle,),
        )


class Button(Bounded):
    """A push button. Its `cap` stays down once it is pressed, as an emergency stop's does."""

    limits = (("width", 0.025, 0.25), ("height", 0.008, 0.2))
    kind: Literal["button"] = "button"
    case: Literal["box", "round"] = "box"
    """A mushroom on a switch box, or a broad dome in a round case, as a quiz has."""
    width: Length = 0.068
    height: Length = 0.052
    """Of the case."""
    travel: float = Field(default=0.008, ge=0.002, le=0.012)
    resistance: float = Field(default=3.0, ge=0.5, le=100)
    """Newtons that it takes to press it."""
    mass: Mass = 0.16
    color: Color = (0.8, 0.08, 0.07)
    case_color: Color = (0.95, 0.76, 0.08)

    def build(self, name: str) -> Item:
        """The object, standing at the origin."""
        visuals, case, profile = self._switch_box() if self.case == "box" else self._round_case()
        proud, roughness = (0.016, 0.3) if self.case == "box" else (0.006, 0.12)
        pad = (post(max(radius for radius, _ in profile), -0.75 * proud, 0, self.friction),)
        cap = Link(
            name=f"{name}/cap",
            parent=name,
            pose=Pose(xyz=(0, 0, self.height + proud + self.travel)),
            joint=loose_joint(f"{name}/cap", (0, 0, -1), self.travel, self.resistance, slides=True),
            inertia=inertia_of(pad, 0.015),
            visuals=(shown(lathe([*profile, (0, 0)]), Material(color=self.color, roughness=roughness)),),
            colliders=pad,
        )
        box = Link(name=name, inertia=inertia_of((case,), self.mass), visuals=visuals, colliders=(case,))
        return Item(name=name, kind=self.kind, links=(box, cap), parts={"cap": Frame(link=cap.name)})

    def _switch_box(self) -> tuple[tuple[Visual, ...], Collider, list[Vec2]]:
        """The case's looks and its collider, and the outline of the cap below its top."""
        half, top, scale = self.width / 2, self.height, self.width / 0.068
        seam, radius, edge = top * 30 / 52, 0.02 * scale, min(0.004, top / 6)
        ring = [(0.015, top), (0.015, top + 0.003), (0.014, top + 0.004), (0, top + 0.004)]
        visuals = (
            shown(board(((-half, -half, 0), (half, half, seam)), edge), RUBBER),
            shown(
                board(((-half, -half, seam - 0.75 * edge), (half, half, top)), edge), Material(color=self.case_color)
            ),
            shown(lathe([(r * scale, z) for r, z in ring]), STEEL),
        )
        stem = [(radius / 2, -0.016 - self.travel), (radius / 2, -0.012), (radius - 0.001, -0.012), (radius, -0.011)]
        return visuals, solid(((-half, -half, 0), (half, half, top)), self.friction), [*stem, *_dome(radius)]

    def _round_case(self) -> tuple[tuple[Visual, ...], Collider, list[Vec2]]:
        half, top = self.width / 2, self.height
        shares = [(0, 0), (0.97, 0), (1, 0.06), (1, 0.3), (0.94, 0.4), (0.92, 0.9), (0.88, 1), (0, 1)]
        shell = lathe([(r * half, z * top) for r, z in shares], sides=40)
        visuals = (shown(shell, Material(color=self.case_color, roughness=0.3)),)
        return visuals, post(half, 0, top, self.friction), [(0.82 * half, -0.006 - self.travel), *_dome(0.82 * half)]


def _dome(radius: float) -> list[Vec2]:
    return [(radius * np.cos(angle) ** 0.5, 0.006 * (np.sin(angle) - 1)) for angle in np.linspace(0, 1.5, 7)]

"""An object that a builder has described, as data."""

import math
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, StringConstraints, model_validator

from rigfarm.model.data import Data, Floats, Vec3
from rigfarm.model.fittings import Handle
from rigfarm.model.item import Cavity, Item
from rigfarm.model.links import Frame, Link
from rigfarm.model.meshing import half_spaces, hull_mesh, vertices_of
from rigfarm.model.objects.joinery import loose_joint
from rigfarm.model.objects.pieces import Piece
from rigfarm.model.objects.spec import Color, Length, Mass, ObjectSpec, solid_inertia
from rigfarm.model.shapes import Collider, Cylinder, Sphere
from rigfarm.model.transforms import Pose

MOST_COLLIDERS = 300
Identifier = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,39}$")]


class Body(Data):
    """Pieces that move as one. Every position is in the object's frame, with its parts shut."""

    pieces: Annotated[tuple[Piece, ...], Field(min_length=1, max_length=100)]
    mass: Mass
    hollow: Piece | None = None
    """Its convex hull is the room in which a thing is `inside`."""

    @model_validator(mode="after")
    def _tangible(self) -> Self:
        if all(piece.decal for piece in self.pieces):
            raise ValueError("not every piece may be a decal")
        return self

    @property
    def solid_pieces(self) -> list[Piece]:
        """Those that collide."""
        return [piece for piece in self.pieces if not piece.decal]


class Mover(Body):
    """A part that slides along an axis, or swings about it, from 0 to `travel`."""

    name: Identifier
    slides: bool
    axis: Vec3
    pivot: Vec3
    travel: float = Field(ge=0.002, le=6.2832)
    resistance: float = Field(gt=0, le=100)
    """Newtons, or newton metres."""
    handle: Piece | None = None
    side: Vec3 = (0.0, 0.0, 1.0)
    """From where a hand takes the handle."""

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if any(abs(math.hypot(*each) - 1) > 1e-3 for each in (self.axis, self.side)):
            raise ValueError("`axis` and `side` must be unit vectors")
        if self.handle and self.handle.decal:
            raise ValueError("a handle cannot be a decal")
        return self

    @property
    def solid_pieces(self) -> list[Piece]:
        """Those that collide."""
        return [*super().solid_pieces, *filter(None, [self.handle])]

    @property
    def is_button(self) -> bool:
        """Whether it is pressed, and not taken."""
        return self.slides and not self.handle

    @property
    def spot(self) -> Vec3:
        """The middle of the face that is pressed, or else of its top."""
        points = np.concatenate([piece.corners for piece in self.pieces])
        outwards, middle = np.negative(self.axis) if self.is_button else np.eye(3)[2], _middle(points)
        x, y, z = middle + ((points - middle) @ outwards).max() * outwards
        return x, y, z


class Blueprint(Body):
    """What a builder returns."""

    movers: Annotated[tuple[Mover, ...], Field(max_length=12)] = ()
    parts: Annotated[tuple[tuple[Identifier, Pose], ...], Field(max_length=32)] = ()
    """Named places. One with a mover's name is on that mover."""
    bolted: bool = False

    @model_validator(mode="after")
    def _manageable(self) -> Self:
        names = [name for mover in self.movers for name in (mover.name, f"{mover.name}_handle")]
        if len(set(names)) < len(names) or len(dict(self.parts)) < len(self.parts):
            raise ValueError("two parts have the same name")
        if sum(body.hollow is not None for body in self.bodies) > 1:
            raise ValueError("an object has at most one `hollow`")
        if (count := len(self._solids())) > MOST_COLLIDERS:
            advice = "Use fewer pieces, and outlines with fewer corners"
            raise ValueError(f"it takes {count} convex shapes, and physics is given at most {MOST_COLLIDERS}. {advice}")
        return self

    @property
    def bodies(self) -> tuple[Body, ...]:
        """Itself, and what moves on it."""
        return (self, *self.movers)

    @property
    def corners(self) -> Floats:
        """The vertices of its solid pieces (N x 3)."""
        return np.concatenate([piece.corners for body in self.bodies for piece in body.solid_pieces])

    @property
    def size(self) -> Vec3:
        """The edges of the box around it."""
        x, y, z = np.ptp(self.corners, axis=0).round(6).tolist()
        return x, y, z

    def solid_at(self, point: Vec3) -> bool:
        """Whether there is material at a point."""
        return any((half_spaces(vertices_of([each])) @ (*point, 1)).max() <= 0 for each in self._solids())

    def _solids(self) -> list[Collider]:
        return [solid for body in self.bodies for piece in body.solid_pieces for solid in piece.solids()]


class Built(ObjectSpec):
    """What one of a task's tools built. Loading the task puts it in the place of an object of the tool's kind."""

    kind: Literal["built"] = "built"
    tool: Identifier
    blueprint: Blueprint
    size: Length
    """The longest edge of the box around it."""
    mass: Mass
    """Without the parts that move, which keep their share."""
    color: Color
    """Of the first piece, and of all that look like it."""

    @staticmethod
    def figures(tool: str, blueprint: Blueprint) -> dict[str, Any]:
        """The fields of one that is just as it was described."""
        own = {"size": max(blueprint.size), "mass": blueprint.mass, "color": blueprint.pieces[0].color}
        return {"tool": tool, "blueprint": blueprint, **own}

    def build(self, name: str) -> Item:
        """The object, standing at the origin."""
        plan, scale = self.blueprint, self._scale
        links, handles = [self._link(name, plan.pieces, plan.mass, (0, 0, 0))], []
        parts = {part: Frame(link=name, pose=self._pose(pose, (0, 0, 0))) for part, pose in plan.parts}
        cavity = self._cavity(name, plan, (0, 0, 0))
        for mover in plan.movers:
            own, pivot = f"{name}/{mover.name}", mover.pivot
            travel, lever = (mover.travel * scale, 1) if mover.slides else (mover.travel, scale)
            resistance = mover.resistance * lever * self.mass / plan.mass
            joint = loose_joint(own, mover.axis, travel, resistance, slides=mover.slides)
            link = self._link(own, mover.pieces, mover.mass * (0.9 if mover.handle else 1), pivot)
            links.append(link.but(parent=name, pose=self._pose(Pose(xyz=pivot), (0, 0, 0)), joint=joint))
            place = dict(plan.parts).get(mover.name, Pose(xyz=mover.spot))
            parts[mover.name] = Frame(link=own, pose=self._pose(place, pivot))
            cavity = cavity or self._cavity(own, mover, pivot)
            if piece := mover.handle:
                middle = Pose(xyz=_middle(piece.corners).round(6).tolist())
                link = self._link(f"{own}_handle", [piece], 0.1 * mover.mass, middle.xyz)
                links.append(link.but(parent=own, pose=self._pose(middle, pivot)))
                axis = piece.pose.matrix[:3, 2].tolist() if isinstance(piece.shape, Cylinder) else None
                ball = isinstance(piece.shape, Sphere)
                handles.append(Handle(link=link.name, side=mover.side, round_about=axis, ball=ball))
        free = not plan.bolted
        return Item(name=name, kind=self.tool, links=links, free=free, cavity=cavity, parts=parts, handles=handles)

    @property
    def _scale(self) -> float:
        return self.size / max(self.blueprint.size)

    def _pose(self, pose: Pose, origin: Vec3) -> Pose:
        return pose.but(xyz=(np.subtract(pose.xyz, origin) * self._scale).tolist())

    def _link(self, name: str, pieces: Iterable[Piece], mass: float, origin: Vec3) -> Link:
        usual, scale = self.blueprint.pieces[0].color, self._scale
        own = [(each.but(color=self.color) if each.color == usual else each).scaled(scale, origin) for each in pieces]
        solids = [solid.but(friction=self.friction) for piece in own if not piece.decal for solid in piece.solids()]
        inertia = solid_inertia((vertices_of([solid]) for solid in solids), mass * self.mass / self.blueprint.mass)
        visuals = [visual for piece in own for visual in piece.visuals()]
        return Link(name=name, inertia=inertia, visuals=visuals, colliders=solids)

    def _cavity(self, link: str, body: Body, origin: Vec3) -> Cavity | None:
        if not body.hollow:
            return None
        points = vertices_of(body.hollow.scaled(self._scale, origin).solids())
        return Cavity(link=link, points=hull_mesh(points).vertices.astype(float).round(7).tolist())


def _middle(points: Floats) -> Floats:
    return (points.min(axis=0) + points.max(axis=0)) / 2

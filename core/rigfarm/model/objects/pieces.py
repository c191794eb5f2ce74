"""What a builder makes an object of. One description gives both what is drawn and what collides."""

import math
from functools import lru_cache
from itertools import pairwise
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator
from scipy.spatial.transform import Rotation

from rigfarm.model.data import Data, Floats, Vec2, Vec3
from rigfarm.model.meshing import vertices_of
from rigfarm.model.objects.joinery import board, shown, wood
from rigfarm.model.objects.sections import area, convex_sections, crosses_itself, has_core
from rigfarm.model.objects.spec import Color
from rigfarm.model.objects.turning import prism, sawn, turned
from rigfarm.model.shapes import Box, Capsule, Collider, Convex, Cylinder, Hull, Material, Sphere, Visual
from rigfarm.model.transforms import Pose, transform

THINNEST, LONGEST = 0.0002, 2.0
FACET = 0.0015
"""Metres by which the corners of a turned shape's colliders may stand out."""
Finish = Literal["plastic", "wood", "metal", "glaze", "rubber"]
_ROUGHNESS = {"plastic": 0.4, "wood": 0.55, "metal": 0.28, "glaze": 0.15, "rubber": 0.8}


class Turned(Data):
    """A closed outline of (radius, z) points, turned about z."""

    kind: Literal["turned"] = "turned"
    outline: Annotated[tuple[Vec2, ...], Field(min_length=3, max_length=64)]

    @model_validator(mode="after")
    def _simple(self) -> Self:
        if min(radius for radius, _ in self.outline) < 0 or np.abs(self.outline).max() > LONGEST:
            raise ValueError(f"an outline's points are (radius, z), in metres, with a radius from 0 to {LONGEST:g}")
        if min(math.dist(*edge) for edge in pairwise([*self.outline, self.outline[0]])) < 1e-6:
            raise ValueError("an outline has the same point twice in a row. It closes by itself")
        if crosses_itself(self.outline):
            raise ValueError("an outline crosses itself or encloses nothing. List its points in order, once round")
        return self


class Bent(Data):
    """A round rod along a path."""

    kind: Literal["bent"] = "bent"
    path: Annotated[tuple[Vec3, ...], Field(min_length=2, max_length=32)]
    radius: float = Field(gt=0, le=LONGEST)

    @model_validator(mode="after")
    def _goes_somewhere(self) -> Self:
        if min(math.dist(*edge) for edge in pairwise(self.path)) < 1e-6:
            raise ValueError("a path has the same point twice in a row")
        return self


class Piece(Data):
    """One shape, of one colour."""

    shape: Annotated[Box | Sphere | Cylinder | Hull | Turned | Bent, Field(discriminator="kind")]
    pose: Pose = Pose()
    color: Color = (0.7, 0.7, 0.7)
    finish: Finish = "plastic"
    decal: bool = False
    """True for what is only drawn, such as a label."""

    @model_validator(mode="after")
    def _solid(self) -> Self:
        match self.shape:
            case Box(size=size):
                extents = np.array(size)
            case Sphere(radius=radius):
                extents = np.array([radius])
            case Cylinder(radius=radius, length=length):
                extents = np.array([radius, length])
            case Hull(points=points) if len(points) <= 256 and np.abs(points).max() <= LONGEST:
                extents = np.ptp(points @ np.linalg.eigh(np.cov(np.transpose(points)))[1], axis=0)
            case Hull():
                raise ValueError(f"a hull has at most 256 points, within {LONGEST:g} m of the origin")
            case Turned(outline=outline):
                extents = np.ptp(outline, axis=0)
            case Bent(path=path, radius=radius):
                extents = np.array([np.abs(path).max(), radius])
        if extents.min() < THINNEST or max(extents.max(), *np.abs(self.pose.xyz)) > LONGEST:
            raise ValueError(f"a piece must measure from {THINNEST:g} to {LONGEST:g} m every way. Lengths are metres")
        if abs(math.hypot(*self.pose.wxyz) - 1) > 0.01:
            raise ValueError("`wxyz` must be a unit quaternion")
        return self

    @property
    def corners(self) -> Floats:
        """The vertices of what is drawn (N x 3)."""
        return vertices_of(self.visuals())

    def visuals(self) -> list[Visual]:
        """What is drawn."""
        metallic = 0.85 * (self.finish == "metal")
        material = Material(color=self.color, roughness=_ROUGHNESS[self.finish], metallic=metallic)
        match self.shape:
            case Box(size=(x, y, z)):
                mesh = board(((-x / 2, -y / 2, -z / 2), (x / 2, y / 2, z / 2)))
                material = wood(self.color) if self.finish == "wood" else material
                return [shown(mesh, material, self.pose)]
            case Cylinder(radius=radius, length=length):
                edge, top = min(0.0008, radius / 4, length / 4), length / 2
                side = [(radius - edge, -top), (radius, edge - top), (radius, top - edge), (radius - edge, top)]
                profile = [(0.0, -top), *side, (0.0, top)]
            case Turned(outline=outline):
                profile = [*outline, outline[0]][:: 1 if area(outline) > 0 else -1]
            case _:
                return [Visual(geometry=each.geometry, pose=each.pose, material=material) for each in self.solids()]
        look = sawn(profile, self.color) if self.finish == "wood" else turned(profile, material)
        return [look.but(pose=self.pose)]

    def solids(self) -> tuple[Collider, ...]:
        """The convex shapes that fill it."""
        return _solids(self)

    def scaled(self, factor: float, origin: Vec3 = (0, 0, 0)) -> Self:
        """The same as measured from another origin, with every length multiplied."""
        lengths = {name: np.multiply(value, factor).tolist() for name, value in self.shape if name != "kind"}
        shape = self.shape.but(**lengths)
        pose = self.pose.but(xyz=(np.subtract(self.pose.xyz, origin) * factor).tolist())
        # A thin label may shrink to less than a builder may ask for.
        return self.model_copy(update={"shape": shape, "pose": pose})


def between(start: Vec3, end: Vec3) -> Pose:
    """The frame halfway between two points, with +z towards the second."""
    rotation = Rotation.align_vectors(np.subtract(end, start), (0, 0, 1))[0].as_matrix()
    return Pose.of(transform(np.add(start, end) / 2, rotation))


@lru_cache(maxsize=1024)
def _solids(piece: Piece) -> tuple[Collider, ...]:
    shapes: list[tuple[Convex, Pose]] = []
    match piece.shape:
        case Bent(path=path, radius=radius):
            for start, end in pairwise(path):
                pose = Pose.of(piece.pose.matrix @ between(start, end).matrix)
                shapes.append((Capsule(radius=radius, length=math.dist(start, end)), pose))
        case Turned(outline=outline):
            widest = max(radius for radius, _ in outline)
            sides = max(16, 4 * math.ceil(math.pi / math.acos(widest / (widest + FACET)) / 4))
            for section in convex_sections(outline):
                corners = prism(section.tolist(), sides)
                for each in [corners] if has_core(section) else [corners[[side - 1, side]] for side in range(sides)]:
                    shapes.append((Hull(points=np.unique(each.reshape(-1, 3) + 0, axis=0).tolist()), piece.pose))
        case convex:
            shapes.append((convex, piece.pose))
    return tuple(Collider(geometry=geometry, pose=pose) for geometry, pose in shapes)

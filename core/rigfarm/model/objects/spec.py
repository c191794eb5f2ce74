"""What all objects have in common."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import Annotated

import numpy as np
from pydantic import Field

from rigfarm.model.assets import Mesh
from rigfarm.model.data import Data, Floats, Vec2
from rigfarm.model.item import Item
from rigfarm.model.links import Inertia
from rigfarm.model.meshing import hull_mesh

Length = Annotated[float, Field(ge=0.001, le=2)]
Mass = Annotated[float, Field(ge=0.001, le=50)]
Share = Annotated[float, Field(ge=0, le=1)]
Color = tuple[Share, Share, Share]


class ObjectSpec(Data):
    """What every object of a task has."""

    at: Vec2 = (0.0, 0.0)
    """Its nominal place, in metres from the middle of the workspace: +x is away from the robot, +y to its left."""
    yaw: float = 0.0
    """Its nominal turn, in radians."""
    friction: float = Field(default=0.5, gt=0, le=2)

    fixed: bool = False
    """True to keep it at its nominal pose in every layout, as a faucet is."""
    docked: str | None = None
    """An object with a part called `dock`, where this one starts instead."""
    upon: str | None = None
    """An object that this one starts on or in. `at` and `yaw` are then in that object's frame."""

    @property
    def holder(self) -> str | None:
        """The object that it starts on, if not on the table."""
        return self.docked or self.upon

    @abstractmethod
    def build(self, name: str) -> Item:
        """The object, standing at the origin."""


def shell_inertia(mesh: Mesh, mass: float) -> Inertia:
    """Of a mass that is spread over a surface."""
    a, b, c = mesh.vertices[mesh.faces].astype(float).transpose(1, 0, 2)
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1)
    # The middles of a triangle's edges have its second moments exactly.
    return point_inertia(np.concatenate([a + b, b + c, c + a]) / 2, np.tile(areas, 3), mass)


def solid_inertia(hulls: Iterable[Floats], mass: float) -> Inertia:
    """Of a mass that fills the convex hulls of some sets of points evenly."""
    # Each hull is a fan of tetrahedra, and four points of each have its second moments exactly.
    triangles = [mesh.vertices[mesh.faces].astype(float) for mesh in map(hull_mesh, hulls)]
    fans = np.concatenate([np.insert(each, 3, each.mean(axis=(0, 1)), axis=1) for each in triangles])
    volumes, middles = np.abs(np.linalg.det(fans[:, :3] - fans[:, 3:])), fans.mean(axis=1, keepdims=True)
    return point_inertia((middles + (fans - middles) / np.sqrt(5)).reshape(-1, 3), volumes.repeat(4), mass)


def point_inertia(points: Floats, weights: Floats, mass: float) -> Inertia:
    """Of a mass that is shared among points."""
    spread = np.cov(points.T, aweights=weights, bias=True)
    tensor = mass * (np.trace(spread) * np.eye(3) - spread)
    centre = np.average(points, axis=0, weights=weights)
    return Inertia(mass=mass, centre=centre.round(7).tolist(), tensor=tensor.round(12).tolist())

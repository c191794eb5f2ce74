"""Blocks."""

from typing import Literal

import numpy as np

from rigfarm.model.item import Item
from rigfarm.model.links import Link
from rigfarm.model.meshing import hull_mesh
from rigfarm.model.objects.spec import Color, Length, Mass, ObjectSpec, point_inertia
from rigfarm.model.shapes import Box, Collider, Material, Surface, Visual
from rigfarm.model.transforms import Pose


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
            inertia=point_inertia(corners * size / 2 / np.sqrt(3) + middle.xyz, np.ones(8), self.mass),
            visuals=(Visual(geometry=Surface(mesh=bevelled), pose=middle, material=Material(color=self.color)),),
            colliders=(Collider(geometry=Box(size=self.size), pose=middle, friction=self.friction),),
        )
        return Item(name=name, kind=self.kind, links=(link,))

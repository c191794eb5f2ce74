"""Plates."""

from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np

from rigfarm.model.assets import Image, Mesh
from rigfarm.model.data import Floats
from rigfarm.model.item import Item
from rigfarm.model.links import Frame, Link
from rigfarm.model.meshing import lathe
from rigfarm.model.objects.spec import Color, Length, Mass, ObjectSpec, shell_inertia
from rigfarm.model.shapes import Collider, Hull, Material, Surface, Visual
from rigfarm.model.transforms import Pose

STAVES = 16
TOP = np.array(
    [(1, 0.93), (0.985, 1), (0.93, 0.94), (0.86, 0.83), (0.81, 0.72), (0.77, 0.52), (0.73, 0.38), (0.69, 0.33)]
)
"""The upper face from the rim to the well, in shares of the radius and of the height."""
UNDERSIDE = np.array([(0, 0), (0.66, 0), (0.74, 0.1), (0.84, 0.52), (0.99, 0.8)])
WELL, WELL_HEIGHT = 0.72, 0.33


class Dish(ObjectSpec):
    """Glazed china with a flat `well` and a raised rim."""

    if TYPE_CHECKING:
        kind: str
    width: Length
    height: Length = 0.018
    mass: Mass
    color: Color
    band: Color
    """Of the lines on its rim."""

    _squareness: ClassVar[float] = 2

    def _shaped(self, points: Floats) -> Floats:
        """Points of a round plate of unit radius and height, on this one."""
        angle = np.arctan2(points[:, 1], points[:, 0])
        reach = np.linalg.norm([np.cos(angle), np.sin(angle)], ord=self._squareness, axis=0)
        return np.column_stack([points[:, :2] / reach[:, None] * self.width / 2, points[:, 2] * self.height]).round(6)

    def _hull(self, section: list[tuple[float, float]], angles: Floats) -> Collider:
        points = np.array([(r * np.cos(angle), r * np.sin(angle), z) for r, z in section for angle in angles])
        return Collider(geometry=Hull(points=self._shaped(points).tolist()), friction=self.friction)

    def build(self, name: str) -> Item:
        """The object, standing at the origin."""
        turned = lathe(np.concatenate([UNDERSIDE, TOP, [(0.6, WELL_HEIGHT), (0, WELL_HEIGHT)]]).tolist(), sides=64)
        radii = np.hypot(*turned.vertices[:, :2].T).clip(0.02, 0.99)
        uv = np.column_stack([np.full_like(radii, 0.5), radii])
        mesh = Mesh(self._shaped(turned.vertices.astype(float)), turned.faces, uv=uv)
        rows = np.linspace(0, 1, 256)
        inked = ((rows > 0.91) & (rows < 0.96)) | ((rows > 0.865) & (rows < 0.88))
        glaze = Image(np.repeat(np.where(inked[:, None], self.band, self.color)[:, None] * 255, 4, axis=1))
        edges = np.linspace(0, 2 * np.pi, STAVES + 1)
        rim = [(WELL, WELL_HEIGHT), (WELL, 0.1), (1, 0.8), (1, 1), (0.92, 0.95)]
        link = Link(
            name=name,
            inertia=shell_inertia(mesh, self.mass),
            visuals=(
                Visual(geometry=Surface(mesh=mesh), material=Material(color=(1, 1, 1), roughness=0.2, texture=glaze)),
            ),
            colliders=(
                self._hull([(0.66, 0), (WELL, WELL_HEIGHT)], edges[:-1]),
                *(self._hull(rim, edges[side : side + 2]) for side in range(STAVES)),
            ),
        )
        well = Frame(link=name, pose=Pose(xyz=(0, 0, round(WELL_HEIGHT * self.height, 6))))
        return Item(name=name, kind=self.kind, links=(link,), parts={"well": well})


class Plate(Dish):
    """A round side plate."""

    kind: Literal["plate"] = "plate"
    width: Length = 0.2
    mass: Mass = 0.34
    color: Color = (0.93, 0.93, 0.91)
    band: Color = (0.16, 0.28, 0.55)


class SquarePlate(Dish):
    """A square side plate with rounded corners."""

    kind: Literal["square_plate"] = "square_plate"
    width: Length = 0.185
    mass: Mass = 0.38
    color: Color = (0.55, 0.68, 0.66)
    band: Color = (0.9, 0.92, 0.88)
    _squareness = 6

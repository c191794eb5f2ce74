"""Fruit. Each has a small flat where it lies, as a real one has, so that it stays where it is put."""

from abc import abstractmethod
from typing import ClassVar, Literal

import numpy as np

from rigfarm.model.data import Floats, Vec3
from rigfarm.model.item import Item
from rigfarm.model.links import Link
from rigfarm.model.objects.sculpting import blend, directions, filled_inertia, mottle, painted, skin
from rigfarm.model.objects.spec import Color, Length, Mass, ObjectSpec
from rigfarm.model.shapes import Collider, Cylinder, Hull, Material, Surface, Visual
from rigfarm.model.transforms import Pose

SIDES = 12
BANDS = np.array([0.09, 0.19, 0.31, 0.435, 0.565, 0.69, 0.8, 0.87])
"""Of the collider, from pole to pole. The middle one is upright, for jaws to press on."""


class Fruit(ObjectSpec):
    """Something round, with a skin."""

    diameter: Length
    mass: Mass
    color: Color

    _tips: ClassVar[tuple[Vec3, ...]] = ()
    """Directions in which it sticks out between the collider's rings."""

    @abstractmethod
    def _surface(self, towards: Floats) -> Floats:
        """Its points, about its middle."""

    @abstractmethod
    def _skin(self, towards: Floats) -> Floats:
        """Their colours."""

    def _item(self, name: str, kind: str, roughness: float, stalk: Visual | None = None) -> Item:
        # The faces of the collider, and not its corners, lie on the skin.
        coarse = self._surface(directions((np.arange(SIDES) + 0.5) / SIDES, BANDS)).reshape(-1, 3) * 1.025
        coarse = np.concatenate([coarse, self._surface(np.reshape(self._tips, (-1, 3)))])
        floor = coarse[:, 2].min()
        coarse[:, 2] = np.where(coarse[:, 2] < floor + 0.015 * self.diameter, 0, coarse[:, 2] - floor)
        mesh = skin(lambda towards: np.maximum(self._surface(towards) - (0, 0, floor), (-1, -1, 0)), 36, 28)
        material = Material(color=(1, 1, 1), roughness=roughness, texture=painted(self._skin))
        visuals = [Visual(geometry=Surface(mesh=mesh), material=material)]
        if stalk:
            visuals.append(stalk.but(pose=stalk.pose.but(xyz=np.subtract(stalk.pose.xyz, (0, 0, floor)).tolist())))
        link = Link(
            name=name,
            inertia=filled_inertia(mesh, self.mass),
            visuals=tuple(visuals),
            colliders=(Collider(geometry=Hull(points=coarse.round(6).tolist()), friction=self.friction),),
        )
        return Item(name=name, kind=kind, links=(link,))


class Apple(Fruit):
    """A dessert apple, streaked over a yellow ground, with its stalk."""

    kind: Literal["apple"] = "apple"
    diameter: Length = 0.072
    mass: Mass = 0.158
    color: Color = (0.7, 0.08, 0.09)

    def _surface(self, towards: Floats) -> Floats:
        x, y, z = np.moveaxis(towards, -1, 0)
        across = np.hypot(x, y)
        wells = np.exp(-((across / 0.3) ** 2)) * np.where(z > 0, -0.32, 0.2)
        girth = 1 + 0.09 * z + 0.012 * np.cos(5 * np.arctan2(y, x)) * z**2
        return np.stack([x * girth, y * girth, 0.97 * z + wells], axis=-1) * self.diameter / 2

    def _skin(self, towards: Floats) -> Floats:
        streaks = 0.22 * mottle(towards, (0.07, 0.07, 1.2), 1) + 0.3 * mottle(towards, 1.1, 2)
        well = np.exp(-((np.hypot(towards[..., 0], towards[..., 1]) / 0.3) ** 2))
        color = blend(self.color, (0.86, 0.68, 0.24), 0.1 + streaks + 0.1 * towards[..., 0])
        color = blend(color, (0.56, 0.54, 0.2), 1.1 * well)
        return blend(color, (0.9, 0.78, 0.55), 2 * (mottle(towards, 0.03, 3) - 1.05))

    def build(self, name: str) -> Item:
        """The object, standing at the origin."""
        stalk = Visual(
            geometry=Cylinder(radius=0.018 * self.diameter, length=0.24 * self.diameter),
            pose=Pose.at((0.025 * self.diameter, 0, 0.43 * self.diameter), (0, 0.22, 0)),
            material=Material(color=(0.3, 0.2, 0.1), roughness=0.9),
        )
        return self._item(name, self.kind, 0.3, stalk)


class Orange(Fruit):
    """An orange."""

    kind: Literal["orange"] = "orange"
    diameter: Length = 0.07
    mass: Mass = 0.165
    color: Color = (0.96, 0.5, 0.06)

    def _surface(self, towards: Floats) -> Floats:
        return towards * (1, 1, 0.95) * self.diameter / 2

    def _skin(self, towards: Floats) -> Floats:
        return blend(_peel(towards, self.color), (0.36, 0.4, 0.14), (towards[..., 2] - 0.993) * 400)

    def build(self, name: str) -> Item:
        """The object, standing at the origin."""
        return self._item(name, self.kind, 0.45)


class Lemon(Fruit):
    """A lemon on its side, with its tips along x."""

    kind: Literal["lemon"] = "lemon"
    diameter: Length = 0.055
    mass: Mass = 0.105
    color: Color = (0.95, 0.82, 0.13)
    _tips = ((1, 0, 0), (-1, 0, 0))

    def _surface(self, towards: Floats) -> Floats:
        tips = 0.22 * np.exp(-(1 - towards[..., :1] ** 2) / 0.05)
        return towards * (1 + tips) * (1.27, 1, 1) * self.diameter / 2

    def _skin(self, towards: Floats) -> Floats:
        return blend(_peel(towards, self.color), (0.66, 0.68, 0.16), (np.abs(towards[..., 0]) - 0.97) * 25)

    def build(self, name: str) -> Item:
        """The object, standing at the origin."""
        return self._item(name, self.kind, 0.4)


def _peel(towards: Floats, color: Color) -> Floats:
    pores = 0.05 * mottle(towards, 0.04, 4) + 0.04 * mottle(towards, 0.7, 5)
    return np.multiply(color, 1 + pores[..., None] * (0.5, 1.2, 1))

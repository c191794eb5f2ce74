"""Breads: rigid bodies with compliant contact, and with meshes fine enough to show a fingertip's dent."""

from abc import abstractmethod
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np

from rigfarm.model.data import Floats
from rigfarm.model.item import Item
from rigfarm.model.links import Link
from rigfarm.model.objects.sculpting import blend, directions, filled_inertia, mottle, painted, skin
from rigfarm.model.objects.spec import Color, Length, Mass, ObjectSpec, Share
from rigfarm.model.shapes import Collider, Hull, Material, Surface, Visual

WAIST = 0.42
"""The share of its height at which a bread is widest."""
SOLE = 0.88
"""The share of the lower half that is left where the dough has spread on the tray."""
DOUGH, CRUMB = (0.91, 0.76, 0.5), (0.95, 0.89, 0.74)
SIDES = 12
Size = tuple[Length, Length, Length]


class Bread(ObjectSpec):
    """Baked dough, long in x. Shapes and crusts are functions of points within ±1, with z = 0 at the waist."""

    if TYPE_CHECKING:
        kind: str
    size: Size
    mass: Mass
    color: Color
    """Of the crust."""
    softness: Share = 0.7
    """0 is rigid, and 0.9 is the softest bread."""

    _roughness: ClassVar[float] = 0.75
    _pieces: ClassVar[tuple[tuple[float, ...], ...]] = ((0.04, 0.16, 0.3, 0.43, 0.57, 0.7, 0.84, 0.96),)
    """The rings of each convex collider, as shares of the way from end to end."""

    @abstractmethod
    def _norm(self, x: Floats, y: Floats, z: Floats) -> Floats:
        """What is 1 on its surface, and grows in proportion outwards. It is given magnitudes."""

    @abstractmethod
    def _crust(self, points: Floats, baked: Floats) -> tuple[Floats, Floats]:
        """How far each point is sunk, as a share of its distance from the middle, and its colour."""

    def _bent(self, points: Floats) -> Floats:
        """In metres, standing on z = 0."""
        x, y, z = np.moveaxis(points, -1, 0)
        height = np.where(z > 0, WAIST + (1 - WAIST) * z, WAIST * (1 + z / SOLE).clip(min=0))
        return np.stack([x / 2, y / 2, height], axis=-1) * self.size

    def _dough(self, towards: Floats) -> Floats:
        towards = np.roll(towards, 1, axis=-1)
        return towards / self._norm(*np.moveaxis(np.abs(towards), -1, 0))[..., None]

    def _baked(self, towards: Floats) -> tuple[Floats, Floats]:
        points = self._dough(towards)
        metres, z = points * self.size / 2, points[..., 2]
        browned = 0.5 + 0.6 * z + 0.16 * mottle(metres, 0.02, 1) + 2.2 * (-z - 0.5).clip(min=0)
        sunk, color = self._crust(points, blend(DOUGH, self.color, browned))
        return points * (1 - sunk[..., None]), color * (1 + 0.05 * mottle(metres, 0.0016, 2))[..., None]

    def _hulls(self) -> list[Floats]:
        around = (np.arange(SIDES) + 0.5) / SIDES
        # The faces of a collider, and not its corners, lie on the crust.
        swell = (1, 1.03, 1.03)
        return [self._bent(self._dough(directions(around, np.array(rings))) * swell) for rings in self._pieces]

    def build(self, name: str) -> Item:
        """The object, standing at the origin."""
        mesh = skin(lambda towards: self._bent(self._baked(towards)[0]), 48, 84)
        texture = painted(lambda towards: self._baked(towards)[1])
        material = Material(color=(1, 1, 1), roughness=self._roughness, texture=texture)
        hulls = (Hull(points=points.reshape(-1, 3).round(6).tolist()) for points in self._hulls())
        link = Link(
            name=name,
            inertia=filled_inertia(mesh, self.mass),
            visuals=(Visual(geometry=Surface(mesh=mesh), material=material),),
            colliders=tuple(Collider(geometry=each, friction=self.friction, softness=self.softness) for each in hulls),
        )
        return Item(name=name, kind=self.kind, links=(link,))


class Roll(Bread):
    """An oval roll, slashed along its back."""

    kind: Literal["roll"] = "roll"
    size: Size = (0.1, 0.058, 0.044)
    mass: Mass = 0.05
    color: Color = (0.74, 0.43, 0.15)

    def _norm(self, x: Floats, y: Floats, z: Floats) -> Floats:
        return _power(2.2, x, _power(2.3, y, z))

    def _crust(self, points: Floats, baked: Floats) -> tuple[Floats, Floats]:
        x, y, _ = np.moveaxis(points, -1, 0)
        return _slashed(points, baked, np.abs(y - 0.06 * x) / 0.26 + (x / 0.82) ** 2)


class Bun(Bread):
    """A round bun with sesame seeds."""

    kind: Literal["bun"] = "bun"
    size: Size = (0.07, 0.07, 0.044)
    mass: Mass = 0.045
    color: Color = (0.76, 0.42, 0.13)
    _roughness = 0.45

    def _norm(self, x: Floats, y: Floats, z: Floats) -> Floats:
        return _power(2.3, np.hypot(x, y), z)

    def _crust(self, points: Floats, baked: Floats) -> tuple[Floats, Floats]:
        random, seeds = np.random.default_rng(0), np.zeros(points.shape[:-1])
        top = points[..., 2] > 0.45
        x, y, _ = points[top].T
        for index in range(90):
            # A sunflower's spiral spreads them evenly.
            radius, angle, turn = (
                0.085 * np.sqrt(index + 0.5),
                2.4 * index + random.normal(0, 0.15),
                random.uniform(0, 3),
            )
            offset = (x + 1j * y - radius * np.exp(1j * angle)) * np.exp(1j * turn)
            seeds[top] += (2.5 - 2.5 * (offset.real / 0.055) ** 2 - 2.5 * (offset.imag / 0.028) ** 2).clip(min=0)
        return np.zeros_like(seeds), blend(baked, CRUMB, seeds)

    def _hulls(self) -> list[Floats]:
        upright = directions((np.arange(SIDES) + 0.5) / SIDES, np.array([0.06, 0.18, 0.3, 0.42, 0.58, 0.7, 0.84]))
        return [self._bent(self._dough(np.roll(upright, -1, axis=-1)) * (1.04, 1.04, 1))]


class Croissant(Bread):
    """A croissant, whose horns curve towards -y."""

    kind: Literal["croissant"] = "croissant"
    size: Size = (0.125, 0.052, 0.042)
    """Its span, and the width and height of its middle."""
    mass: Mass = 0.055
    color: Color = (0.72, 0.37, 0.11)
    _roughness = 0.4
    _pieces = ((0.03, 0.14, 0.25, 0.35), (0.35, 0.44, 0.56, 0.65), (0.65, 0.75, 0.86, 0.97))

    def _norm(self, x: Floats, y: Floats, z: Floats) -> Floats:
        return _power(2.2, x, _power(2.2, y, z))

    def _bent(self, points: Floats) -> Floats:
        share = points[..., 0]
        _, y, z = np.moveaxis(super()._bent(points), -1, 0) * (1 - 0.5 * share**2)
        radius, angle = 0.52 * self.size[0], 1.2 * share
        return np.stack([(radius + y) * np.sin(angle), (radius + y) * np.cos(angle) - 0.82 * radius, z], axis=-1)

    def _crust(self, points: Floats, baked: Floats) -> tuple[Floats, Floats]:
        x, y, z = np.moveaxis(points, -1, 0)
        # The rolled triangle narrows towards its tip, which lies on the inside of the curve.
        turns = (np.abs(x) - 0.17 - 0.07 * y) / 0.23
        fold = np.exp(-((np.sin(np.pi * turns) / 0.42) ** 2)) * (turns > -0.5) * (z + 0.8).clip(0, 1)
        flakes = 0.25 * mottle(points, (0.015, 0.7, 0.7), 3)
        sunk = 0.09 * fold * (1 - x**2)
        return sunk, blend(baked, DOUGH, 0.85 * fold + flakes)


class Baguette(Bread):
    """A piece cut from a baguette, with the crumb showing at both ends."""

    kind: Literal["baguette"] = "baguette"
    size: Size = (0.115, 0.056, 0.046)
    mass: Mass = 0.06
    color: Color = (0.72, 0.44, 0.17)
    softness: Share = 0.4
    _pieces = ((0.2, 0.26, 0.74, 0.8),)

    def _norm(self, x: Floats, y: Floats, z: Floats) -> Floats:
        return _power(30, x, _power(2.2, y, z))

    def _crust(self, points: Floats, baked: Floats) -> tuple[Floats, Floats]:
        x, y, z = np.moveaxis(points, -1, 0)
        along = (x + 0.45) % 0.9 - 0.45
        cuts = [np.abs(y - 0.85 * each) / 0.24 + (each / 0.6) ** 2 for each in (along - 0.9, along, along + 0.9)]
        sunk, color = _slashed(points, baked, np.min(cuts, axis=0))
        inside = (0.9 - _power(2.2, np.abs(y), np.abs(z))) * 25
        holes = blend(CRUMB, (0.76, 0.64, 0.44), 2.5 * (mottle(points, 0.13, 4) - 0.35))
        return sunk * (inside < 0), blend(color, holes, inside)


class Loaf(Bread):
    """A small wholemeal tin loaf, dusted with flour."""

    kind: Literal["loaf"] = "loaf"
    size: Size = (0.105, 0.058, 0.058)
    mass: Mass = 0.11
    color: Color = (0.47, 0.26, 0.11)

    def _norm(self, x: Floats, y: Floats, z: Floats) -> Floats:
        return _power(5, x, _power(3.6, y, z))

    def _crust(self, points: Floats, baked: Floats) -> tuple[Floats, Floats]:
        x, y, z = np.moveaxis(points, -1, 0)
        tin = np.exp(-(((z - 0.35 - 0.04 * mottle(points, 0.3, 5)) / 0.08) ** 2))
        color = blend(blend(baked, self.color, np.full_like(z, 0.4)), DOUGH, 0.6 * tin)
        color = blend(color, CRUMB, (z - 0.7).clip(min=0) * (0.5 + 1.2 * mottle(points, 0.06, 6)))
        along = (x + 0.25 * y + 0.25) % 0.5 - 0.25
        sunk, color = _slashed(points, color, np.abs(along) / 0.09 + (y / 0.75) ** 2 + (np.abs(x + 0.25 * y) > 0.75))
        return sunk + 0.025 * tin, color


def _power(exponent: float, first: Floats, second: Floats) -> Floats:
    """The length of two magnitudes: round with an exponent of 2, and ever squarer above."""
    return np.asarray((first**exponent + second**exponent) ** (1 / exponent))


def _slashed(points: Floats, baked: Floats, distance: Floats) -> tuple[Floats, Floats]:
    """Cuts in the top that have opened in the oven: pale where `distance` is below 1, with dark lips."""
    distance = np.where(points[..., 2] > 0.1, distance + 0.14 * mottle(points, 0.08, 7), 9)
    lips = baked * (1 - 0.22 * np.exp(-(((distance - 1.1) / 0.2) ** 2)))[..., None]
    torn = blend(CRUMB, DOUGH, 0.6 + 0.7 * mottle(points, 0.05, 8))
    return 0.09 * (1 - distance).clip(0, 0.7), blend(lips, torn, (1 - distance) * 6)

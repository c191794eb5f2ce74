"""Plants."""

from typing import Literal

import numpy as np
from pydantic import Field

from rigfarm.model.assets import Image, Mesh
from rigfarm.model.data import Floats
from rigfarm.model.item import Item
from rigfarm.model.links import Link
from rigfarm.model.meshing import lathe
from rigfarm.model.objects.joinery import inertia_of, joined, post, shown, tube
from rigfarm.model.objects.spec import Color, Length, Mass
from rigfarm.model.objects.turning import Bounded
from rigfarm.model.shapes import Collider, Hull, Material, Visual
from rigfarm.model.transforms import apply, rotation_about, transform

GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
PETALS, LEAVES = 13, 18
Y, Z = (0, 1, 0), (0, 0, 1)


class FlowerPot(Bounded):
    """Daisies in a clay pot. The plant is rigid, and collides as the cylinder around it."""

    kind: Literal["flower_pot"] = "flower_pot"
    radius: Length = 0.05
    """Of the pot's rim. The plant is 1.3 times as wide, and the whole is three times as high."""
    flowers: int = Field(default=7, ge=1, le=20)
    mass: Mass = 0.45
    color: Color = (0.9, 0.16, 0.36)
    """Of the petals."""
    limits = (("radius", 0.025, 0.2),)

    def build(self, name: str) -> Item:
        """The object, standing at the origin."""
        r = self.radius
        rings = [(0.68 * r, 0.0), (r, 1.6 * r)]
        points = [(w * np.cos(a), w * np.sin(a), z) for w, z in rings for a in np.arange(12) * np.pi / 6]
        pot = Collider(geometry=Hull(points=np.round(points, 7).tolist()), friction=self.friction)
        clay = [(0, 0), (0.68, 0), (0.93, 1.25), (1, 1.26), (1.02, 1.57), (0.99, 1.6), (0.92, 1.6), (0.89, 1.35)]
        visuals = (
            shown(lathe((r * np.array(clay)).tolist(), sides=40), _mottled((0.76, 0.41, 0.26), 0.03)),
            shown(_soil(r), _mottled((0.25, 0.17, 0.11), 0.2)),
            *self._plant(),
        )
        colliders = (pot, post(1.3 * r, 1.6 * r, 3 * r, self.friction))
        link = Link(name=name, inertia=inertia_of([pot], self.mass), visuals=visuals, colliders=colliders)
        return Item(name=name, kind=self.kind, links=(link,))

    def _plant(self) -> list[Visual]:
        r, random = self.radius, np.random.default_rng(0)
        stems, petals, hearts, leaves = [], [], [], []
        heart = lathe([(0, -0.08 * r), (0.11 * r, 0), (0.09 * r, 0.04 * r), (0.05 * r, 0.06 * r), (0, 0.07 * r)], 10)
        for index in range(self.flowers):
            out, turn = np.sqrt(index / self.flowers), transform(rotation=rotation_about(Z, index * GOLDEN_ANGLE))
            t = np.linspace(0, 1, 6)
            stem = r * np.column_stack([out * (0.25 + 0.7 * t**2), 0 * t, 1.35 + t * (1.5 - 0.4 * out**2)])
            stems.append(tube(apply(turn, stem), 0.025 * r, sides=6))
            bloom = turn @ transform(stem[-1], rotation_about(Y, 0.6 * out))
            hearts.append(_moved(heart, bloom))
            for angle in np.arange(PETALS) * 2 * np.pi / PETALS:
                lift = rotation_about(Z, angle) @ rotation_about(Y, -random.uniform(0.35, 0.6))
                petals.append(_moved(_blade(0.42 * r, 0.13 * r, 0.2), bloom @ transform(rotation=lift)))
        for index in range(LEAVES):
            turn, rise = rotation_about(Z, index * GOLDEN_ANGLE), 0.8 + 0.6 * index / LEAVES
            root = transform(turn @ (0.15 * r, 0, 1.4 * r), turn @ rotation_about(Y, -rise))
            leaves.append(_moved(_blade(r * random.uniform(1, 1.2), 0.4 * r, 0.3), root))
        return [
            shown(joined(stems), Material(color=(0.36, 0.55, 0.2))),
            shown(joined(leaves), Material(color=(0.17, 0.42, 0.14), roughness=0.45)),
            shown(joined(petals), Material(color=self.color, roughness=0.7)),
            shown(joined(hearts), Material(color=(0.97, 0.78, 0.12), roughness=0.9)),
        ]


def _blade(length: float, width: float, droop: float) -> Mesh:
    """A leaf or a petal along x, folded along its rib, with a face on either side."""
    t, side = np.meshgrid(np.linspace(0, 1, 6), (-1, 0, 1), indexing="ij")
    y = side * width / 2 * (0.15 + 0.85 * np.sin(np.pi * t**1.5))
    vertices = np.stack([length * t, y, 0.3 * np.abs(y) - droop * length * t**2], axis=-1).reshape(-1, 3)
    cells = np.array([3 * row + column for row, column in np.ndindex(5, 2)])[:, None]
    faces = np.concatenate([cells + np.array([0, 3, 4]), cells + np.array([0, 4, 1])])
    return joined([Mesh(vertices, faces), Mesh(vertices - (0, 0, 0.0004), faces[:, ::-1])])


def _moved(mesh: Mesh, new_from_old: Floats) -> Mesh:
    return Mesh(apply(new_from_old, mesh.vertices), mesh.faces)


def _soil(radius: float) -> Mesh:
    mound = lathe([(0.9 * radius, 1.38 * radius), (0.5 * radius, 1.44 * radius), (0, 1.46 * radius)], sides=20)
    return Mesh(mound.vertices, mound.faces, mound.normals, mound.vertices[:, :2] / (2 * radius) + 0.5)


def _mottled(color: Color, contrast: float) -> Material:
    shade = 1 - contrast * np.abs(np.random.default_rng(0).normal(0, 1.5, (64, 64, 1)))
    return Material(color=color, roughness=0.9, texture=Image(255 * shade.clip(0, 1) * np.ones(3)))

"""Pieces that fixtures are built of: boards, tubes and knobs."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from rigfarm.model.assets import Image, Mesh
from rigfarm.model.data import Floats, Vec2, Vec3
from rigfarm.model.fittings import Handle
from rigfarm.model.links import Inertia, Joint, Link
from rigfarm.model.meshing import lathe, vertices_of
from rigfarm.model.objects.spec import point_inertia
from rigfarm.model.shapes import Box, Collider, Convex, Cylinder, Material, Sphere, Surface, Visual
from rigfarm.model.transforms import Pose

STEEL = Material(color=(0.8, 0.81, 0.83), roughness=0.28, metallic=0.85)
RUBBER = Material(color=(0.07, 0.07, 0.08), roughness=0.7)
GRAIN = 0.25
"""Metres after which wood's grain repeats."""
KNOB_RADIUS, KNOB_LENGTH, KNOB_NECK, KNOB_MASS = 0.014, 0.018, 0.018, 0.02

Span = tuple[Vec3, Vec3]
"""The lowest and the highest corner of a board."""


def shown(mesh: Mesh, material: Material, pose: Pose | None = None) -> Visual:
    """A mesh to be drawn."""
    return Visual(geometry=Surface(mesh=mesh), material=material, pose=pose or Pose())


def joined(meshes: Iterable[Mesh]) -> Mesh:
    """Several meshes as one. It has normals, or texture coordinates, if they all do."""
    parts = list(meshes)
    firsts = np.cumsum([0, *(len(part.vertices) for part in parts[:-1])])
    normals, uv = (
        [array for part in parts if (array := getattr(part, name)) is not None] for name in ("normals", "uv")
    )
    return Mesh(
        np.concatenate([part.vertices for part in parts]),
        np.concatenate([part.faces + first for part, first in zip(parts, firsts, strict=True)]),
        *(np.concatenate(arrays) if len(arrays) == len(parts) else None for arrays in (normals, uv)),
    )


def board(span: Span, radius: float = 0.0012) -> Mesh:
    """A box with rounded edges, whose texture runs along the longer edge of each face."""
    low, high = np.array(span)
    half, middle = (high - low) / 2, (high + low) / 2
    radius = min(radius, 0.9 * half.min())
    cells = np.array([4 * row + column for row, column in np.ndindex(3, 3)])
    quads = np.concatenate([cells[:, None] + (0, 4, 5), cells[:, None] + (0, 5, 1)])
    sides = []
    for axis, sign in ((axis, sign) for axis in range(3) for sign in (1, -1)):
        across = [(axis + 1) % 3, (axis + 2) % 3]
        points = np.full((16, 3), sign * half[axis])
        edges = [(-half[each], radius - half[each], half[each] - radius, half[each]) for each in across]
        points[:, across] = np.stack(np.meshgrid(*edges, indexing="ij"), axis=-1).reshape(-1, 2)
        core = points.clip(radius - half, half - radius)
        normals = (points - core) / np.linalg.norm(points - core, axis=1, keepdims=True)
        vertices = core + radius * normals + middle
        uv = (vertices[:, sorted(across, key=lambda each: -half[each])] + 3 * middle[axis]) / GRAIN
        sides.append(Mesh(vertices, quads[:, ::sign], normals, uv))
    return joined(sides)


def solid(span: Span, friction: float) -> Collider:
    """What a board collides as."""
    low, high = np.array(span)
    return Collider(
        geometry=Box(size=(high - low).tolist()), pose=Pose(xyz=((low + high) / 2).tolist()), friction=friction
    )


def post(radius: float, bottom: float, top: float, friction: float, xy: Vec2 = (0, 0)) -> Collider:
    """An upright cylinder."""
    shape = Cylinder(radius=radius, length=top - bottom)
    return Collider(geometry=shape, pose=Pose(xyz=(*xy, (bottom + top) / 2)), friction=friction)


def open_box(span: Span, wall: float) -> list[Span]:
    """The boards of a tray: its floor, its sides, its back, and its front, which is towards -x."""
    (x0, y0, z0), (x1, y1, z1) = span
    return [
        ((x0, y0, z0), (x1, y1, z0 + wall)),
        *(((x0, y, z0 + wall), (x1, y + wall, z1)) for y in (y0, y1 - wall)),
        *(((x, y0 + wall, z0 + wall), (x + wall, y1 - wall, z1)) for x in (x1 - wall, x0)),
    ]


def inside_of(span: Span, wall: float) -> list[Vec3]:
    """The corners of the room in that tray."""
    (x0, y0, z0), (x1, y1, z1) = span
    return [(x, y, z) for x in (x0 + wall, x1 - wall) for y in (y0 + wall, y1 - wall) for z in (z0 + wall, z1)]


def inertia_of(colliders: Sequence[Collider], mass: float) -> Inertia:
    """Of a mass that fills the boxes around some colliders evenly."""
    signs = np.array(list(np.ndindex(2, 2, 2))) * 2 - 1
    points, weights = [], []
    for corners in (vertices_of([collider]) for collider in colliders):
        size = np.ptp(corners, axis=0)
        points.append(corners.min(axis=0) + size / 2 + signs * size / np.sqrt(12))
        weights.append(np.full(8, size.prod()))
    return point_inertia(np.concatenate(points), np.concatenate(weights), mass)


def loose_joint(name: str, axis: Vec3, travel: float, friction: float, *, slides: bool) -> Joint:
    """A joint without a motor, which friction keeps where it is left."""
    kind = "prismatic" if slides else "revolute"
    figures = {"lower": 0, "upper": travel, "effort": 100, "speed": 10, "friction": friction, "damping": friction / 2}
    return Joint.model_validate({"name": name, "kind": kind, "axis": axis, **figures})


def tube(path: ArrayLike, radius: float, sides: int = 16) -> Mesh:
    """A pipe with open ends along points that lie in one upright plane."""
    points = np.asarray(path, dtype=np.float64)
    along = np.gradient(points, axis=0)
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    x, y = points[-1, :2] - points[0, :2]
    across = np.array([-y, x, 0]) / np.hypot(x, y) if x or y else np.array([0.0, 1.0, 0.0])
    angles = np.arange(sides)[:, None] * 2 * np.pi / sides
    normals: Floats = np.cos(angles) * across + np.sin(angles) * np.cross(along, across)[:, None]
    here = np.arange((len(points) - 1) * sides)
    beside = here - here % sides + (here + 1) % sides
    faces = [np.column_stack([here, beside, beside + sides]), np.column_stack([here, beside + sides, here + sides])]
    return Mesh((points[:, None] + radius * normals).reshape(-1, 3), np.concatenate(faces), normals.reshape(-1, 3))


@lru_cache(maxsize=32)
def wood(color: Vec3) -> Material:
    """Oiled wood, with its grain along `u`."""
    random = np.random.default_rng(0)
    v, u = 2 * np.pi * np.mgrid[:256, :64] / np.array([256, 64])[:, None, None]
    wavy = v + 0.05 * np.sin(u + 3 * np.sin(v)) + 0.02 * np.sin(2 * u + 5 * v)
    rings = np.sum([np.sin(count * wavy + random.uniform(0, 7)) / count**0.3 for count in range(3, 90, 4)], axis=0)
    shade = 0.89 + 0.045 * rings / rings.std() + random.normal(0, 0.008, rings.shape)
    return Material(color=color, roughness=0.55, texture=Image(255 * shade.clip(0, 1)[..., None] * np.ones(3)))


def knob(parent: str, foot: Vec3, friction: float, *, ball: bool = False) -> tuple[Link, Collider, Handle]:
    """A steel knob that stands out from a point towards -x: its head as a link, and its neck for the parent."""
    outwards, half, radius = Pose.at(rpy=(0, -np.pi / 2, 0)), KNOB_RADIUS if ball else KNOB_LENGTH / 2, KNOB_RADIUS
    neck = [(0.01, 0), (0.01, 0.002), (0.006, 0.004), (0.005, 0.009), (0.006, KNOB_NECK - 0.003), (0.009, KNOB_NECK)]
    head = [(radius - 0.001, -half), (radius, 0.001 - half), (radius, half - 0.002), (radius - 0.002, half), (0, half)]
    shape: Convex = Cylinder(radius=radius, length=KNOB_LENGTH)
    if ball:
        neck, shape = neck[:-1], Sphere(radius=radius)
        head = [(radius * np.sin(angle), radius * np.cos(angle)) for angle in np.linspace(2.6, 0, 11)]
    profile = [*((r, z - KNOB_NECK - half) for r, z in neck), *head]
    grip = Collider(geometry=shape, pose=outwards, friction=friction)
    link = Link(
        name=f"{parent}_knob",
        parent=parent,
        pose=Pose(xyz=(foot[0] - KNOB_NECK - half, foot[1], foot[2])),
        inertia=inertia_of([grip], KNOB_MASS),
        visuals=(shown(lathe(profile, sides=24), STEEL, outwards),),
        colliders=(grip,),
    )
    middle = outwards.but(xyz=(foot[0] - KNOB_NECK / 2, foot[1], foot[2]))
    stalk = Collider(geometry=Cylinder(radius=0.006, length=KNOB_NECK), pose=middle, friction=friction)
    return link, stalk, Handle(link=link.name, round_about=None if ball else (1, 0, 0), ball=ball)

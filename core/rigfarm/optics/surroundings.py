"""What a camera without a plate sees beyond the table: the plates, thrown onto the inside of a box."""

from functools import lru_cache

import numpy as np

from rigfarm.model import Array, Camera, Floats, Image, Material, Mesh, Surface, Table, Vec2, Visual, apply, invert
from rigfarm.optics.appearance import Surroundings
from rigfarm.optics.photograph import colors_at
from rigfarm.optics.room import CEILING, FLOOR

SIDE = 256
"""Texels along each side of the box. Its depth is a guess, which a sharper picture would only give away."""
FACES = np.array(
    [
        [(0, 0, -1), (1, 0, 0), (0, -1, 0)],
        [(1, 0, 0), (0, -1, 0), (0, 0, -1)],
        [(0, 1, 0), (1, 0, 0), (0, 0, -1)],
        [(-1, 0, 0), (0, 1, 0), (0, 0, -1)],
        [(0, -1, 0), (-1, 0, 0), (0, 0, -1)],
        [(0, 0, 1), (1, 0, 0), (0, 1, 0)],
    ]
)
"""The middle of each side of a cube, and the ways in which its columns and rows run."""


def box_of(surroundings: Surroundings) -> Visual:
    """The box, seen from inside. Photographs hold their own light, so every normal points up, as the table's does."""
    square = np.array([(-1, -1), (-1, 1), (1, 1), (1, -1)])
    # Half a texel is left round each side, so that none is blended with the next.
    inset = square * (0.5 - 0.5 / (len(surroundings.sides.pixels))) + 0.5
    uv = np.concatenate([np.add(inset, (index, 0)) / (len(FACES), 1) for index in range(len(FACES))])
    faces = (4 * np.arange(len(FACES))[:, None, None] + [(0, 1, 2), (0, 2, 3)]).reshape(-1, 3)
    vertices = _on_box(square, surroundings.half_size).reshape(-1, 3)
    mesh = Mesh(vertices, faces, np.tile((0, 0, 1), (len(vertices), 1)), uv)
    return Visual(
        geometry=Surface(mesh=mesh), material=Material(color=(1, 1, 1), roughness=1, texture=surroundings.sides)
    )


@lru_cache(maxsize=2)
def surroundings_from(views: tuple[tuple[Image, Camera], ...], table: Table, half_size: Vec2) -> Surroundings | None:
    """From plates and their cameras. None if they show nothing but the table."""
    steps = (np.arange(SIDE) + 0.5) * 2 / SIDE - 1
    points = _on_box(np.dstack(np.meshgrid(steps, steps)).reshape(-1, 2), half_size).reshape(-1, SIDE, 3)
    world_from_table = table.link().pose.matrix
    colors, best = np.zeros(points.shape, np.float32), np.zeros(points.shape[:2])
    for plate, camera in views:
        table_from_camera = invert(world_from_table) @ camera.parent_from_camera
        seen, density = colors_at(
            plate, camera, apply(invert(table_from_camera), points.reshape(-1, 3)).reshape(points.shape)
        )
        density = density * ~_behind_table(points, table_from_camera[:3, 3], table)
        colors[density > best], best = seen[density > best], np.maximum(best, density)
    if (best > 0).sum() < SIDE:
        return None
    sides = _filled(colors, best > 0, points).reshape(len(FACES), SIDE, SIDE, 3)
    return Surroundings(half_size=half_size, sides=Image(np.hstack(list(sides)).round().clip(0, 255)))


def _on_box(places: Array, half_size: Vec2) -> Floats:
    """Sides x places x 3, from places between -1 and 1."""
    on_cube = FACES[:, :1] + places @ FACES[:, 1:]
    return on_cube * (*half_size, (CEILING - FLOOR) / 2) + (0, 0, (CEILING + FLOOR) / 2)


def _behind_table(points: Floats, eye: Floats, table: Table) -> Array:
    crosses = points[..., 2] * eye[2] < 0
    share = eye[2] / np.where(crosses, eye[2] - points[..., 2], 1)
    at = eye[:2] + (points[..., :2] - eye[:2]) * share[..., None]
    return np.asarray(crosses & (np.abs(at) < np.multiply(table.size, 0.5) + 0.02).all(axis=-1))


def _filled(colors: Array, known: Array, points: Floats) -> Array:
    """What no plate shows takes the mean of the nearest places that one does, more of them the further it is."""
    import cv2

    rng, coarse = np.random.default_rng(0), 16
    chosen = rng.choice(np.flatnonzero(known), 1000)
    targets = points[coarse // 2 :: coarse, coarse // 2 :: coarse]
    squared = ((targets[:, :, None] - points.reshape(-1, 3)[chosen]) ** 2).sum(axis=-1)
    weights = (squared + 0.02) ** -3.0
    guess = (weights @ colors.reshape(-1, 3)[chosen] / weights.sum(axis=-1, keepdims=True)).astype(np.float32)
    guess = np.vstack(
        [cv2.resize(side, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC) for side in np.split(guess, len(FACES))]
    )
    share = (2 * cv2.blur(known.astype(np.float32), (7, 7)) - 1).clip(0, 1) * known
    return guess + (colors - guess) * share[..., None]

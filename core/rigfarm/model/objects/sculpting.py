"""Meshes and textures of things that grew or were baked, from a function of the directions on a sphere."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from rigfarm.model.assets import Image, Mesh
from rigfarm.model.data import Floats
from rigfarm.model.links import Inertia
from rigfarm.model.objects.spec import point_inertia

TEXELS = 192
WAVES = 14


def directions(around: Floats, along: Floats) -> Floats:
    """Unit vectors (along x around x 3). `around` is a share of a turn about z, and `along` runs from +z to -z."""
    turn, polar = np.meshgrid(2 * np.pi * around, np.pi * along)
    return np.stack([np.sin(polar) * np.cos(turn), np.sin(polar) * np.sin(turn), np.cos(polar)], axis=-1)


def skin(surface: Callable[[Floats], Floats], sides: int, rings: int) -> Mesh:
    """The closed, smooth mesh of the points that `surface` gives for `directions`."""
    around, along = np.linspace(0, 1, sides + 1), np.linspace(0, 1, rings + 1)
    points = surface(directions(around % 1, along))
    ring = points[:, :-1]
    normals = np.cross(np.gradient(ring, axis=0), np.roll(ring, -1, axis=1) - np.roll(ring, 1, axis=1))
    normals[0], normals[-1] = normals[1].mean(axis=0), normals[-2].mean(axis=0)
    normals = np.concatenate([normals, normals[:, :1]], axis=1)
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    high = np.arange(rings)[:, None] * (sides + 1) + np.arange(sides)
    low = high + sides + 1
    faces = np.concatenate([np.dstack([high, low, low + 1])[:-1], np.dstack([high, low + 1, high + 1])[1:]])
    uv = np.dstack(np.meshgrid(around, along.clip(1 / TEXELS, 1 - 1 / TEXELS)))
    return Mesh(
        points.reshape(-1, 3).round(6), faces.reshape(-1, 3), normals.reshape(-1, 3).round(4), uv.reshape(-1, 2)
    )


def painted(color: Callable[[Floats], Floats]) -> Image:
    """The texture of a `skin`, from the sRGB that `color` gives for `directions`."""
    middles = (np.arange(TEXELS) + 0.5) / TEXELS
    return Image((color(directions(middles, middles)).clip(0, 1) * 255).round())


def mottle(points: Floats, grain: ArrayLike, seed: int) -> Floats:
    """Smooth noise in space, mostly within ±1, with blotches of about `grain` along each axis. It has no seam."""
    random = np.random.default_rng(seed)
    waves = random.normal(0, 2, (3, WAVES))
    phases = (points / np.asarray(grain)) @ waves + random.uniform(0, 2 * np.pi, WAVES)
    return np.sin(phases).sum(axis=-1) / np.sqrt(2 * WAVES)


def blend(under: ArrayLike, over: ArrayLike, share: Floats) -> Floats:
    """One colour laid over another, wholly where `share` reaches 1 and not at all below 0."""
    share = share.clip(0, 1)[..., None]
    return np.asarray(under) * (1 - share) + np.asarray(over) * share


def filled_inertia(mesh: Mesh, mass: float) -> Inertia:
    """Of a mass that fills a closed mesh evenly."""
    corners = mesh.vertices[mesh.faces].astype(float)
    apex = corners.mean(axis=(0, 1))
    volumes = np.linalg.det(corners - apex).clip(min=0)
    # Four points, each part of the way from a tetrahedron's middle to a corner, have its second moments exactly.
    tetrahedra = np.concatenate([corners, np.broadcast_to(apex, (len(corners), 1, 3))], axis=1)
    middles = tetrahedra.mean(axis=1, keepdims=True)
    return point_inertia((middles + (tetrahedra - middles) / np.sqrt(5)).reshape(-1, 3), np.repeat(volumes, 4), mass)

"""Find a camera with no starting pose: start from every side, roll and distance, and let the best run longest."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from rigfarm.ground.moments import farthest_first
from rigfarm.model import Array, Floats, invert

ROUNDS = ((1.0, 7, 1.0), (0.3, 10, 0.3), (0.08, 24, 0.12))
"""The share of the starts that is kept, the steps that they take, and how far a point may stray and still pull."""
POINTS_A_MASK = 32
DAMPING = 0.002
STRIDE = 1.5
"""Nearest points understate the way that is left to go."""
MAX_STEP = 0.35
SAME_TURN, SAME_SHIFT = np.radians(10), 0.15


@dataclass(frozen=True)
class Clue:
    """What one picture, or the difference of two, says of the robots."""

    balls: Floats
    """Rows of x, y, z, radius, and how surely the ball shows in `possible`."""
    sure: Array
    """Pixels that some ball should cover. There is at least one."""
    possible: Array
    """Pixels that a ball may cover."""


def search(clues: Sequence[Clue], K: Floats, known: Array, starts: int, rng: Generator) -> list[Floats]:
    """Distinct rough values of `world_from_camera`, the likeliest first."""
    from rigfarm.ground.fixed.descent import linearise

    placed = np.array([clue.balls for clue in clues])
    size = float(np.sqrt(np.median([np.count_nonzero(clue.possible) for clue in clues])))
    fields = np.array([_distance_field(clue.possible, known) for clue in clues])
    points = np.array([_spread_points(clue.sure, rng) for clue in clues], np.float32)
    ray = np.linalg.solve(K, [*points.mean(axis=(0, 1)), 1])
    camera_from_world, depths = _starts(placed[..., :3], placed[0, :, 3], ray, K[0, 0] / size, starts, rng)
    damping = DAMPING * np.diag(np.square([size] * 3 + [K[0, 0] / 2] * 2 + [size]))
    costs = np.zeros(starts)
    for share, steps, straying in ROUNDS:
        kept = np.argsort(costs)[: max(round(share * starts), 1)]
        camera_from_world, depths = camera_from_world[kept], depths[kept]
        for _ in range(steps):
            pivots = depths[:, None] * ray
            costs, systems, depths = linearise(camera_from_world, pivots, placed, fields, points, K, size, straying)
            moves = -STRIDE * np.linalg.solve(systems[..., :6] + damping, systems[..., 6:])[..., 0]
            moves *= MAX_STEP / np.maximum(np.linalg.norm(moves, axis=1, keepdims=True), MAX_STEP)
            camera_from_world = moved(moves, pivots) @ camera_from_world
    order = np.argsort(costs)
    return _distinct(np.array([invert(each) for each in camera_from_world[order]]), depths[order])


def moved(moves: Floats, pivots: Floats) -> Floats:
    """Transforms that turn about pivots (N x 3) by `moves[:, :3]`, and shift by `moves[:, 3:]` of the pivots' depth."""
    result = np.tile(np.eye(4), (len(moves), 1, 1))
    result[:, :3, :3] = Rotation.from_rotvec(moves[:, :3]).as_matrix()
    result[:, :3, 3] = pivots - np.einsum("nij,nj->ni", result[:, :3, :3], pivots) + moves[:, 3:] * pivots[:, 2:]
    return result


def apart(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """The metres and the radians between poses, or between stacks of them."""
    cosine = (np.einsum("...ij,...ij->...", a[..., :3, :3], b[..., :3, :3]) - 1) / 2
    return np.linalg.norm(a[..., :3, 3] - b[..., :3, 3], axis=-1), np.arccos(np.clip(cosine, -1, 1))


def _distance_field(mask: Array, known: Array) -> Array:
    outside, inside = (
        cv2.distanceTransform(each.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        for each in (~mask, mask | ~known)
    )
    signed = np.where(mask | ~known, 0.5 - inside, outside - 0.5).clip(-1e4, 1e4)
    gy, gx = np.gradient(signed)
    return np.dstack([signed, gx.clip(-1, 1), gy.clip(-1, 1)]).astype(np.float32)


def _spread_points(mask: Array, rng: Generator) -> Array:
    """Points all over a mask, its thin ends too. Starting from a small sample keeps most specks out."""
    pixels = np.argwhere(mask)[:, ::-1]
    pixels = pixels[rng.integers(len(pixels), size=3 * POINTS_A_MASK)]
    return pixels[farthest_first(pixels, POINTS_A_MASK)]


def _starts(
    centres: Floats, radii: Floats, ray: Floats, focal_per_size: float, count: int, rng: Generator
) -> tuple[Floats, Floats]:
    """Each guesses that the balls near one of them are in view, and stands where they look as large as the mask."""
    mean, areas = centres.mean(axis=0), np.pi * radii**2
    order = np.argsort(np.linalg.norm(mean[:, None] - mean, axis=2), axis=1)
    totals = np.cumsum(areas[order], axis=1)
    middles = np.cumsum((areas[:, None] * mean)[order], axis=1) / totals[..., None]
    anchors = rng.integers(len(radii), size=count)
    lasts = (rng.uniform(0.1, 1.3, count) * len(radii)).astype(int).clip(0, len(radii) - 1)
    # Balls overlap, hide each other, and are cut off by the picture's edges.
    depths = focal_per_size * np.sqrt(totals[anchors, lasts]) * rng.triangular(0.3, 0.8, 1.0, count)
    camera_from_world = np.tile(np.eye(4), (count, 1, 1))
    camera_from_world[:, :3, :3] = turns = Rotation.random(count, rng=rng).as_matrix()
    camera_from_world[:, :3, 3] = depths[:, None] * ray - np.einsum("nij,nj->ni", turns, middles[anchors, lasts])
    return camera_from_world, depths


def _distinct(poses: Floats, depths: Floats) -> list[Floats]:
    kept = [0]
    for index in range(1, len(poses)):
        metres, radians = apart(poses[kept], poses[index])
        if ((metres > SAME_SHIFT * depths[index]) | (radians > SAME_TURN)).all():
            kept.append(index)
    return list(poses[kept])

"""A few small convex hulls in the place of a surface."""

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from rigfarm.model import Floats, Hull
from rigfarm_robots.analysis.clouds import scatter

MAX_POINTS = 40
TOLERANCE = 0.0003
"""Metres by which a hull may fall short of its points before it takes one more."""
THINNEST = 0.0005
CUTS = np.linspace(0, 1, 9)[1:-1]
SEARCH_SAMPLES = 900


def small_hull(points: Floats) -> Hull:
    """The hull of at most `MAX_POINTS` of the points, those that stand out most. A flat cloud gets a thickness."""
    centred = points - points.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1].T
    for axis in axes[np.ptp(centred @ axes.T, axis=0) < THINNEST / 2]:
        points = np.concatenate([points - axis * THINNEST / 2, points + axis * THINNEST / 2])
    corners = points[ConvexHull(points).vertices]
    chosen = _tetrahedron(corners)
    while len(chosen) < MAX_POINTS:
        planes = ConvexHull(corners[chosen]).equations
        outside = (corners @ planes[:, :3].T + planes[:, 3]).max(axis=1)
        if outside.max() < TOLERANCE:
            break
        chosen.append(int(outside.argmax()))
    return Hull(points=corners[chosen].round(6).tolist())


def _tetrahedron(points: Floats) -> list[int]:
    chosen = [int(np.linalg.norm(points - points.mean(axis=0), axis=1).argmax())]
    offsets = points - points[chosen[0]]
    for _ in range(3):
        chosen.append(int(np.linalg.norm(offsets, axis=1).argmax()))
        direction = offsets[chosen[-1]] / np.linalg.norm(offsets[chosen[-1]])
        offsets = offsets - np.outer(offsets @ direction, direction)
    return chosen


def volume(points: Floats) -> float:
    """Of the points' hull; zero if they have none."""
    try:
        return float(ConvexHull(points).volume) if len(points) > 3 else 0.0
    except QhullError:
        return 0.0


def clip(triangles: Floats, normal: Floats, level: float) -> Floats:
    """The part of a surface where `normal @ point` is at least `level`."""
    heights = triangles @ normal - level
    inside = heights >= 0
    pieces = [triangles[inside.all(axis=1)]]
    for count in (1, 2):
        crossing = inside.sum(axis=1) == count
        # Turn each triangle so that the corner that is alone on its side comes first.
        order = ((inside[crossing] == (count == 1)).argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(triangles[crossing], order[:, :, None], axis=1).transpose(1, 0, 2)
        ha, hb, hc = np.take_along_axis(heights[crossing], order, axis=1).T[:, :, None]
        ab, ac = a + (b - a) * ha / (ha - hb), a + (c - a) * ha / (ha - hc)
        pieces += [
            np.stack(corners, axis=1) for corners in ([(a, ab, ac)] if count == 1 else [(ab, b, c), (ab, c, ac)])
        ]
    return np.concatenate(pieces)


def _best_cut(triangles: Floats) -> tuple[float, list[Floats]]:
    """The halves whose hulls are smallest together, and the volume that they save."""
    points = scatter(triangles, SEARCH_SAMPLES)
    if not volume(points):
        return 0.0, []

    def remaining(cut: tuple[Floats, float]) -> float:
        normal, level = cut
        heights = points @ normal - level
        # Points beside the cut stand for the cut itself, or the gap between samples would count as a saving.
        near = np.abs(heights) < 0.02 * np.ptp(heights)
        rim = points[near] - np.outer(heights[near], normal)
        return sum(volume(np.concatenate([points[side], rim])) for side in (heights < 0, heights >= 0))

    # Cuts are square to the frame, as parts are mostly drawn, or to the piece's own length.
    normals = [*np.eye(3), np.linalg.eigh(np.cov(points.T))[1][:, -1]]
    cuts = [(n, float(level)) for n in normals for level in (points @ n).min() + CUTS * np.ptp(points @ n)]
    normal, level = min(cuts, key=remaining)
    halves = [clip(triangles, side * normal, side * level + 1e-7) for side in (1, -1)]
    return volume(triangles.reshape(-1, 3)) - sum(volume(half.reshape(-1, 3)) for half in halves), halves


def decompose(triangles: Floats, most: int, worthwhile: float) -> list[Hull]:
    """Cut a surface into at most `most` hulls, for as long as a cut saves the `worthwhile` share of the first."""
    least = worthwhile * volume(triangles.reshape(-1, 3))
    pieces: list[Floats] = [triangles]
    cuts: list[tuple[float, list[Floats]]] = []
    while len(pieces) < most:
        cuts += map(_best_cut, pieces[len(cuts) :])
        index = int(np.argmax([saving for saving, _ in cuts]))
        saving, halves = cuts.pop(index)
        if saving <= least:
            break
        pieces = [*pieces[:index], *pieces[index + 1 :], *halves]
    return [small_hull(piece.reshape(-1, 3)) for piece in pieces]

"""What a surface collides as, and what it can hold. Lengths are shares of the longest edge of its box."""

import hashlib
import json
import logging
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from scipy import ndimage
from scipy.spatial import ConvexHull, QhullError

from rigfarm.model import Floats, Hull, Vec3, cache_folder, half_spaces, write_atomically

log = logging.getLogger(__name__)

CONVEX = 0.01
"""How far a surface may lie inside its hull and still be taken for it."""
MOST_FACES, MOST_POINTS = 2000, 48
SEARCH = {"threshold": 0.035, "resolution": 1000, "mcts_nodes": 8, "mcts_iterations": 30, "mcts_max_depth": 2}
MOST_PIECES = 96
CELLS, SAMPLES = 48, 150_000
SHALLOWEST_HOLLOW = 0.05


def convex_pieces(surface: Any) -> tuple[Hull, ...]:
    """Hulls that together have the shape of a `Trimesh`. They are kept, since finding them takes a while."""
    content = (surface.vertices.tobytes(), surface.faces.tobytes(), Path(__file__).read_bytes())
    key = hashlib.sha256(b"".join(content) + metadata.version("coacd").encode()).hexdigest()[:32]
    path = cache_folder() / "pieces" / f"{key}.json"
    try:
        if kept := tuple(Hull(points=points) for points in json.loads(path.read_bytes())):
            return kept
    except (OSError, ValueError, TypeError):
        pass
    # A surface that had to be repaired has grown a little, and must still stand on the table.
    pieces = tuple(filter(None, (_small_hull(points.clip(*surface.bounds)) for points in _decomposed(surface))))
    try:
        write_atomically(path, json.dumps([piece.points for piece in pieces]))
    except OSError as error:
        log.warning(
            "Convex pieces cannot be kept in %s (%s), so each run finds them again.", path.parent, error.strerror
        )
    return pieces


def _decomposed(surface: Any) -> list[Floats]:
    hull = _small_hull(np.asarray(surface.vertices), most=4 * MOST_POINTS)
    samples = trimesh.sample.sample_surface(surface, 2000, seed=0)[0]
    planes = half_spaces(hull.points) if hull else np.zeros((1, 4))
    if (samples @ planes[:, :3].T + planes[:, 3]).max(axis=1).min() > -CONVEX:
        return [np.asarray(surface.vertices)]
    import coacd

    log.info("Cutting a mesh into convex pieces, which is done once.")
    if len(surface.faces) > MOST_FACES:
        surface = surface.simplify_quadric_decimation(face_count=MOST_FACES)
    if surface.is_watertight and surface.volume < 0:
        surface = trimesh.Trimesh(surface.vertices, surface.faces[:, ::-1])
    coacd.set_log_level("off")
    parts = coacd.run_coacd(coacd.Mesh(surface.vertices, surface.faces), max_convex_hull=MOST_PIECES, seed=1, **SEARCH)
    return sorted((np.asarray(vertices) for vertices, _ in parts), key=lambda points: points.mean(axis=0).tolist())


def _small_hull(points: Floats, most: int = MOST_POINTS) -> Hull | None:
    """The hull of those points that stand out most; None for a sliver."""
    try:
        hull = ConvexHull(points.round(5))
    except QhullError:
        return None
    if hull.volume < 2e-4 * hull.area:
        return None
    corners = hull.points[hull.vertices]
    axes = np.linalg.eigh(np.cov(corners.T))[1]
    chosen = {
        int(index) for sign in (1, -1) for index in (sign * corners @ np.hstack([axes, np.eye(3)])).argmax(axis=0)
    }
    while len(chosen) < min(most, len(corners)):
        planes = ConvexHull(corners[sorted(chosen)], qhull_options="QJ").equations if len(chosen) > 3 else None
        outside = np.ones(len(corners)) if planes is None else (corners @ planes[:, :3].T + planes[:, 3]).max(axis=1)
        outside[sorted(chosen)] = 0
        if outside.max() < 2e-4:
            break
        chosen.add(int(outside.argmax()))
    return Hull(points=corners[sorted(chosen)].tolist())


def hollow_of(surface: Any) -> tuple[Vec3, ...]:
    """Points round the largest pool that rain would leave in a `Trimesh`; none if it is shallow."""
    samples = trimesh.sample.sample_surface(surface, SAMPLES, seed=0)[0]
    # A border of empty cells lets the rest run off.
    cells = ((samples[:, :2] + 0.5) * CELLS).astype(int).clip(0, CELLS - 1) + 1
    ground = np.zeros((CELLS + 2, CELLS + 2))
    np.maximum.at(ground, tuple(cells.T), samples[:, 2])
    water = np.pad(np.full((CELLS, CELLS), ground.max()), 1)
    while ((drained := np.maximum(ndimage.grey_erosion(water, size=3), ground)) < water).any():
        water = drained
    pools, count = ndimage.label(water > ground + 0.01)
    if not count:
        return ()
    pool = pools == 1 + ndimage.sum_labels(water - ground, pools, range(1, count + 1)).argmax()
    if (water - ground)[pool].max() < SHALLOWEST_HOLLOW or min(np.ptp(np.argwhere(pool), axis=0)) < 2:
        return ()
    xy = (np.argwhere(pool) - 0.5) / CELLS - 0.5
    points = np.vstack([np.column_stack([xy, ground[pool]]), np.insert(xy, 2, water[pool].max(), axis=1)]).round(5)
    return tuple(points[ConvexHull(points, qhull_options="QJ").vertices].tolist())

"""What a surface collides as, and what it can hold. Lengths are shares of the longest edge of its box."""

import hashlib
import json
import logging
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from scipy import ndimage
from scipy.spatial import ConvexHull, QhullError

from rigfarm.errors import InputError
from rigfarm.model import Floats, Hull, Vec3, cache_folder, write_atomically

log = logging.getLogger(__name__)

CONVEX = 0.01
"""How far a surface may lie inside its hull and still be taken for it."""
MOST_FACES, MOST_POINTS = 2000, 48
MOST_SHELLS = 48
CUTTING = Path(__file__).with_name("cutting.py")
MOST_SECONDS = 300
"""CoACD takes seconds over a mug, and may never finish slicing along a hairline gap."""
CELLS, SAMPLES = 48, 150_000
SHALLOWEST_HOLLOW = 0.05


def convex_pieces(surface: Any) -> tuple[Hull, ...]:
    """Hulls that together have the shape of a `Trimesh`. They are kept, since finding them takes a while."""
    content = (surface.vertices.tobytes(), surface.faces.tobytes(), Path(__file__).read_bytes(), CUTTING.read_bytes())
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
    """Shells that are convex as they are, and then the rest in pieces."""
    labels = trimesh.graph.connected_component_labels(surface.edges, len(surface.vertices))[surface.faces[:, 0]]
    groups = [labels == label for label in np.unique(labels)] if labels.max() < MOST_SHELLS else [labels >= 0]
    pieces, rest = [], np.zeros(len(labels), dtype=bool)
    for group in groups:
        if _convex(shell := trimesh.Trimesh(surface.vertices, surface.faces[group])):
            pieces.append(np.asarray(shell.vertices))
        else:
            rest |= group
    return pieces + (_cut(trimesh.Trimesh(surface.vertices, surface.faces[rest])) if rest.any() else [])


def _convex(shell: Any) -> bool:
    """Whether it lies on its hull, and covers it: a bowl that is one sheet thick does only the first."""
    if not (hull := _small_hull(np.asarray(shell.vertices), most=2 * MOST_POINTS)):
        return False
    outer, samples = ConvexHull(hull.points), trimesh.sample.sample_surface(shell, 2000, seed=0)[0]
    depths = -(np.insert(samples, 3, 1, axis=1) @ outer.equations.T).max(axis=1)
    return bool(depths.max() < CONVEX and shell.area > 0.97 * outer.area)


def _cut(surface: Any) -> list[Floats]:
    log.info("Cutting a mesh into convex pieces, which is done once.")
    if len(surface.faces) > MOST_FACES:
        surface = surface.simplify_quadric_decimation(face_count=MOST_FACES)
    faces = surface.faces[:, :: -1 if surface.is_watertight and surface.volume < 0 else 1]
    content = json.dumps([surface.vertices.tolist(), faces.tolist()]).encode()
    advice = "Simplify it, or join its parts into one closed surface without hairline gaps."
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder) / "pieces.json"
        try:
            command = [sys.executable, "-P", str(CUTTING), str(answer)]
            subprocess.run(command, input=content, capture_output=True, timeout=MOST_SECONDS, check=True)
        except subprocess.TimeoutExpired as error:
            raise InputError(f"it was not cut into convex pieces within {MOST_SECONDS} s. {advice}") from error
        except subprocess.CalledProcessError as error:
            said = error.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"status {error.returncode}"
            raise InputError(f"CoACD could not cut it into convex pieces ({said}). {advice}") from error
        return [np.array(points) for points in json.loads(answer.read_bytes())]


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

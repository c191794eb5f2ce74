"""Does anything ride along with a camera? The edges of the table and the room must pass by."""

from collections.abc import Iterator

import cv2
import numpy as np

from rigfarm.model import Array, Floats, invert
from rigfarm.verify.pixels.cast import TABLE
from rigfarm.verify.pixels.findings import Finding
from rigfarm.verify.pixels.kernels import REACH, UNIT
from rigfarm.verify.pixels.patches import BUSY, SHARP_STEP
from rigfarm.verify.pixels.shots import Shot, edges_of, sharpness_of

APART = 0.04
"""Metres by which the camera, or a point `AHEAD` of it, must have moved for a view to be another."""
AHEAD, FARTHEST = 0.3, 1.5
LEAST_VIEWS, MOST_VIEWS = 6, 24
LEAST_STEP, STEADY = 6, 0.72
"""The levels of an edge, and the length of its mean direction over the views where it stays."""
LEAST_DRIFT = 4
"""Pixels across itself by which an edge of the world would have gone, from one view to most others."""
LEAST_PIXELS = 40


def riders(shot: Shot) -> Iterator[Finding]:
    """Edges beside all pieces that keep their place in the picture while the camera travels."""
    view = shot.view
    chosen = _distinct(view.world_from_camera)
    if len(chosen) < LEAST_VIEWS:
        return
    edges = shot.edges[view.cast.steps[chosen], :, REACH:-REACH, REACH:-REACH]
    behind = (view.labels[chosen] <= TABLE) & view.clear[chosen]
    counts = behind.sum(axis=0)
    sums = (edges[:, :2] * (behind & (edges[:, 2] >= LEAST_STEP))[:, None]).sum(axis=0, dtype=np.float32)
    steady = (np.hypot(*sums) > STEADY * UNIT * counts) & (counts >= max(LEAST_VIEWS, len(chosen) / 2))
    # Stripes that pass by keep their direction too, but blur in the mean of the views.
    blurred = sharpness_of(
        edges_of(shot.samples[chosen].mean(axis=0, keepdims=True, dtype=np.float32).astype(np.uint8))[0]
    )
    steady &= blurred >= STEADY * edges[:, 2].mean(axis=0, dtype=np.float32)
    # Among the many edges of a pattern, some stay by chance.
    if not steady.any() or (edges[:, 2][behind] >= SHARP_STEP).mean() > BUSY:
        return
    angles = np.arctan2(sums[1][steady], sums[0][steady]) / 2
    steady[steady] = _drifts(shot, chosen, np.flatnonzero(steady), angles) >= LEAST_DRIFT
    # An outline breaks where the table happens to have its colour.
    _, groups = cv2.connectedComponents(cv2.dilate(steady.view(np.uint8), np.ones((5, 5), np.uint8)))
    sizes = np.bincount(groups[steady], minlength=1)
    if sizes.max() >= LEAST_PIXELS:
        y, x = np.argwhere(groups == sizes.argmax()).mean(axis=0) / groups.shape
        detail = (
            f"something rides along with the camera that the rollout does not have, {x:.0%} across and {y:.0%} down."
        )
        yield view.finding("invented", 0, len(shot.samples) - 1, detail)


def _distinct(world_from_camera: Floats) -> Array:
    """Samples of which no two have nearly the same view."""
    eyes = world_from_camera[:, :3, 3]
    places, chosen = np.hstack([eyes, eyes + AHEAD * world_from_camera[:, :3, 2]]), [0]
    for sample in range(1, len(places)):
        if np.linalg.norm(places[chosen] - places[sample], axis=1).min() > APART:
            chosen.append(sample)
    return np.array(chosen)[np.unique(np.linspace(0, len(chosen) - 1, MOST_VIEWS).astype(int))]


def _drifts(shot: Shot, chosen: Array, pixels: Array, angles: Array) -> Array:
    """How far across each edge its point of the table, or of a far wall, goes. A stripe may run the camera's way."""
    view, middle = shot.view, shot.view.world_from_camera[chosen[len(chosen) // 2]]
    rays = np.vstack([view.rays[:, pixels], np.ones(len(pixels))])
    above = middle[2, 3] - view.cast.rollout.model.rig.table.height
    depths = np.minimum(abs(above) / np.maximum(-middle[2, :3] @ rays, 1e-6), FARTHEST)
    others = np.array([invert(pose) @ middle for pose in view.world_from_camera[chosen]])
    points = others[:, :3, :3] @ (rays * depths) + others[:, :3, 3:]
    across, down = (points[:, :2] / np.maximum(points[:, 2:], 1e-3) - rays[:2]).swapaxes(0, 1)
    return np.asarray(np.median(np.abs(across * np.cos(angles) + down * np.sin(angles)), axis=0) * view.camera.K[0][0])

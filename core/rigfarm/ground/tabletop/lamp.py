"""Where the light comes from, judged by how the table darkens as the robots move over it."""

from collections.abc import Sequence

import cv2
import numpy as np

from rigfarm.ground.tabletop.views import View
from rigfarm.ground.workcell import Workcell
from rigfarm.model import Array, Camera, Floats, Provenance, Table, apply, invert, look_at
from rigfarm.model.scene_lamp import SceneLamp
from rigfarm.optics import Shapes, to_linear

CELLS = 96
"""Along the table's longer side."""
SOFTNESSES = (0.04, 0.08, 0.14, 0.22, 0.34, 0.5)
COARSE_STEP, LONGEST = 0.35, 1.75
"""Lamps are tried by their slope: the metres that a shadow moves for each metre that a thing rises."""
FAR, DETAIL = 30.0, 0.004
MOST_CHANGE = 1.2
"""The log of the factor beyond which a change is a thing and not its shadow."""
FEWEST_CELLS, LEAST_EXPLAINED = 300, 0.2


def fit_lamp(cell: Workcell, views: Sequence[Sequence[View]], table: Table) -> SceneLamp | None:
    """From each fixed camera's views of the same frames. None where shadows are too faint or too still to tell."""
    if not views or len(views[0]) < 3:
        return None
    shadows = _Shadows(cell, [view.frame for view in views[0]], table)
    changes = _Changes(views, shadows.points)
    if changes.seen.any(axis=1).sum() < FEWEST_CELLS:
        return None

    def best_of(slopes: Floats, softnesses: Sequence[float]) -> tuple[float, float, float, Floats]:
        tried = [
            (*changes.explained_by(shadows.softened(cast, softness, slope)), softness, slope)
            for slope in slopes
            for cast in [shadows.cast(slope)]
            for softness in softnesses
        ]
        return max(tried, key=lambda each: each[0])

    around = np.dstack(np.meshgrid(*[np.arange(-5, 6)] * 2)).reshape(-1, 2)
    slopes = COARSE_STEP * around
    explained, depth, softness, slope = best_of(slopes[np.hypot(*slopes.T) <= LONGEST], SOFTNESSES[3:4])
    for step in COARSE_STEP / 2 ** np.arange(1, 4):
        explained, depth, softness, slope = best_of(slope + step * around[np.abs(around).max(axis=1) < 2], SOFTNESSES)
    if explained < LEAST_EXPLAINED:
        return None
    note = f"From the robots' shadows, which explain {explained:.0%} of how the table's brightness changes."
    return SceneLamp(
        azimuth=round(float(np.arctan2(slope[1], slope[0])), 3),
        elevation=round(float(np.arctan2(1, np.hypot(*slope))), 3),
        softness=softness,
        share=round(min(1 - float(np.exp(-depth)), 0.8), 3),
        provenance=Provenance(label="fitted", note=note),
    )


class _Shadows:
    """The robots' shadows on a grid over the table, at some frames."""

    def __init__(self, cell: Workcell, frames: Sequence[int], table: Table) -> None:
        self._side, self._shapes = max(table.size) / CELLS, Shapes(cell.rig.links, DETAIL)
        x, y = np.meshgrid(*(np.arange(self._side / 2, side, self._side) - side / 2 for side in table.size))
        self.points = apply(table.link().pose.matrix, np.dstack([x, y, 0 * x]))
        self._middle, self._span = np.array([*table.centre, table.height]), float(np.hypot(*table.size))
        frames_of = [cell.world_from_links(frame) for frame in frames]
        self._poses = np.array([[each[link.name] for link in cell.rig.links] for each in frames_of])
        places = self._poses[..., :3, 3]
        self._height = float(np.average(places[..., 2].mean(axis=0), weights=places.std(axis=0).sum(axis=1) + 1e-9))
        """Of what moves."""

    def cast(self, slope: Floats) -> Array:
        """Frames x rows x columns, from 0 to 1: the robots as a lamp sees them against the table."""
        eye = self._middle + FAR * np.append(slope, 1) / np.hypot(np.hypot(*slope), 1)
        world_from_lamp, side = look_at(eye, self._middle, up=(1, 0, 0)), 2 * CELLS
        K = np.array([[side * FAR / self._span, 0, side / 2], [0, side * FAR / self._span, side / 2], [0, 0, 1]])
        lamp = Camera(width=side, height=side, K=K.tolist(), parent_from_camera=world_from_lamp.tolist())
        pixels = apply(invert(world_from_lamp), self.points) @ K.T
        pixels = (pixels[..., :2] / pixels[..., 2:]).astype(np.float32)
        drawn = (self._shapes.draw(poses, lamp, world_from_lamp)[1] >= 0 for poses in self._poses)
        return np.array([cv2.remap(each.astype(np.float32), pixels, None, cv2.INTER_LINEAR) for each in drawn])

    def softened(self, cast: Array, softness: float, slope: Floats) -> Array:
        """As a lamp of this angular radius would cast them."""
        deviation = 0.5 * softness * max(self._height - self._middle[2], 0.1) * (1 + slope @ slope) ** 0.75
        return np.array([cv2.GaussianBlur(each, (0, 0), float(deviation) / self._side) for each in cast])


class _Changes:
    """The log of the table's brightness, cameras x frames x cells, less what each cell and each picture has anyway."""

    def __init__(self, views: Sequence[Sequence[View]], points: Floats) -> None:
        shape = len(views), len(views[0]), -1
        self.seen = np.reshape([[view.sees(points)[0] for view in each] for each in views], shape)
        self.seen &= self.seen.sum(axis=1, keepdims=True) > 1
        light = np.reshape([[view.sample(_log_light(view.image), points) for view in each] for each in views], shape)
        self.seen &= np.abs(self._centred(light)) < MOST_CHANGE
        self._values = self._centred(light)

    def explained_by(self, shadows: Array) -> tuple[float, float]:
        """The share of the changes' variance that shadows explain, and the log of the factor by which they darken."""
        expected = self._centred(shadows.reshape(1, len(shadows), -1))
        together = max(-float((expected * self._values).sum()), 0.0)
        depth = together / (float((expected**2).sum()) + 1e-9)
        return together * depth / (float((self._values**2).sum()) + 1e-9), depth

    def _centred(self, values: Array) -> Array:
        values = values * self.seen
        for axis in (1, 2, 1):
            count = np.maximum(self.seen.sum(axis=axis, keepdims=True, dtype=np.float32), 1)
            values = (values - values.sum(axis=axis, keepdims=True) / count) * self.seen
        return values


def _log_light(image: Array) -> Array:
    logs = np.log(to_linear(np.arange(256) / 255) + 0.005).astype(np.float32)
    return cv2.blur(cv2.LUT(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), logs), (5, 5))

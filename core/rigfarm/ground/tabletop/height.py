"""How high the table is: from points on it, from where views of it agree, and from the feet of objects."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from rigfarm.ground.imaging import blurred, grown, opened
from rigfarm.ground.tabletop.sightings import Sighting
from rigfarm.ground.tabletop.surface import Surface
from rigfarm.ground.tabletop.views import View
from rigfarm.model import Array, Floats

DEEPEST, SLACK = 0.3, 0.02
"""Metres below the lowest that a hand went within which the table is looked for, and above, for errors of the model."""
LEAST_POINTS, BAND = 25, 0.006
LEAST_PARALLAX = 0.25
"""Metres by which two views' pictures of a plane slide apart as it rises by one."""
CELLS, STEP = 150, 0.004
PEAK = 0.18
"""The least correlation between views that counts as agreement."""


@dataclass(frozen=True, kw_only=True)
class Level:
    """One measurement of the table's height."""

    height: float
    sd: float
    source: str
    tilt: float = 0.0
    """Radians, where the measurement shows one beyond its own error."""


def combined(levels: Sequence[Level]) -> Level:
    """Weighted by precision, and less sure where they disagree."""
    heights, weights = np.array([(each.height, each.sd**-2) for each in levels]).T
    mean = float(np.average(heights, weights=weights))
    scatter = np.average((heights - mean) ** 2, weights=weights)
    # They rest on the same cameras, so that together they are no surer than the best.
    sd = float(np.sqrt(1 / weights.max() + scatter))
    source = " and ".join(each.source for each in levels)
    return Level(height=mean, sd=sd, source=source, tilt=max(each.tilt for each in levels))


def from_points(points: Floats, lowest: float, doubt: float) -> Level | None:
    """The lowest plane that many of some triangulated points lie in. Those above it are on objects."""
    points = points[(points[:, 2] > lowest - DEEPEST) & (points[:, 2] < lowest + SLACK)]
    if len(points) < LEAST_POINTS:
        return None
    z = np.sort(points[:, 2])
    crowds = np.searchsorted(z, z + BAND) - np.searchsorted(z, z - BAND)
    height = z[(crowds >= 0.7 * crowds.max()).argmax()]
    design = np.column_stack([points[:, :2] - np.median(points[:, :2], axis=0), np.ones(len(points))])
    plane, scale = np.array([0, 0, height]), BAND
    for _ in range(8):
        near = np.abs(points[:, 2] - design @ plane) < 2.5 * scale
        if near.sum() < max(LEAST_POINTS, 0.25 * len(points)):
            return None
        plane = np.linalg.lstsq(design[near], points[near, 2])[0]
        scale = float(np.clip(1.5 * np.median(np.abs(points[:, 2] - design @ plane)[near]), 0.001, 2 * BAND))
    width = np.sqrt(np.linalg.eigvalsh(np.cov(design[near, :2].T))[0])
    tilt = float(np.arctan(np.hypot(*plane[:2])))
    return Level(
        height=float(np.median(points[near, 2])),
        sd=float(np.hypot(doubt, scale / 2)),
        source=f"{near.sum()} points that a camera on an arm saw",
        tilt=tilt if tilt * width > scale else 0.0,
    )


def from_texture(surfaces: Sequence[Surface], places: Floats, lowest: float) -> Level | None:
    """The height at which the marks on the table, laid flat, are the same in different views."""
    layers = []
    for surface in surfaces:
        light = surface.view.tones[..., 0]
        layers.append(cv2.merge([light, (~grown(opened(~surface.bare, 5), 3)).astype(np.float32)]))
    heights, scores, pairs = _sweep(
        [each.view for each in surfaces], layers, places, lowest - DEEPEST, lowest + SLACK, fine=True
    )
    best = int(scores.argmax())
    far = np.abs(heights - heights[best]) > 0.035
    if not 0 < best < len(heights) - 1 or scores[best] < max(PEAK, 2 * scores[far].max()):
        return None
    before, at, after = scores[best - 1 : best + 2]
    height = heights[best] + STEP * (before - after) / (2 * (before - 2 * at + after) - 1e-9)
    sd = min(np.hypot(a.doubt, b.doubt) / np.sqrt(2) / min(_parallax(a, b, places), 1) for a, b in pairs)
    return Level(height=float(height), sd=float(np.hypot(sd, STEP / 2)), source="the table's marks in several views")


def rough_from_things(surfaces: Sequence[Surface], places: Floats, lowest: float) -> float | None:
    """About half the height of the objects above the table: where their blobs overlap best in different views."""
    layers = [
        cv2.merge([opened(each.things, 3).astype(np.float32), (~each.view.hidden & each.top).astype(np.float32)])
        for each in surfaces
    ]
    views = [each.view for each in surfaces]
    heights, scores, _ = _sweep(views, layers, places, lowest - DEEPEST, lowest + 3 * SLACK, fine=False)
    return float(heights[scores.argmax()]) if scores.max() > 2 * PEAK else None


def from_feet(sightings: Sequence[Sighting]) -> Level | None:
    """Of objects that were fitted to several views, each at its own height."""
    found = []
    for each in sightings:
        pairs = combinations([witness.view for witness in each.witnesses], 2)
        slides = [(_parallax(a, b, each.solid.foot[None]), np.hypot(a.doubt, b.doubt)) for a, b in pairs]
        if errors := [doubt / np.sqrt(2) / min(slide, 1) for slide, doubt in slides if slide > LEAST_PARALLAX]:
            found.append((each.solid.foot[2], min(errors), 0.15 * each.solid.size[2] + 0.002))
    if not found:
        return None
    heights, shared, own = np.transpose(found)
    height = float(np.median(heights))
    scatter = max(1.5 * np.median(np.abs(heights - height)), np.median(own)) / np.sqrt(len(found))
    source = f"the feet of {len(found)} objects" if len(found) > 1 else "the foot of one object"
    return Level(height=height, sd=float(np.hypot(np.median(shared), scatter)), source=source)


def _parallax(a: View, b: View, places: Floats) -> float:
    middle = np.median(places, axis=0)
    slopes = [(view.eye - middle)[:2] / max(view.eye[2] - middle[2], 0.05) for view in (a, b)]
    return float(np.linalg.norm(slopes[0] - slopes[1]))


def _sweep(
    views: Sequence[View], layers: Sequence[Array], places: Floats, low: float, high: float, *, fine: bool
) -> tuple[Floats, Floats, list[tuple[View, View]]]:
    """Heights, how well the views' layers (a value and a weight) correlate at each, and the pairs compared."""
    heights = np.arange(low, high, STEP if fine else 3 * STEP)
    pairs = [
        (i, j) for i, j in combinations(range(len(views)), 2) if _parallax(views[i], views[j], places) > LEAST_PARALLAX
    ]
    corner, far = np.quantile(places[:, :2], (0.04, 0.96), axis=0)
    cell = (far - corner).max() / CELLS
    grid = np.dstack(np.meshgrid(*(np.arange(a, b + cell, cell) for a, b in zip(corner, far, strict=True)), [0.0]))
    used, scores = sorted({index for pair in pairs for index in pair}), np.zeros(len(heights))
    depths = {i: max(float(np.linalg.norm(views[i].eye - np.median(places, axis=0))), 0.1) for i in used}
    smooth = {i: blurred(layers[i], max(0.5 * cell * views[i].focal / depths[i], 0.5)) for i in used}
    for step, height in enumerate(heights if pairs else ()):
        grid[..., 2] = height
        laid = {i: _detail(views[i].sample(smooth[i], grid), 4 if fine else 25) for i in used}
        sums = np.array([_products(laid[i], laid[j]) for i, j in pairs])
        # Each pair counts by its overlap, and a small overlap is not believed.
        scores[step] = (sums[:, 0] / np.sqrt(sums[:, 1] * sums[:, 2] + 1e-9)) @ sums[:, 3] / (sums[:, 3].sum() + 600)
    return heights, scores, [(views[i], views[j]) for i, j in pairs]


def _detail(laid: Array, sigma: int) -> tuple[Array, Array]:
    known = (laid[..., 1] > 0.98).astype(np.float32)
    window = (2 * sigma + 1,) * 2
    local = cv2.blur(laid[..., 0] * known, window) / (cv2.blur(known, window) + 1e-6)
    return ((laid[..., 0] - local) * known).ravel(), known.ravel()


def _products(a: tuple[Array, Array], b: tuple[Array, Array]) -> tuple[float, ...]:
    return tuple(map(float, (a[0] @ b[0], a[0] ** 2 @ b[1], b[0] ** 2 @ a[1], a[1] @ b[1])))

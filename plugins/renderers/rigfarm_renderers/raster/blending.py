"""Makes a table that is drawn over a photograph belong there. Layers are H x W x 4 floats, as `resolve` packs them."""

import cv2
import numpy as np

from rigfarm.model import Array, Floats
from rigfarm.optics import Appearance, resembles
from rigfarm_renderers.raster.scenery import mean_color

COARSE = 160
"""Pixels across at which light is compared."""
RIM = 0.005
"""Metres over which the table's edge is rounded."""
SHADOW, SHADOW_WIDTH = 0.45, 0.04
"""The share of light that the table takes from what is just beyond it, and the metres over which that fades."""


def blend_in(
    layer: Array, photograph: Array, table: Floats, half_size: Floats, appearance: Appearance, name: str
) -> Array:
    """The still layer, settled in a photograph of its size. `table` is `Eye.table`."""
    height, width = layer.shape[:2]
    planes = table[:, 0, None, None] * np.arange(width, dtype=np.float32) + table[:, 2, None, None]
    planes = planes + table[:, 1, None, None] * np.arange(height, dtype=np.float32)[:, None]
    x, y = planes[:2] / np.maximum(planes[2], 1e-4)
    inside = np.where(planes[2] > 1e-4, np.minimum(half_size[0] - np.abs(x), half_size[1] - np.abs(y)), -1e3)
    inside = inside.astype(np.float32)
    colors, shown = layer[..., :3], layer[..., 3] / 255
    if "random" not in appearance.look:
        colors = colors * _light(colors, photograph, inside > RIM, 255 * mean_color(appearance.table))
    # A rounded edge catches the light, and then turns away from it.
    rim = np.interp(inside / RIM, (-0.5, 0, 0.8, 1.6, 3), (1, 0.68, 0.9, 1.1, 1)).astype(np.float32)
    noise = np.random.default_rng(0).standard_normal((height, width), np.float32) * _noise(photograph) * (1 - shown)
    colors = colors * rim[..., None] + noise[..., None]
    # Where the photograph shows the same table going on, there is no edge to cast a shadow.
    beyond = cv2.blur(1 - resembles(photograph, 255 * mean_color(appearance.table)).astype(np.float32), (9, 9))
    shadow = SHADOW * beyond * np.maximum(1 + np.minimum(inside, 0) / (3 * SHADOW_WIDTH), 0) ** 3
    within = np.full((height, width), -1e3, np.float32)
    for outline in appearance.mounts.get(name, ()):
        within = np.maximum(within, _depth_in(np.array(outline, np.float32), x, y))
    # A mount may reach beyond the table's edge, and the photograph shows all of it.
    mount = (within / RIM + 2).clip(0, 1)
    shadow *= (-within / SHADOW_WIDTH - 2).clip(0, 1)
    shown = shown * (1 - shadow)
    return np.dstack([colors * (1 - mount[..., None]), 255 * (shown + (1 - shown) * mount)])


def _light(drawn: Array, photograph: Array, on_top: Array, color: Floats) -> Array:
    """The gain that gives the drawn table the light of the photographed one, carried on over what hides that."""
    size = COARSE, max(COARSE * drawn.shape[0] // drawn.shape[1], 1)
    known = (on_top & resembles(photograph, color)).astype(np.float32)[..., None]
    real, ours = (cv2.resize(each * known, size, interpolation=cv2.INTER_AREA) for each in (photograph, drawn))
    above, below = (
        sum(weight * cv2.GaussianBlur(each, (0, 0), width) for width, weight in ((4, 1), (12, 0.1), (36, 0.01)))
        for each in (real, ours)
    )
    return cv2.resize(np.divide(above + 0.002, below + 0.002), drawn.shape[1::-1], interpolation=cv2.INTER_LINEAR)


def _noise(photograph: Array) -> float:
    """The deviation of a photograph's noise, from its calmer half."""
    detail = np.abs(photograph[..., 1] - cv2.blur(photograph[..., 1], (3, 3)))
    return min(1.5 * float(np.median(detail[::3, ::3])), 4.0)


def _depth_in(outline: Array, x: Array, y: Array) -> Array:
    """How far points are inside the nearest side of a convex, anticlockwise outline; negative outside it."""
    depth = np.full(x.shape, np.inf, np.float32)
    for start, way in zip(outline, np.roll(outline, -1, axis=0) - outline, strict=True):
        depth = np.minimum(depth, (way[0] * (y - start[1]) - way[1] * (x - start[0])) / np.hypot(*way))
    return depth

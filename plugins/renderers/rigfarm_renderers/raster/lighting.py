"""An appearance's light, table and grade, as the kernels read them."""

import numpy as np

from rigfarm.model import Array, Floats
from rigfarm.optics import Grade, Tiles, aligned, to_linear, to_srgb
from rigfarm_renderers.raster.inputs import (
    DIFFUSE,
    GLOW,
    MIRROR,
    ROUGHNESS,
    SHEEN,
    VARNISH,
    WHITE,
    Lamps,
    Top,
    floats,
)
from rigfarm_renderers.raster.shadows import Shadows
from rigfarm_renderers.raster.stage import FIRST_LINK, Stage

FILL_SOFTNESS = 0.15
GLOSSY = 0.25
"""The roughness below which a surface keeps its highlights, however dark the camera's black."""
UNSHADOWED = 0.55
"""About how much of a robot that faces the key light is reached by it."""


def make_lamps(stage: Stage, shadows: Shadows, grade: Grade) -> Lamps:
    """The light, for one camera. Its maps are those that `shadows` draws into."""
    lighting = stage.appearance.lighting
    # A photographed table throws back more light than its colour says, if the camera shows white as grey.
    color = to_linear(stage.appearance.table.mean_color)
    table = color * min(sum(grade.scenery) / max(sum(grade.gain), 0.03), 1 / max(color.max(), 0.01))
    table *= stage.level_light
    return Lamps(
        key=floats(stage.direction(lighting.key), lighting.key.strength, lighting.key.softness / 3),
        fill=floats(stage.direction(lighting.fill), lighting.fill.strength, FILL_SOFTNESS / 3),
        tint=floats(lighting.tint),
        sky=floats(lighting.tint * lighting.ambient),
        ground=floats(lighting.tint * (0.55 * table + 0.3 * lighting.ambient)),
        half_table=floats(stage.half_size),
        blockers=shadows.blockers,
        blockers_from_table=shadows.blockers_from_table,
        shade=shadows.shade,
        shade_from_table=shadows.shade_from_table,
    )


def make_top(stage: Stage, tiles: Tiles, grade: Grade) -> Top:
    """The table's surface, for one camera."""
    finish, lighting = stage.appearance.table, stage.appearance.lighting
    light = lighting.tint * stage.level_light * grade.scenery
    color, accent = 255 * to_srgb(to_linear([finish.color, finish.accent]) * light)
    if stage.top.plane:
        # Light is nearly a factor in sRGB too. This one is exact for the mean colour.
        mean = np.maximum(finish.mean_color, 0.25)
        color, accent = np.zeros(3), 255 * to_srgb(to_linear(mean) * light) / mean
    rows, columns = tiles.touched.shape
    return Top(
        *stage.top,
        colors=floats(color, (accent - color) / 255).reshape(2, 3),
        brightness=np.float32(to_linear(finish.mean_color).mean() * stage.level_light),
        roughness=np.float32(np.clip(finish.roughness, 0.1, 0.98)),
        # A photograph has its own pool of light.
        pool=floats(0.4 * stage.direction(lighting.key)[:2], 0 if stage.appearance.top else 0.7),
        survey=aligned((4, rows + 1, columns // 16 * 16 + 16)),
    )


def graded(stage: Stage, lamps: Lamps, grade: Grade, towards_camera: Floats) -> Array:
    """The stage's materials, with the model's changed so that on average they show as `gain * colour + black`."""
    light = _mean_light(lamps, towards_camera)
    # The lamps' tint is the look's, so only their brightness is divided out.
    gain = np.divide(grade.gain, np.maximum(light / lamps.tint, 1e-6))
    materials, model = stage.materials.copy(), stage.owners >= FIRST_LINK
    materials[model, DIFFUSE : DIFFUSE + 3] *= gain / WHITE
    materials[~model, DIFFUSE : DIFFUSE + 3] *= grade.scenery
    # A recording's black level includes the sheen of its black parts.
    mirrored = SHEEN * np.maximum(light, 1e-6)
    varnish = np.minimum(VARNISH * gain, np.add(grade.black, 0.003) / mirrored)
    shiny = materials[model, MIRROR : MIRROR + 3].max(axis=1) > VARNISH * 1.01
    shiny |= materials[model, ROUGHNESS] < GLOSSY
    materials[model, MIRROR : MIRROR + 3] *= np.where(shiny[:, None], gain, varnish / VARNISH)
    materials[model, GLOW : GLOW + 3] += np.maximum(grade.black * lamps.tint - varnish * mirrored, 0)
    return materials


def _mean_light(lamps: Lamps, towards_camera: Floats) -> Floats:
    """The mean light on what a camera sees of a sphere."""
    index = np.arange(400) + 0.5
    z, turn = 1 - index / 200, index * np.pi * (3 - np.sqrt(5))
    normals = np.column_stack([np.sqrt(1 - z**2) * np.cos(turn), np.sqrt(1 - z**2) * np.sin(turn), z])
    key, fill = (np.maximum(normals @ lamp[:3], 0) * lamp[3] for lamp in (lamps.key, lamps.fill))
    light = (
        np.outer(UNSHADOWED * key + fill, lamps.tint)
        + np.outer(1 + z, lamps.sky / 2)
        + np.outer(1 - z, lamps.ground / 2)
    )
    return np.average(light, axis=0, weights=np.maximum(normals @ towards_camera, 0))

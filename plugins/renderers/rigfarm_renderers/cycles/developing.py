"""From Cycles' passes to a picture, as a camera would make it."""

from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np

from rigfarm.model import Array, Table
from rigfarm.optics import Appearance, ArrayPicture, Lens, Shapes, backdrop, over_backdrop, to_srgb

KNEE = 0.75
"""The linear brightness above which highlights are rolled off instead of clipped."""
BRIGHTEST, LEVELS = 4.0, 16384
VIGNETTE = 0.18
"""The share of light that is lost in the corners. A photograph has its own."""
UNSEEN = 0.015
"""A shadow that takes less than this share of the light is what denoising has left, and spares the photograph."""
OUTLINE = 0.6
"""The deviation, in pixels, of the blur of the model's outline over a photograph."""
FADE = 0.12
"""The share of a picture's width over which shadows fade before the table's edge. The photographed table may go on
beyond it, and they would end there in a line."""

_LINEAR = np.linspace(0, BRIGHTEST, LEVELS)
_ROLLED = np.where(_LINEAR < KNEE, _LINEAR, KNEE + (1 - KNEE) * np.tanh((_LINEAR - KNEE) / (1 - KNEE)))
_CURVE = (255 * to_srgb(_ROLLED)).round().astype(np.uint8)


class Plate(NamedTuple):
    """What is behind the model in one camera."""

    pixels: Array
    catching: Array
    """H x W: the share of a shadow that shows."""


def plate_of(table: Table, appearance: Appearance, name: str) -> Plate:
    """For a camera that has one."""
    camera, link = appearance.cameras[name], table.link()
    lens = Lens(camera)
    seen = Shapes([link]).draw(link.pose.matrix[None], lens.pinhole, np.array(camera.parent_from_camera))[1]
    within = cv2.distanceTransform(lens.bend((seen >= 0).view(np.uint8), smooth=False), cv2.DIST_L2, 5)
    return Plate(backdrop(table, appearance, name), np.minimum(within / (FADE * camera.width), 1))


def develop(channels: Mapping[str, Array], lens: Lens, plate: Plate | None) -> ArrayPicture:
    """The channels are as the lens's pinhole sees the scene."""
    light = lens.bend(_layer(channels, "Combined"), smooth=True)
    if plate is None:
        pixels = _encoded(light * _vignette(*light.shape[:2]))
    else:
        alpha = lens.bend(np.ascontiguousarray(channels["Combined.A"]), smooth=True).clip(0, 1)
        left = lens.bend(cv2.cvtColor(_layer(channels, "Shadow Catcher"), cv2.COLOR_RGB2GRAY), smooth=True)
        pixels = _over(plate.pixels, light, alpha, 1 + (left - 1) * plate.catching)
    # Blender 5 renamed the pass.
    labels = channels["IndexOB.X"] if "IndexOB.X" in channels else channels["Object Index.X"]
    mask = labels.round().astype(np.int16) - 1
    depth = np.where(mask >= 0, channels["Depth.Z"], np.float32(np.inf))
    return ArrayPicture(pixels, lens.bend(depth, smooth=False), lens.bend(mask, smooth=False))


def _over(photograph: Array, light: Array, alpha: Array, left: Array) -> Array:
    """`light` is the model's over black, and `left` the share of the table's light that the model leaves."""
    # The denoiser does not mend alpha, and a few samples leave outlines ragged.
    spread, cover = (cv2.GaussianBlur(each, (3, 3), OUTLINE) for each in (light, alpha))
    color = np.where((cover > 0.99)[..., None], light, spread / np.maximum(cover, 1e-3)[..., None])
    drawn = (_encoded(color) * cover[..., None]).round().astype(np.uint8)
    shade = to_srgb((left / (1 - UNSEEN)).clip(0, 1)).astype(np.float32)
    return over_backdrop(drawn, (1 - cover) * shade, photograph)


def _layer(channels: Mapping[str, Array], name: str) -> Array:
    return np.nan_to_num(np.dstack([channels[f"{name}.{color}"] for color in "RGB"]))


def _encoded(light: Array) -> Array:
    return _CURVE[(light.clip(0, BRIGHTEST) * np.float32((LEVELS - 1) / BRIGHTEST) + 0.5).astype(np.uint16)]


def _vignette(height: int, width: int) -> Array:
    y, x = np.ogrid[:height, :width]
    squared = ((2 * x + 1 - width) ** 2 + (2 * y + 1 - height) ** 2) / (width**2 + height**2)
    return (1 - VIGNETTE * squared)[..., None].astype(np.float32)

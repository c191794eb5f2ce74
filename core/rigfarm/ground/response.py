"""How a camera shows colours, judged by the one thing whose colours are known: the robot."""

from collections.abc import Sequence

import cv2
import numpy as np

from rigfarm.model import Array, ColorResponse, Floats, Link, Material
from rigfarm.optics import to_linear

GAINS = (0.15, 2.0)
MAX_TINT = 1.5
"""The most by which one channel's gain differs from their mean."""
MAX_BLACK = 0.03
MAX_CHROMA = 0.12
ROOM_WEIGHT = 0.004
STEP = 2


def color_response(
    parts: Sequence[Link], images: Sequence[Array], labels: Sequence[Array], masks: Sequence[Array], plate: Array
) -> ColorResponse:
    """Compare the robot's pixels with the materials of the parts that `labels` puts there.

    Only white, grey and black materials count, as descriptions are often painted in other colours than the robot. A
    dark robot says little about the gain, and then the room's brightest surfaces are taken for white.
    """
    colors = np.array([_mean_color(part.visuals[0].material) for part in parts])
    neutral = np.ptp(colors, axis=1) <= MAX_CHROMA
    seen, known = [], []
    for image, label, mask in zip(images, labels, masks, strict=True):
        inner = cv2.erode((mask & (label >= 0) & neutral[label]).view(np.uint8), np.ones((5, 5), np.uint8))
        chosen = inner[::STEP, ::STEP] > 0
        seen.append(to_linear(image[::STEP, ::STEP][chosen] / 255))
        known.append(to_linear(colors)[label[::STEP, ::STEP][chosen]])
    observed, material = np.concatenate(seen), np.concatenate(known)
    room = to_linear(plate[::STEP, ::STEP].reshape(-1, 3) / 255)
    # The darkest thing in a room may have a colour, but a black level has none.
    black = np.full(3, min(np.quantile(room, 0.003, axis=0).min(), MAX_BLACK))
    white, count = np.quantile(room, 0.9, axis=0), max(len(observed), 1)
    gain = (((observed - black) * material).sum(axis=0) / count + ROOM_WEIGHT * white) / (
        (material**2).sum(axis=0) / count + ROOM_WEIGHT
    )
    level = np.clip(gain.mean(), *GAINS)
    tint = np.clip(gain / max(gain.mean(), 1e-6), 1 / MAX_TINT, MAX_TINT)
    return ColorResponse(gain=(level * tint).round(4).tolist(), black=black.round(4).tolist())


def _mean_color(material: Material) -> Floats:
    texture = material.texture.pixels.mean(axis=(0, 1)) / 255 if material.texture else 1
    return np.multiply(material.color, texture)

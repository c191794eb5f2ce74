"""Where a fixed camera's frames differ from the empty room."""

import cv2
import numpy as np

from rigfarm.ground.imaging import resized
from rigfarm.model import Array

SURE, SHARP, SHADOWY, SAME = 100, 70, 4, -60
"""Evidence for the robot where a pixel changed colour, grew darker at a new edge or softly, or did not change."""
NEW_EDGE = 0.1
"""The share by which the change in brightness differs between neighbours, where it is no soft shadow's."""
NOISE = 2.0
"""Levels of 255 that are never a change, however clean the video."""
JITTER = 0.35
"""Pixels by which a still edge seems to move."""
DARKEST, BRIGHTEST = 0.35, 1.15
"""The factors that a shadow which comes, or one which goes, can be."""
THUMBNAIL = 80
AROUND = np.ones((3, 3), np.uint8)


def balanced(images: list[Array]) -> list[Array]:
    """The frames in one exposure and white balance."""
    height, width, _ = images[0].shape
    size = (THUMBNAIL, max(round(THUMBNAIL * height / width), 4))
    logs = np.log(np.array([resized(image, size) for image in images], np.float32) + 4)
    usual, result = np.median(logs, axis=0), []
    for image, ratios in zip(images, usual - logs, strict=True):
        field = np.broadcast_to(np.median(ratios, axis=(0, 1)), ratios.shape)
        for sigma, tolerance in ((20, 0.15), (8, 0.06)):
            trust = np.exp(-((ratios - field) ** 2).mean(axis=2, keepdims=True) / tolerance**2)
            pull = cv2.GaussianBlur(trust * (ratios - field), (0, 0), sigma)
            field = field + pull / (cv2.GaussianBlur(trust, (0, 0), sigma)[..., None] + 0.05)
        result.append(cv2.multiply(image, resized(np.exp(field).astype(np.float32), (width, height)), dtype=cv2.CV_8U))
    return result


def middle(images: Array, excluded: Array | None = None) -> Array:
    """Each pixel's median over the frames in which it is not excluded; over all, where it always is."""
    if excluded is None:
        return np.sort(images, axis=0, kind="stable")[len(images) // 2]
    excluded = excluded & ~excluded.all(axis=0)
    ranked = np.sort(images | (excluded[..., None] * np.uint8(255)), axis=0, kind="stable")
    return np.take_along_axis(ranked, ((~excluded).sum(axis=0) // 2)[None, ..., None], axis=0)[0]


def evidence(images: Array, room: Array) -> Array:
    """For each pixel of each frame, from `SAME` to `SURE`."""
    empty = room.astype(np.float32)
    slope = cv2.morphologyEx(room, cv2.MORPH_GRADIENT, AROUND).max(axis=2) / np.float32(2)
    sample = images[:, ::5, ::5].astype(np.float32) - empty[::5, ::5]
    noise = NOISE + 2.5 * float(np.median(_length(sample))) + JITTER * slope + 0.015 * _length(empty)
    power, result = _dot(empty + 8, empty + 8), np.empty(images.shape[:3], np.int8)
    for index, image in enumerate(images):
        seen = image.astype(np.float32)
        factor = _dot(seen + 8, empty + 8) / power
        rough = cv2.morphologyEx(np.log(factor), cv2.MORPH_GRADIENT, AROUND) / (NEW_EDGE + 2 * noise / np.sqrt(power))
        dimmed = SHADOWY + (SHARP - SHADOWY) * _ramp(cv2.morphologyEx(rough, cv2.MORPH_CLOSE, AROUND, iterations=2))
        factor = factor.clip(DARKEST, BRIGHTEST)
        changed = _ramp(_length(seen - empty) / noise)
        recolored = _ramp(_length(seen + 8 - factor[..., None] * (empty + 8)) / (noise + 8 * np.abs(1 - factor)))
        result[index] = SAME + changed * (dimmed - SAME + recolored * (SURE - dimmed))
    return result


def _dot(a: Array, b: Array) -> Array:
    return np.asarray((a * b) @ np.full(3, 1 / 3, np.float32))


def _length(colors: Array) -> Array:
    return np.sqrt(_dot(colors, colors))


def _ramp(ratio: Array) -> Array:
    return (ratio - 0.6).clip(0, 1)

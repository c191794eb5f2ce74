"""Between sRGB, in which colours are stored, and linear light, in which they add."""

import numpy as np
from numpy.typing import ArrayLike

from rigfarm.model import Array

LUMINANCE = (0.2126, 0.7152, 0.0722)
"""The weights of linear red, green and blue."""


def to_linear(srgb: ArrayLike) -> Array:
    """sRGB from 0 to 1 as linear light."""
    color = np.asarray(srgb, dtype=np.float64).clip(0, 1)
    return np.where(color <= 0.04045, color / 12.92, ((color + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: Array) -> Array:
    """The inverse of `to_linear`, which goes on above 1."""
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * np.abs(linear) ** (1 / 2.4) - 0.055)


def relit(pixels: Array, gain: ArrayLike) -> Array:
    """H x W x 3 bytes, with the linear light of each channel multiplied."""
    import cv2

    curves = to_srgb(to_linear(np.arange(256) / 255)[:, None] * np.asarray(gain))
    return cv2.LUT(pixels, (255 * curves).round().clip(0, 255).astype(np.uint8)[None])

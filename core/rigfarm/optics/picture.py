"""One image from a renderer."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from rigfarm.errors import RigfarmError
from rigfarm.model import Array


class Picture(Protocol):
    """One camera at one step."""

    def rgb(self) -> Array:
        """H x W x 3, 8-bit sRGB."""

    def yuv(self) -> Array:
        """3H/2 x W bytes: the planes Y, U and V of I420, one after the other, as `to_yuv` makes them."""

    def depth(self) -> Array:
        """H x W float32: metres along z to the model's links, and inf elsewhere. A look's room is not in it."""

    def mask(self) -> Array:
        """H x W int16: the index of the model's link that is seen, and -1 elsewhere."""


def to_yuv(pixels: Array) -> Array:
    """H x W x 3 sRGB (or x 4, the last unused) as I420, by BT.601 in limited range. Both sides must be even."""
    import cv2

    from rigfarm.optics.color import fill_yuv

    height, width, channels = pixels.shape
    if height % 2 or width % 2:
        raise ValueError(f"I420 needs even sides, not {width}x{height}")
    padded = cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA) if channels == 3 else np.ascontiguousarray(pixels)
    planes = np.empty((height * 3 // 2, width), np.uint8)
    luma, chroma = planes[:height], planes[height:].reshape(2, height // 2, width // 2)
    fill_yuv(padded.view(np.uint32)[..., 0], luma, chroma[0], chroma[1])
    return planes


@dataclass(frozen=True)
class ArrayPicture:
    """A picture made of finished arrays."""

    pixels: Array
    depths: Array | None = None
    links: Array | None = None

    def rgb(self) -> Array:
        return self.pixels

    def yuv(self) -> Array:
        return to_yuv(self.pixels)

    def depth(self) -> Array:
        if self.depths is None:
            raise RigfarmError("This renderer gives no depth. The raster renderer does.")
        return self.depths

    def mask(self) -> Array:
        if self.links is None:
            raise RigfarmError("This renderer gives no masks. The raster renderer does.")
        return self.links

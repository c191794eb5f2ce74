"""One image from a renderer."""

from typing import Protocol

from rigfarm.model import Array


class Picture(Protocol):
    """One camera at one step."""

    def rgb(self) -> Array:
        """H x W x 3, 8-bit sRGB."""

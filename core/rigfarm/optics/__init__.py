"""Masks, depth and appearance: what camera fitting, verification and every renderer share.

Importing this package loads neither Numba nor OpenCV. Drawing does.
"""

from types import ModuleType

from rigfarm.optics.appearance import Appearance, Block, CameraOffset, Finish, Grade, Light, Lighting
from rigfarm.optics.layout import DRAWN, SCENERY, SKIPPED, Tiles, aligned, make_tiles, pinhole
from rigfarm.optics.look import Look, parse_look
from rigfarm.optics.picture import ArrayPicture, Picture, to_yuv
from rigfarm.optics.shapes import Shapes
from rigfarm.optics.styling import draw_appearance


def load_lanes() -> ModuleType:
    """The vector types that the rasteriser is written in, for kernels that shade its tiles. This imports Numba."""
    from rigfarm.optics import lanes

    return lanes


__all__ = [
    "DRAWN",
    "SCENERY",
    "SKIPPED",
    "Appearance",
    "ArrayPicture",
    "Block",
    "CameraOffset",
    "Finish",
    "Grade",
    "Light",
    "Lighting",
    "Look",
    "Picture",
    "Shapes",
    "Tiles",
    "aligned",
    "draw_appearance",
    "load_lanes",
    "make_tiles",
    "parse_look",
    "pinhole",
    "to_yuv",
]

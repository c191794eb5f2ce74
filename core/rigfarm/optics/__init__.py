"""Masks, depth and appearance: what camera fitting, verification and every renderer share.

Importing this package loads neither Numba nor OpenCV. Drawing does, and so does importing `rigfarm.optics.lanes`,
the vector types in which a renderer's own kernels can shade the rasteriser's tiles.
"""

from rigfarm.optics.appearance import Appearance, Block, CameraOffset, Finish, Grade, Light, Lighting
from rigfarm.optics.layout import DRAWN, SCENERY, SKIPPED, Tiles, aligned, make_tiles, pinhole
from rigfarm.optics.look import Look, parse_look
from rigfarm.optics.morphs import Morph, morphs_of, rigid_links
from rigfarm.optics.photograph import resembles
from rigfarm.optics.picture import ArrayPicture, Picture, to_yuv
from rigfarm.optics.shapes import Shapes
from rigfarm.optics.styling import draw_appearance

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
    "Morph",
    "Picture",
    "Shapes",
    "Tiles",
    "aligned",
    "draw_appearance",
    "make_tiles",
    "morphs_of",
    "parse_look",
    "pinhole",
    "resembles",
    "rigid_links",
    "to_yuv",
]

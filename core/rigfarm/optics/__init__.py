"""Masks, depth and appearance: what camera fitting, verification and every renderer share.

Importing this package loads neither Numba nor OpenCV. Drawing does, and so does importing `rigfarm.optics.lanes`,
the vector types that the rasteriser shares with `raster`'s kernels. That module is not public.
"""

from rigfarm.optics.appearance import (
    Appearance,
    Block,
    CameraOffset,
    Finish,
    Grade,
    Light,
    Lighting,
    Motif,
    Surroundings,
)
from rigfarm.optics.backdrops import SOFTNESS, backdrop, over_backdrop
from rigfarm.optics.baking import bake, bake_top, grain_of
from rigfarm.optics.detail import DETAIL, levels_of
from rigfarm.optics.layout import DRAWN, SCENERY, SKIPPED, Tiles, aligned, make_tiles, pinhole
from rigfarm.optics.lens import Lens
from rigfarm.optics.look import Look, check_look, parse_look
from rigfarm.optics.morphs import Morph, morphs_of, rigid_links
from rigfarm.optics.photograph import resembles
from rigfarm.optics.picture import ArrayPicture, Picture, to_yuv
from rigfarm.optics.retouch import Retouch
from rigfarm.optics.scenery import Scenery
from rigfarm.optics.shapes import Shapes
from rigfarm.optics.srgb import to_linear, to_srgb
from rigfarm.optics.styling import draw_appearance

__all__ = [
    "DETAIL",
    "DRAWN",
    "SCENERY",
    "SKIPPED",
    "SOFTNESS",
    "Appearance",
    "ArrayPicture",
    "Block",
    "CameraOffset",
    "Finish",
    "Grade",
    "Lens",
    "Light",
    "Lighting",
    "Look",
    "Morph",
    "Motif",
    "Picture",
    "Retouch",
    "Scenery",
    "Shapes",
    "Surroundings",
    "Tiles",
    "aligned",
    "backdrop",
    "bake",
    "bake_top",
    "check_look",
    "draw_appearance",
    "grain_of",
    "levels_of",
    "make_tiles",
    "morphs_of",
    "over_backdrop",
    "parse_look",
    "pinhole",
    "resembles",
    "rigid_links",
    "to_linear",
    "to_srgb",
    "to_yuv",
]

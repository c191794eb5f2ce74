"""What the shading kernels read. Points and directions are in the table's frame, and colours linear unless stated."""

from typing import NamedTuple

import numpy as np

from rigfarm.model import Array

SAMPLES = ((-0.125, -0.375), (0.375, -0.125), (0.125, 0.375), (-0.375, 0.125))
"""Where a pixel is sampled: a turned grid, whose mean is the pixel's centre."""
VARNISH = 0.04
"""The share of light that what is not metal mirrors, seen square on."""
SHEEN = 1.5
"""About how much more a robot mirrors, with its rims and highlights, than a surface that is seen square on."""
WHITE = 0.85
"""The share of light that a white robot or object scatters."""
DIFFUSE, MIRROR, GLOW, ROUGHNESS, DENSITY, MATERIAL_SIZE = 0, 3, 6, 9, 10, 11
"""Columns of `Surfaces.materials`. `DENSITY` is texels a metre, and zero without a texture."""


class Surfaces(NamedTuple):
    """What the triangles are made of."""

    corners: Array
    """Triangles x 3 x 6: the normal in the part's frame, the share of the room's light that arrives, then u and v."""
    materials: Array
    textures: Array
    """Parts x levels x 3: where a level starts in `texels`, and the base-2 logarithms of its width and height."""
    texels: Array
    """Packed sRGB, red lowest."""
    rotations: Array
    """Parts x 3 x 3, at this step."""
    planes: Array
    """Working space, records x 7 x 3: each attribute of `corners` over w, as a plane about a pixel; then that pixel."""
    ready: Array
    """Whether a record's planes have been worked out."""


class Eye(NamedTuple):
    """One camera at one step. Each 3 x 3 matrix multiplies a pixel's (x, y, 1)."""

    position: Array
    rays: Array
    """Gives the way from the camera to a depth of one metre."""
    table: Array
    """Gives x, y and 1 of the table's plane, each over its depth."""
    focal: np.float32
    vignette: Array
    """The image's centre, and the share of brightness that is lost for each squared pixel from it."""


class Lamps(NamedTuple):
    """The light, and the shadows of this step."""

    key: Array
    """A direction, a strength, and the roughness that its size adds to highlights."""
    fill: Array
    tint: Array
    sky: Array
    ground: Array
    """The light from below."""
    half_table: Array
    blockers: Array
    """Seen from the key light: the mean `rank` of the highest surface in the low half, its deviation in the high."""
    blockers_from_table: Array
    """2 x 4."""
    shade: Array
    """What shadows leave of the table's sRGB, as `paired` rows."""
    shade_from_table: Array
    """2 x 2: a scale and an offset for x, and for y."""


class Top(NamedTuple):
    """The table's surface, which fills most of most pictures and so has a shader of its own."""

    pattern: Array
    """Square levels of `paired` rows, one after the other, each with one more column than its side."""
    starts: Array
    side: int
    plane: int
    """How far into `pattern` the green levels are after the red, and the blue after the green. Zero for one pattern."""
    pattern_from_table: Array
    """2 x 2."""
    colors: Array
    """2 x 3, sRGB up to 255 in full light: at a pattern's zero, and what each step of it adds."""
    brightness: np.float32
    roughness: np.float32
    pool: Array
    """Where the light is brightest, and how it falls off for each squared metre from there."""
    survey: Array
    """Working space, 4 x rows x columns: each tile's gain, sheen, level of the pattern, and shade at its top left."""


def floats(*values: object) -> Array:
    """Numbers and arrays of numbers, joined into one row of single precision."""
    return np.concatenate([np.ravel(np.asarray(value)) for value in values]).astype(np.float32)

"""Things of cloth."""

from functools import lru_cache
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from rigfarm.model.assets import Image, Mesh
from rigfarm.model.cloth import Cloth
from rigfarm.model.data import Floats
from rigfarm.model.item import Item
from rigfarm.model.links import Link
from rigfarm.model.objects.spec import Color, ObjectSpec, shell_inertia
from rigfarm.model.shapes import Material

Side = Annotated[float, Field(ge=0.15, le=0.6)]

FINE, COARSE = 0.018, 0.036
"""Metres between vertices: along the edges, where fingers gather the cloth, and at most elsewhere."""
PUCKER = 0.001
"""Metres by which the hem's stitching raises the cloth beside it. It helps an edge that is pushed to buckle upwards."""
TEXELS, THREAD = 512, 4
STRIPES = ((0.10, 0.17), (0.195, 0.215), (0.24, 0.25))
"""Where each begins and ends, in shares of the width from either end."""
HEM = 0.025


class Towel(ObjectSpec):
    """A face towel of woven cotton, spread flat, with stripes at two ends."""

    kind: Literal["towel"] = "towel"
    size: tuple[Side, Side] = (0.28, 0.28)
    thickness: float = Field(default=0.004, ge=0.004, le=0.008)
    mass: float = Field(default=0.035, ge=0.005, le=0.5)
    friction: float = Field(default=0.55, gt=0, le=2)
    """Of the towel on itself."""
    color: Color = (0.27, 0.5, 0.7)
    stripe_color: Color = (0.95, 0.94, 0.9)

    def build(self, name: str) -> Item:
        """The object, lying at the origin."""
        mesh = _sheet(*self.size, height=self.thickness / 2)
        material = Material(color=(1, 1, 1), roughness=1.0, texture=_weave(self.color, self.stripe_color))
        cloth = Cloth(mesh=mesh, thickness=self.thickness, mass=self.mass, friction=self.friction, material=material)
        link = Link(name=name, inertia=shell_inertia(mesh, self.mass))
        return Item(name=name, kind=self.kind, links=(link,), cloth=cloth)


def _lines(side: float) -> Floats:
    """Where the rows of vertices are. One runs through the middle, so that the sheet can crease there."""
    inner = side / 2 - 2 * FINE
    half = np.r_[np.linspace(0, inner, int(np.ceil(inner / COARSE)) + 1), inner + FINE, side / 2]
    return np.r_[-half[:0:-1], half]


def _sheet(length: float, width: float, height: float) -> Mesh:
    x, y = np.meshgrid(_lines(length), _lines(width), indexing="ij")
    index = np.arange(x.size).reshape(x.shape)
    faces = []
    for i, j in np.ndindex(x.shape[0] - 1, x.shape[1] - 1):
        # Diagonals that all ran one way would make it drape askew.
        a, b, c, d = np.roll([index[i, j], index[i + 1, j], index[i + 1, j + 1], index[i, j + 1]], (i + j) % 2)
        faces += [(a, b, c), (a, c, d)]
    z = np.full(x.shape, height)
    z[[1, -2], :] = z[:, [1, -2]] = height + PUCKER
    vertices = np.column_stack([x.ravel(), y.ravel(), z.ravel()])
    return Mesh(vertices=vertices, faces=np.array(faces), uv=vertices[:, :2] / (length, width) + 0.5)


@lru_cache(maxsize=16)
def _weave(color: Color, stripe_color: Color) -> Image:
    """Threads that pass over and under each other, each a little uneven, inside a stitched hem."""
    random = np.random.default_rng(0)
    v, u = np.mgrid[:TEXELS, :TEXELS]
    from_end, from_side = ((np.minimum(each, TEXELS - 1 - each) + 0.5) / TEXELS for each in (v, u))
    striped = np.any([(from_end > start) & (from_end < stop) for start, stop in STRIPES], axis=0)
    warp_on_top = (u // THREAD + v // THREAD) % 2 == 0
    across = np.where(warp_on_top, u, v)
    roundness = np.sin(np.pi * (across % THREAD + 0.5) / THREAD)
    yarns = random.normal(0, 0.025, (2, TEXELS // THREAD))[warp_on_top.astype(int), across // THREAD]
    shade = 0.8 + 0.17 * roundness + 0.05 * warp_on_top + yarns + random.normal(0, 0.03, u.shape)
    from_edge = np.minimum(from_end, from_side)
    shade *= np.where(from_edge < HEM, 0.9, 1) * np.where(np.abs(from_edge - HEM) < 1.2 / TEXELS, 0.75, 1)
    dye = np.where(striped[..., None], stripe_color, color)
    return Image(pixels=(255 * dye * shade[..., None]).clip(0, 255).round())

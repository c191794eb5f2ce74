"""A sheet that bends and stretches."""

import numpy as np
from pydantic import PositiveFloat

from rigfarm.model.assets import Mesh
from rigfarm.model.data import Data, Floats
from rigfarm.model.shapes import Material


class Cloth(Data):
    """Its object has one link with no shapes, which stands for it in contacts and masks.

    That link goes along with the vertex in the middle, and never turns.
    """

    mesh: Mesh
    """At rest, in the object's frame, with `uv`. It is the middle of the sheet, and is seen from both sides."""
    thickness: PositiveFloat
    mass: PositiveFloat
    friction: float
    """Of cloth on cloth. Against anything else the other's friction holds, so a finger grips by its own alone."""
    material: Material
    bending_length: PositiveFloat = 0.018
    """Metres: half the overhang at which a strip droops by 41.5°, as the cantilever test for fabrics has it."""

    @property
    def areas(self) -> Floats:
        """The square metres that each vertex stands for."""
        a, b, c = self.mesh.vertices[self.mesh.faces].astype(float).transpose(1, 0, 2)
        thirds = np.linalg.norm(np.cross(b - a, c - a), axis=1) / 6
        return np.bincount(self.mesh.faces.ravel(), np.repeat(thirds, 3)).astype(float)

    @property
    def middle(self) -> int:
        """The vertex that is nearest to the object's origin."""
        return int(np.linalg.norm(self.mesh.vertices, axis=1).argmin())

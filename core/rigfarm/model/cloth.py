"""A sheet that bends and stretches."""

from pydantic import PositiveFloat

from rigfarm.model.assets import Mesh
from rigfarm.model.data import Data
from rigfarm.model.shapes import Material


class Cloth(Data):
    """Its object has one link with no shapes, which stands for it in contacts and masks."""

    mesh: Mesh
    """At rest, in the object's frame, with `uv`. It is the middle of the sheet, and is seen from both sides."""
    thickness: PositiveFloat
    mass: PositiveFloat
    friction: float
    material: Material

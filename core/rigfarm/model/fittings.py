"""What joins one object to another."""

from pydantic import PositiveFloat

from rigfarm.model.data import Data
from rigfarm.model.links import Frame
from rigfarm.model.shapes import Material


class Magnet(Data):
    """A dock that pulls on the object that is docked in it, while they touch. It never pulls on a robot."""

    link: str
    force: PositiveFloat
    """Newtons at which it lets go."""


class Hose(Data):
    """A line from an object to the one that it is docked in. It is drawn, and takes no part in the physics."""

    start: Frame
    """On this object. It leaves along +z, and enters the other's `dock` along that part's +z."""
    radius: PositiveFloat
    material: Material

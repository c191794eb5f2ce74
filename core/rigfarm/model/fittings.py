"""What joins one object to another, and where a hand takes one.

A docked object has its origin at its holder's part `dock`, whose +z is the way out.
"""

import numpy as np
from pydantic import PositiveFloat

from rigfarm.model.data import Data, Floats, Vec3
from rigfarm.model.shapes import Material

DOCK = "dock"


class Magnet(Data):
    """A pull between an object's origin and the dock of one other object, while they touch. Nothing else feels it."""

    to: str
    """The object with the dock."""
    force: PositiveFloat
    """Newtons at which it lets go. The weight of an object that hangs from it counts towards them."""


class Spray(Data):
    """Water, which is only drawn."""

    nozzle: str
    """The part that it leaves, along -z."""
    valve: str
    """The part of the object with the dock that turns it on."""
    opens: float
    """The position of that part from which it runs."""


class Hose(Data):
    """A line from an object's origin to the dock of another. It is drawn, and takes no part in the physics."""

    to: str
    """The object with the dock, out of which the hose is drawn as far as is needed."""
    radius: PositiveFloat
    material: Material
    spray: Spray | None = None

    @staticmethod
    def path(world_from_dock: Floats, world_from_object: Floats, points: int = 24) -> Floats:
        """Its middle line (points x 3), along +z at both ends. While the object is docked it has no length."""
        start, end = world_from_dock[:3, 3], world_from_object[:3, 3]
        straight = 0.4 * np.linalg.norm(end - start)
        knots = [start, start + straight * world_from_dock[:3, 2], end - straight * world_from_object[:3, 2], end]
        t = np.linspace(0, 1, points)[:, None]
        return np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3]) @ np.array(knots)


class Handle(Data):
    """A link by which a part is worked, or an object is pulled from its dock. Vectors are units in the link's frame."""

    link: str
    side: Vec3 = (0.0, 0.0, 1.0)
    """From where a hand comes, give or take a lean."""
    round_about: Vec3 | None = None
    """An axis through the link's origin, about which any grasp may be turned."""
    ball: bool = False
    """A ball is taken from above wherever it is, and spins in the grip, so a wrist need not swing with it."""

"""Appearance that depends on state."""

from typing import TYPE_CHECKING

from rigfarm.model.data import Array, Data, Vec2
from rigfarm.model.links import Frame

if TYPE_CHECKING:
    from rigfarm.model.rollout import Rollout


class Display(Data):
    """A screen that is dark at zero, and otherwise lit and shows its object's signal as a whole number."""

    face: Frame
    """Its middle, with +x to the reader's right and +z towards the reader."""
    size: Vec2
    unit: str
    weighs: str
    """The link whose load, in grams, is the signal."""


def signals(rollout: "Rollout") -> dict[str, Array]:
    """What each object's display shows at each tick of the trace."""
    return {}

"""Predicates about cloth."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from rigfarm.model.goal.predicate import Predicate
from rigfarm.model.item import Item


class OfCloth(Predicate):
    """Something that only a cloth can be."""

    def objection(self, items: Mapping[str, Item]) -> str | None:
        """Why it could never hold."""
        return None if items[self.object].cloth else f'object: "{self.object}" is not of cloth'


class Folded(OfCloth):
    """Seen from above, every point of the cloth ends near where a perfect fold would put it, wherever that lies."""

    type: Literal["folded"] = "folded"
    into: Literal["halves", "quarters"] = "halves"
    max_mean_error: PositiveFloat = 0.015
    """Metres, over its area."""
    max_error: PositiveFloat = 0.045
    """Metres, of its worst vertex."""


class Flat(OfCloth):
    """The cloth lies low and has settled, throughout the last second."""

    type: Literal["flat"] = "flat"
    max_height: PositiveFloat = 0.04
    """Metres from its lowest point to its highest."""
    max_drift: PositiveFloat = 0.003
    """Metres that any vertex may move."""


class Pinched(OfCloth):
    """The cloth was lifted in the jaws of so many arms at once, and then of so many, in this order."""

    type: Literal["pinched"] = "pinched"
    arms: Annotated[tuple[PositiveInt, ...], Field(min_length=1, max_length=16)] = (1,)

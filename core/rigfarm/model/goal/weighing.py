"""Predicates about what a display shows."""

from collections.abc import Mapping
from typing import Literal

from pydantic import PositiveFloat

from rigfarm.model.data import Name
from rigfarm.model.goal.predicate import Predicate
from rigfarm.model.item import Item


class Reads(Predicate):
    """The object's display is dark at the start, and shows the load's weight throughout the last second."""

    type: Literal["reads"] = "reads"
    load: Name
    tolerance: PositiveFloat = 2.0
    """Grams."""

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return (self.object, self.load)

    def objection(self, items: Mapping[str, Item]) -> str | None:
        """Why it could never hold."""
        return None if items[self.object].display else f'object: "{self.object}" has no display'

"""Predicates about pouring and handing over."""

import math
from collections.abc import Mapping
from typing import Literal

from pydantic import Field, PositiveFloat

from rigfarm.model.data import Name
from rigfarm.model.goal.predicate import Predicate
from rigfarm.model.item import Item


class Poured(Predicate):
    """The object was held tilted with its lip over the container for some time, and was never tilted elsewhere."""

    type: Literal["poured"] = "poured"
    container: Name
    min_tilt: float = Field(default=math.radians(60), gt=0, le=math.pi)
    """Radians from upright."""
    seconds: PositiveFloat = 1.0
    max_height: PositiveFloat = 0.2
    """Metres that its lip may be above the container's rim."""

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return (self.object, self.container)

    def objection(self, items: Mapping[str, Item]) -> str | None:
        """Why it could never hold."""
        names = {"object": self.object, "container": self.container}
        return next(
            (f'{field}: "{name}" is not hollow' for field, name in names.items() if not items[name].cavity), None
        )


class HandedOver(Predicate):
    """The object passed from one arm to another in the air, with no moment in which neither held it."""

    type: Literal["handed_over"] = "handed_over"

"""Predicates about where things end, and how they lie. Sides and directions are as the robot sees them."""

import math
from collections.abc import Mapping
from typing import Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from rigfarm.model.data import Name
from rigfarm.model.goal.predicate import Between, Predicate
from rigfarm.model.item import Item
from rigfarm.model.table import TABLE

Direction = Literal["left", "right", "farther", "nearer"]


class Offset(Between):
    """A range of metres over the table, and perhaps a direction."""

    direction: Direction | None = None
    max_angle: float = Field(default=0.6, gt=0, le=math.pi / 2)
    """Radians by which it may be off that direction."""


class Near(Offset):
    """Seen from above, the object's middle ends so many metres from the target's, perhaps in a direction from it."""

    type: Literal["near"] = "near"
    target: Name

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return (self.object, self.target)

    def objection(self, items: Mapping[str, Item]) -> str | None:
        """Why it could never hold, or never fail."""
        return "target: name another object, or use `moved`" if self.target == self.object else None


class Moved(Offset):
    """Seen from above, the object's middle ends so many metres from where it started, perhaps in a direction."""

    type: Literal["moved"] = "moved"


class Turned(Between):
    """The object ends turned about the vertical by so many radians in all. Anticlockwise from above is positive."""

    type: Literal["turned"] = "turned"


class Tilted(Between):
    """The object ends so many radians from upright: 1.57 is on its side, and 3.14 is upside down."""

    type: Literal["tilted"] = "tilted"


class Lifted(Predicate):
    """The object's lowest point was `height` metres above its start for `seconds`; or, with `never`, at no time."""

    type: Literal["lifted"] = "lifted"
    height: PositiveFloat = 0.05
    seconds: NonNegativeFloat = 0.0
    never: bool = False

    @model_validator(mode="after")
    def _either(self) -> Self:
        if self.never and self.seconds:
            raise ValueError("give `seconds` or `never`, and not both")
        return self


class RestsOn(Predicate):
    """The object ends borne by the `support`, an object or `table`, and touches no robot.

    On an object it is off the table. Unlike with `on`, it may overhang its support or hang from it.
    """

    type: Literal["rests_on"] = "rests_on"
    support: Name

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return (self.object,) if self.support == TABLE else (self.object, self.support)

    def objection(self, items: Mapping[str, Item]) -> str | None:
        """Why it could never hold."""
        return "support: nothing rests on itself" if self.support == self.object else None

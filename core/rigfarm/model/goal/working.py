"""Predicates about the parts of fixtures, and about what is still in hand at the end."""

from collections.abc import Mapping
from typing import Literal

from pydantic import Field, PositiveFloat

from rigfarm.model.data import Name
from rigfarm.model.goal.predicate import Between, Predicate, missing_part
from rigfarm.model.item import Item


class Position(Between):
    """A range of a part's joint, in metres or radians."""

    part: Name

    def objection(self, items: Mapping[str, Item]) -> str | None:
        """Why it could never hold."""
        if missing := missing_part(items[self.object], self.part):
            return missing
        if not (joint := items[self.object].joint_of(self.part)):
            return f'part: the {self.part} of "{self.object}" does not move'
        if self.bounds[0] > joint.upper or self.bounds[1] < joint.lower:
            field = "at_least" if self.bounds[0] > joint.upper else "at_most"
            unit = "metres" if joint.kind == "prismatic" else "radians"
            return f"{field}: the {self.part} only moves from {joint.lower:.3g} to {joint.upper:.3g} {unit}"
        return None


class PartReached(Position):
    """At some time the part was in the range."""

    type: Literal["part_reached"] = "part_reached"


class PartAt(Position):
    """The part is in the range throughout the last second."""

    type: Literal["part_at"] = "part_at"


class StillHeld(Predicate):
    """One arm holds the object, or a part of it, throughout the last second."""

    type: Literal["still_held"] = "still_held"
    part: Name | None = None

    def objection(self, items: Mapping[str, Item]) -> str | None:
        """Why it could never hold."""
        return missing_part(items[self.object], self.part)


class Over(Predicate):
    """The object's centre of mass, or a part of it, is above the top of another for a time without a break."""

    type: Literal["over"] = "over"
    part: Name | None = None
    target: Name
    seconds: float = Field(default=1.0, gt=0, le=600)
    max_offset: PositiveFloat = 0.03
    """Metres sideways from the target's origin."""
    max_height: PositiveFloat = 0.15
    """Metres above the target's top."""
    max_tilt: PositiveFloat | None = None
    """Radians between the vertical and the +z of the part or the object. That of a nozzle is up when it points down."""
    whenever: Position | None = None
    """It must be there all the while that this is so, and only that time counts: whenever a tap is on, say."""

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return (self.object, self.target, *(self.whenever.objects() if self.whenever else ()))

    def objection(self, items: Mapping[str, Item]) -> str | None:
        """Why it could never hold."""
        if self.whenever and (objection := self.whenever.objection(items)):
            return f"whenever.{objection}"
        if self.target == self.object:
            return "target: nothing is over itself"
        return missing_part(items[self.object], self.part)

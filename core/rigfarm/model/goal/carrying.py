"""Predicates about taking things and putting them down."""

from collections.abc import Mapping
from typing import Literal

from pydantic import PositiveFloat

from rigfarm.model.data import Name
from rigfarm.model.goal.predicate import Predicate
from rigfarm.model.item import Item


class Carried(Predicate):
    """At some time a gripper held the object clear of everything else."""

    type: Literal["carried"] = "carried"


class Untaken(Predicate):
    """No gripper ever held the object."""

    type: Literal["untaken"] = "untaken"


class SetDown(Predicate):
    """The object never fell far."""

    type: Literal["set_down"] = "set_down"
    max_drop: PositiveFloat = 0.04
    """Metres that it may descend between one hold and the next, or the end."""


class Released(Predicate):
    """No robot touches the object throughout the last second."""

    type: Literal["released"] = "released"


class Inside(Predicate):
    """The object's centre of mass is in the container, which bears it, throughout the last second."""

    type: Literal["inside"] = "inside"
    container: Name
    max_height: PositiveFloat | None = None
    """Metres that its origin may be above the container's floor. It tells a seated cup from a jammed one."""

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return (self.object, self.container)

    def objection(self, items: Mapping[str, Item]) -> str | None:
        """Why it could never hold."""
        return None if items[self.container].cavity else f'container: "{self.container}" is not hollow'


class Upright(Predicate):
    """The object stands upright throughout the last second."""

    type: Literal["upright"] = "upright"
    max_tilt: PositiveFloat = 0.175
    """Radians."""


class AtRest(Predicate):
    """The object stays where it is throughout the last second."""

    type: Literal["at_rest"] = "at_rest"
    max_drift: PositiveFloat = 0.002
    """Metres that any part of it may move."""


class Unmoved(Predicate):
    """The object never strays from where it started."""

    type: Literal["unmoved"] = "unmoved"
    max_shift: PositiveFloat = 0.01
    """Metres."""

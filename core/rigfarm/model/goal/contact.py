"""Predicates about contact, order and duration."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from rigfarm.model.data import Data, Name
from rigfarm.model.goal.predicate import Predicate, missing_part
from rigfarm.model.item import Item
from rigfarm.model.table import TABLE

ROBOT = "robot"
"""What stands for any link of any arm, where a predicate asks who touches."""


def _objects(*names: str | None) -> tuple[str, ...]:
    return tuple(name for name in names if name is not None and name not in (ROBOT, TABLE))


class Struck(Predicate):
    """The object was hit exactly so many times with a held tool, on one part and nowhere else."""

    type: Literal["struck"] = "struck"
    by: Name
    part: str | None = None
    times: Annotated[int, Field(ge=1, le=100)] = 1
    min_interval: PositiveFloat = 0.25
    """Seconds from the end of one strike to the start of the next."""
    min_rebound: PositiveFloat = 0.015
    """Metres that the point which hit must draw back before and after each strike."""
    min_force: PositiveFloat = 0.2
    """Newtons. A lighter contact is a graze."""
    max_dwell: PositiveFloat = 0.35
    """Seconds. A longer contact is a press."""
    max_slip: PositiveFloat = 0.05
    """Radians that the tool may turn in the grasp, from before the first strike until after the last."""

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return (self.object, self.by)

    def objection(self, items: Mapping[str, Item]) -> str | None:
        """Why it could never hold."""
        return (
            "by: an object cannot strike itself"
            if self.by == self.object
            else missing_part(items[self.object], self.part)
        )


class Touched(Predicate):
    """The object, or a part of it, was touched for some time without a break; or it never was."""

    type: Literal["touched"] = "touched"
    by: Name = ROBOT
    """An object, `robot` or `table`."""
    part: str | None = None
    seconds: NonNegativeFloat = 0.0
    never: bool = False

    @model_validator(mode="after")
    def _either(self) -> Self:
        if self.never and self.seconds:
            raise ValueError("give `seconds` or `never`, and not both")
        return self

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return (self.object, *_objects(self.by))

    def objection(self, items: Mapping[str, Item]) -> str | None:
        """Why it could never hold, or never fail."""
        return (
            "by: an object cannot touch itself"
            if self.by == self.object
            else missing_part(items[self.object], self.part)
        )


class Event(Data):
    """A moment in an episode."""

    event: Literal["taken", "released", "touched", "opened", "shut"]
    """A part is `opened`, or pressed, when it passes half its travel, and `shut` when it is back within a tenth."""
    object: Name | None = None
    """Without one, the predicate's."""
    part: str | None = None
    by: Name = ROBOT
    """What touches: an object, `robot` or `table`."""

    @property
    def moves(self) -> bool:
        """Whether it is about a part's joint."""
        return self.event in ("opened", "shut")

    @model_validator(mode="after")
    def _only_touches_say_where(self) -> Self:
        if self.event != "touched" and self.by != ROBOT:
            raise ValueError("`by` is for the event `touched`")
        if self.event != "touched" and bool(self.part) != self.moves:
            raise ValueError("`part` is needed for the events `opened` and `shut`, and may be given for `touched`")
        return self


class InOrder(Predicate):
    """Events happen in this order. An event that is listed again stands for the next time that it happens."""

    type: Literal["in_order"] = "in_order"
    events: Annotated[tuple[Event, ...], Field(min_length=2, max_length=100)]

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return (
            self.object,
            *(name for each in self.events for name in (each.object or self.object, *_objects(each.by))),
        )

    def objection(self, items: Mapping[str, Item]) -> str | None:
        """Why it could never hold."""
        for index, each in enumerate(self.events):
            item, field = items[each.object or self.object], f"events.{index}.part"
            if missing := missing_part(item, each.part, field):
                return missing
            if each.moves and each.part and not item.joint_of(each.part):
                return f'{field}: the {each.part} of "{item.name}" does not move'
        return None

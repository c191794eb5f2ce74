"""`goal.yaml`: what a successful episode is, as typed predicates. `rigfarm.verify.judge` evaluates them."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat

from rigfarm.model.data import Data, Name


class _About(Data):
    object: Name

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return (self.object,)


class Carried(_About):
    """At some time a gripper held the object clear of everything else."""

    type: Literal["carried"] = "carried"


class Untaken(_About):
    """No gripper ever held the object."""

    type: Literal["untaken"] = "untaken"


class SetDown(_About):
    """The object never fell far."""

    type: Literal["set_down"] = "set_down"
    max_drop: PositiveFloat = 0.04
    """Metres that it may descend between one hold and the next, or the end."""


class Released(_About):
    """No robot touches the object throughout the last second."""

    type: Literal["released"] = "released"


class Inside(_About):
    """The object's centre of mass is in the container, which bears it, throughout the last second."""

    type: Literal["inside"] = "inside"
    container: Name
    max_height: PositiveFloat | None = None
    """Metres that its origin may be above the container's floor. It tells a seated cup from a jammed one."""

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return (self.object, self.container)


class Upright(_About):
    """The object stands upright throughout the last second."""

    type: Literal["upright"] = "upright"
    max_tilt: PositiveFloat = 0.175
    """Radians."""


class AtRest(_About):
    """The object stays where it is throughout the last second."""

    type: Literal["at_rest"] = "at_rest"
    max_drift: PositiveFloat = 0.002
    """Metres that any part of it may move."""


class Unmoved(_About):
    """The object never strays from where it started."""

    type: Literal["unmoved"] = "unmoved"
    max_shift: PositiveFloat = 0.01
    """Metres."""


Predicate = Annotated[
    Carried | Untaken | SetDown | Released | Inside | Upright | AtRest | Unmoved, Field(discriminator="type")
]


class Goal(Data):
    """Success. "The last second" is the one after the last command."""

    version: Literal[1]
    all: Annotated[tuple[Predicate, ...], Field(min_length=1, max_length=200)]

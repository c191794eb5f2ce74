"""Taking things, putting them down, and moving the tool."""

import math
from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from rigfarm.expert.requests import Request, Skill
from rigfarm.expert.views import ArmView, Thing
from rigfarm.model import Data, Vec2, Vec3, Vec4

Coordinate = Annotated[float, Field(ge=-100, le=100)]
"""Metres. Far larger numbers would overflow in the planner."""
Point = tuple[Coordinate, Coordinate, Coordinate]


class Seed(Data):
    """A grasp to try first, as a person's hand might show it: in the object's frame, and for no hand in particular."""

    tips: Annotated[tuple[Point, ...], Field(min_length=2, max_length=5)]
    """Where the fingertips touch, the thumb's first."""
    approach: Point = (0.0, 0.0, -1.0)
    """The direction in which the hand comes in."""


class Pick(Skill):
    """Grasp an object and lift it."""

    skill: Literal["pick"] = "pick"
    object: str
    to: str | None = None
    part: str | None = None
    """Of `to`."""
    seeds: Annotated[tuple[Seed, ...], Field(max_length=32)] = ()

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return (self.object,) if self.to is None else (self.object, self.to)

    def kept(self) -> tuple[str, str] | None:
        """What must be held afterwards."""
        return self.arm, self.object


class Place(Skill):
    """Set down what is held, let go, and draw back."""

    skill: Literal["place"] = "place"
    inside: str | None = None
    on: str | None = None
    at: tuple[Coordinate, Coordinate] | None = None
    part: str | None = None
    """Of `inside` or `on`."""

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return tuple(name for name in (self.inside, self.on) if name is not None)

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if [self.inside, self.on, self.at].count(None) != 2:
            raise ValueError("give one of `inside`, `on` and `at`")
        return self


class Move(Skill):
    """Take the tool to a pose in the world."""

    needs_fingers = False
    skill: Literal["move"] = "move"
    xyz: Point
    wxyz: Vec4 | None = None
    straight: bool = False
    touching: str | None = None

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return () if self.touching is None else (self.touching,)

    @model_validator(mode="after")
    def _unit(self) -> Self:
        if self.wxyz and abs(math.hypot(*self.wxyz) - 1) > 0.01:
            raise ValueError("`wxyz` must be a unit quaternion")
        return self


class Grip(Skill):
    """Set the gripper's width."""

    skill: Literal["grip"] = "grip"
    width: float | None = Field(ge=0)


class Rest(Skill):
    """Go back to the home pose."""

    needs_fingers = False
    skill: Literal["rest"] = "rest"


class Wait(Request):
    """Hold still."""

    skill: Literal["wait"] = "wait"
    seconds: float = Field(gt=0, le=600)


class Carrying(ArmView):
    """An arm's methods for these."""

    def pick(self, thing: Thing, *, to: Thing | None = None, seeds: Iterable[Seed] = ()) -> Pick:
        """Grasp and lift. With `to`, the grasp is one from which it can be placed in or on that."""
        target, part = (to.name, to.part_name) if to else (None, None)
        return Pick(arm=self.name, object=thing.name, to=target, part=part, seeds=tuple(seeds))

    def place(self, *, inside: Thing | None = None, on: Thing | None = None, at: Vec2 | None = None) -> Place:
        """Set down what is held: in a container, on an object or a part, or on the table at the world's x and y."""
        target = inside or on
        return Place(
            arm=self.name,
            inside=inside.name if inside else None,
            on=on.name if on else None,
            at=at,
            part=target.part_name if target else None,
        )

    def move(
        self, xyz: Vec3, wxyz: Vec4 | None = None, *, straight: bool = False, touching: Thing | None = None
    ) -> Move:
        """Take the tool to a pose, around what is in the way; or `straight` there, whatever the gripper meets.

        Meeting an object is a collision, unless it is held or is named as `touching`.
        """
        return Move(arm=self.name, xyz=xyz, wxyz=wxyz, straight=straight, touching=touching.name if touching else None)

    def grip(self, width: float | None = None) -> Grip:
        """Set the metres between the jaws; without a width, open them."""
        return Grip(arm=self.name, width=width)

    def rest(self) -> Rest:
        """Go back to the home pose."""
        return Rest(arm=self.name)

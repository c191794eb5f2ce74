"""All that passes between an expert and its host: snapshots one way, and requests the other."""

import math
from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from rigfarm.model import Data, Pose, Vec2, Vec3, Vec4


class ObjectState(Data):
    """An object as an expert sees it."""

    kind: str
    pose: Pose
    size: Vec3
    """The edges of the box around it, in its own axes."""


class ArmState(Data):
    """An arm as an expert sees it: a tool that can be sent somewhere."""

    base: Vec3
    tool: Pose
    opening: float | None
    """Metres that its gripper opens to; None for an arm that has none."""
    holding: str | None


class Snapshot(Data):
    """The world between two requests."""

    time: float
    objects: Mapping[str, ObjectState]
    arms: Mapping[str, ArmState]


class _OfArm(Data):
    arm: str

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return ()


class Seed(Data):
    """A grasp to try first, as a person's hand might show it: in the object's frame, and for no hand in particular."""

    tips: Annotated[tuple[Vec3, ...], Field(min_length=2, max_length=5)]
    """Where the fingertips touch, the thumb's first."""
    approach: Vec3 = (0.0, 0.0, -1.0)
    """The direction in which the hand comes in."""


class Pick(_OfArm):
    """Grasp an object and lift it."""

    skill: Literal["pick"] = "pick"
    object: str
    to: str | None = None
    seeds: Annotated[tuple[Seed, ...], Field(max_length=32)] = ()

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return (self.object,) if self.to is None else (self.object, self.to)


class Place(_OfArm):
    """Set down what is held, let go, and draw back."""

    skill: Literal["place"] = "place"
    inside: str | None = None
    on: str | None = None
    at: Vec2 | None = None

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return tuple(name for name in (self.inside, self.on) if name is not None)

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if [self.inside, self.on, self.at].count(None) != 2:
            raise ValueError("give one of `inside`, `on` and `at`")
        return self


class Move(_OfArm):
    """Take the tool to a pose in the world."""

    skill: Literal["move"] = "move"
    xyz: Vec3
    wxyz: Vec4 | None = None
    straight: bool = False

    @model_validator(mode="after")
    def _unit(self) -> Self:
        if self.wxyz and abs(math.hypot(*self.wxyz) - 1) > 0.01:
            raise ValueError("`wxyz` must be a unit quaternion")
        return self


class Grip(_OfArm):
    """Set the gripper's width."""

    skill: Literal["grip"] = "grip"
    width: float | None = Field(ge=0)


class Rest(_OfArm):
    """Go back to the home pose."""

    skill: Literal["rest"] = "rest"


class Wait(Data):
    """Hold still."""

    skill: Literal["wait"] = "wait"
    seconds: float = Field(gt=0, le=600)


Skill = Pick | Place | Move | Grip | Rest


class Together(Data):
    """Skills at once. Those of one arm follow each other."""

    skill: Literal["together"] = "together"
    skills: Annotated[tuple[Annotated[Skill, Field(discriminator="skill")], ...], Field(min_length=1, max_length=64)]


Request = Skill | Wait | Together


class Reply(Data):
    """An expert's answer to a snapshot: a request, an error, or neither when it has finished."""

    request: Annotated[Request, Field(discriminator="skill")] | None = None
    error: str | None = None

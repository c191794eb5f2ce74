"""All that passes between an expert and its host: snapshots one way, and requests the other."""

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


class Pick(Data):
    """Grasp an object and lift it."""

    skill: Literal["pick"] = "pick"
    arm: str
    object: str
    to: str | None = None


class Place(Data):
    """Set down what is held, let go, and draw back."""

    skill: Literal["place"] = "place"
    arm: str
    inside: str | None = None
    on: str | None = None
    at: Vec2 | None = None

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if [self.inside, self.on, self.at].count(None) != 2:
            raise ValueError("give one of `inside`, `on` and `at`")
        return self


class Move(Data):
    """Take the tool to a pose in the world."""

    skill: Literal["move"] = "move"
    arm: str
    xyz: Vec3
    wxyz: Vec4 | None = None
    straight: bool = False


class Grip(Data):
    """Set the gripper's width."""

    skill: Literal["grip"] = "grip"
    arm: str
    width: float | None = Field(ge=0)


class Rest(Data):
    """Go back to the home pose."""

    skill: Literal["rest"] = "rest"
    arm: str


class Wait(Data):
    """Hold still."""

    skill: Literal["wait"] = "wait"
    seconds: float = Field(gt=0, le=600)


Skill = Pick | Place | Move | Grip | Rest


class Together(Data):
    """Skills of different arms, at once."""

    skill: Literal["together"] = "together"
    skills: Annotated[tuple[Annotated[Skill, Field(discriminator="skill")], ...], Field(min_length=1)]

    @model_validator(mode="after")
    def _one_skill_an_arm(self) -> Self:
        if len({skill.arm for skill in self.skills}) < len(self.skills):
            raise ValueError("an arm can do only one thing at a time")
        return self


Request = Skill | Wait | Together


class Reply(Data):
    """An expert's answer to a snapshot: a request, an error, or neither when it has finished."""

    request: Annotated[Request, Field(discriminator="skill")] | None = None
    error: str | None = None

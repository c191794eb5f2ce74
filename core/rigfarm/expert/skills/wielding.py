"""Using what is held."""

import math
from typing import Literal

from pydantic import Field

from rigfarm.expert.requests import Duet, Skill
from rigfarm.expert.views import ArmView, Thing


class Wield(Skill):
    """Grasp an object by its `grip`, which leaves its working end free, and lift it."""

    skill: Literal["wield"] = "wield"
    object: str

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return (self.object,)

    def kept(self) -> tuple[str, str] | None:
        """What must be held afterwards."""
        return self.arm, self.object


class Use(Skill):
    """Something that is done to a target with what is held."""

    target: str

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return (self.target,)


class Strike(Use):
    """One stroke of the `tip` of what is held, and the rebound."""

    skill: Literal["strike"] = "strike"
    part: str | None = None
    height: float = Field(default=0.07, ge=0.02, le=0.2)


class Insert(Use):
    """Slide what is held into a hollow, along the axes of both, and let go."""

    skill: Literal["insert"] = "insert"


class Pour(Use):
    """Tilt what is held over a container, and bring it upright again."""

    skill: Literal["pour"] = "pour"
    seconds: float = Field(gt=0, le=60)
    tilt: float = Field(gt=0, le=math.pi)


class HandOver(Duet):
    """The partner grasps what the arm holds, and only then does the arm let go."""

    skill: Literal["hand_over"] = "hand_over"
    object: str

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return (self.object,)

    def kept(self) -> tuple[str, str] | None:
        """What must be held afterwards."""
        return self.partner, self.object


class Wielding(ArmView):
    """An arm's methods for these."""

    def wield(self, thing: Thing) -> Wield:
        """Pick up a tool by its part `grip`: a stick by its handle, a bottle from the side."""
        return Wield(arm=self.name, object=thing.name)

    def strike(self, target: Thing, *, height: float = 0.07) -> Strike:
        """Hit a part, or the top of an object, once with the `tip` of what is held, from `height` metres above."""
        return Strike(arm=self.name, target=target.name, part=target.part_name, height=height)

    def insert(self, into: Thing) -> Insert:
        """Seat what is held, such as a peg in its socket or a lid in its box, and let go."""
        return Insert(arm=self.name, target=into.name)

    def pour(self, into: Thing, *, seconds: float = 1.5, tilt: float = math.radians(95)) -> Pour:
        """Hold what is held over a container, `tilt` radians from upright, and bring it back."""
        return Pour(arm=self.name, target=into.name, seconds=seconds, tilt=tilt)

    def hand_over(self, thing: Thing, *, to: ArmView) -> HandOver:
        """Pass what is held to another arm."""
        return HandOver(arm=self.name, partner=to.name, object=thing.name)

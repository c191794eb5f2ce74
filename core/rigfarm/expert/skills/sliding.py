"""Pushing things over the table."""

from typing import Literal

from rigfarm.expert.requests import Skill
from rigfarm.expert.skills.carrying import Coordinate
from rigfarm.expert.views import ArmView, Thing
from rigfarm.model import Vec2


class Slide(Skill):
    """Push an object over the table in one straight stroke, with closed jaws or a forefinger."""

    skill: Literal["slide"] = "slide"
    object: str
    to: tuple[Coordinate, Coordinate]

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return (self.object,)


class Sliding(ArmView):
    """An arm's method for this."""

    def slide(self, thing: Thing, *, to: Vec2) -> Slide:
        """Push a thing towards the world's x and y, in one straight stroke and without lifting it.

        It may turn and stray, so push at most 0.06 m at a time, and look at its `pose` before the next stroke.
        """
        return Slide(arm=self.name, object=thing.name, to=to)

"""Doing as a person did: their grasp, and their paths between the objects."""

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import Field

from rigfarm.expert.requests import Skill
from rigfarm.expert.skills.carrying import Coordinate, Seed
from rigfarm.expert.views import ArmView, Thing
from rigfarm.model import Vec2, Vec3

Step = Annotated[float, Field(ge=-3, le=3)]
Trail = Annotated[tuple[tuple[Step, Step, Step], ...], Field(max_length=64)]
"""Points of a path, in metres away from the robot, to its left, and up. Only its shape counts, and not its ends."""


class Put(Skill):
    """Lift what is held, carry it along a trail, set it down, let go, and draw back."""

    skill: Literal["put"] = "put"
    relation: Literal["inside", "on", "beside"]
    target: str
    offset: tuple[Coordinate, Coordinate] = (0.0, 0.0)
    turn: Coordinate | None = None
    drop: float = Field(default=0.03, ge=0.005, le=0.3)
    along: Trail = ()

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return (self.target,)


class Take(Skill):
    """Reach along a trail, and grasp an object without lifting it."""

    skill: Literal["take"] = "take"
    object: str
    like: Seed | None = None
    along: Trail = ()
    then: Put | None = None

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return (self.object, self.then.target) if self.then else (self.object,)

    def kept(self) -> tuple[str, str] | None:
        """What must be held afterwards."""
        return self.arm, self.object


class Withdraw(Skill):
    """Let go of anything that is held, and go home along a trail."""

    skill: Literal["withdraw"] = "withdraw"
    along: Trail = ()


class Imitating(ArmView):
    """An arm's methods for these. `along` is the shape of a path, which is bent to fit the layout."""

    def take(
        self, thing: Thing, *, like: Seed | None = None, along: Iterable[Vec3] = (), then: Put | None = None
    ) -> Take:
        """Grasp a thing as nearly `like` a person's grasp as holds, and so that the put `then` can follow.

        Without `then` it is steadied where it stands, with its top left free for another arm.
        """
        return Take(arm=self.name, object=thing.name, like=like, along=tuple(along), then=then)

    def put(
        self,
        *,
        inside: Thing | None = None,
        on: Thing | None = None,
        beside: Thing | None = None,
        offset: Vec2 = (0.0, 0.0),
        turn: float | None = None,
        drop: float = 0.03,
        along: Iterable[Vec3] = (),
    ) -> Put:
        """Carry what was taken to `offset` metres from a target, and set it down `turn` radians from its heading.

        The offset is in the target's frame; for `beside`, which may name the load itself, in the robot's axes.
        Where the hand cannot get down, the load may fall by `drop` metres.
        """
        given = [(word, it) for word, it in (("inside", inside), ("on", on), ("beside", beside)) if it]
        if len(given) != 1:
            raise ValueError("give one of `inside`, `on` and `beside`")
        fields = {"relation": given[0][0], "target": given[0][1].name, "offset": offset, "turn": turn, "drop": drop}
        return Put.model_validate({"arm": self.name, "along": tuple(along), **fields})

    def withdraw(self, *, along: Iterable[Vec3] = ()) -> Withdraw:
        """Let go of a thing that was steadied, if there is one, and go home."""
        return Withdraw(arm=self.name, along=tuple(along))

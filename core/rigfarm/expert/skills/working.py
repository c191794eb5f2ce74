"""Working the parts of fixtures: drawers, lids, levers and buttons."""

from typing import Literal

from pydantic import Field

from rigfarm.expert.requests import Skill
from rigfarm.expert.views import ArmView, Thing


class OnPart(Skill):
    """Something that is done to an object, or to one of its parts."""

    object: str
    part: str | None = None

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return (self.object,)


class Work(OnPart):
    """Take a part by its handle, and move it along its joint to a position, in metres or radians."""

    position: float
    let_go: bool = True

    def kept(self) -> tuple[str, str] | None:
        """What must be held afterwards."""
        return None if self.let_go else (self.arm, self.object)


class Pull(Work):
    """Open a part further."""

    skill: Literal["pull"] = "pull"


class Push(Work):
    """Close a part further."""

    skill: Literal["push"] = "push"


class Turn(Work):
    """Swing a hinged part either way."""

    skill: Literal["turn"] = "turn"


class Undock(OnPart):
    """Pull an object out of its dock, and keep hold of it."""

    skill: Literal["undock"] = "undock"
    distance: float = Field(gt=0, le=2)

    def kept(self) -> tuple[str, str] | None:
        """What must be held afterwards."""
        return self.arm, self.object


class Press(OnPart):
    """Press a sliding part home with a fingertip, and draw back."""

    skill: Literal["press"] = "press"
    seconds: float = Field(ge=0, le=600)


class Hold(OnPart):
    """Take what is held over another object, at the tilt that it has, and keep it there."""

    skill: Literal["hold"] = "hold"
    over: str
    height: float = Field(gt=0, le=2)
    seconds: float = Field(ge=0, le=600)

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return (self.object, self.over)

    def kept(self) -> tuple[str, str] | None:
        """What must be held afterwards."""
        return self.arm, self.object


class Working(ArmView):
    """An arm's methods for these. A part is shut at position 0."""

    def pull(self, thing: Thing, *, opening: float, let_go: bool = True) -> Pull | Undock:
        """Open a drawer to `opening` metres or a lid to as many radians; or pull an object that far from its dock.

        What leaves its dock is never let go.
        """
        if thing.part_name is None:
            return Undock(arm=self.name, object=thing.name, distance=opening)
        return Pull(arm=self.name, object=thing.name, part=thing.part_name, position=opening, let_go=let_go)

    def push(self, part: Thing, *, opening: float = 0.0, let_go: bool = True) -> Push:
        """Close a drawer or a lid, by its handle, as far as `opening`."""
        return Push(arm=self.name, object=part.name, part=part.part_name, position=opening, let_go=let_go)

    def turn(self, part: Thing, *, angle: float, let_go: bool = True) -> Turn:
        """Swing a lever or a lid to `angle` radians."""
        return Turn(arm=self.name, object=part.name, part=part.part_name, position=angle, let_go=let_go)

    def press(self, part: Thing, *, seconds: float = 0.2) -> Press:
        """Press a button's cap, and keep the finger on it for a time."""
        return Press(arm=self.name, object=part.name, part=part.part_name, seconds=seconds)

    def hold(self, thing: Thing, *, over: Thing, height: float = 0.05, seconds: float = 0.0) -> Hold:
        """Bring what is held, or a part of it such as a nozzle, `height` metres over the top of an object, and stay."""
        return Hold(
            arm=self.name, object=thing.name, part=thing.part_name, over=over.name, height=height, seconds=seconds
        )

"""The things of a demonstration, and where each stood from when to when."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from rigfarm.ground.human.regions import overlap
from rigfarm.ground.human.shapes import Body, Outline, Stay
from rigfarm.ground.human.sightings import Sighting
from rigfarm.ground.human.stops import Stop
from rigfarm.ground.human.views import View
from rigfarm.model import Array

SAME = 0.55
"""The overlap at which a sighting is of a thing that is known to stand there."""


@dataclass(eq=False)
class Rest:
    """A while in which a thing stood still."""

    body: Body
    outlines: list[Outline]
    since: int
    until: int
    support: "Thing | None" = None
    """None for the table."""
    relation: Literal["on", "inside"] = "on"

    @property
    def stay(self) -> Stay:
        """For fitting."""
        return Stay(self.outlines, float(self.body.foot[2]))


@dataclass(eq=False)
class Thing:
    """One object."""

    rests: list[Rest]
    """In the order of time."""
    hollow: bool = False
    """Whether something was seen to be in it."""
    turned: bool = False
    """Whether it was put down on another of its sides, so that only its first rest shows its shape."""
    reshaped: bool = False
    """Whether no side of its first shape looks as it did when it was put down."""

    def at(self, frame: int) -> Rest | None:
        """None while it is in a hand."""
        return next((each for each in self.rests if each.since <= frame <= each.until), None)

    @property
    def ious(self) -> list[float]:
        """Of its shape with each of its masks."""
        rests = self.rests[:1] if self.turned else self.rests
        return [outline.iou(rest.body) for rest in rests for outline in rest.outlines]


@dataclass(eq=False)
class Deed:
    """A hand's dealing with a thing. Only a move has two rests."""

    action: Literal["move", "hold", "change"]
    thing: Thing
    start: Stop
    end: Stop
    source: Rest
    destination: Rest
    landmark: Thing | None = None
    manner: str = ""
    """For a move that was more than a carry, an order with `{}` for the thing."""


@dataclass
class Story:
    """All that is known."""

    height: float
    """The table's."""
    things: list[Thing] = field(default_factory=list)
    deeds: list[Deed] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    def standing(self, frame: int) -> list[tuple[Thing, Rest]]:
        """What no hand has."""
        return [(thing, rest) for thing in self.things if (rest := thing.at(frame))]

    def recognise(self, sighting: Sighting) -> tuple[Thing, Rest] | None:
        """The known thing that a sighting is of."""

        def likeness(pair: tuple[Thing, Rest]) -> float:
            seen = ~sighting.view.hidden & ~self.before(*pair, sighting.view)
            return overlap(sighting.view.eye.outline(pair[1].body.points) & seen, sighting.mask & seen)

        best = max(self.standing(sighting.view.frame), key=likeness, default=None)
        return best if best and likeness(best) > SAME else None

    def before(self, thing: Thing, rest: Rest, view: View) -> Array:
        """Where other known things may hide one: its container's wall, what it bears, and what is nearer."""
        eye, hiding = view.eye, np.zeros(view.eye.size[::-1], bool)
        distance = np.linalg.norm((rest.body.foot - eye.position)[:2])
        for other, its in self.standing(view.frame):
            if other is rest.support:
                hiding |= its.body.front(eye) & (rest.relation == "inside")
            elif its.support is thing or np.linalg.norm((its.body.foot - eye.position)[:2]) < distance:
                hiding |= eye.outline(its.body.points) & (other is not thing)
        return hiding

"""Predicates about taking things and putting them down."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
from pydantic import PositiveFloat

from rigfarm.model.data import Floats, Name
from rigfarm.model.goal.predicate import Predicate, missing_part
from rigfarm.model.item import Item
from rigfarm.model.meshing import vertices_of
from rigfarm.model.transforms import apply, invert

FLATNESS = 0.0005
"""Metres from a part's plane within which a corner belongs to its face."""


class Carried(Predicate):
    """At some time a gripper held the object clear of everything else."""

    type: Literal["carried"] = "carried"


class Untaken(Predicate):
    """No gripper ever held the object."""

    type: Literal["untaken"] = "untaken"


class SetDown(Predicate):
    """The object never fell far."""

    type: Literal["set_down"] = "set_down"
    max_drop: PositiveFloat = 0.04
    """Metres that it may descend between one hold and the next, or the end."""


class Released(Predicate):
    """No robot touches the object throughout the last second."""

    type: Literal["released"] = "released"


class Inside(Predicate):
    """The object's centre of mass is in the container, which bears it, throughout the last second."""

    type: Literal["inside"] = "inside"
    container: Name
    max_height: PositiveFloat | None = None
    """Metres that its origin may be above the container's floor. It tells a seated cup from a jammed one."""
    shallow: bool = False
    """True to judge by the middle of its underside: a tall thing in a tray has its centre of mass above the rim."""

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return (self.object, self.container)

    def objection(self, items: Mapping[str, Item]) -> str | None:
        """Why it could never hold."""
        return None if items[self.container].cavity else f'container: "{self.container}" is not hollow'


class On(Predicate):
    """The object rests on the support, wholly within its outline and off the table, throughout the last second."""

    type: Literal["on"] = "on"
    support: Name
    part: Name | None = None
    """A part of the support, whose level face then takes the outline's place."""

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return (self.object, self.support)

    def objection(self, items: Mapping[str, Item]) -> str | None:
        """Why it could never hold."""
        support = items[self.support]
        if missing := missing_part(support, self.part):
            return missing
        if np.linalg.matrix_rank(np.diff(self.face(support)[:, :2], axis=0)) < 2:
            return f'part: the {self.part} of "{self.support}" is not a level face'
        return None

    def face(self, support: Item) -> Floats:
        """The corners of what the object must be over, in the frame of the part or else of the support."""
        if not self.part:
            return support.corners
        frame = support.parts[self.part]
        link = next(link for link in support.links if link.name == frame.link)
        corners = apply(invert(frame.pose.matrix), vertices_of(link.colliders))
        return corners[np.abs(corners[:, 2]) < FLATNESS]


class Upright(Predicate):
    """The object stands upright throughout the last second."""

    type: Literal["upright"] = "upright"
    max_tilt: PositiveFloat = 0.175
    """Radians."""


class AtRest(Predicate):
    """The object stays where it is throughout the last second."""

    type: Literal["at_rest"] = "at_rest"
    max_drift: PositiveFloat = 0.002
    """Metres that any part of it may move."""


class Unmoved(Predicate):
    """The object never strays from where it started."""

    type: Literal["unmoved"] = "unmoved"
    max_shift: PositiveFloat = 0.01
    """Metres."""

"""What all predicates have in common."""

import math
from collections.abc import Mapping
from typing import Self

from pydantic import model_validator

from rigfarm.errors import suggest
from rigfarm.model.data import Data, Name
from rigfarm.model.item import Item


class Predicate(Data):
    """Something that must be true of an object. "The last second" is the one after the last command."""

    object: Name

    def objects(self) -> tuple[str, ...]:
        """The objects that it names."""
        return (self.object,)

    def objection(self, items: Mapping[str, Item]) -> str | None:
        """Why it could never hold of a task's objects, as `field: reason`."""
        return None


class Between(Predicate):
    """A figure must be in a range."""

    at_least: float | None = None
    at_most: float | None = None

    @model_validator(mode="after")
    def _a_range(self) -> Self:
        if self.at_least is None and self.at_most is None:
            raise ValueError("give `at_least`, `at_most` or both")
        if self.bounds[0] > self.bounds[1]:
            raise ValueError("`at_least` must not be above `at_most`")
        return self

    @property
    def bounds(self) -> tuple[float, float]:
        """The lowest and the highest."""
        return -math.inf if self.at_least is None else self.at_least, math.inf if self.at_most is None else self.at_most


def missing_part(item: Item, part: str | None, field: str = "part") -> str | None:
    """The objection to naming a part that an object does not have."""
    if part is None or part in item.parts:
        return None
    return f'{field}: "{item.name}" has no part "{part}". {suggest(part, item.parts)}'.rstrip(".")

"""What all predicates have in common."""

from collections.abc import Mapping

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

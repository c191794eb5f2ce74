"""The predicate that a task's goal gains for each of its distractors."""

from typing import Literal

from rigfarm.model.goal.predicate import Predicate


class Undisturbed(Predicate):
    """Nothing but the table ever touches the object, and it stays where it is. It holds of one that is not there."""

    type: Literal["undisturbed"] = "undisturbed"

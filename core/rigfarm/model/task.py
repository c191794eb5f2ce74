"""A task: `task.yaml`, `goal.yaml` and the text of `expert.py`."""

import math
from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from rigfarm.errors import suggest
from rigfarm.model.axes import Axes, Sentence
from rigfarm.model.data import Data, Name, Vec2, Vec3
from rigfarm.model.goal import Goal
from rigfarm.model.goal.distractors import Undisturbed
from rigfarm.model.objects import AnyObject


class Variation(Data):
    """The axis that every task has: how far each object is drawn from its nominal pose, uniformly and either way."""

    xy: float = Field(default=0.07, ge=0, le=1)
    """Metres, in x and in y."""
    yaw: float = Field(default=math.radians(35), ge=0, le=3.1416)
    """Radians."""
    reason: Sentence = "Things are never put down twice in the same place, so a policy has to look for them."


class Place(Data):
    """Where a real object stood, in the world."""

    xy: Vec2
    yaw: float | None = None
    """Give or take half a turn. None keeps the task's."""
    spread: Vec3
    """How far it is drawn from there, either way: in x, y and yaw."""


class TaskFile(Data):
    """`task.yaml`."""

    version: Literal[1]
    instruction: Annotated[str, Field(min_length=1, max_length=2000)]
    objects: Annotated[Mapping[Name, AnyObject], Field(min_length=1, max_length=32)]
    variation: Variation = Variation()
    axes: Axes = Axes()
    time_limit: float = Field(default=60.0, gt=0, le=600)
    """Seconds that an episode may last."""
    from_scene: tuple[Name, ...] = ()
    """Objects that start where the Scene's objects of the same names stood, if it has them."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        holders = [name for name, spec in self.objects.items() if not spec.holder]
        named = [("from_scene", name) for name in self.from_scene]
        for name, spec in self.objects.items():
            if spec.docked and spec.upon:
                raise ValueError(f"objects.{name}: give `docked` or `upon`, and not both")
            if spec.holder:
                named.append((f"objects.{name}.{'docked' if spec.docked else 'upon'}", spec.holder))
        for field, name in named:
            if name not in holders:
                raise ValueError(f'{field}: "{name}" is no object that stands on the table. {suggest(name, holders)}')
        self.axes.check(self.objects)
        return self


class Task(TaskFile):
    """A task's whole content, with no path in it."""

    name: str
    goal: Goal
    """That of `goal.yaml`, and that every distractor is left alone."""
    expert: str
    """Python source, which is run only when an episode is executed."""
    skills: Mapping[str, str] = {}
    """The source of each `tools.<name>` that the expert imports."""
    places: Mapping[Name, Place] = {}
    """Of the objects that are bound to a Scene's. These stand there, whatever their `at`."""

    def spread(self, name: str) -> Vec3:
        """How far an object is drawn from its nominal pose, either way: in x, y and yaw."""
        if self.objects[name].fixed or self.objects[name].holder:
            return 0.0, 0.0, 0.0
        usual = self.variation.xy, self.variation.xy, self.variation.yaw
        return self.places[name].spread if name in self.places else usual

    @field_validator("goal")
    @classmethod
    def _guard_distractors(cls, goal: Goal, info: ValidationInfo) -> Goal:
        distractors = info.data.get("axes", Axes()).distractors
        guards = [Undisturbed(object=name) for name in (distractors.objects if distractors else ())]
        return goal.but(all=(*goal.all, *(guard for guard in guards if guard not in goal.all)))

"""A task: `task.yaml`, `goal.yaml` and the text of `expert.py`."""

import math
from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import Field

from rigfarm.model.data import Data, Name
from rigfarm.model.goal import Goal
from rigfarm.model.objects import AnyObject


class Variation(Data):
    """How far each object is drawn from its nominal pose, uniformly and either way."""

    xy: float = Field(default=0.07, ge=0, le=1)
    """Metres, in x and in y."""
    yaw: float = Field(default=math.radians(35), ge=0, le=3.1416)
    """Radians."""


class TaskFile(Data):
    """`task.yaml`."""

    version: Literal[1]
    instruction: Annotated[str, Field(min_length=1, max_length=2000)]
    objects: Annotated[Mapping[Name, AnyObject], Field(min_length=1, max_length=32)]
    variation: Variation = Variation()
    time_limit: float = Field(default=60.0, gt=0, le=600)
    """Seconds that an episode may last."""


class Task(TaskFile):
    """A task's whole content, with no path in it."""

    name: str
    goal: Goal
    expert: str
    """Python source, which is run only when an episode is executed."""

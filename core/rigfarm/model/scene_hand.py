"""The real gripper, as the camera that rides beside it saw it."""

from typing import Annotated

from pydantic import Field

from rigfarm.model.assets import Image
from rigfarm.model.data import Data, Vec3


class Patch(Data):
    """Where one link is in a photograph."""

    link: str
    color: Vec3
    """The sRGB, from 0 to 1, of what the photograph does not show of it."""
    points: Annotated[tuple[tuple[float, float, float, float, float], ...], Field(min_length=3, max_length=64)]
    """Places on it: x, y and z in its frame, and then the column and row at which each shows."""


class HandPhoto(Data):
    """A gripper at one opening. All that is not the gripper is painted over in the gripper's colours."""

    image: Image
    patches: tuple[Patch, ...]
    """The links that this photograph shows best."""

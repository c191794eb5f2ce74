"""Real frames that a Scene keeps."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import Field, NonNegativeInt

from rigfarm.model.assets import Image
from rigfarm.model.data import Data, Name


class Reference(Data):
    """One moment of the recording, with its robot and objects."""

    progress: Annotated[float, Field(ge=0, le=1)]
    """The share of the episode that had passed."""
    positions: Mapping[str, float]
    """The rig's joints, by name."""
    images: Mapping[Name, Image]
    """By camera."""


class UsedFrames(Data):
    """The frames of one camera that gave pixels to its plate, the table's texture or a reference."""

    recording: str
    """The name of the recording's folder or file."""
    episode: int = Field(default=0, ge=0)
    """Its number in that dataset."""
    camera: Name
    frames: tuple[NonNegativeInt, ...]

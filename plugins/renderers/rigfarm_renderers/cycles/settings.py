"""What `--set` may change about Cycles."""

from typing import Literal

from pydantic import Field

from rigfarm.model import Data

DRAWN, ANY = "drawn", "any"


class Settings(Data):
    """They are fixed once for a farm."""

    samples: int = Field(default=2, ge=1, le=4096)
    """Paths for each pixel."""
    bounces: int = Field(default=2, ge=1, le=16)
    denoise: Literal["fast", "best", "none"] = "fast"
    device: Literal["auto", "cpu", "gpu"] = "auto"
    room: str = DRAWN
    """The look's own room; or, in its place, one of Blender's HDRIs by name, `any` of them, or a panorama's file."""
    detail: float = Field(default=0.0002, ge=0, le=0.002)
    """Metres by which a large mesh may be simplified."""

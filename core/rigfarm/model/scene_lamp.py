"""The light of a real workcell."""

from typing import Annotated

from pydantic import Field

from rigfarm.model.data import Data
from rigfarm.model.provenance import UNSTATED, Provenance


class SceneLamp(Data):
    """The one distant lamp that best explains the robots' shadows on the table."""

    azimuth: float
    """Of the way to it, from the world's +x towards its +y."""
    elevation: Annotated[float, Field(ge=0.2, le=1.571)]
    softness: Annotated[float, Field(ge=0, le=0.6)]
    """Its angular radius."""
    share: Annotated[float, Field(ge=0, le=0.9)]
    """Of the table's light: what a full shadow takes away."""
    provenance: Provenance = UNSTATED

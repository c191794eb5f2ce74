"""How a real robot follows its commands, and how its operator moves it."""

from collections.abc import Mapping

from pydantic import Field, NonNegativeFloat, PositiveFloat

from rigfarm.model.data import Data
from rigfarm.model.dialect import Dialect
from rigfarm.model.provenance import Provenance
from rigfarm.model.rig import Rig


class Behaviour(Data):
    """What a recording's readings and commands show. What they do not show is None, and stays the rig's."""

    delay: float | None = Field(default=None, ge=0, le=1)
    """Seconds by which readings trail commands."""
    opening: Mapping[str, PositiveFloat] = {}
    """By arm: metres that its gripper is opened to."""
    squeeze: Mapping[str, NonNegativeFloat] = {}
    """By arm: metres by which the command is narrower than what is held."""
    tempo: float | None = Field(default=None, ge=0.1, le=3)
    dialect: Dialect | None = None
    """The recording's rate, channels and keys, which a farm then has too."""
    provenance: Mapping[str, Provenance] = {}
    """By `delay`, `tempo`, `opening.<arm>` and `squeeze.<arm>`. The note of an unknown one says what to record."""

    def applied(self, rig: Rig) -> Rig:
        """A rig that behaves so."""
        return rig

"""How a real robot follows its commands, and how its operator moves it."""

from collections.abc import Mapping

from rigfarm.model.data import Data
from rigfarm.model.provenance import Provenance


class Behaviour(Data):
    """What a recording's readings and commands show. What they do not show is None, and stays the rig's."""

    delay: float | None = None
    """Seconds by which readings trail commands."""
    tempo: float | None = None
    provenance: Mapping[str, Provenance] = {}

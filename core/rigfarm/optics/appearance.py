"""What was drawn for one episode under one look."""

from collections.abc import Mapping

from rigfarm.model import Camera, Data


class Appearance(Data):
    """Everything that a renderer needs beyond the Rollout."""

    cameras: Mapping[str, Camera]
    """The cameras as they are drawn, offsets included."""

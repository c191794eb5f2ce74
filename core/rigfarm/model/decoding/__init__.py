"""Making sense of a table of numbers that a robot's driver wrote: its columns, its units and its actions."""

from rigfarm.model.decoding.log import Log, UndecidedError
from rigfarm.model.decoding.mounts import with_mount
from rigfarm.model.decoding.reading import decode

__all__ = ["Log", "UndecidedError", "decode", "with_mount"]

"""What the API's functions do with their arguments."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rigfarm.registry import Registry

Where = str | PathLike[str]
"""A path. For a task, a rig or a robot, a `str` may also be a name from `list_installed`."""


def installed() -> "Registry":
    """What the installed plugins offer."""
    from rigfarm.registry import Registry

    return Registry()


def name_or_path(given: Where) -> str | Path:
    """Text may be a name; anything else is a path."""
    return given if isinstance(given, str) else Path(given)

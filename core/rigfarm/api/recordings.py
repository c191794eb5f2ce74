"""Which plugin reads a recording."""

from pathlib import Path
from typing import TYPE_CHECKING

from rigfarm.errors import InputError

if TYPE_CHECKING:
    from rigfarm.protocols import Source
    from rigfarm.registry import Registry


def source_of(registry: "Registry", path: Path, name: str | None) -> "Source":
    """The source of that name, or else the one whose format the files are in."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder.")
    if name is None:
        name = next((name for name, each in registry.sources.items() if each.reads(path)), None)
    if name is None:
        raise InputError(
            f"{path}: no source reads this ({', '.join(sorted(registry.sources))}). "
            "A recording.yaml describes any folder of frames and joints."
        )
    return registry.sources[name]

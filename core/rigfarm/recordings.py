"""Finding the source that reads a recording."""

from collections.abc import Mapping
from pathlib import Path

from rigfarm.errors import InputError
from rigfarm.protocols import Source


def source_of(sources: Mapping[str, Source], path: Path, name: str | None = None) -> Source:
    """The one of that name, or else the first that claims the files."""
    try:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder.")
        found = sources[name] if name else next((each for each in sources.values() if each.reads(path)), None)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    if found is None:
        raise InputError(
            f"{path}: no source reads this ({', '.join(sorted(sources))}). "
            "A recording.yaml describes any folder of frames and joints."
        )
    return found

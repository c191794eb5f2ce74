"""Finding the source that reads a recording."""

from collections.abc import Mapping
from pathlib import Path

from rigfarm.errors import InputError
from rigfarm.model import Recording, mirrored
from rigfarm.protocols import HumanSource, Source


def source_of(sources: Mapping[str, Source], path: Path, name: str | None = None) -> Source:
    """For work that needs a robot's recording: the source of that name, or else the first that claims the files."""
    if isinstance(found := _found(sources, path, name), HumanSource):
        raise InputError(
            f"{path}: a person's recording ({found.name}), but this command needs a robot's, with its joint states."
        )
    return found


def shows_person(sources: Mapping[str, Source], path: Path, name: str | None = None) -> bool:
    """Whether it is a person's recording, which is told without reading it."""
    return isinstance(_found(sources, path, name), HumanSource)


def read_person(
    sources: Mapping[str, Source], path: Path, name: str | None = None, episode: int | None = None, mirror: bool = False
) -> Recording:
    """A person's recording, or its mirror image."""
    if not isinstance(found := _found(sources, path, name), HumanSource):
        choices = ", ".join(sorted(each for each in sources if isinstance(sources[each], HumanSource)))
        raise InputError(f"{path}: a robot's recording ({found.name}), but this needs a person's ({choices}).")
    recording = found.read(path, None, episode)
    return mirrored(recording) if mirror else recording


def _found(sources: Mapping[str, Source], path: Path, name: str | None) -> Source:
    try:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder.")
        found = sources[name] if name else next((each for each in sources.values() if each.reads(path)), None)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    if found is None:
        raise InputError(
            f"{path}: no source reads this ({', '.join(sorted(sources))}). "
            "A recording.yaml describes any folder of frames and joints. "
            "A person's video needs its poses beside it: EgoDex's .hdf5, or Aria's MPS files."
        )
    return found

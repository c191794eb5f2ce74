"""Finding the files that a description names, wherever its maker's paths have ended up."""

import hashlib
import os
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

from rigfarm.errors import InputError
from rigfarm.model import Data

MAX_FILE_BYTES = 256 << 20
MAX_LEVELS_UP = 5
MAX_FOLDERS_SEARCHED = 2000
DESCRIPTION_FOLDERS = {"urdf", "urdfs", "xacro", "mjcf", "xml", "robots"}


class Lookup(Data):
    """One file that a description asked for, and what it got."""

    reference: str
    folder: str
    """Where the reference starts, from the description's own folder."""
    sha256: str | None


class Files:
    """The files round one description. It remembers each that it was asked for, so that a cache can ask again."""

    def __init__(self, description: Path) -> None:
        self.folder = description.absolute().parent
        self.lookups: dict[tuple[str, str], Lookup] = {}
        self.strays: list[str] = []
        """References that led nowhere, for which a file of the same name was found."""

    def find(self, reference: str, folder: str = ".") -> Path | None:
        """The file whose path ends most like the reference. Only local files are ever looked at."""
        path = self._locate(reference, self.folder / folder)
        digest = path and hashlib.sha256(read_bytes(path)).hexdigest()
        self.lookups[reference, folder] = Lookup(reference=reference, folder=folder, sha256=digest)
        return path

    def require(self, reference: str, folder: str = ".") -> Path:
        """As `find`, for a file that cannot be done without."""
        if path := self.find(reference, folder):
            return path
        raise InputError(self.missing(reference))

    def missing(self, reference: str) -> str:
        """What to tell the user of a file that was not found."""
        return f'no file "{reference}". Put it in or under {self._package}, or correct the path.'

    def in_a_package(self, path: Path) -> bool:
        """Whether a file lies in the description's own package, outside hidden folders, or in another of ROS."""
        for folder in path.resolve().parents:
            if folder == self._package or _is_file(folder / "package.xml"):
                return True
            if folder.name.startswith("."):
                break
        return False

    def folder_of(self, path: Path) -> str:
        """The `folder` for references inside a file that was found."""
        return os.path.relpath(path.parent, self.folder)

    def agree_with(self, lookups: tuple[Lookup, ...]) -> bool:
        """Whether the same references still lead to the same content."""
        for lookup in lookups:
            self.find(lookup.reference, lookup.folder)
        return all(self.lookups[lookup.reference, lookup.folder] == lookup for lookup in lookups)

    def _locate(self, reference: str, folder: Path) -> Path | None:
        text = re.sub(r"^(\w+://)+", "", re.sub(r"\$\(find ([^)]+)\)", r"\1", reference.strip().replace("\\", "/")))
        for spelling in dict.fromkeys((text, unquote(text))):
            if _is_file(folder / spelling):
                return folder / spelling
        parts = [part for part in unquote(text).split("/") if part not in ("", ".", "..")]
        starts = [folder, *folder.resolve().parents][:MAX_LEVELS_UP]
        # A bare file name, outside the description's own package, could be another robot's.
        for first in range(len(parts) - 1):
            for start in starts:
                if _is_file(path := start.joinpath(*parts[first:])):
                    return path
        return self._by_name(reference, parts) if parts else None

    def _by_name(self, reference: str, parts: list[str]) -> Path | None:
        def likeness(path: Path) -> int:
            pairs = zip(reversed(path.parts), reversed(parts), strict=False)
            return next((count for count, (a, b) in enumerate(pairs) if a.lower() != b.lower()), len(parts))

        namesakes = [path for path in self._package_files if path.name.lower() == parts[-1].lower()]
        best = [path for path in namesakes if likeness(path) == max(map(likeness, namesakes))]
        if len({read_bytes(path) for path in best}) > 1:
            choices = ", ".join(os.path.relpath(path, self.folder) for path in best)
            raise InputError(f'no file "{reference}", and several of that name. Name one of them: {choices}.')
        if best:
            self.strays.append(parts[-1])
        return best[0] if best else None

    @cached_property
    def _package(self) -> Path:
        here = self.folder.resolve()
        for folder in [here, *here.parents][:MAX_LEVELS_UP]:
            if _is_file(folder / "package.xml"):
                return folder
        return here.parent if here.name.lower() in DESCRIPTION_FOLDERS else here

    @cached_property
    def _package_files(self) -> list[Path]:
        def folders() -> Iterator[list[Path]]:
            for folder, inner, names in os.walk(self._package):
                inner[:] = sorted(name for name in inner if not name.startswith("."))
                yield [Path(folder, name) for name in sorted(names)]

        return [path for paths in islice(folders(), MAX_FOLDERS_SEARCHED) for path in paths]


def _is_file(path: Path) -> bool:
    # Unlike Path.is_file, this takes a name that is too long, or a folder that may not be read, for a no.
    return os.path.isfile(path)  # noqa: PTH113


def read_bytes(path: Path) -> bytes:
    """An ordinary file's content, up to the limit."""
    try:
        if not path.is_file():
            raise InputError(f"{path.name} is not an ordinary file.")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path.name} is larger than the limit of {MAX_FILE_BYTES >> 20} MiB.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path.name}: {error.strerror}.") from error

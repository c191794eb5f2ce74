"""Finding files by pattern, in the order of their numbers."""

import re
import unicodedata
from decimal import Decimal
from fnmatch import fnmatchcase
from pathlib import Path

from rigfarm.errors import InputError

MAX_FILES = 200_000
# A dot between digits is a decimal point, as in a timestamp, unless the first number ends a word, as in cam1.10.png.
NUMBER = re.compile(r"((?<![^\W_])[0-9]+\.[0-9]+|[0-9]+)")


def numeric_order(path: Path) -> tuple[list[str | Decimal], str]:
    """A sort key that puts img_2 before img_10."""
    pieces = NUMBER.split(path.as_posix().casefold())
    return [Decimal(piece) if index % 2 else piece for index, piece in enumerate(pieces)], path.as_posix()


def find_files(folder: Path, pattern: str) -> list[Path]:
    """The files that a path or a glob names, from `folder`. There is at least one."""
    if "\0" in pattern:
        raise InputError(f"{pattern!r} is no path. Write paths with / and not \\.")
    path = Path(pattern.replace("\\", "/"))
    path = path.expanduser() if path.parts[:1] == ("~",) else path
    found = [folder / path.anchor]
    for part in path.parts[bool(path.anchor) :]:
        parents = [each for each in found if each.is_dir()]
        found = [child for parent in parents for child in _children(parent, part)]
        if not found:
            raise InputError(f'"{pattern}" matches no file.{_contents(parents[0]) if parents else ""}')
        if len(found) > MAX_FILES:
            raise InputError(f'"{pattern}" matches more than the limit of {MAX_FILES} files.')
    files = [each for each in found if each.is_file()]
    if not files:
        hint = f' For the files in that folder, write "{(path / "*").as_posix()}".' if found[0].is_dir() else ""
        raise InputError(f'"{pattern}" matches no file.{hint}')
    return sorted(files, key=numeric_order)


def _children(folder: Path, part: str) -> list[Path]:
    """Brackets are first taken as part of a name, as in "take [1]", and only then as a choice of characters."""
    if not set(part) & set("*?") and (folder / part).exists():
        return [folder / part]
    # macOS stores accents apart from their letters, and leaves a hidden ._ twin beside each file that it copies.
    names = {child: unicodedata.normalize("NFC", child.name) for child in folder.iterdir() if child.name[0] != "."}
    glob = unicodedata.normalize("NFC", part)
    for reading in (glob.replace("[", "[[]"), glob):
        if matches := [child for child, name in names.items() if fnmatchcase(name, reading)]:
            return matches
    return []


def _contents(folder: Path) -> str:
    names = [child.name for child in sorted(folder.iterdir(), key=numeric_order)]
    shown = names if len(names) <= 8 else [*names[:5], "...", *names[-2:]]
    return f" {folder} holds: {', '.join(shown) or 'nothing'}."

"""`extends:`, by which a rig file changes a few keys of another."""

from collections.abc import Container, Mapping
from pathlib import Path
from typing import Any

from rigfarm.errors import InputError, suggest
from rigfarm.model.reading import read_yaml, validate
from rigfarm.model.rig_file import RigFile

MAX_ANCESTORS = 16


def read_rig_file(path: Path, rigs: Mapping[str, Path], robots: Container[str]) -> RigFile:
    """A rig file with all that it inherits. `rigs` and `robots` are the names that are not paths."""
    return validate(RigFile, _content(path, rigs, robots, ()), path)


def _content(path: Path, rigs: Mapping[str, Path], robots: Container[str], heirs: tuple[Path, ...]) -> dict[str, Any]:
    content = read_yaml(path)
    if not isinstance(name := content.get("extends"), str):
        return content
    parent, line = rigs.get(name) or path.parent / Path(name.replace("\\", "/")).expanduser(), (*heirs, path.resolve())
    if not parent.is_file():
        raise InputError(f'{path}: extends: no rig "{name}", and no such file. {suggest(name, sorted(rigs))}')
    if parent.resolve() in line:
        raise InputError(f'{path}: extends: "{name}" leads back to this file.')
    if len(line) > MAX_ANCESTORS:
        raise InputError(f"{path}: extends: more than {MAX_ANCESTORS} rigs extend one another.")
    inherited = _content(parent, rigs, robots, line)
    # A mistake in the parent is named in the parent.
    validate(RigFile, inherited, parent)
    for arm in inherited["arms"].values():
        for entry in filter(None, (arm, arm.get("gripper"))):
            if entry["robot"] not in robots:
                entry["robot"] = str((parent.parent / Path(entry["robot"].replace("\\", "/")).expanduser()).absolute())
    return _merged(inherited, content)


def _merged(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """Mappings are merged key by key; anything else, a list too, is replaced whole."""
    merged = dict(old)
    for key, value in new.items():
        if value is None and key in old:
            del merged[key]
        elif isinstance(value, dict) and isinstance(old.get(key), dict):
            merged[key] = _merged(old[key], value)
        else:
            merged[key] = value
    return merged

"""`extends:`, by which a rig file changes a few keys of another."""

from collections.abc import Container, Mapping
from pathlib import Path
from typing import Any

from rigfarm.errors import InputError, suggest
from rigfarm.model.reading import read_yaml
from rigfarm.model.rig_file import RigFile
from rigfarm.model.validation import validate

MAX_ANCESTORS = 16


def read_rig_file(path: Path, rigs: Mapping[str, Path], robots: Container[str]) -> RigFile:
    """A rig file with all that it inherits. `rigs` and `robots` are the names that are not paths."""
    return validate(RigFile, _content(path, rigs, robots, ()), path)


def rig_schema() -> dict[str, Any]:
    """The JSON Schema of a rig file. One that extends another may leave out any key, or give `null` for it."""
    whole = RigFile.model_json_schema()
    definitions = whole.pop("$defs") | {"RigFile": whole}
    partial = {f"{name}Change": _loosened(schema) for name, schema in definitions.items()}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Rigfarm rig",
        "if": {"required": ["extends"]},
        "then": {"$ref": "#/$defs/RigFileChange"},
        "else": {"$ref": "#/$defs/RigFile"},
        "$defs": definitions | partial,
    }


def _loosened(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return [_loosened(each) for each in schema] if isinstance(schema, list) else schema
    loose = {key: value if key == "default" else _loosened(value) for key, value in schema.items() if key != "required"}
    if "$ref" in loose:
        loose["$ref"] += "Change"
    for key in {"properties", "patternProperties"} & set(loose):
        loose[key] = {name: {"anyOf": [each, {"type": "null"}]} for name, each in loose[key].items()}
    if isinstance(loose.get("additionalProperties"), dict):
        loose["additionalProperties"] = {"anyOf": [loose["additionalProperties"], {"type": "null"}]}
    return loose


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

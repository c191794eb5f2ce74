"""A renderer's settings, from `--set KEY=VALUE` to the file that travels with a job and back."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from rigfarm.errors import InputError
from rigfarm.model import Data, validate

D = TypeVar("D", bound=Data)
FILE = "settings.json"


def parse_settings(kind: type[D], given: Mapping[str, str]) -> D:
    """Raises `InputError` for a key or a value that does not fit."""
    return validate(kind, dict(given), "--set")


def read_named(path: Path, most_bytes: int) -> bytes:
    """A picture that a setting names. Raises `InputError` if it cannot be read, or is too large."""
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"--set: {path}: {error.strerror}.") from None
    if len(content) > most_bytes:
        raise InputError(f"--set: {path}: larger than the limit of {most_bytes >> 20} MiB. Save it with fewer pixels.")
    return content


def settings_file(settings: Data) -> dict[str, bytes]:
    """Every value is written, so that a farm keeps its settings when a later version changes the defaults."""
    return {FILE: settings.model_dump_json(indent=2).encode()}


def read_settings(kind: type[D], contract: Mapping[str, bytes]) -> D:
    """The inverse of `settings_file`. No file means the defaults."""
    try:
        content = json.loads(contract.get(FILE, b"{}"))
    except ValueError as error:
        raise InputError(f"The renderer's {FILE} is not JSON: {error}. Render into a new folder.") from None
    return validate(kind, content, f"The renderer's {FILE}")

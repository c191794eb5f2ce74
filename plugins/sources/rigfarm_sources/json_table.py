"""Numbers in JSON and JSON Lines."""

import json
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from rigfarm.errors import InputError, suggest
from rigfarm.model import Floats, read_text, without_repeats

MAX_DEPTH = 8
MAX_BYTES = 128 << 20


def read_json(path: Path) -> Any:
    """The value of a JSON file."""
    return load_json(read_text(path, MAX_BYTES), str(path))


def read_json_lines(path: Path) -> list[Any]:
    """The value of each line that has one."""
    lines = enumerate(read_text(path, MAX_BYTES).split("\n"), 1)
    return [load_json(content, f"{path}: line {line}") for line, content in lines if content.strip()]


def load_json(text: str, where: str) -> Any:
    """The value of a JSON text. `where` begins any message."""

    try:
        return json.loads(text, object_pairs_hook=partial(without_repeats, where))
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}: " if "\n" in text else ""
        raise InputError(f"{where}: {line}not JSON: {error.msg} at character {error.colno}.") from error
    except (RecursionError, ValueError):
        raise InputError(f"{where}: nested too deeply, or with too long a number.") from None


def parse_json(path: Path, text: str, field: str | None) -> Floats:
    """A number, a vector or a table. Wherever a list is met on the way to `field`, each entry is a frame."""
    return _numbers(_pick(load_json(text, str(path)), field, str(path)), str(path))


def parse_json_lines(path: Path, text: str, field: str | None) -> tuple[Floats, list[int]]:
    """A row for each line, and the number of that line."""
    rows: dict[int, Floats] = {}
    for line, content in enumerate(text.split("\n"), 1):
        if content := content.lstrip("\ufeff").strip():
            where = f"{path}: line {line}"
            rows[line] = _numbers(_pick(load_json(content, where), field, where), where).ravel()
            if len(rows[line]) != (width := len(next(iter(rows.values())))):
                raise InputError(f"{where}: {len(rows[line])} values, but the first line has {width}.")
    if not rows:
        raise InputError(f"{path}: holds no numbers.")
    return np.array(list(rows.values())), list(rows)


def _pick(value: Any, field: str | None, where: str, depth: int = 0) -> Any:
    if depth > MAX_DEPTH:
        raise InputError(f"{where}: nested too deeply to be a table.")
    if isinstance(value, list):
        if not any(isinstance(each, list | dict) for each in value) and not field:
            return value
        return [_pick(each, field, f"{where}: entry {index}", depth + 1) for index, each in enumerate(value)]
    if not isinstance(value, dict):
        if field:
            raise InputError(f'{where}: holds no keys, so there is no field "{field}".')
        return value
    if not field:
        raise InputError(f"{where}: say in `field` which key holds the numbers. Choices: {', '.join(value)}.")
    # A key may itself hold dots, as in observation.state.
    key = max((key for key in value if f"{field}.".startswith(f"{key}.")), key=len, default=None)
    if key is None:
        raise InputError(f'{where}: no field "{field}". {suggest(field, value)}')
    return _pick(value[key], field[len(key) + 1 :], where, depth + 1)


def _numbers(value: Any, where: str) -> Floats:
    if isinstance(value, list) and value and all(isinstance(row, list) for row in value):
        for index, row in enumerate(value):
            if len(row) != len(value[0]):
                raise InputError(f"{where}: entry {index}: {len(row)} values, but entry 0 has {len(value[0])}.")
    cells = np.array(value, dtype=object)
    for cell in cells.flat:
        try:
            float(None if isinstance(cell, bool) else cell)  # type: ignore[arg-type]
        except (TypeError, ValueError, OverflowError):
            raise InputError(f"{where}: {json.dumps(cell):.40} is no number.") from None
    return cells.astype(np.float64)

"""Numbers in JSON and JSON Lines."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from rigfarm.errors import InputError, suggest
from rigfarm.model import Floats, parse_json, read_json, read_text
from rigfarm_sources.sizes import MAX_TABLE_BYTES, MAX_VALUES, check_table

MAX_DEPTH = 8


def read_json_lines(path: Path) -> list[Any]:
    """The value of each line that has one."""
    return [value for _, value in _lines(path)]


def _lines(path: Path) -> Iterator[tuple[int, Any]]:
    text = read_text(path, MAX_TABLE_BYTES)
    check_table(path, text.count("\n"), sum(map(text.count, ",[{")), MAX_VALUES)
    for line, content in enumerate(text.split("\n"), 1):
        if content := content.lstrip("\ufeff").strip():
            yield line, parse_json(content, f"{path}: line {line}")


def json_numbers(path: Path, field: str | None) -> Floats:
    """A number, a vector or a table. Wherever a list is met on the way to `field`, each entry is a frame."""
    return _numbers(_pick(read_json(path, MAX_TABLE_BYTES), field, str(path)), str(path))


def json_lines_numbers(path: Path, field: str | None) -> tuple[Floats, list[int]]:
    """A row for each line, and the number of that line."""
    rows: dict[int, Floats] = {}
    for line, value in _lines(path):
        where = f"{path}: line {line}"
        rows[line] = _numbers(_pick(value, field, where), where).ravel()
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

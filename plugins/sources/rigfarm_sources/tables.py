"""A row of numbers for each frame, from one table or from one file a frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import Floats, read_text
from rigfarm_sources.folder_file import TableEntry
from rigfarm_sources.globs import find_files
from rigfarm_sources.json_table import json_lines_numbers, json_numbers
from rigfarm_sources.sizes import MAX_TABLE_BYTES, check_table
from rigfarm_sources.text_table import TextTable

TEXT = (".txt", ".csv", ".tsv", ".dat")
JSON_LINES = (".jsonl", ".ndjson")
FORMATS = (*TEXT, ".npy", ".json", *JSON_LINES)


@dataclass(frozen=True)
class Table:
    """Finite numbers, rows x columns."""

    values: Floats
    places: Sequence[str]
    """Where each row is, for messages: a file, and perhaps a line."""


def read_table(folder: Path, entry: TableEntry, vector_is_frame: bool) -> Table:
    """What `entry` names. A lone file with one list of numbers is one frame, or else a number for each frame."""
    files = find_files(folder, entry.path)
    if len(files) == 1:
        return read_file(files[0], entry.field, entry.columns, vector_is_frame)
    tables = [read_file(file, entry.field, entry.columns, vector_is_frame=True) for file in files]
    width = tables[0].values.shape[1]
    for file, table in zip(files, tables, strict=True):
        rows, columns = table.values.shape
        if rows > 1:
            raise InputError(f'{file}: {rows} rows, but "{entry.path}" matches many files, so each must be one frame.')
        if columns != width:
            raise InputError(f"{file}: {columns} values, but {files[0].name} has {width}.")
    return Table(np.concatenate([table.values for table in tables]), [str(file) for file in files])


def read_file(
    path: Path, field: str | None = None, columns: Sequence[int | str] | None = None, vector_is_frame: bool = False
) -> Table:
    """One file's numbers."""
    suffix = path.suffix.lower()
    if suffix not in FORMATS:
        raise InputError(f"{path}: not a table that can be read. Save it as one of: {', '.join(FORMATS)}.")
    if field and suffix not in (".json", *JSON_LINES):
        raise InputError(f"{path}: `field` is for JSON. Choose this file's numbers with `columns`.")
    if suffix in TEXT:
        table = _text(path, columns, vector_is_frame)
    elif suffix in JSON_LINES:
        values, lines = json_lines_numbers(path, field)
        table = _chosen(Table(values, [f"{path}: line {line}" for line in lines]), path, columns)
    else:
        array = _npy(path) if suffix == ".npy" else json_numbers(path, field)
        table = _chosen(_shaped(array, path, vector_is_frame), path, columns)
    for row, column in np.argwhere(~np.isfinite(table.values))[:1]:
        name = columns[column] if columns else column
        value = table.values[row, column]
        raise InputError(
            f"{table.places[row]}: column {name} is {value}, not a finite number. Mend or drop that frame."
        )
    return table


def _text(path: Path, columns: Sequence[int | str] | None, vector_is_frame: bool) -> Table:
    text = TextTable.parse(path, read_text(path, MAX_TABLE_BYTES))
    if vector_is_frame and text.width == 1 and len(text.lines) > 1:
        # NumPy saves a vector with a number a line. `columns` then counts lines.
        return _chosen(Table(text.numbers(None).T, [str(path)]), path, columns)
    return Table(text.numbers(columns), [f"{path}: line {line}" for line in text.lines])


def _npy(path: Path) -> Floats:
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_TABLE_BYTES >> 20} MiB.")
    try:
        # Mapping the file refuses pickles, and a header that promises more than the file holds.
        array = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, EOFError, OverflowError, SyntaxError, TokenError) as error:
        raise InputError(
            f"{path}: cut off, or no plain array. Pickles are never loaded: save np.asarray(values, float)."
        ) from error
    if array.dtype.kind not in "fiu":
        raise InputError(f"{path}: holds {array.dtype}, not plain numbers.")
    check_table(path, max(array.shape, default=1), array.size)
    return np.array(array, dtype=np.float64)


def _shaped(array: Floats, path: Path, vector_is_frame: bool) -> Table:
    squeezed = np.squeeze(array)
    if array.size == 0:
        raise InputError(f"{path}: holds no numbers.")
    if squeezed.ndim > 2:
        raise InputError(f"{path}: its shape is {array.shape}, but a table is frames x values.")
    check_table(path, max(array.shape, default=1), array.size)
    if squeezed.ndim < 2:
        squeezed = array.reshape(1, -1) if vector_is_frame else array.reshape(-1, 1)
    return Table(squeezed, [f"{path}: row {row}" for row in range(len(squeezed))] if len(squeezed) > 1 else [str(path)])


def _chosen(table: Table, path: Path, columns: Sequence[int | str] | None) -> Table:
    width = table.values.shape[1]
    for column in columns or ():
        if isinstance(column, str):
            raise InputError(f'{path}: its columns have no names, so give "{column}" as a number from 0.')
        if column >= width:
            raise InputError(f"{path}: no column {column}; it has {width}, numbered from 0.")
    return Table(table.values[:, np.array(columns)], table.places) if columns else table

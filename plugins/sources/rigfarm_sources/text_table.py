"""Numbers in delimited text, as programs and spreadsheets save them."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np

from rigfarm.errors import InputError, suggest
from rigfarm.model import Floats
from rigfarm_sources.sizes import MAX_VALUES, check_table

NUMBER = re.compile(r"[-+]?(([0-9]++[.,]?[0-9]*|[.,][0-9]+)(e[-+]?[0-9]+)?|nan|inf|infinity)", re.IGNORECASE)
COMMA_NUMBER = r"[-+]?[0-9]+(,[0-9]+)?([eE][-+]?[0-9]+)?"
ONE_COMMA_NUMBER = re.compile(COMMA_NUMBER)
SPACED_COMMA_NUMBERS = re.compile(rf"{COMMA_NUMBER}( +{COMMA_NUMBER})+")
TYPOGRAPHY = str.maketrans({"\u2212": "-", "\u00a0": " ", "\u202f": " ", "\ufeff": None, "\u200b": None, "\x1a": None})
# A spreadsheet's error, such as #N/A or #DIV/0!, begins a row and no comment.
COMMENT = re.compile(r"%|```|#(?!N/A|NV\b|[A-Z/0]+[!?])")
SAMPLED_LINES = 50


@dataclass(frozen=True)
class _Row:
    line: int
    cells: list[str]


@dataclass(frozen=True)
class TextTable:
    """Rows of cells, all as long, and the lines above them."""

    path: Path
    headers: list[_Row]
    rows: list[_Row]

    @classmethod
    def parse(cls, path: Path, text: str) -> Self:
        """Find the delimiter, and where the numbers start."""
        lines = text.count("\n")
        gaps = sum(1 for _ in islice(re.finditer(" +", text), MAX_VALUES + 1)) if len(text) > MAX_VALUES else 0
        check_table(path, lines, lines + max(gaps, *map(text.count, ",;\t|")), MAX_VALUES)
        return cls(path, *_split(path, text))

    @property
    def width(self) -> int:
        """The number of columns."""
        return len(self.rows[0].cells)

    @property
    def lines(self) -> list[int]:
        """The line that each row is on."""
        return [row.line for row in self.rows]

    def numbers(self, columns: Sequence[int | str] | None) -> Floats:
        """The chosen columns, or all. The others may hold anything."""
        chosen = [_column(self.path, column, self.headers, self.width) for column in columns or range(self.width)]
        _check_decimal_marks(self.path, self.rows, chosen)
        return np.array([[_number(self.path, row, column) for column in chosen] for row in self.rows])


def _split(path: Path, text: str) -> tuple[list[_Row], list[_Row]]:
    lines = {n: line.strip(" ") for n, line in enumerate(text.translate(TYPOGRAPHY).split("\n"), 1) if line.strip()}
    comments = {n: lines.pop(n).lstrip("#% ") for n in list(lines) if COMMENT.match(lines[n])}
    delimiter = _delimiter(path, lines)
    rows = [row for n, line in lines.items() if any((row := _row(path, n, line, delimiter)).cells)]
    start = _first_numbers(rows)
    if start is None:
        raise InputError(f"{path}: holds no numbers.")
    above = [_row(path, n, line, delimiter) for n, line in comments.items() if n < rows[start].line]
    return above + rows[:start], _rectangular(path, rows[start:])


def _delimiter(path: Path, lines: dict[int, str]) -> str:
    """Judged by the last lines, since a title may hold anything."""
    sample = {n: line for n, line in list(lines.items())[-SAMPLED_LINES:] if re.search("[0-9]", line)}
    bare = {n: line for n, line in sample.items() if not re.search(r"[^\W\d_eE]", line)} or sample
    unquoted = [re.sub(r'"[^"]*"', "0", line) for line in bare.values()]
    for delimiter in ";\t|":
        if 2 * sum(delimiter in line.strip() for line in unquoted) > len(unquoted):
            return delimiter
    if not any("," in line for line in unquoted) or all(map(SPACED_COMMA_NUMBERS.fullmatch, unquoted)):
        return " "
    if not all(map(ONE_COMMA_NUMBER.fullmatch, unquoted)):
        return ","
    above = [line for n, line in lines.items() if n not in bare and n < min(bare)]
    if above:
        return "," if "," in above[-1] else ";"
    line, content = next((n, line) for n, line in bare.items() if "," in line)
    raise InputError(
        f'{path}: line {line}: "{content}" may be one number or two. Use decimal points, or add a header line.'
    )


def _row(path: Path, line: int, content: str, delimiter: str) -> _Row:
    # What Python and NumPy print has brackets round it.
    content = content.lstrip("[ ").rstrip("], ") if content.startswith("[") else content
    content = content.replace("\t", " ").strip() if delimiter == " " else content
    try:
        cells = next(csv.reader([content], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error as error:
        raise InputError(f"{path}: line {line}: {error}.") from error
    return _Row(line, [cell.strip() for cell in cells])


def _count_numbers(row: _Row) -> int:
    return sum(NUMBER.fullmatch(cell) is not None for cell in row.cells)


def _first_numbers(rows: Sequence[_Row]) -> int | None:
    """Where the titles and headers end."""
    counts = [count for row in rows[-SAMPLED_LINES:] if (count := _count_numbers(row))]
    if not counts:
        return None
    usual = max(Counter(counts).items(), key=lambda item: item[::-1])[0]
    for index, row in enumerate(rows):
        filled, numbers = [cell for cell in row.cells if cell], _count_numbers(row)
        # pandas heads unnamed columns with their numbers.
        counting = len(filled) > 2 and filled == [str(n) for n in range(len(filled))] and index == 0 < len(rows) - 1
        if not counting and (numbers == len(filled) or numbers >= usual or 2 * numbers > max(usual, len(filled))):
            return index
    return None


def _rectangular(path: Path, rows: list[_Row]) -> list[_Row]:
    def length(row: _Row) -> int:
        return max(index + 1 for index, cell in enumerate(row.cells) if cell)

    width = Counter(map(length, rows)).most_common(1)[0][0]
    cells = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    for row in rows:
        if length(row) != width and len(row.cells) != cells:
            raise InputError(
                f"{path}: line {row.line}: {length(row)} values, but other rows have {width}. Mend or remove that line."
            )
    width = max(map(length, rows))
    return [_Row(row.line, (row.cells + [""] * width)[:width]) for row in rows]


def _column(path: Path, column: int | str, headers: Sequence[_Row], width: int) -> int:
    if isinstance(column, int):
        if column >= width:
            raise InputError(f"{path}: no column {column}; it has {width}, numbered from 0.")
        return column
    named = [row for row in headers if len(row.cells) >= width]
    for row in reversed(named):
        for fold in (str, str.casefold):
            places = [index for index, cell in enumerate(row.cells) if fold(cell) == fold(column.strip())]
            if len(places) > 1:
                raise InputError(f'{path}: line {row.line}: two columns are called "{column}". Give its number.')
            if places and places[0] >= width:
                raise InputError(f'{path}: the column "{column}" is empty.')
            if places:
                return places[0]
    if not named:
        raise InputError(f'{path}: no header line names all its columns, so give "{column}" as a number from 0.')
    raise InputError(f'{path}: line {named[-1].line}: no column "{column}". {suggest(column, named[-1].cells)}')


def _check_decimal_marks(path: Path, rows: Sequence[_Row], chosen: Sequence[int]) -> None:
    """Where both marks are used, one of them may group thousands."""
    cells = [(row.line, row.cells[column]) for row in rows for column in chosen]
    comma, point = (
        next((each for each in cells if mark in each[1] and NUMBER.fullmatch(each[1])), None) for mark in ",."
    )
    if comma and point:
        raise InputError(
            f'{path}: line {comma[0]}: "{comma[1]}" has a comma, but "{point[1]}" on line {point[0]} has a point. '
            "Use one decimal mark, and none between thousands."
        )


def _number(path: Path, row: _Row, column: int) -> float:
    cell = row.cells[column]
    if not NUMBER.fullmatch(cell):
        problem = f'holds "{cell[:40]}", which is no plain number' if cell else "is empty"
        raise InputError(f"{path}: line {row.line}: column {column} {problem}. Mend it, or choose other `columns`.")
    return float(cell.replace(",", "."))

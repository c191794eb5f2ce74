"""Named columns of a CSV file that may have millions of rows."""

import codecs
import csv
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import Array, Floats
from rigfarm_sources.text_table import NUMBER

MAX_BYTES = 1 << 30
MAX_HEADER_BYTES = 1 << 16


class Columns:
    """The header is read at once, and the columns that are asked for later."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with path.open("rb") as file:
                start = file.read(MAX_HEADER_BYTES)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}.") from error
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_BYTES >> 20} MiB. Cut the recording into tasks.")
        self._encoding = "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf8"
        lines = start.decode(self._encoding, "replace").lstrip("\ufeff").splitlines()
        # Titles may stand above the header, which names a time.
        found = ((n, line) for n, line in enumerate(lines) if re.search(r"time\w*_[un]s\b", line, re.IGNORECASE))
        self._above, header = next(found, (0, ""))
        self._delimiter = max(",;\t", key=header.count)
        self.names = [name.strip().lower() for name in next(csv.reader([header], delimiter=self._delimiter), [])]

    def numbers(self, names: Sequence[str]) -> Floats:
        """Rows x these columns, all finite."""
        import pyarrow as pa
        import pyarrow.compute as pc

        columns = []
        for name, cells in zip(names, self._read(names), strict=True):
            try:
                values = pc.replace_substring(cells, ",", ".").cast(pa.float64()).to_numpy()
            except pa.ArrowInvalid:
                values = np.array([0 if NUMBER.fullmatch(cell) else np.nan for cell in cells.to_pylist()])
                values[-1] = np.nan if np.isfinite(values).all() else values[-1]
            for row in np.flatnonzero(~np.isfinite(values))[:1]:
                raise InputError(
                    f'{self.path}: row {row + 1}: {name} holds "{cells[int(row)].as_py()[:40]}", which is no finite '
                    "number. Mend or remove that row."
                )
            columns.append(values)
        return np.column_stack(columns)

    def changes(self, name: str) -> Array:
        """Whether each row but the first differs from the one before in this column."""
        import pyarrow.compute as pc

        [cells] = self._read([name])
        return np.asarray(pc.not_equal(cells[1:], cells[:-1]).to_numpy(), dtype=bool)

    def _read(self, names: Sequence[str]) -> list[Any]:
        import pyarrow as pa
        import pyarrow.compute as pc
        from pyarrow import csv as arrow

        for name in names:
            if self.names.count(name) != 1:
                problem = "two columns are called" if name in self.names else "no column"
                raise InputError(f'{self.path}: {problem} "{name}". Use the file as Aria\'s tools wrote it.')
        wanted = list(dict.fromkeys([self.names[0], *names]))
        try:
            table = arrow.read_csv(
                self.path,
                arrow.ReadOptions(
                    column_names=self.names, skip_rows=self._above + 1, encoding=self._encoding, use_threads=False
                ),
                arrow.ParseOptions(
                    delimiter=self._delimiter, invalid_row_handler=lambda row: "error" if row.text.strip() else "skip"
                ),
                arrow.ConvertOptions(include_columns=wanted, column_types=dict.fromkeys(wanted, pa.string())),
            )
        except (pa.ArrowInvalid, UnicodeError) as error:
            raise InputError(f"{self.path}: cut off or damaged ({str(error)[:90]!r}). Copy it again.") from error
        cells = {name: pc.utf8_trim_whitespace(table[name]) for name in wanted}
        # A spreadsheet leaves rows of nothing but delimiters.
        filled = np.any([pc.utf8_length(each).to_numpy() for each in cells.values()], axis=0)
        if not filled.any():
            raise InputError(f"{self.path}: it has no rows.")
        return [cells[name].filter(filled) for name in names]


def rising_seconds(path: Path, microseconds: Floats) -> Floats:
    """The column `tracking_timestamp_us`."""
    for row in np.flatnonzero(np.diff(microseconds) <= 0)[:1]:
        raise InputError(
            f"{path}: row {row + 2}: tracking_timestamp_us does not rise. Rows must be in the order of time, each "
            "once, and with all their digits, which a spreadsheet may round."
        )
    return microseconds * 1e-6


def pose_names(frames: str) -> list[str]:
    """The columns of a pose such as `world_device`, as xyz and wxyz."""
    return [f"{part}_{frames}" for part in ("tx", "ty", "tz", "qw", "qx", "qy", "qz")]


def check_quaternions(path: Path, poses: Floats, frames: str, used: Array | bool = True) -> None:
    """Refuse a row of xyz and wxyz that is no pose."""
    for row in np.flatnonzero((np.abs(np.linalg.norm(poses[:, 3:], axis=1) - 1) > 0.01) & used)[:1]:
        raise InputError(f"{path}: row {row + 1}: the quaternion {frames} is not of length 1. Mend or remove that row.")

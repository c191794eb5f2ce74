"""An episode's rows in a parquet file, and the pictures that may be stored in them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import Array, Floats, read_bytes
from rigfarm_sources.image_files import decode_image
from rigfarm_sources.sizes import MAX_BINARY_VALUES, MAX_IMAGE_BYTES, MAX_ROWS, MAX_TABLE_BYTES, MAX_VALUES, check_table

BATCH = 4096
PICTURES_A_BATCH = 8
RECORDS_A_BATCH = 64
MAX_COLUMN_VALUES = 4 * MAX_BINARY_VALUES
"""In a file, which may hold many episodes."""


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """A `ParquetFile` that reads a page at a time."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            if file.metadata.num_rows > MAX_BINARY_VALUES:
                raise InputError(f"{path}: more than the limit of {MAX_BINARY_VALUES:,} rows in a file.")
            yield file
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{path}: cut off, damaged or no parquet file. Copy it again.") from error


def records(path: Path) -> list[dict[str, Any]]:
    """The rows of a small table, without its statistics."""
    with opened(path) as file:
        columns = [name for name in file.schema_arrow.names if not name.startswith("stats/")]
        values, size = _sizes(file, columns)
        check_table(path, file.metadata.num_rows, values, MAX_VALUES)
        rows, unpacked = [], 0
        # A text that many rows share is stored once, so what it comes to shows only as it is read.
        for batch in file.iter_batches(RECORDS_A_BATCH, columns=columns) if size <= MAX_TABLE_BYTES else ():
            if (unpacked := unpacked + batch.nbytes) > MAX_TABLE_BYTES:
                break
            rows += batch.to_pylist()
        if max(size, unpacked) > MAX_TABLE_BYTES:
            raise InputError(f"{path}: it unpacks to more than the limit of {MAX_TABLE_BYTES >> 20} MiB.")
        return rows


def _sizes(file: Any, columns: Sequence[str]) -> tuple[int, int]:
    """How many values these columns have, and their bytes once they are unpacked."""
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    chunks = (group.column(index) for group in groups for index in range(group.num_columns))
    prefixes = tuple(f"{name}." for name in columns)
    ours = [chunk for chunk in chunks if f"{chunk.path_in_schema}.".startswith(prefixes)]
    return sum(chunk.num_values for chunk in ours), sum(chunk.total_uncompressed_size for chunk in ours)


class Rows:
    """One episode's rows. `episode` picks them from a file that holds several."""

    def __init__(self, path: Path, episode: int | None) -> None:
        self.path = path
        with opened(path) as file:
            self.columns: list[str] = file.schema_arrow.names
            self._rows = np.arange(min(file.metadata.num_rows, MAX_ROWS + 1))
            if episode is not None:
                self._require("episode_index")
                self._rows = np.flatnonzero(np.asarray(file.read(["episode_index"])[0]) == episode)
        if not 0 < len(self._rows) <= MAX_ROWS:
            which, count = "" if episode is None else f" of episode {episode}", "too many" if len(self._rows) else "no"
            raise InputError(f"{path}: {count} rows{which}, but an episode has 1 to {MAX_ROWS:,}, the limit.")

    def __len__(self) -> int:
        return len(self._rows)

    def numbers(self, key: str) -> Floats:
        """Frames x values."""
        with opened(self.path) as file:
            values, rows = _sizes(file, [key])[0], file.metadata.num_rows
        check_table(f"{self.path}: {key}", len(self), values * len(self) // rows, MAX_VALUES)
        check_table(f"{self.path}: {key}", 0, values, MAX_COLUMN_VALUES)
        try:
            return np.array(list(self.cells(key, range(len(self)), BATCH)), dtype=np.float64).reshape(len(self), -1)
        except (ValueError, TypeError):
            raise InputError(f"{self.path}: {key}: expected the same count of numbers in every row.") from None

    def cells(self, key: str, indices: Sequence[int], batch_size: int) -> Iterator[Any]:
        """A column's values at rising indices."""
        self._require(key)
        if not len(wanted := self._rows[list(indices)]):
            return
        with opened(self.path) as file:
            ends = np.cumsum([file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)])
            first, last = np.searchsorted(ends, wanted[[0, -1]], side="right").tolist()
            start = int(ends[first - 1]) if first else 0
            for batch in file.iter_batches(batch_size, range(first, last + 1), [key], use_threads=False):
                low, high = np.searchsorted(wanted, [start, start + len(batch)])
                yield from batch.column(key).take(wanted[low:high] - start).to_pylist()
                start += len(batch)
                if high == len(wanted):
                    return

    def _require(self, key: str) -> None:
        if key not in self.columns:
            raise InputError(f'{self.path}: no column "{key}". It has: {", ".join(self.columns)}.')


class StoredImages:
    """A feature of the type `image`: each cell holds an image file, or the path of one."""

    def __init__(self, rows: Rows, key: str, root: Path) -> None:
        self._rows, self._key, self._root = rows, key, root
        self._size: tuple[int, int] | None = None
        height, width = next(self.read([0])).shape[:2]
        self._size = width, height

    def __len__(self) -> int:
        return len(self._rows)

    def label(self, index: int) -> str:
        """The frame's number, from 0."""
        return f"frame {index}"

    def read(self, indices: Sequence[int]) -> Iterator[Array]:
        """RGB bytes."""
        for index, cell in zip(indices, self._rows.cells(self._key, indices, PICTURES_A_BATCH), strict=True):
            label = self._rows.path / self._key / str(index)
            content = cell.get("bytes") or cell.get("path") if isinstance(cell, dict) else cell
            if isinstance(content, str) and (self._root / content).is_file():
                content = read_bytes(self._root / content, MAX_IMAGE_BYTES)
            if not isinstance(content, bytes):
                raise InputError(f"{label}: holds no image, nor the path of one.")
            yield decode_image(content, label, self._size)

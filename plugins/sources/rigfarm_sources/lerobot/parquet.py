"""An episode's rows in a parquet file, and the pictures that may be stored in them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import Array, Floats
from rigfarm_sources.episodes import MAX_ROWS
from rigfarm_sources.image_files import decode_image

BATCH = 4096
PICTURES_A_BATCH = 8


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """A `ParquetFile` that reads a page at a time."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            yield file
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{path}: cut off, damaged or no parquet file. Copy it again.") from error


def records(path: Path) -> list[dict[str, Any]]:
    """The rows of a small table, without its statistics."""
    with opened(path) as file:
        columns = [name for name in file.schema_arrow.names if not name.startswith("stats/")]
        return list(file.read(columns=columns).to_pylist())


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
            which = "" if episode is None else f" of episode {episode}"
            raise InputError(f"{path}: {len(self._rows) or 'no'} rows{which}, but an episode has 1 to {MAX_ROWS}.")

    def __len__(self) -> int:
        return len(self._rows)

    def numbers(self, key: str) -> Floats:
        """Frames x values."""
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
        self._size = self.size = width, height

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
                content = (self._root / content).read_bytes()
            if not isinstance(content, bytes):
                raise InputError(f"{label}: holds no image, nor the path of one.")
            yield decode_image(content, label, self._size)

"""What the formats in HDF5 share: finding the episodes' files, opening one, and its attributes."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from rigfarm.errors import InputError
from rigfarm_sources.globs import numeric_order

SUFFIXES = (".hdf5", ".h5", ".hdf")
MAX_CHUNK_BYTES = 1 << 30


def episode_files(path: Path) -> dict[int, Path]:
    """By the number that ends each name, or failing that by their order."""
    found = sorted(path.iterdir(), key=numeric_order) if path.is_dir() else [path]
    files = [each for each in found if each.suffix.lower() in SUFFIXES and not each.name.startswith("._")]
    numbered = {int(match[0]): each for each in files if (match := re.search("[0-9]+$", each.stem))}
    return numbered if len(numbered) == len(files) else dict(enumerate(files))


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """The file, for reading. Whatever is found to be damaged in it is an `InputError`."""
    import h5py

    try:
        # By its path, HDF5 would want a lock, and without one it refuses a file that the caller has open too.
        with path.open("rb") as content, h5py.File(content, "r") as file:
            yield file
    except (OSError, KeyError, OverflowError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(f"{path}: cut off, damaged or no HDF5 file. Copy it again.") from error


def check_chunks(dataset: Any, where: str) -> None:
    """HDF5 unpacks a whole chunk to give any value of it."""
    if math.prod(dataset.chunks or ()) * dataset.dtype.itemsize > MAX_CHUNK_BYTES:
        raise InputError(f"{where}: a chunk is larger than the limit of {MAX_CHUNK_BYTES >> 20} MiB. Run h5repack.")


def attribute(file: Any, *names: str) -> object:
    """The first of these root attributes that the file has, as a plain value."""
    value = next((file.attrs[name] for name in names if name in file.attrs), None)
    value = value.item() if isinstance(value, np.generic) else value
    return value.decode(errors="replace") if isinstance(value, bytes) else value

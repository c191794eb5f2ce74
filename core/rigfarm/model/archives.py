"""Reading `.npz` files, which may unpack to a thousand times their size or only claim to."""

import io
import math
import zlib
from collections.abc import Collection
from tokenize import TokenError
from zipfile import BadZipFile, ZipFile

import numpy as np

from rigfarm.model.data import Array

MAX_ARCHIVE_BYTES = 1 << 30
"""Of a file, and of its arrays once they are unpacked."""


def read_arrays(content: bytes, names: Collection[str] | None = None) -> dict[str, Array]:
    """The arrays of an `.npz` file, or those with `names`. Any fault is a `ValueError`, and nothing is unpickled."""
    try:
        with ZipFile(io.BytesIO(content)) as archive:
            entries = {each.filename.removesuffix(".npy"): each for each in archive.infolist()}
            if sum(each.file_size for each in entries.values()) > MAX_ARCHIVE_BYTES:
                raise ValueError(f"it unpacks to more than the limit of {MAX_ARCHIVE_BYTES >> 20} MiB")
            arrays = {}
            for name in entries if names is None else names:
                with archive.open(entries[name]) as file:
                    old = np.lib.format.read_magic(file) == (1, 0)
                    read_header = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
                    shape, _, dtype = read_header(file)
                    if math.prod(shape) * dtype.itemsize > entries[name].file_size:
                        raise EOFError
                    file.seek(0)
                    arrays[name] = np.lib.format.read_array(file, allow_pickle=False)
            return arrays
    except KeyError as error:
        raise ValueError(f"it has no array {error}") from None
    except (BadZipFile, EOFError, OSError, RuntimeError, SyntaxError, TokenError, zlib.error) as error:
        raise ValueError("it is cut off, damaged or no .npz file") from error

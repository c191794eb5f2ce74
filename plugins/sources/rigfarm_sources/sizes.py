"""The sizes that a recording's pictures and tables can have."""

from pathlib import Path

from rigfarm.errors import InputError

MIN_SIDE, MAX_SIDE = 16, 4096
MAX_IMAGE_BYTES = 128 << 20
MAX_TABLE_BYTES = 128 << 20
MAX_ROWS = 500_000
"""Over four hours at 30 frames a second."""
MAX_VALUES = 4_000_000
"""Of a table in text, which takes a hundred bytes for each while it is read."""
MAX_BINARY_VALUES = 16_000_000


def check_size(path: Path, size: tuple[int, int]) -> None:
    """Refuse a picture before it is decoded."""
    if min(size) < MIN_SIDE or max(size) > MAX_SIDE:
        raise InputError(f"{path}: is {size[0]}x{size[1]}, but each side must have {MIN_SIDE} to {MAX_SIDE} pixels.")


def check_table(where: Path | str, rows: int, values: int, most: int = MAX_BINARY_VALUES) -> None:
    """Refuse a table before its values are read."""
    if rows > MAX_ROWS or values > most:
        raise InputError(f"{where}: more than the limit of {MAX_ROWS:,} rows or {most:,} values. Give a part of it.")

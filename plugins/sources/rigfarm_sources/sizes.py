"""The sizes of picture that a camera can have."""

from pathlib import Path

from rigfarm.errors import InputError

MIN_SIDE, MAX_SIDE = 16, 4096


def check_size(path: Path, size: tuple[int, int]) -> None:
    """Refuse a picture before it is decoded."""
    if min(size) < MIN_SIDE or max(size) > MAX_SIDE:
        raise InputError(f"{path}: is {size[0]}x{size[1]}, but each side must have {MIN_SIDE} to {MAX_SIDE} pixels.")

"""PyBullet prints from C, where `sys.stdout` has no say."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def quiet(descriptor: int) -> Iterator[None]:
    """Discard what is written to a file descriptor meanwhile."""
    flush = ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush
    flush(None)
    kept, void = os.dup(descriptor), os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(void, descriptor)
        yield
    finally:
        flush(None)
        os.dup2(kept, descriptor)
        os.close(kept)
        os.close(void)

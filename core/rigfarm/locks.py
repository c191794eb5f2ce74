"""Keeping a second command out of a folder that one is writing."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rigfarm.errors import InputError

LOCK = ".lock"


@contextmanager
def locked(folder: Path, out: Path | None = None) -> Iterator[None]:
    """The operating system holds the lock, so it goes with the process however that ends.

    The folder is made if need be. `out` is the `--out` that errors name, where the folder is a part of that.
    """
    # It is slow to import, and a run starts its workers before it needs this.
    from filelock import FileLock, Timeout

    lock, named = FileLock(folder / LOCK, blocking=False), out or folder
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"--out: {named} is in use by another run. Wait for it, or give another folder.") from None
    except OSError as error:
        raise InputError(f"--out: {named} cannot be written to: {error.strerror}.") from error
    try:
        yield
    finally:
        lock.release()

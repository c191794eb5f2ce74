"""Shares a machine's cores among the Blenders that are drawing on it at this moment.

A farm's workers are sometimes all drawing, and at its end only one is. So each holds a seat while it draws, and counts
the seats that are taken. A seat is a lock on a file, which the system frees when its holder is killed.
"""

import itertools
import math
import os
import socket
from contextlib import suppress
from pathlib import Path
from typing import Self

from filelock import BaseFileLock, FileLock, Timeout

from rigfarm.errors import InputError
from rigfarm.model import cache_folder, usable_cores

VARIABLE = "RIGFARM_BLENDER_THREADS"
MOST_THREADS = 1024


class Seat:
    """A claim on a share of the cores."""

    def __init__(self) -> None:
        self._folder = cache_folder() / "seats" / socket.gethostname()
        self._lock: BaseFileLock | None = None

    def __enter__(self) -> Self:
        # A cache that cannot be written costs time only.
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            self._lock = next(filter(None, (_taken(self._folder / f"{number}.lock") for number in itertools.count())))
        return self

    def __exit__(self, *_: object) -> None:
        if self._lock:
            self._lock.release()

    def threads(self) -> int:
        """How many to use for the next picture."""
        if given := os.environ.get(VARIABLE, "").strip():
            if not (given.isdecimal() and 1 <= int(given) <= MOST_THREADS):
                raise InputError(f'{VARIABLE}: "{given}" is not a number from 1 to {MOST_THREADS}.')
            return int(given)
        busy = 0
        with suppress(OSError):
            for path in self._folder.glob("*.lock"):
                if lock := _taken(path):
                    lock.release()
                else:
                    busy += 1
        return min(math.ceil(usable_cores() / max(busy, 1)), MOST_THREADS)


def _taken(path: Path) -> BaseFileLock | None:
    lock = FileLock(path, blocking=False, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        return None
    return lock

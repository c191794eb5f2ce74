"""Worker processes on this machine."""

import contextlib
import logging
import os
import queue
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from rigfarm.errors import InputError, RigfarmError
from rigfarm.farm.wire import Parcel, receive, send

log = logging.getLogger(__name__)

MOST_WORKERS = 256
TRIES = 3
"""How many workers may die over one request before the run stops."""

_THREAD_SETTINGS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)


def pool_size(workers: int | None, episodes: int) -> int:
    """How many workers to start: by default one a core, and never more than a spare beyond the episodes."""
    if episodes < 1:
        raise InputError(f"-n: {episodes} is not a number of episodes. Give 1 or more.")
    if workers is not None and not 1 <= workers <= MOST_WORKERS:
        raise InputError(f"--workers: {workers} is not from 1 to {MOST_WORKERS}.")
    if workers is None:
        from rigfarm.model import usable_cores

        workers = usable_cores()
    return min(workers, episodes + 1)


class _Worker:
    """One process. It is a fresh interpreter, so a user's script is not imported again and needs no guard."""

    def __init__(self) -> None:
        settings = dict.fromkeys(_THREAD_SETTINGS, "1") | {"PYTHONPATH": os.pathsep.join(sys.path)}
        self._scratch = tempfile.TemporaryDirectory(prefix="rigfarm-", ignore_cleanup_errors=True)
        # In a session of its own it does not hear Ctrl-C; the coordinator ends it.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "rigfarm.farm.worker", self._scratch.name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | settings,
            start_new_session=True,
        )
        self._briefed = False

    def ask(self, job: Parcel, request: Parcel) -> Parcel:
        assert self.process.stdin and self.process.stdout
        if not self._briefed:
            send(self.process.stdin, job)
            self._briefed = True
        send(self.process.stdin, request)
        return receive(self.process.stdout)

    def bury(self) -> int:
        """End the process, free its pipes and temporary files, and return its exit status."""
        self.process.kill()
        with contextlib.suppress(BrokenPipeError), self.process:
            pass
        status = self.process.wait()
        self._scratch.cleanup()
        return status


class Pool:
    """Workers that start importing at once, and are given their job with their first request."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._workers = [_Worker() for _ in range(size)]
        self._idle: queue.SimpleQueue[int] = queue.SimpleQueue()
        for slot in range(size):
            self._idle.put(slot)
        self._threads = ThreadPoolExecutor(size)
        self._replacing = threading.Lock()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def limit(self, most: int) -> None:
        """End the workers beyond a number. Nothing may have been submitted."""
        for worker in self._workers[most:]:
            worker.bury()
        self._workers, self.size, self._idle = self._workers[:most], min(self.size, most), queue.SimpleQueue()
        for slot in range(self.size):
            self._idle.put(slot)

    def submit(self, job: Parcel, request: Parcel) -> Future[Parcel]:
        """Have a request answered. The future raises `RigfarmError` if the work raised, or kept killing workers."""
        return self._threads.submit(self._ask, job, request)

    def close(self) -> None:
        """End every worker now. They hold nothing that is worth waiting for."""
        with self._replacing:
            self._closed = True
            for worker in self._workers:
                worker.process.kill()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers:
            worker.bury()

    def _ask(self, job: Parcel, request: Parcel) -> Parcel:
        slot = self._idle.get()
        try:
            answer = self._ask_until_answered(slot, job, request)
        finally:
            self._idle.put(slot)
        if "error" in answer.header:
            raise (InputError if answer.header.get("bad_input") else RigfarmError)(answer.header["error"])
        return answer

    def _ask_until_answered(self, slot: int, job: Parcel, request: Parcel) -> Parcel:
        for _ in range(TRIES):
            try:
                return self._workers[slot].ask(job, request)
            except (EOFError, OSError):
                status = self._replace(slot)
        raise RigfarmError(f"{TRIES} workers died over it, the last with status {status}. Is memory short?")

    def _replace(self, slot: int) -> int:
        with self._replacing:
            if self._closed:
                raise RigfarmError("the run has ended.")
            status = self._workers[slot].bury()
            log.warning("A worker died with status %d, and was replaced.", status)
            self._workers[slot] = _Worker()
            return status

"""Worker processes on this machine."""

import logging
import queue
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol, Self

from rigfarm.errors import InputError, RigfarmError
from rigfarm.farm.child import Child, sweep
from rigfarm.farm.wire import Parcel, error_in

log = logging.getLogger(__name__)

MOST_WORKERS = 256
TRIES = 3
"""How many workers may die over one request before the run stops."""
LONGER = 4
"""After a worker has hung, the next is given this many times as long."""
LIFETIME = 3600
"""Seconds after which a worker gives way to a new one, so that nothing which a library leaks can pile up."""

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


def longest_wait(patience: float) -> float:
    """Seconds after which a pool has answered a request, or given up on it."""
    return patience * sum(LONGER**tried for tried in range(TRIES))


class Crew(Protocol):
    """Workers, on this machine or on others."""

    @property
    def size(self) -> int:
        """How many requests can be worked on at once. It may change."""

    def submit(self, job: Parcel, request: Parcel) -> Future[Parcel]:
        """Have a request answered. The future raises `RigfarmError` if the work raised, or kept killing workers.

        A worker that takes more seconds than the `patience` in the request's header counts as dead.
        """

    def close(self) -> None:
        """End every worker now. They hold nothing that is worth waiting for."""


class _Worker(Child):
    """One process."""

    def __init__(self) -> None:
        super().__init__("rigfarm.farm.worker", dict.fromkeys(_THREAD_SETTINGS, "1"))
        self.hung = False
        self._briefed: float | None = None

    @property
    def old(self) -> bool:
        return self._briefed is not None and time.monotonic() - self._briefed > LIFETIME

    def ask(self, job: Parcel, request: Parcel, patience: float) -> Parcel:
        alarm = threading.Timer(min(patience, threading.TIMEOUT_MAX), self._give_up)
        alarm.daemon = True
        alarm.start()
        try:
            if self._briefed is None:
                self.send(job)
                self._briefed = time.monotonic()
            self.send(request)
            return self.receive()
        finally:
            alarm.cancel()

    def _give_up(self) -> None:
        self.hung = True
        self.kill()


class Pool:
    """A `Crew` whose workers start importing at once, and are given their job with their first request."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._workers = [_Worker() for _ in range(size)]
        self._idle: queue.SimpleQueue[int] = queue.SimpleQueue()
        for slot in range(size):
            self._idle.put(slot)
        self._threads = ThreadPoolExecutor(size)
        self._replacing = threading.Lock()
        self._closed = False
        sweep()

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
        """See `Crew`."""
        return self._threads.submit(self._ask, job, request)

    def close(self) -> None:
        """See `Crew`."""
        with self._replacing:
            self._closed = True
            for worker in self._workers:
                worker.kill()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers:
            worker.bury()

    def _ask(self, job: Parcel, request: Parcel) -> Parcel:
        slot = self._idle.get()
        try:
            if self._workers[slot].old:
                self._replace(slot)
            answer = self._ask_until_answered(slot, job, request)
        finally:
            self._idle.put(slot)
        if error := error_in(answer):
            raise error
        return answer

    def _ask_until_answered(self, slot: int, job: Parcel, request: Parcel) -> Parcel:
        patience = request.header.get("patience", threading.TIMEOUT_MAX)
        for _ in range(TRIES):
            worker = self._workers[slot]
            try:
                return worker.ask(job, request, patience)
            except (EOFError, OSError):
                status = self._replace(slot)
            fate = f"gave no answer in {patience:.0f} s" if worker.hung else f"died with status {status}"
            log.warning("A worker %s, and was replaced.", fate)
            patience *= LONGER if worker.hung else 1
        raise RigfarmError(
            f"{TRIES} workers were lost over it. The last {fate}." + ("" if worker.hung else " Is memory short?")
        )

    def _replace(self, slot: int) -> int:
        with self._replacing:
            if self._closed:
                raise RigfarmError("the run has ended.")
            status = self._workers[slot].bury()
            self._workers[slot] = _Worker()
            return status

"""The coordinator's end."""

import itertools
import logging
import threading
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import asdict
from typing import Self

from rigfarm.errors import RigfarmError
from rigfarm.farm.child import Child
from rigfarm.farm.cluster.address import check_address
from rigfarm.farm.cluster.seats import Appetite
from rigfarm.farm.wire import Parcel, error_in

log = logging.getLogger(__name__)

SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # On any system, this is what keeps Ray from finding its own address by aiming a socket at a public DNS server.
    # A driver has no need to: it takes that of the node which it joins.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    # Under `uv run`, Ray would upload the working folder and install from it on every machine.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}


class Cluster:
    """A `Crew` on Ray. Ray ends the process that has joined it when the head goes, so that process is not ours."""

    def __init__(self, address: str, most: int) -> None:
        check_address(address)
        self.size = 0
        self._relay = Child("rigfarm.farm.cluster.relay", SETTINGS)
        self._tickets = itertools.count()
        self._waiting: dict[int, Future[Parcel]] = {}
        self._manned: Future[Parcel] = Future()
        self._end: RigfarmError | None = None
        self._lock = threading.Lock()
        self._briefed = False
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()
        self._send(Parcel({"address": address, "most": most}))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def man(self, appetite: Appetite) -> None:
        """Ask for workers, and wait for the first. Raises `InputError` for a cluster that can give none."""
        self._send(Parcel(asdict(appetite)))
        self._manned.result()

    def submit(self, job: Parcel, request: Parcel) -> Future[Parcel]:
        """See `Crew`."""
        future: Future[Parcel] = Future()
        with self._lock:
            if self._end:
                future.set_exception(self._end)
                return future
            self._waiting[ticket := next(self._tickets)] = future
        if not self._briefed:
            self._send(job)
            self._briefed = True
        self._send(Parcel({**request.header, "ticket": ticket}, request.files))
        return future

    def close(self) -> None:
        """See `Crew`. Ray ends a driver's actors with it."""
        self._relay.kill()
        self._listener.join()
        self._relay.bury()

    def _send(self, parcel: Parcel) -> None:
        # The listener tells of a relay that has gone.
        with suppress(OSError):
            self._relay.send(parcel)

    def _listen(self) -> None:
        end = None
        try:
            with suppress(EOFError):
                while not (end := self._take(self._relay.receive())):
                    pass
        finally:
            with self._lock:
                self._end = end or RigfarmError("the cluster has gone. Once it is back, the same command resumes.")
            for future in (self._manned, *self._waiting.values()):
                if not future.done():
                    future.set_exception(self._end)

    def _take(self, parcel: Parcel) -> RigfarmError | None:
        """Returns what has ended the relay, if this is its last word."""
        match parcel.header:
            case {"ticket": ticket}:
                with self._lock:
                    future = self._waiting.pop(ticket)
                if error := error_in(parcel):
                    future.set_exception(error)
                else:
                    future.set_result(parcel)
            case {"size": size}:
                self.size = size
                if size and not self._manned.done():
                    self._manned.set_result(parcel)
            case {"notice": notice}:
                log.warning("%s", notice)
            case _:
                return error_in(parcel)
        return None

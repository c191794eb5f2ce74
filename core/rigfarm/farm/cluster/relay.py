"""The process that joins Ray: it takes a `Cluster`'s parcels on its standard input."""

import logging
import os
import queue
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from rigfarm.errors import InputError, RigfarmError
from rigfarm.farm.child import Parent
from rigfarm.farm.cluster.seats import Appetite
from rigfarm.farm.wire import Parcel, refusal

if TYPE_CHECKING:
    from rigfarm.farm.cluster.foreman import Event

ROLL_CALL = 2.0
"""Seconds between looks at which machines there are."""


def main() -> None:
    """Join, and then pass work on until the coordinator goes."""
    events: queue.SimpleQueue[Event] = queue.SimpleQueue()
    parent = Parent(events.put)
    try:
        _serve(parent, events)
    except RigfarmError as error:
        parent.send(refusal(error))
    except Exception as error:
        parent.send(refusal(RigfarmError(f"Ray failed with {type(error).__name__}: {error}")))
    parent.leave()


def _serve(parent: Parent, events: "queue.SimpleQueue[Event]") -> None:
    from rigfarm.farm.cluster.foreman import Foreman

    order = events.get()
    assert isinstance(order, Parcel)
    _join(order.header["address"], parent.scratch)
    appetite = events.get()
    assert isinstance(appetite, Parcel)
    foreman = Foreman(Appetite(**appetite.header), order.header["most"], parent.send, events.put)
    while True:
        foreman.call_the_roll()
        due = time.monotonic() + ROLL_CALL
        while (left := due - time.monotonic()) > 0:
            with suppress(queue.Empty):
                foreman.handle(events.get(timeout=left))


def _join(address: str, scratch: str) -> None:
    import ray

    # Ray has every machine import from the driver's folder first, where a user's files might shadow a package.
    os.chdir(scratch)
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.CRITICAL)
    except (ConnectionError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        said = " ".join(str(error.__cause__ or error).split())
        if "No node info found" in said:
            said = f"this machine is no node of it. Run here first: ray start --address {address} --num-cpus 0"
        raise InputError(f"--ray: {address} cannot be joined: {said}") from error


if __name__ == "__main__":
    main()

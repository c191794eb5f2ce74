"""A worker process: it answers the parcels on its standard input, and writes no file of the farm."""

import logging
import os
import queue
import shutil
import sys
import tempfile
import threading
import traceback
from typing import IO, NoReturn

from rigfarm.errors import InputError, RigfarmError
from rigfarm.farm.wire import Parcel, receive, send


def main(scratch: str) -> None:
    """Take the job, and then work on it until the coordinator goes. Temporary files go in the folder `scratch`."""
    tempfile.tempdir = scratch
    inlet, outlet = _private_pipes()
    requests: queue.SimpleQueue[Parcel] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(inlet, requests, scratch), daemon=True).start()
    # The coordinator has named any broken plugin already.
    logging.getLogger("rigfarm.registry").setLevel(logging.ERROR)

    from rigfarm.farm.job import Job
    from rigfarm.farm.stages import Stages

    stages = Stages(Job.from_parcel(requests.get()))
    while True:
        request = requests.get()
        try:
            answer = stages.serve(request)
        except RigfarmError as error:
            answer = Parcel({"error": str(error), "bad_input": isinstance(error, InputError)})
        except Exception:
            answer = Parcel({"error": traceback.format_exc().rstrip()})
        try:
            send(outlet, answer)
        except BrokenPipeError:
            _leave(scratch)


def _private_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move the pipes off the standard streams, which experts and C libraries feel free to use."""
    inlet, outlet = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return inlet, outlet


def _listen(inlet: IO[bytes], requests: queue.SimpleQueue[Parcel], scratch: str) -> None:
    """Keep reading while the main thread works, so that a killed coordinator is noticed at once."""
    try:
        while True:
            requests.put(receive(inlet))
    finally:
        _leave(scratch)


def _leave(scratch: str) -> NoReturn:
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


if __name__ == "__main__":
    main(sys.argv[1])

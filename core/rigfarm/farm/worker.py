"""A worker process: it answers the parcels on its standard input, and writes no file of the farm."""

import gc
import logging
import os
import queue
import tempfile
import traceback

from rigfarm.errors import RigfarmError
from rigfarm.farm.child import Parent
from rigfarm.farm.folders import NO_ROOM
from rigfarm.farm.wire import Parcel, refusal


def main() -> None:
    """Take the job, and then work on it until the coordinator goes."""
    requests: queue.SimpleQueue[Parcel] = queue.SimpleQueue()
    parent = Parent(requests.put)
    # The coordinator has named any broken plugin already.
    logging.getLogger("rigfarm.registry").setLevel(logging.ERROR)

    # What the imports make stays to the end, so the collector need never look through it.
    gc.disable()
    from rigfarm.farm.job import Job
    from rigfarm.farm.stages import Stages

    gc.freeze()
    gc.enable()
    stages = Stages(Job.from_parcel(requests.get()))
    while True:
        request = requests.get()
        try:
            answer = stages.serve(request)
        except Exception as error:
            answer = refusal(_readable(error))
        parent.send(answer)


def _readable(error: Exception) -> RigfarmError:
    if isinstance(error, RigfarmError):
        return error
    if (number := getattr(error, "errno", None)) in NO_ROOM:
        where = getattr(error, "filename", None) or tempfile.gettempdir()
        return RigfarmError(f"{where}: {os.strerror(number)}. Make room, or set TMPDIR or RIGFARM_CACHE elsewhere.")
    return RigfarmError(traceback.format_exc().rstrip())


if __name__ == "__main__":
    main()

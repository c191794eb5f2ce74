"""A crew for the tests that are not about processes: a new worker takes seconds to import and to load its kernels."""

from concurrent.futures import Future
from contextlib import nullcontext

from rigfarm.errors import RigfarmError


class Inline(nullcontext):
    """One worker, in the test's own process. It is given the same parcels, and finds the plugins anew."""

    size, _stages = 1, None

    def __init__(self, size):
        super().__init__(self)

    def submit(self, job, request):
        from rigfarm.farm import stages
        from rigfarm.farm.job import Job

        if self._stages is None:
            stages._installed.cache_clear()
            self._stages = stages.Stages(Job.from_parcel(job))
        future = Future()
        try:
            future.set_result(self._stages.serve(request))
        except RigfarmError as error:
            future.set_exception(error)
        return future

    def limit(self, most):
        pass

    def close(self):
        pass

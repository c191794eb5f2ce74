"""Handing out work and writing what comes back, until there are enough episodes."""

import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait

from rigfarm.errors import RigfarmError
from rigfarm.farm.pool import Pool
from rigfarm.farm.records import Outcome
from rigfarm.farm.results import Progress
from rigfarm.farm.schedule import Schedule, Stage, State
from rigfarm.farm.store import FarmWriter
from rigfarm.farm.wire import Parcel


class Coordinator:
    """One run's loop."""

    def __init__(self, farm: FarmWriter, pool: Pool, job: Parcel, wanted: int) -> None:
        self._farm, self._pool, self._job, self._wanted = farm, pool, job, wanted
        self._filmed = farm.manifest.options["renderer"] is not None
        self._schedule = Schedule(farm.tally.attempts, wanted - farm.tally.admitted, pool.size)
        self._running: dict[Future[Parcel], tuple[Stage, int]] = {}
        self._results: dict[int, Outcome | RigfarmError] = {}
        self._began = time.monotonic()
        self._admitted_before = farm.tally.admitted
        self._written_seconds = 0.0
        self._unwritten_seconds: dict[int, float] = {}

    def run(self, progress: Callable[[Progress], None]) -> str | None:
        """Fill the farm. Returns why it stopped short, if it did."""
        progress(self._progress())
        while self._schedule.wanted > 0:
            self._dispatch()
            for future in wait(self._running, return_when=FIRST_COMPLETED).done:
                self._collect(future)
            # Workers get their next request before the coordinator turns to the disk.
            self._dispatch()
            while (index := self._schedule.settle()) is not None:
                if shortfall := self._write(self._results.pop(index)):
                    return shortfall
                progress(self._progress())
        return None

    def _dispatch(self) -> None:
        while len(self._running) < self._pool.size and (work := self._schedule.start()):
            stage, index = work
            request = Parcel({"stage": stage, "index": index})
            if isinstance(accepted := self._results.pop(index, None), Outcome):
                request = accepted.to_parcel(stage=stage)
            self._running[self._pool.submit(self._job, request)] = work

    def _collect(self, future: Future[Parcel]) -> None:
        stage, index = self._running.pop(future)
        try:
            outcome = self._results[index] = Outcome.from_parcel(future.result())
        except RigfarmError as error:
            # It waits for its turn like a verdict: a spare attempt that is never needed must not stop the run.
            self._results[index] = RigfarmError(f"Attempt {index} could not be finished: {error}")
            self._schedule.report(index, State.FAILED)
            return
        self._unwritten_seconds[index] = sum(outcome.meta.attempt.seconds.values())
        passed = State.ACCEPTED if stage == "attempt" and self._filmed else State.PASSED
        self._schedule.report(index, passed if outcome.meta.attempt.passed else State.FAILED)

    def _write(self, result: Outcome | RigfarmError) -> str | None:
        if isinstance(result, RigfarmError):
            return str(result)
        self._farm.commit(result)
        self._written_seconds += self._unwritten_seconds.pop(result.meta.attempt.index)
        tally = self._farm.tally
        if not tally.hopeless:
            return None
        cause, count = tally.causes.most_common(1)[0]
        example = next(attempt.detail for attempt in self._farm.ledger if attempt.cause == cause)
        return (
            f"Stopped after {tally.streak} rejects in a row. "
            f'The commonest cause is "{cause}" ({count} of {tally.attempts} attempts), as in: {example}'
        )

    def _progress(self) -> Progress:
        tally = self._farm.tally
        return Progress(
            admitted=tally.admitted, wanted=self._wanted, attempts=tally.attempts, seconds_left=self._left()
        )

    def _left(self) -> float | None:
        """Workers' seconds still needed, at the pace that they have come in so far."""
        made = self._farm.tally.admitted - self._admitted_before
        if not made or not self._written_seconds:
            return None
        needed = self._written_seconds / made * self._schedule.wanted
        # Work that is under way counts, but the episodes that it is for are never quite free.
        ahead = min(sum(self._unwritten_seconds.values()), 0.9 * needed)
        return (needed - ahead) * (time.monotonic() - self._began) / (self._written_seconds + ahead)

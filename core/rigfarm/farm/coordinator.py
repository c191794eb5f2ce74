"""Handing out work and writing what comes back, until there are enough episodes."""

import math
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import asdict, dataclass
from pathlib import Path

from rigfarm.errors import RigfarmError
from rigfarm.farm.job import Job
from rigfarm.farm.origin import Rollouts
from rigfarm.farm.pool import Pool
from rigfarm.farm.records import Outcome
from rigfarm.farm.results import Progress
from rigfarm.farm.reviewer import Reviewer
from rigfarm.farm.schedule import Schedule, Stage, State
from rigfarm.farm.store import FarmWriter
from rigfarm.farm.wire import Parcel


@dataclass(frozen=True, kw_only=True)
class Run:
    """What one command is to do."""

    job: Job
    out: Path
    wanted: int
    reviewer: Reviewer | None
    rollouts: Rollouts | None = None
    """Where its attempts come from, if it executes none."""
    sandbox: bool = True
    """It is no part of the job, so that nothing which a farm or a task stores can switch it off."""


class Coordinator:
    """One run's loop."""

    def __init__(self, farm: FarmWriter, pool: Pool, run: Run) -> None:
        job, wanted, rollouts = run.job, run.wanted, run.rollouts
        self._farm, self._pool, self._job, self._wanted, self._rollouts = farm, pool, job, wanted, rollouts
        self._reviewer = asdict(run.reviewer) if run.reviewer else None
        self._sandbox = run.sandbox
        stop_index = len(rollouts.attempts) if rollouts else math.inf
        self._schedule = Schedule(farm.tally.attempts, wanted - farm.tally.admitted, pool.size, stop_index)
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
            if self._schedule.exhausted:
                return f"There are no more rollouts to draw. {self._commonest()}"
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
            if stage == "attempt" and self._rollouts:
                self._running[self._fetch(self._rollouts, index)] = work
                continue
            request = Parcel({"stage": stage, "index": index, "sandbox": self._sandbox})
            if isinstance(accepted := self._results.pop(index, None), Outcome):
                request = accepted.to_parcel(stage=stage, reviewer=self._reviewer)
            self._running[self._pool.submit(self._job.parcel, request)] = work

    def _fetch(self, rollouts: Rollouts, index: int) -> Future[Parcel]:
        future: Future[Parcel] = Future()
        try:
            future.set_result(rollouts.outcome(index, self._job).to_parcel())
        except RigfarmError as error:
            future.set_exception(error)
        return future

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
        passed = State.ACCEPTED if stage == "attempt" and self._job.renderer else State.PASSED
        self._schedule.report(index, passed if outcome.meta.attempt.passed else State.FAILED)

    def _write(self, result: Outcome | RigfarmError) -> str | None:
        if isinstance(result, RigfarmError):
            return str(result)
        self._farm.commit(result)
        self._written_seconds += self._unwritten_seconds.pop(result.meta.attempt.index)
        tally = self._farm.tally
        if result.meta.attempt.filmed and tally.blind:
            last = result.meta.attempt
            return f"Stopped after the pictures of {tally.refused} episodes in a row were refused, as in: {last.detail}"
        if tally.hopeless and not self._rollouts:
            return f"Stopped after {tally.streak} rejects in a row. {self._commonest()}"
        return None

    def _commonest(self) -> str:
        tally = self._farm.tally
        cause, count = tally.causes.most_common(1)[0]
        example = next(attempt.detail for attempt in self._farm.ledger if attempt.cause == cause)
        return f'The commonest cause is "{cause}" ({count} of {tally.attempts} attempts), as in: {example}'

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

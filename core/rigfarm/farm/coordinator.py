"""Handing out work and writing what comes back, until there are enough episodes."""

import math
import time
from collections.abc import Callable

from rigfarm.errors import RigfarmError
from rigfarm.farm.errands import Errands
from rigfarm.farm.records import Outcome
from rigfarm.farm.results import Progress
from rigfarm.farm.schedule import Schedule, Stage, State
from rigfarm.farm.store import FarmWriter


class Coordinator:
    """One run's loop."""

    def __init__(self, farm: FarmWriter, errands: Errands) -> None:
        run = errands.run
        self._farm, self._errands = farm, errands
        self._job, self._wanted, self._rollouts = run.job, run.wanted, run.rollouts
        stop_index = len(run.rollouts.attempts) if run.rollouts else math.inf
        self._schedule = Schedule(farm.tally.attempts, run.wanted - farm.tally.admitted, errands.workers, stop_index)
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
            for stage, index, result in self._errands.finished():
                self._collect(stage, index, result)
            # Workers get their next request before the coordinator turns to the disk.
            self._dispatch()
            while (settled := self._schedule.settle()) is not None:
                if shortfall := self._write(self._results.pop(settled)):
                    return shortfall
                progress(self._progress())
        return None

    def _dispatch(self) -> None:
        self._schedule.workers = self._errands.workers
        held = sum(each.size for each in self._results.values() if isinstance(each, Outcome))
        while self._errands.idle and (work := self._schedule.start(held)):
            _, index = work
            if isinstance(accepted := self._results.pop(index, None), Outcome):
                self._errands.film(accepted)
            else:
                self._errands.attempt(index)

    def _collect(self, stage: Stage, index: int, result: Outcome | RigfarmError) -> None:
        if isinstance(result, RigfarmError):
            # It waits for its turn like a verdict: a spare attempt that is never needed must not stop the run.
            self._results[index] = RigfarmError(f"Attempt {index} could not be finished: {result}")
            self._schedule.report(index, State.FAILED)
            return
        outcome = self._results[index] = result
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

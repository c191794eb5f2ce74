"""What a run asks of its workers, and how long it waits for them."""

from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from rigfarm.errors import RigfarmError
from rigfarm.farm.cost.setup import Setup
from rigfarm.farm.job import Job
from rigfarm.farm.origin import Rollouts
from rigfarm.farm.pool import Crew
from rigfarm.farm.records import Outcome
from rigfarm.farm.reviewer import Reviewer
from rigfarm.farm.schedule import Stage
from rigfarm.farm.wire import Parcel

FIRST_PATIENCE = 12 * 3600
"""Seconds for a stage that no worker has finished yet. On a CPU, a path tracer does take hours."""
LEAST_PATIENCE = 15 * 60
PATIENCE_IN_LONGEST = 10
"""After that, a worker has hung when it has taken this many times the stage's longest."""
_GLANCE = 1.0
"""Seconds between looks at whether more workers have come."""


@dataclass(frozen=True, kw_only=True)
class Run:
    """What one command is to do."""

    job: Job
    out: Path
    wanted: int
    reviewer: Reviewer | None
    setup: Setup
    rollouts: Rollouts | None = None
    """Where its attempts come from, if it executes none."""
    sandbox: bool = True
    """It is no part of the job, so that nothing which a farm or a task stores can switch it off."""

    def header(self, stage: str) -> dict[str, Any]:
        """That of a request."""
        reviewer = asdict(self.reviewer) if self.reviewer else None
        return {"stage": stage, "sandbox": self.sandbox, "reviewer": reviewer, "patience": FIRST_PATIENCE}


class Errands:
    """The attempts and filmings that are under way."""

    def __init__(self, run: Run, crew: Crew) -> None:
        self.run, self._crew = run, crew
        self._running: dict[Future[Parcel], tuple[Stage, int]] = {}
        self._longest: dict[Stage, float] = {}

    @property
    def workers(self) -> int:
        """With none for the moment, one request is kept waiting for the next to come."""
        return max(self._crew.size, 1)

    @property
    def idle(self) -> bool:
        """Whether a worker has nothing to do."""
        return len(self._running) < self.workers

    @property
    def busy(self) -> bool:
        """Whether anything is under way."""
        return bool(self._running)

    def attempt(self, index: int) -> None:
        """Have an attempt executed, or fetch it from the farm that is drawn again."""
        if not (rollouts := self.run.rollouts):
            return self._submit("attempt", index, Parcel({}))
        future: Future[Parcel] = Future()
        self._running[future] = "attempt", index
        try:
            future.set_result(rollouts.outcome(index, self.run.job).to_parcel())
        except RigfarmError as error:
            future.set_exception(error)

    def film(self, accepted: Outcome) -> None:
        """Have a rollout filmed."""
        self._submit("film", accepted.meta.attempt.index, accepted.to_parcel())

    def finished(self) -> Iterator[tuple[Stage, int, Outcome | RigfarmError]]:
        """Those that are done, after a short wait for one."""
        for future in wait(self._running, _GLANCE, FIRST_COMPLETED).done:
            stage, index = self._running.pop(future)
            try:
                outcome = Outcome.from_parcel(future.result())
            except RigfarmError as error:
                yield stage, index, error
                continue
            # By the worker's clock: ours would also count the hours in which a cluster had no machine.
            self._longest[stage] = max(self._longest.get(stage, 0), sum(outcome.meta.attempt.seconds.values()))
            yield stage, index, outcome

    def _submit(self, stage: Stage, index: int, load: Parcel) -> None:
        header = {**load.header, **self.run.header(stage), "index": index}
        if stage in self._longest:
            header["patience"] = max(LEAST_PATIENCE, PATIENCE_IN_LONGEST * self._longest[stage])
        future = self._crew.submit(self.run.job.parcel, Parcel(header, load.files))
        self._running[future] = stage, index

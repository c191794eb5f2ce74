"""Which work to start next, so that the episodes are the first n admitted however the work interleaves."""

import math
from enum import Enum, auto
from typing import Literal

Stage = Literal["attempt", "film"]

_OPEN_PER_WORKER, MOST_HELD_BYTES = 8, 2 << 30
"""Results wait in memory for their turn. These bound them when one attempt is very slow."""


class State(Enum):
    """How far an attempt has come."""

    SIMULATING = auto()
    ACCEPTED = auto()
    """Its physics passed, and it waits to be filmed."""
    FILMING = auto()
    PASSED = auto()
    FAILED = auto()


class Schedule:
    """The attempts that are started and not yet written. It decides, and does no work itself."""

    def __init__(self, first_index: int, wanted: int, workers: int, stop_index: float = math.inf) -> None:
        self.wanted = wanted
        """Episodes that are still to be written."""
        self._next_index = first_index
        self._stop_index = stop_index
        self.workers = workers
        self._open: dict[int, State] = {}

    @property
    def exhausted(self) -> bool:
        """Whether every attempt that there is has been written."""
        return not self._open and self._next_index >= self._stop_index

    def start(self, held_bytes: int = 0) -> tuple[Stage, int] | None:
        """Work for an idle worker, if there is any. `held_bytes` are those of the results that wait."""
        alive = [index for index, state in self._open.items() if state is not State.FAILED]
        # These are among the first n admitted if they pass, whatever becomes of the others.
        due = [index for index in alive[: self.wanted] if self._open[index] is State.ACCEPTED]
        room = len(self._open) < _OPEN_PER_WORKER * self.workers and self._next_index < self._stop_index
        room &= held_bytes < MOST_HELD_BYTES
        # Physics runs a little ahead of filming, so that a late reject does not leave one worker to finish alone.
        if room and len(alive) < self.wanted and len(due) < self.workers:
            return self._simulate()
        if due:
            self._open[due[0]] = State.FILMING
            return "film", due[0]
        # A worker with nothing else to do tries a spare layout, in case one that is under way is rejected.
        if room and sum(self._open[index] is not State.SIMULATING for index in alive) < self.wanted:
            return self._simulate()
        return None

    def report(self, index: int, state: State) -> None:
        """Note what a stage made of an attempt."""
        self._open[index] = state

    def settle(self) -> int | None:
        """The attempt whose turn it is to be written, if its verdict is in."""
        index, state = next(iter(self._open.items()), (None, None))
        if index is None or self.wanted <= 0 or state not in (State.PASSED, State.FAILED):
            return None
        del self._open[index]
        self.wanted -= state is State.PASSED
        return index

    def _simulate(self) -> tuple[Stage, int]:
        index = self._next_index
        self._open[index] = State.SIMULATING
        self._next_index += 1
        return "attempt", index

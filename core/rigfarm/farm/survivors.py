"""Drawn against admitted, axis by axis: what the rejects took out of the diversity that a task asked for."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from scipy.special import gammaln

from rigfarm.farm.records import Attempt
from rigfarm.model import Array, Floats, Task
from rigfarm.model.axes import OBJECT_STEPS, Axis, Kinds, Layouts, Numbers, Wording

BINS = 4
MOST_VALUES = 8
"""A number with more values than this is counted in bins."""
CHANCE = 0.0005
"""A value is called scarce if equal yields would leave it so short less often than this. A page has some 100 values."""
_UNITS = {"table_height": "m", "lift": "m", "start_pose": "rad", "camera": "rad", "mass": "kg", "yaw": "rad"}
_UNITS |= {"tempo": "factor", "size": "factor", "aim": "m", "x": "m", "y": "m"}


@dataclass(frozen=True)
class Row:
    """A value of an axis, or a bin of values."""

    label: str
    drawn: int
    admitted: int
    scarce: bool


@dataclass
class Count:
    """One axis's attempts."""

    name: str
    reason: str
    labels: list[str]
    edges: list[float] | None = None
    """Between the bins; None where the draws are words."""
    drawn: Counter[str] = field(default_factory=Counter)
    admitted: Counter[str] = field(default_factory=Counter)

    @property
    def unit(self) -> str:
        """Of its numbers, where that is known."""
        return _UNITS.get(self.name.rpartition(".")[2], "")

    def add(self, value: float | str, admitted: bool) -> None:
        """Count one more."""
        label = str(value) if self.edges is None else self.labels[bisect_right(self.edges, float(value))]
        self.drawn[label] += 1
        self.admitted[label] += admitted

    def rows(self) -> list[Row]:
        """Every value, also one that was never drawn."""
        return [Row(label, self.drawn[label], self.admitted[label], self._scarce(label)) for label in self.labels]

    def _scarce(self, label: str) -> bool:
        """Fisher's exact test of this value against the others, one-sided."""
        attempts, episodes = self.drawn.total(), self.admitted.total()
        if self.admitted[label] * attempts >= self.drawn[label] * episodes:
            return False
        return _at_most(self.admitted[label], self.drawn[label], episodes, attempts) < CHANCE


class Survivors:
    """The counts of all of a task's axes."""

    def __init__(self, task: Task) -> None:
        self.declared = [_count(name, axis) for name, axis in task.axes.named().items()]
        self.scatter = [
            _binned(f"{name}.{field}", task.variation.reason, -most, most)
            for name in task.objects
            for field, most in zip(("x", "y", "yaw"), task.spread(name), strict=True)
            if most
        ]
        self._counts: Mapping[str, Count] = {count.name: count for count in (*self.declared, *self.scatter)}

    def add(self, attempt: Attempt) -> None:
        """Count one more."""
        for name in attempt.draws.keys() & self._counts.keys():
            self._counts[name].add(attempt.draws[name], attempt.passed)


def _count(name: str, axis: Axis) -> Count:
    if isinstance(axis, Wording | Kinds | Layouts):
        return Count(name, axis.reason, list(dict.fromkeys(axis.choices)))
    assert isinstance(axis, Numbers)
    steps = axis.steps or (OBJECT_STEPS if "." in name else None)
    values = sorted(set(axis.choices or np.linspace(*axis.ends, steps or MOST_VALUES + 1).tolist()))
    if name == "distractors":
        # Where there is no room, there are fewer than were drawn.
        values = list(range(int(axis.ends[1]) + 1))
    elif len(values) > MOST_VALUES:
        return _binned(name, axis.reason, *axis.ends)
    between = np.add(values[1:], values[:-1]) / 2
    return Count(name, axis.reason, [f"{round(value, 9) + 0:.4g}" for value in values], between.tolist())


def _binned(name: str, reason: str, least: float, most: float) -> Count:
    edges = (np.linspace(least, most, BINS + 1).round(9) + 0).tolist()
    labels = [f"{a:.3g} to {b:.3g}".replace("-", "\u2212") for a, b in pairwise(edges)]
    return Count(name, reason, labels, edges[1:-1])


def _at_most(admitted: int, drawn: int, episodes: int, attempts: int) -> float:
    """The chance that no more than `admitted` of the episodes are among `drawn` attempts taken at random."""

    def log_choose(n: int, k: Array | int) -> Floats:
        return gammaln(n + 1) - gammaln(np.add(k, 1)) - gammaln(np.subtract(n + 1, k))

    k = np.arange(max(0, drawn + episodes - attempts), admitted + 1)
    logs = log_choose(episodes, k) + log_choose(attempts - episodes, drawn - k) - log_choose(attempts, drawn)
    return float(np.exp(logs).sum())

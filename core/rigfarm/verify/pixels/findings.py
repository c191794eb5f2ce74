"""What the checks say."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from rigfarm.model import Array, Data, Failure

Verdict = Literal["pass", "fail", "abstain"]


class Finding(Data):
    """One way in which a video contradicts its Rollout."""

    cause: str
    camera: str
    first: int
    last: int
    """Steps, both included."""
    detail: str

    @property
    def failure(self) -> Failure:
        """The same, as an attempt records it."""
        steps = f"step {self.first}" if self.first == self.last else f"steps {self.first} to {self.last}"
        return Failure(cause=self.cause, detail=f"{self.camera}, {steps}: {self.detail}")


class Inspection(Data):
    """What was found in one episode's videos."""

    findings: tuple[Finding, ...] = ()
    doubt: Failure | None = None
    """Why nothing could be told."""

    @property
    def verdict(self) -> Verdict:
        """Only `pass` admits."""
        return "fail" if self.findings else "abstain" if self.doubt else "pass"

    @property
    def failures(self) -> list[Failure]:
        """Empty only for `pass`."""
        return [finding.failure for finding in self.findings] or ([self.doubt] if self.doubt else [])


def spells(flags: Array, least: int, gap: int = 1) -> Iterator[tuple[int, int]]:
    """The first and last index of each group of at least `least` flags, with at most `gap` others between any two."""
    raised = np.flatnonzero(flags)
    for group in np.split(raised, np.flatnonzero(np.diff(raised) > gap + 1) + 1):
        if len(group) >= least:
            yield int(group[0]), int(group[-1])


def with_neighbours(values: Array) -> Array:
    """3 x samples x ...: each sample's values, and those of the one before and the one after."""
    return np.asarray(values[(np.arange(len(values)) + np.array([[-1], [0], [1]])).clip(0, len(values) - 1)])

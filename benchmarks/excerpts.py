"""A few steps of a rollout as a rollout of their own, for renderers that take seconds over each picture."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from rigfarm.model import Array, Rollout, Trace


@dataclass(frozen=True, kw_only=True)
class _Excerpt(Rollout):
    shown: dict[str, Array]

    @property
    def signals(self) -> dict[str, Array]:
        """A display remembers the steps that were left out."""
        return self.shown


def excerpt(rollout: Rollout, steps: Sequence[int]) -> Rollout:
    """The steps must rise."""
    rows, trace = np.asarray(steps), rollout.trace
    contacts = trace.contacts[np.isin(trace.contacts["step"], rows)].copy()
    contacts["step"] = np.searchsorted(rows, contacts["step"])
    arrays = {each.name: getattr(trace, each.name)[rows] for each in fields(Trace) if each.name != "contacts"}
    return _Excerpt(
        model=rollout.model,
        state=rollout.state[rows],
        action=rollout.action[rows],
        trace=Trace(contacts=contacts, **arrays),
        shown={name: signal[rows] for name, signal in rollout.signals.items()},
    )

"""The judge. What each predicate means is registered by a module of `predicates`."""

from functools import singledispatch

import numpy as np

from rigfarm.model import Failure, Goal, Rollout
from rigfarm.model.goal.predicate import Predicate
from rigfarm.verify.evidence import Evidence


def judge(goal: Goal, rollout: Rollout) -> list[Failure]:
    """The predicates that do not hold, in the goal's order. Empty means success."""
    evidence = Evidence(rollout, goal)
    if not np.isfinite(rollout.trace.link_poses).all():
        return [Failure(cause="diverged", detail="the simulation gave poses that are not numbers")]
    return [failure for predicate in goal.all if (failure := evaluate(predicate, evidence))]


@singledispatch
def evaluate(predicate: Predicate, evidence: Evidence) -> Failure | None:
    """Why a predicate does not hold, if it does not."""
    raise TypeError(f"{type(predicate).__name__} has no meaning registered")


def unless(holds: object, cause: str, detail: str) -> Failure | None:
    """A failure, unless something holds."""
    return None if holds else Failure(cause=cause, detail=detail)


def called(name: str, part: str | None) -> str:
    """An object or one of its parts, as a failure's detail names it."""
    return f"the {part} of {name}" if part else name

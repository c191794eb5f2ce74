"""Deciding what is admitted, from a Rollout alone. Nothing here imports a simulator or runs a task's code."""

from rigfarm.verify.audits import audit
from rigfarm.verify.predicates import judge

__all__ = ["audit", "judge"]

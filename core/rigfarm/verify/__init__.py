"""Deciding what is admitted, from a Rollout alone. Nothing here imports a simulator or runs a task's code."""

from rigfarm.model.families import import_all
from rigfarm.verify.audits import audit
from rigfarm.verify.judgement import judge

__all__ = ["audit", "judge"]

import_all("rigfarm.verify.predicates")

"""From a task and a seed to a Rollout."""

from rigfarm.simulate.capabilities import require
from rigfarm.simulate.clock import Clock
from rigfarm.simulate.execution import Execution, execute, replay
from rigfarm.simulate.experts import Expert, LocalExpert, SandboxedExpert, expert_for
from rigfarm.simulate.qualification import Qualification, qualify
from rigfarm.simulate.resolution import Resolution, resolve, resolved
from rigfarm.simulate.sandbox import require_sandbox
from rigfarm.simulate.staging import left_out
from rigfarm.simulate.task_folder import load_task

__all__ = [
    "Clock",
    "Execution",
    "Expert",
    "LocalExpert",
    "Qualification",
    "Resolution",
    "SandboxedExpert",
    "execute",
    "expert_for",
    "left_out",
    "load_task",
    "qualify",
    "replay",
    "require",
    "require_sandbox",
    "resolve",
    "resolved",
]

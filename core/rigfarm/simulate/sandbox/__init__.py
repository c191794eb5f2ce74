"""The host's side of the sandbox, in which code that came with a task runs. `rigfarm.expert.guest` is the inside."""

from rigfarm.simulate.sandbox.choice import DESCRIPTIONS, require_sandbox
from rigfarm.simulate.sandbox.guest import Guest, Stopped

__all__ = ["DESCRIPTIONS", "Guest", "Stopped", "require_sandbox"]

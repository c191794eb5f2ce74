"""Running the text of an `expert.py`, one request at a time."""

import sys
import traceback
from types import ModuleType

from rigfarm.expert.messages import Reply, Snapshot
from rigfarm.expert.requests import Request
from rigfarm.expert.world import Plan, World

FILE_NAME = "expert.py"


class Script:
    """One episode's run of an expert. Whatever the expert's code raises comes back as a reply."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._running: tuple[World, Plan] | None = None

    def reply(self, snapshot: Snapshot) -> Reply:
        """Run up to the next `yield`."""
        try:
            world, plan = self._running = self._running or self._start(snapshot)
            world.snapshot = snapshot
            request = next(plan)
        except StopIteration:
            return Reply()
        except (Exception, SystemExit) as error:
            lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == FILE_NAME]
            where = f"{FILE_NAME}, line {lines[-1]}" if lines else FILE_NAME
            return Reply(error=f"{where}: {type(error).__name__}: {error}")
        if not isinstance(request, Request):
            return Reply(error=f"{FILE_NAME} yielded {request!r:.80}, and not a request such as arm.pick(thing)")
        return Reply(request=request)

    def _start(self, snapshot: Snapshot) -> tuple[World, Plan]:
        # A new module each time, so that no episode leaves anything for the next. Dataclasses look it up by name.
        module = sys.modules["rigfarm_task_expert"] = ModuleType("rigfarm_task_expert")
        exec(compile(self._source, FILE_NAME, "exec"), module.__dict__)
        world = World(snapshot)
        return world, iter(module.solve(world) or ())

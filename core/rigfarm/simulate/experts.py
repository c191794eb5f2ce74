"""Where an expert runs: in the sandbox, unless it was installed with a plugin."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Protocol, Self

from pydantic import ValidationError

from rigfarm.errors import InputError
from rigfarm.expert.guest.terms import Limits
from rigfarm.expert.messages import Reply, Snapshot
from rigfarm.expert.script import FILE_NAME, Script
from rigfarm.model import Task
from rigfarm.registry import Registry
from rigfarm.simulate.sandbox import Guest, Stopped, require_sandbox
from rigfarm.simulate.task_folder import read_code

DENIED = "The sandbox lets code reach no file, network or process, and not sleep."


class Expert(Protocol):
    """One episode's run of an expert."""

    def reply(self, snapshot: Snapshot) -> Reply:
        """The next request."""


class LocalExpert(Script):
    """An expert in this process, with all its rights."""

    printed = ""
    """It prints where this process does."""
    disturbed = False

    def __init__(self, task: Task) -> None:
        super().__init__(task.expert, task.skills)


class SandboxedExpert:
    """An expert in a process of its own, with which only JSON is exchanged. Use it in a `with` statement.

    With `sandbox=False` that process keeps its limits on time and memory, and may reach whatever the user may.
    """

    def __init__(self, task: Task, *, sandbox: bool = True, limits: Limits | None = None) -> None:
        self._guest, self._confined = Guest(require_sandbox() if sandbox else "none", limits), sandbox
        self.disturbed = False
        """Whether it has ended in a way for which the machine may be to blame."""
        self._briefing = [json.dumps({"job": "expert", "source": task.expert, "skills": dict(task.skills)})]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._guest.close()

    @property
    def printed(self) -> str:
        """The end of what it has printed."""
        return self._guest.printed

    def reply(self, snapshot: Snapshot) -> Reply:
        """The next request."""
        briefing, self._briefing = self._briefing, []
        try:
            reply = Reply.model_validate_json(self._guest.ask(*briefing, snapshot.model_dump_json()))
        except Stopped as error:
            self.disturbed = error.doubtful
            return Reply(error=f"{FILE_NAME} {error}", cause=error.cause)
        except ValidationError:
            return Reply(error=f"{FILE_NAME} sent something that is no request")
        if self._confined and re.search(r": (Permission|FileNotFound)Error: ", reply.error or ""):
            return Reply(error=f"{reply.error}. {DENIED}")
        return reply


@contextmanager
def expert_for(task: Task, *, sandbox: bool = True) -> Iterator[LocalExpert | SandboxedExpert]:
    """A task's expert for one episode. Raises `InputError` if it needs a sandbox that this machine does not allow."""
    # Only the text counts, so nothing that a folder holds or is called can win it trust.
    if (task.expert, task.skills) in _installed_code():
        yield LocalExpert(task)
    else:
        with SandboxedExpert(task, sandbox=sandbox) as expert:
            yield expert


@cache
def _installed_code() -> list[tuple[str, dict[str, str]]]:
    found = []
    for folder in Registry().tasks.values():
        with suppress(InputError):
            found.append(read_code(folder))
    return found

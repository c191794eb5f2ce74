"""Where an expert runs: in this process, or in another one behind a pipe."""

import json
import subprocess
import sys
from contextlib import suppress
from typing import Protocol, Self

from pydantic import ValidationError

from rigfarm.expert.messages import Reply, Snapshot
from rigfarm.expert.script import Script
from rigfarm.model import Task

MAX_REPLY_BYTES = 1 << 20


class Expert(Protocol):
    """One episode's run of an expert."""

    def reply(self, snapshot: Snapshot) -> Reply:
        """The next request."""


class LocalExpert(Script):
    """An expert in this process, with all its rights."""

    def __init__(self, task: Task) -> None:
        super().__init__(task.expert)


class PipedExpert:
    """An expert in a process of its own, with which only JSON is exchanged. Use it in a `with` statement."""

    def __init__(self, task: Task) -> None:
        command = [sys.executable, "-P", "-m", "rigfarm.expert"]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._send(json.dumps(task.expert))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        with suppress(BrokenPipeError):
            self._process.communicate()

    def reply(self, snapshot: Snapshot) -> Reply:
        """The next request."""
        assert self._process.stdout
        self._send(snapshot.model_dump_json())
        line = self._process.stdout.readline(MAX_REPLY_BYTES)
        try:
            return Reply.model_validate_json(line)
        except ValidationError:
            return Reply(error="the expert's process " + ("gave no valid reply" if line else "ended without a reply"))

    def _send(self, line: str) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.write(line.encode() + b"\n")
            self._process.stdin.flush()

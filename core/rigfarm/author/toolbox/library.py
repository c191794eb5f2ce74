"""The user's own tools: a file each, which appears whole or not at all."""

import hashlib
import logging
import os
from datetime import date
from pathlib import Path
from typing import Literal

import platformdirs
from pydantic import Field

from rigfarm.errors import InputError, suggest
from rigfarm.model import Data, read_json, validate, write_atomically
from rigfarm.simulate.task_tools import MAX_TOOL_BYTES, is_tool_name

log = logging.getLogger(__name__)

ToolKind = Literal["object", "skill"]


class Origin(Data):
    """Where a tool came from."""

    request: str
    """What it was written for."""
    agent: str
    date: str = Field(default_factory=lambda: date.today().isoformat())


class Tool(Data):
    """A file of the library."""

    version: Literal[1] = 1
    kind: ToolKind
    origin: Origin
    sha256: str
    """Of the source that was admitted."""
    facts: str
    """What its checks found, such as its size."""
    source: str


def digest_of(source: str) -> str:
    """The hash that a tool is kept with."""
    return hashlib.sha256(source.encode()).hexdigest()


class Library:
    """A folder of tools. `RIGFARM_TOOLS` overrides where it is."""

    def __init__(self) -> None:
        self.folder = Path(os.environ.get("RIGFARM_TOOLS") or platformdirs.user_data_path("rigfarm") / "tools")

    def names(self) -> list[str]:
        """Of its files, readable or not."""
        return sorted(path.stem for path in self.folder.glob("*.json") if is_tool_name(path.stem))

    def get(self, name: str) -> Tool | None:
        """None for one that is absent, and with a notice for one that is damaged or was edited."""
        if not (is_tool_name(name) and (path := self._path(name)).is_file()):
            return None
        try:
            tool = validate(Tool, read_json(path, 8 * MAX_TOOL_BYTES), path)
            if digest_of(tool.source) == tool.sha256:
                return tool
            fault = f"{path}: its source has changed since it was admitted."
        except InputError as error:
            fault = str(error)
        log.warning("%s The tool is left out. Add it again, or run: rigfarm tools remove %s", fault, name)
        return None

    def put(self, name: str, tool: Tool) -> None:
        """Keep a tool, in place of any of that name."""
        write_atomically(self._path(name), tool.model_dump_json(indent=1))

    def remove(self, name: str) -> None:
        """Tasks that use it keep their copies."""
        if name not in self.names():
            raise InputError(f'{self.folder} has no tool "{name}". {suggest(name, self.names())}')
        self._path(name).unlink()

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.json"

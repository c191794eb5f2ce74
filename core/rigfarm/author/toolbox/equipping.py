"""Giving a task's folder its own copies of the tools that it names, so that it stands alone."""

from contextlib import suppress
from pathlib import Path

from rigfarm.author.toolbox.building import BuilderFailed, build
from rigfarm.author.toolbox.conformance import shape_faults
from rigfarm.author.toolbox.library import Library, ToolKind
from rigfarm.errors import InputError
from rigfarm.model import read_text, read_yaml, write_atomically
from rigfarm.model.objects.blueprints import Blueprint
from rigfarm.simulate.task_folder import MAX_EXPERT_BYTES
from rigfarm.simulate.task_tools import (
    MAX_TOOL_BYTES,
    STOCK,
    Stock,
    Wish,
    granted,
    imported_tools,
    is_tool_name,
    read_stock,
    tool_path,
)


class Equipping:
    """One pass over a folder. What neither it nor the library has is left for loading to refuse."""

    def __init__(self, folder: Path, library: Library, *, sandbox: bool, renew: bool) -> None:
        self._folder, self._library, self._sandbox, self._renew = folder, library, sandbox, renew
        self._old, self._blueprints = Stock(), dict[str, Blueprint]()
        with suppress(InputError):
            self._old = read_stock(folder)
        self.names: list[str] = []

    def objects(self) -> None:
        """Copy the builders that `task.yaml` names, and run those whose source or arguments are new."""
        if (path := self._folder / "task.yaml").exists():
            granted(read_yaml(path), path, self._grant)
            if self._blueprints or (self._folder / STOCK).exists():
                self._write(self._folder / STOCK, Stock(blueprints=self._blueprints).model_dump_json())

    def skills(self) -> None:
        """Copy the skills that `expert.py` imports, and those that they import."""
        if (path := self._folder / "expert.py").exists():
            self._follow(read_text(path, MAX_EXPERT_BYTES), path)

    def _follow(self, source: str, origin: Path) -> None:
        for name in imported_tools(source, origin):
            if name not in self.names and (skill := self._copy(name, "skill")):
                self._follow(skill, tool_path(self._folder, name))

    def _grant(self, wish: Wish) -> Blueprint | None:
        if (source := self._copy(wish.tool, "object")) is None:
            return None
        key, where = wish.key(source), f"{self._folder / 'task.yaml'}: {wish.field}"
        if not (blueprint := self._blueprints.get(key) or self._old.blueprints.get(key)):
            try:
                blueprint = build(wish.tool, source, wish.arguments, sandbox=self._sandbox)
            except BuilderFailed as error:
                raise InputError(f"{where}: {error}") from error
            if faults := shape_faults(blueprint):
                raise InputError(f"{where}: with these values the {wish.tool} is no real thing. {' '.join(faults)}")
        self._blueprints[key] = blueprint
        return blueprint

    def _copy(self, name: str, kind: ToolKind) -> str | None:
        if not is_tool_name(name):
            return None
        path = tool_path(self._folder, name)
        if (self._renew or not path.exists()) and (tool := self._library.get(name)) and tool.kind == kind:
            self._write(path, tool.source)
        if not path.exists():
            return None
        self.names += [name] * (name not in self.names)
        return read_text(path, MAX_TOOL_BYTES)

    @staticmethod
    def _write(path: Path, text: str) -> None:
        if not path.is_file() or path.read_bytes() != text.encode():
            write_atomically(path, text)

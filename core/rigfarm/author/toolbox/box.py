"""Searching the tools, and adding to them."""

import ast
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from rigfarm.author.toolbox.building import BuilderFailed, build
from rigfarm.author.toolbox.conformance import resting_faults, shape_faults
from rigfarm.author.toolbox.entries import KINDS, Entry, Kind, built_in, entry_of, facts_of
from rigfarm.author.toolbox.equipping import Equipping
from rigfarm.author.toolbox.library import Library, Origin, Tool, ToolKind, digest_of
from rigfarm.author.toolbox.rehearsal import rehearsal_faults
from rigfarm.author.toolbox.search import ranked
from rigfarm.author.toolbox.sources import builder_faults, function_named, skill_faults
from rigfarm.errors import InputError
from rigfarm.expert import Arm
from rigfarm.expert.messages import tame
from rigfarm.model import Rig
from rigfarm.model.objects.blueprints import Built
from rigfarm.protocols import Simulator
from rigfarm.simulate.task_tools import BUILT_IN, MAX_TOOL_BYTES, is_tool_name, parsed

MOST_PROBLEMS = 8


@dataclass(frozen=True)
class Admission:
    """What became of a tool that was offered."""

    name: str
    kind: ToolKind | None
    problems: tuple[str, ...] = ()
    entry: Entry | None = None

    @property
    def admitted(self) -> bool:
        """Whether it is in the library now."""
        return self.entry is not None

    def __str__(self) -> str:
        if self.entry:
            return f'The {self.kind} "{self.name}" is admitted:\n{self.entry}'
        return "\n- ".join([f'"{tame(self.name, 60)}" is not admitted:', *self.problems])


class _Refused(Exception):
    """Its arguments are the reasons."""


class Toolbox:
    """What is built in, and the user's library."""

    def __init__(self, *, sandbox: bool = True) -> None:
        self.library, self._sandbox = Library(), sandbox

    def own(self) -> list[Entry]:
        """The library's tools."""
        return [entry_of(name, tool) for name in self.library.names() if (tool := self.library.get(name))]

    def entries(self, kinds: Collection[Kind] = KINDS) -> list[Entry]:
        """All of some kinds."""
        own = self.own()
        return [entry for kind in kinds for entry in (*built_in(kind), *own) if entry.kind == kind]

    def search(self, query: str, kinds: Collection[Kind] = KINDS, most: int = 6) -> list[Entry]:
        """The best matches for some words."""
        return ranked(self.entries(kinds), query)[:most]

    def equip(self, folder: Path, *, renew: bool = False) -> list[str]:
        """Copy the tools that a task names into its folder, build its objects, and return the tools' names.

        A copy that is there stays, unless `renew` asks for the library's.
        """
        equipping = Equipping(folder, self.library, sandbox=self._sandbox, renew=renew)
        equipping.objects()
        equipping.skills()
        return equipping.names

    def add(
        self,
        name: str,
        source: str,
        *,
        origin: Origin,
        rig: Rig,
        simulator: Simulator,
        kinds: Collection[Kind] = KINDS,
    ) -> Admission:
        """Keep a tool if it passes our checks and its own test. Only the request that added one may replace it."""
        kind, source = None, source.replace("\r\n", "\n").replace("\r", "\n")
        try:
            self._check_name(name, origin)
            tree = _tree(name, source)
            kind = _kind(name, tree, kinds)
            _refuse(*(builder_faults(tree) if kind == "object" else skill_faults(tree, name)))
            facts = (self._try_builder if kind == "object" else self._try_skill)(name, source, rig, simulator)
        except (_Refused, BuilderFailed) as refusal:
            return Admission(name, kind, refusal.args[:MOST_PROBLEMS])
        tool = Tool(kind=kind, origin=origin, sha256=digest_of(source), facts=facts, source=source)
        self.library.put(name, tool)
        return Admission(name, kind, entry=entry_of(name, tool))

    def _check_name(self, name: str, origin: Origin) -> None:
        if not is_tool_name(name):
            _refuse("A tool's name is up to 40 small letters, digits and _, begins with a letter, and is no keyword.")
        if name in (*BUILT_IN, "build", "test") or hasattr(Arm, name):
            _refuse(f'"{name}" is built in. Use that, or choose another name.')
        if (tool := self.library.get(name)) and tool.origin.request != origin.request:
            _refuse(f"The library has one of that name. Use it, or choose another name:\n{entry_of(name, tool)}")

    def _try_builder(self, name: str, source: str, rig: Rig, simulator: Simulator) -> str:
        blueprint = build(name, source, {}, sandbox=self._sandbox)
        _refuse(*shape_faults(blueprint))
        if build(name, source, {}, sandbox=self._sandbox, test=True) != blueprint:
            _refuse("Two calls of build() gave different objects. Use no clock and no unseeded chance.")
        item = Built(**Built.figures(name, blueprint)).build(name)
        _refuse(*resting_faults(item, rig, simulator))
        return facts_of(item)

    def _try_skill(self, name: str, source: str, rig: Rig, simulator: Simulator) -> str:
        _refuse(*rehearsal_faults(name, source, rig, simulator, self.equip, sandbox=self._sandbox))
        return f"Tried on the rig {rig.name}."


def _refuse(*problems: str) -> None:
    if problems:
        raise _Refused(*problems)


def _tree(name: str, source: str) -> ast.Module:
    if len(source.encode(errors="replace")) > MAX_TOOL_BYTES:
        _refuse(f"A tool's file holds at most {MAX_TOOL_BYTES >> 10} KiB.")
    try:
        return parsed(source, f"{name}.py")
    except InputError as error:
        raise _Refused(str(error)) from error


def _kind(name: str, tree: ast.Module, allowed: Collection[Kind]) -> ToolKind:
    kind: ToolKind = "object" if function_named(tree, "build") else "skill"
    if kind == "skill" and not function_named(tree, name):
        _refuse(f"Define build() for an object, or {name}() for a skill.")
    if kind not in allowed:
        _refuse(f"No {kind} may be added at this stage.")
    return kind

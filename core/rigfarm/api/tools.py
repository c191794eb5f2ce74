"""The user's library of object builders and skills."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from rigfarm.api.arguments import Where, installed, name_or_path
from rigfarm.errors import InputError, RigfarmError

if TYPE_CHECKING:
    from rigfarm.author.toolbox import Entry


@dataclass(frozen=True, kw_only=True)
class ToolInfo:
    """An object, a skill or a predicate."""

    name: str
    kind: str
    text: str
    """How it is written in a task, and what it is."""
    origin: dict[str, str] | None
    """The `request`, `agent` and `date` of one of the user's own."""

    @classmethod
    def of(cls, entry: "Entry") -> Self:
        """From what a search finds."""
        return cls(name=entry.name, kind=entry.kind, text=str(entry), origin=dict(entry.origin or ()) or None)


def list_tools(query: str | None = None) -> tuple[ToolInfo, ...]:
    """The user's own tools; or, with words to search for, the best matches among these and what is built in."""
    from rigfarm.author.toolbox import Toolbox

    return tuple(map(ToolInfo.of, Toolbox().search(query) if query else Toolbox().own()))


def add_tool(file: Where, *, rig: Where, sandbox: bool = True) -> ToolInfo:
    """Check a builder or a skill, and keep it under its file's name. Raises `RigfarmError` with what it failed."""
    from rigfarm.author.toolbox import Origin, Toolbox
    from rigfarm.model import read_text
    from rigfarm.simulate.task_tools import MAX_TOOL_BYTES

    path, registry = Path(file), installed()
    source, the_rig = read_text(path, MAX_TOOL_BYTES), registry.rig(name_or_path(rig))
    simulator, origin = registry.simulators[the_rig.defaults.simulator], Origin(request=path.name, agent="user")
    admission = Toolbox(sandbox=sandbox).add(path.stem, source, origin=origin, rig=the_rig, simulator=simulator)
    if admission.entry is None:
        raise RigfarmError(f"{path}: {admission}")
    return ToolInfo.of(admission.entry)


def remove_tool(name: str) -> None:
    """Take a tool out of the library. Tasks that use it keep their copies."""
    from rigfarm.author.toolbox import Toolbox

    Toolbox().library.remove(name)


def equip_task(task: Where, *, renew: bool = False, sandbox: bool = True) -> tuple[str, ...]:
    """Copy the tools that a task names into its folder, and build its objects. Returns the tools' names.

    A copy that is there stays, unless `renew` asks for the library's.
    """
    from rigfarm.author.toolbox import Toolbox
    from rigfarm.simulate import load_task

    if not (folder := Path(task)).is_dir():
        raise InputError(f"{folder}: no such folder. Give the folder of a task.")
    names = Toolbox(sandbox=sandbox).equip(folder, renew=renew)
    load_task(folder)
    return tuple(names)

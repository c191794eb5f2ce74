"""What the installed plugins offer, by name."""

import logging
import re
from collections.abc import Callable, Iterable
from functools import cache
from importlib import metadata
from itertools import islice
from pathlib import Path
from typing import Any, Generic, TypeVar

import pluggy

from rigfarm import hookspecs
from rigfarm.errors import InputError, suggest
from rigfarm.model import Humanoid, Rig, Robot, without_repeats
from rigfarm.model.assembly import assemble
from rigfarm.model.inheritance import read_rig_file
from rigfarm.protocols import Agent, NamedRobot, Renderer, Respondent, RobotFormat, Simulator, Source

T = TypeVar("T")
log = logging.getLogger(__name__)

DESCRIPTIONS = {".urdf", ".xacro", ".xml", ".mjcf"}
MOST_FILES = 20_000
"""How many entries of a folder are looked through for a description."""


class Shelf(dict[str, T], Generic[T]):
    """One kind of thing by name. An unknown name is an `InputError` that lists the known ones."""

    def __init__(self, noun: str) -> None:
        super().__init__()
        self.noun = noun

    def __missing__(self, name: str) -> T:
        raise InputError(f'no {self.noun} "{name}". {suggest(name, sorted(self))}')


class Registry:
    """The installed plugins, and any that are passed in. A plugin that fails is left out whole, and the rest work."""

    def __init__(self, extra: Iterable[object] = ()) -> None:
        self.robots = Shelf[NamedRobot]("robot")
        self.robot_formats = Shelf[RobotFormat]("robot format")
        self.rigs = Shelf[Path]("rig")
        self.tasks = Shelf[Path]("task")
        self.simulators = Shelf[Simulator]("simulator")
        self.sources = Shelf[Source]("source")
        self.renderers = Shelf[Renderer]("renderer")
        self.agents = Shelf[Agent]("agent")
        self.broken: dict[str, str] = {}
        """Why each plugin that failed to load did so."""
        # Built-ins go first, so that a clash of names is laid at the newcomer's door.
        entries = metadata.entry_points(group="rigfarm")
        for entry in sorted(entries, key=lambda each: (getattr(each.dist, "name", "") != "rigfarm", each.name)):
            self._add(f"{entry.name} ({entry.value})", entry.load)
        for plugin in extra:
            self._add(getattr(plugin, "__name__", type(plugin).__name__), lambda plugin=plugin: plugin)  # type: ignore[misc]

    def _add(self, label: str, load: Callable[[], object]) -> None:
        added: list[tuple[Shelf[Any], str]] = []
        try:
            manager = pluggy.PluginManager("rigfarm")
            manager.add_hookspecs(hookspecs)
            manager.register(load())
            manager.check_pending()
            for kind in ("robots", "rigs", "tasks", "simulators", "sources", "renderers", "agents"):
                offered: list[object] = []
                getattr(manager.hook, f"register_{kind}")(register=offered.append)
                for thing in offered:
                    shelf, name = self._place(kind, thing)
                    if name in shelf:
                        raise ValueError(f'there is a {shelf.noun} called "{name}" already')
                    shelf[name] = thing
                    added.append((shelf, name))
        except Exception as error:
            for shelf, name in added:
                del shelf[name]
            self.broken[label] = f"{type(error).__name__}: {error}"
            log.warning("The plugin %s is broken and was left out. %s", label, self.broken[label])

    def _place(self, kind: str, thing: object) -> tuple[Shelf[Any], str]:
        match kind, thing:
            case "robots", NamedRobot(name=name):
                return self.robots, name
            case "robots", RobotFormat(name=name):
                return self.robot_formats, name
            case "rigs", Path() as path if path.is_file():
                return self.rigs, path.stem
            case "tasks", Path() as path if path.is_dir():
                return self.tasks, path.name
            case "simulators", Simulator(name=name):
                return self.simulators, name
            case "sources", Source(name=name):
                return self.sources, name
            case "renderers", Renderer(name=name):
                return self.renderers, name
            case "agents", Agent(name=name):
                return self.agents, name
        raise TypeError(f"register_{kind} was given {thing!r}, which is not what rigfarm.hookspecs asks for")

    def agent(self, choice: str, folder: Path) -> Respondent:
        """The agent that `NAME` or `NAME:KEY=VALUE,KEY=VALUE` asks for, checked. It may keep files in `folder`."""
        name, _, rest = choice.partition(":")
        agent = self.agents[name]
        pairs = [each.partition("=") for each in re.split(r",(?=\s*\w+=)", rest) if each]
        if not all(equals for _, equals, _ in pairs):
            # What was given is not repeated, as it may be a key.
            raise InputError(f"--agent: expected {name}, or {name}:KEY=VALUE,KEY=VALUE.")
        return agent.connect(without_repeats("--agent", [(key.strip(), value) for key, _, value in pairs]), folder)

    def robot(self, name: str, folder: Path = Path()) -> Robot | Humanoid:
        """A robot by its name, or by the path of its description from `folder`."""
        if name in self.robots:
            return self.robots[name].load()
        path = self.robot_path(name, folder)
        for reader in self.robot_formats.values():
            if reader.reads(path):
                return reader.read(path)
        raise InputError(f"{path}: not a robot description. Formats: {', '.join(sorted(self.robot_formats))}.")

    def robot_path(self, name: str, folder: Path = Path()) -> Path:
        """The description at a path from `folder`. A folder will do if it holds just one."""
        path = _existing(folder / Path(name.replace("\\", "/")).expanduser(), name, self.robots)
        if not path.is_dir():
            return path
        files = sorted(each for each in islice(path.rglob("*"), MOST_FILES) if each.suffix.lower() in DESCRIPTIONS)
        found = [each for each in files if any(reader.reads(each) for reader in self.robot_formats.values())]
        if len(found) != 1:
            choices = ", ".join(each.relative_to(path).as_posix() for each in found[:20])
            raise InputError(f"{path}: " + (f"name one of {choices}." if found else "it holds no robot description."))
        return found[0]

    def rig_path(self, name: str | Path) -> Path:
        """The file of a rig that is given by name or by path."""
        return (
            self.rigs[name] if isinstance(name, str) and name in self.rigs else _existing(Path(name), name, self.rigs)
        )

    def rig(self, name: str | Path) -> Rig:
        """A rig by its name or by the path of its file."""
        path = self.rig_path(name)
        return assemble(read_rig_file(path, self.rigs, self.robots), path, cache(self.robot))

    def task_path(self, name: str | Path) -> Path:
        """The folder of a task that is given by name or by path."""
        if isinstance(name, str) and name in self.tasks:
            return self.tasks[name]
        path = _existing(Path(name), name, self.tasks)
        return path.parent if path.name == "task.yaml" else path


def _existing(path: Path, given: str | Path, shelf: Shelf[Any]) -> Path:
    if not path.exists():
        raise InputError(f'no {shelf.noun} "{given}", and no such path. {suggest(str(given), sorted(shelf))}')
    return path

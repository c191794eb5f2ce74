"""Running the text of an `expert.py`, one request at a time."""

import linecache
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

from pydantic import ValidationError

from rigfarm.errors import suggest
from rigfarm.expert.messages import Reply, Snapshot, tame
from rigfarm.expert.requests import Request
from rigfarm.expert.world import Plan, World

FILE_NAME = "expert.py"
TOOLS = "tools"
"""The folder of a task that holds its tools, and the package that an expert imports skills from."""


class Script:
    """One episode's run of an expert. Whatever the expert's code raises comes back as a reply, but lack of memory."""

    def __init__(self, source: str, skills: Mapping[str, str]) -> None:
        self._source, self._skills = source, _Skills(skills)
        self._running: tuple[World, Plan] | None = None

    def reply(self, snapshot: Snapshot) -> Reply:
        """Run up to the next `yield`."""
        try:
            with self._skills.importable():
                world, plan = self._running = self._running or self._start(snapshot)
                world.snapshot = snapshot
                request = next(plan)
        except StopIteration:
            return Reply()
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            return Reply(error=explain(error, FILE_NAME))
        if isinstance(request, Iterator):
            return Reply(error=f"{FILE_NAME} yielded a whole plan: write `yield from` before the call of a skill")
        if not isinstance(request, Request):
            return Reply(error=tame(f"{FILE_NAME} yielded {request!r:.80}, and not a request such as arm.pick(thing)"))
        return Reply(request=request)

    def _start(self, snapshot: Snapshot) -> tuple[World, Plan]:
        world = World(snapshot)
        return world, iter(module_of(self._source, FILE_NAME).solve(world) or ())


def module_of(source: str, file_name: str) -> ModuleType:
    """Run a file's text in a new module, so that no episode leaves anything for the next."""
    # Dataclasses look their module up by name.
    module = sys.modules["rigfarm_task_code"] = ModuleType("rigfarm_task_code")
    _run(source, file_name, module)
    return module


def explain(error: BaseException, file_name: str) -> str:
    """The error, with the last line of the task's own code that led to it."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename == FILE_NAME or frame.filename.startswith(f"{TOOLS}/")]
    where = f"{own[-1].filename}, line {own[-1].lineno}" if own else file_name
    words = str(error) or (own[-1].line if own else "")
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        field = ".".join(map(str, (error.title.lower(), *first["loc"])))
        given = f" (got {first['input']!r:.60})" if first["loc"] else ""
        return tame(f"{where}: {field}: {first['msg'].removeprefix('Value error, ')}{given}")
    return tame(f"{where}: {type(error).__name__}: {words}")


def _run(source: str, file_name: str, module: ModuleType) -> None:
    linecache.cache[file_name] = (len(source), None, source.splitlines(keepends=True), file_name)
    exec(compile(source, file_name, "exec"), module.__dict__)


class _Skills(MetaPathFinder, Loader):
    """The package `tools`, made from text."""

    def __init__(self, sources: Mapping[str, str]) -> None:
        self._sources = sources
        self._modules: dict[str, ModuleType] = {}

    @contextmanager
    def importable(self) -> Iterator[None]:
        sys.meta_path.insert(0, self)
        sys.modules.update(self._modules)
        try:
            yield
        finally:
            sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not self]
            for name in self._modules:
                sys.modules.pop(name, None)

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        package, _, skill = name.partition(".")
        if package != TOOLS:
            return None
        if skill and skill not in self._sources:
            raise ModuleNotFoundError(f'the task has no skill "{skill}". {suggest(skill, self._sources)}', name=name)
        return ModuleSpec(name, self, is_package=not skill)

    def exec_module(self, module: ModuleType) -> None:
        self._modules[module.__name__] = module
        if skill := module.__name__.partition(".")[2]:
            _run(self._sources[skill], f"{TOOLS}/{skill}.py", module)

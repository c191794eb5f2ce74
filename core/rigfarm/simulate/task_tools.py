"""The tools that a task's folder carries, read as text and as data."""

import ast
import hashlib
import json
import keyword
import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from rigfarm.errors import InputError, suggest
from rigfarm.expert.script import TOOLS
from rigfarm.model import Data, read_json, read_text, validate
from rigfarm.model.families import kinds_of
from rigfarm.model.objects import ObjectSpec
from rigfarm.model.objects.blueprints import Blueprint, Built

MAX_TOOL_BYTES, MAX_STOCK_BYTES = 1 << 17, 32 << 20
STOCK = f"{TOOLS}/built.json"
BUILT_IN = frozenset(kind.model_fields["kind"].default for kind in kinds_of(ObjectSpec, "kind"))


class Stock(Data):
    """`tools/built.json`: what a task's builders returned, so that loading the task need not run them."""

    version: Literal[1] = 1
    blueprints: Mapping[str, Blueprint] = {}
    """By `Wish.key`."""


@dataclass(frozen=True)
class Wish:
    """An object of `task.yaml` whose kind is a tool's name."""

    field: str
    tool: str
    arguments: Mapping[str, Any]
    """Its keys, but for those that every object has."""

    def key(self, source: str) -> str:
        """A hash of all that its blueprint depends on."""
        return hashlib.sha256(json.dumps([source, self.arguments], sort_keys=True).encode()).hexdigest()[:32]


def tool_path(folder: Path, name: str) -> Path:
    """Where a task keeps its copy of a tool."""
    return folder / TOOLS / f"{name}.py"


def is_tool_name(name: object) -> bool:
    """Whether something could be a tool's name, and so a file's and a module's."""
    return isinstance(name, str) and bool(re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name)) and not keyword.iskeyword(name)


def granted(content: Any, origin: Path, grant: Callable[[Wish], Blueprint | None], field: str = "") -> Any:
    """What was read from `task.yaml`, with each object that `grant` gives a blueprint for in its built form."""
    if not isinstance(content, dict):
        return content
    if not is_tool_name(tool := content.get("kind")) or tool in BUILT_IN:
        return {key: granted(value, origin, grant, f"{field}.{key}".lstrip(".")) for key, value in content.items()}
    common = {key: value for key, value in content.items() if key in ObjectSpec.model_fields}
    arguments = {str(key): value for key, value in content.items() if key != "kind" and key not in common}
    try:
        wish = Wish(field, str(tool), json.loads(json.dumps(arguments, allow_nan=False)))
    except (TypeError, ValueError):
        raise InputError(f"{origin}: {field}: a tool takes only numbers, words and lists of them.") from None
    if (blueprint := grant(wish)) is None:
        return content
    return validate(Built, Built.figures(wish.tool, blueprint) | common, f"{origin}: {field}")


def with_blueprints(content: Any, origin: Path) -> Any:
    """The same, from the folder's stock."""
    folder, stock = origin.parent, cache(lambda: read_stock(origin.parent))

    def from_stock(wish: Wish) -> Blueprint:
        if not (path := tool_path(folder, wish.tool)).is_file():
            kinds = sorted({*BUILT_IN, *(each.stem for each in path.parent.glob("*.py"))} - {"built"})
            way_out = f"If it is in your library, run: {_equip(folder)}"
            raise InputError(f'{origin}: {wish.field}: no kind "{wish.tool}". {suggest(wish.tool, kinds)} {way_out}')
        if blueprint := stock().blueprints.get(wish.key(read_text(path, MAX_TOOL_BYTES))):
            return blueprint
        problem = f"{TOOLS}/{path.name} has not been run with these values, or has changed since"
        raise InputError(f"{origin}: {wish.field}: {problem}. Run: {_equip(folder)}")

    return granted(content, origin, from_stock)


def read_stock(folder: Path) -> Stock:
    """A folder without one has built nothing."""
    if not (path := folder / STOCK).exists():
        return Stock()
    try:
        return validate(Stock, read_json(path, MAX_STOCK_BYTES), path)
    except InputError as error:
        raise InputError(f"{error} To make it again, run: {_equip(folder)}") from error


def _equip(folder: Path) -> str:
    return f"rigfarm tools equip {shlex.quote(str(folder))}"


def parsed(source: str, origin: Path | str) -> ast.Module:
    """Raises `InputError` for what is not Python."""
    try:
        return ast.parse(source)
    except SyntaxError as error:
        line = f"line {error.lineno}: " if error.lineno else ""
        raise InputError(f"{origin}: {line}{error.msg}.") from error
    except (ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"{origin}: cannot be read as Python: {error}.") from error


def imported_tools(source: str, origin: Path | str) -> list[str]:
    """The names that some code imports from the package `tools`."""
    names: list[str] = []
    for node in ast.walk(parsed(source, origin)):
        match node:
            case ast.Import(names=aliases):
                names += [alias.name for alias in aliases]
            case ast.ImportFrom(module=str(module), names=aliases, level=0):
                names += [f"{module}.{alias.name}" for alias in aliases]
    return sorted({name.split(".")[1] for name in names if name.startswith(f"{TOOLS}.")})


def read_skills(folder: Path, expert: str) -> dict[str, str]:
    """The source of the skills that an expert imports, and of those that they import."""
    skills: dict[str, str] = {}
    pending = [(expert, folder / "expert.py")]
    while pending:
        source, origin = pending.pop()
        for name in imported_tools(source, origin):
            if name in skills:
                continue
            if not (path := tool_path(folder, name)).is_file():
                way_out = f"To copy it from your library, run: {_equip(folder)}"
                raise InputError(f"{origin}: it imports {TOOLS}.{name}, and there is no {path}. {way_out}")
            skills[name] = read_text(path, MAX_TOOL_BYTES)
            pending.append((skills[name], path))
    return dict(sorted(skills.items()))

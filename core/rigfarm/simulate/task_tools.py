"""The tools that a task's folder carries, read as text and as data."""

import ast
from pathlib import Path

from rigfarm.errors import InputError
from rigfarm.expert.script import TOOLS
from rigfarm.model import read_text

MAX_TOOL_BYTES = 1 << 17


def parsed(source: str, origin: Path | str) -> ast.Module:
    """Raises `InputError` for what is not Python."""
    try:
        return ast.parse(source)
    except SyntaxError as error:
        raise InputError(f"{origin}: line {error.lineno}: {error.msg}.") from error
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
            if not (path := folder / TOOLS / f"{name}.py").is_file():
                way_out = f"To copy it from your library, run: rigfarm tools equip {folder}"
                raise InputError(f"{origin}: it imports {TOOLS}.{name}, and there is no {path}. {way_out}")
            skills[name] = read_text(path, MAX_TOOL_BYTES)
            pending.append((skills[name], path))
    return dict(sorted(skills.items()))

"""Reading a task's folder. None of its code is run."""

import ast
from collections.abc import Mapping
from pathlib import Path

from rigfarm.errors import InputError, suggest
from rigfarm.model import TABLE, WORLD, Goal, Item, Task, read_text, read_yaml, validate
from rigfarm.model.fittings import DOCK
from rigfarm.model.task import TaskFile
from rigfarm.simulate.meshes import with_meshes
from rigfarm.simulate.task_tools import parsed, read_skills, with_blueprints

MAX_EXPERT_BYTES = 1 << 20


def load_task(folder: Path) -> Task:
    """The content of `task.yaml`, `goal.yaml` and `expert.py`."""
    if not folder.is_dir():
        raise InputError(f"{folder}: a task is a folder that holds task.yaml, goal.yaml and expert.py.")
    file = read_task_file(folder)
    goal = validate(Goal, read_yaml(folder / "goal.yaml"), folder / "goal.yaml")
    items = {name: spec.build(name) for name, spec in file.objects.items()}
    _check_docks(file, items, folder / "task.yaml")
    _check_goal(goal, items, folder / "goal.yaml")
    expert, skills = read_code(folder)
    return Task(**dict(file), name=folder.resolve().name, goal=goal, expert=expert, skills=skills)


def read_task_file(folder: Path) -> TaskFile:
    """`task.yaml`, with the meshes that it names and the objects that its tools have built."""
    path = folder / "task.yaml"
    file = validate(TaskFile, with_meshes(with_blueprints(read_yaml(path), path), path), path)
    for name in {TABLE, WORLD} & set(file.objects):
        raise InputError(f'{path}: objects.{name}: the name "{name}" is taken. Choose another.')
    return file


def read_code(folder: Path) -> tuple[str, dict[str, str]]:
    """The text of `expert.py`, and of the skills that it imports."""
    path = folder / "expert.py"
    expert = read_text(path, MAX_EXPERT_BYTES)
    if not any(_binds_solve(node) for node in ast.walk(parsed(expert, path))):
        raise InputError(f"{path}: it must define `solve(world)`, which yields requests.")
    return expert, read_skills(folder, expert)


def _check_docks(file: TaskFile, items: Mapping[str, Item], path: Path) -> None:
    vacant = [name for name, item in items.items() if DOCK in item.parts and not file.objects[name].docked]
    for name, spec in file.objects.items():
        if spec.docked is None:
            continue
        if spec.docked not in vacant:
            problem = f'"{spec.docked}" is not an object with a vacant dock'
            raise InputError(f"{path}: objects.{name}.docked: {problem}. {suggest(spec.docked, vacant)}")
        vacant.remove(spec.docked)


def _check_goal(goal: Goal, items: Mapping[str, Item], path: Path) -> None:
    for index, predicate in enumerate(goal.all):
        for name in predicate.objects():
            if name not in items:
                raise InputError(f'{path}: all.{index}: no object "{name}". {suggest(name, items)}')
        if objection := predicate.objection(items):
            raise InputError(f"{path}: all.{index}.{objection}.")


def _binds_solve(node: ast.AST) -> bool:
    match node:
        case ast.FunctionDef(name="solve") | ast.Name(id="solve", ctx=ast.Store()):
            return True
        case ast.alias(name=name, asname=asname):
            return (asname or name) in ("solve", "*")
    return False

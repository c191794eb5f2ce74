"""Trying a new skill on a rig, by its own test."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import yaml

from rigfarm.author.toolbox.sources import objects_of
from rigfarm.errors import InputError
from rigfarm.model import Rig, Task, attempt_seed, write_atomically
from rigfarm.protocols import Simulator
from rigfarm.simulate import SandboxedExpert, execute, load_task, resolve
from rigfarm.simulate.task_tools import parsed, tool_path
from rigfarm.verify import audit

LAYOUTS, SPARE = 3, 1
"""The test may fail in one, since a planner may give up on an awkward layout. An audit may fail in none."""
_WITHOUT_THE_SKILL = "import tools.{0} as tool\ntool.{0} = lambda *_, **__: iter(())\nsolve = tool.test\n"


def rehearsal_faults(
    name: str, source: str, rig: Rig, simulator: Simulator, equip: Callable[[Path], object], *, sandbox: bool
) -> list[str]:
    """Run a skill's test among its `OBJECTS`. `equip` brings the other tools that it uses into a folder."""
    try:
        task = _task(name, source, equip)
        models = [resolve(rig, None, task, attempt_seed(0, index)) for index in range(LAYOUTS)]
    except InputError as error:
        return [f"Its test cannot be set up: {error}"]
    with SandboxedExpert(task.but(expert=_WITHOUT_THE_SKILL.format(name)), sandbox=sandbox) as expert:
        if not execute(models[0], simulator, expert).failure:
            return [f"test() passes even if {name}() does nothing. Assert what it changes in the world."]
    faults = []
    for number, model in enumerate(models, 1):
        with SandboxedExpert(task, sandbox=sandbox) as expert:
            execution = execute(model, simulator, expert)
        audits = audit(execution.rollout)
        if failures := [*filter(None, [execution.failure]), *audits]:
            said = " ".join(f"{each.cause}: {each.detail.rstrip('.')}." for each in failures)
            printed = f" It printed: {expert.printed.strip()}" if expert.printed else ""
            faults.append(f"In layout {number} of {LAYOUTS}, {said}{printed}")
        if audits or len(faults) > SPARE:
            return faults
    return []


def _task(name: str, source: str, equip: Callable[[Path], object]) -> Task:
    objects = objects_of(parsed(source, name)) or {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        content = {"version": 1, "instruction": name, "objects": objects}
        # The test is the judge here, but no task is without a goal.
        goal = {"version": 1, "all": [{"type": "at_rest", "object": next(iter(objects))}]}
        write_atomically(tool_path(folder, name), source)
        write_atomically(folder / "expert.py", f"from tools.{name} import test as solve\n")
        try:
            write_atomically(folder / "task.yaml", yaml.safe_dump(content, sort_keys=False))
            write_atomically(folder / "goal.yaml", yaml.safe_dump(goal))
            equip(folder)
            return load_task(folder).but(name=name)
        except (InputError, yaml.YAMLError) as error:
            message = str(error).replace(f"{folder / 'task.yaml'}: objects", "OBJECTS")
            raise InputError(message.replace(f"{folder}/", "")) from error

"""Episodes that several test files look at, each executed once."""

import textwrap
from functools import cache

from rigfarm.registry import Registry
from rigfarm.simulate import LocalExpert, execute, load_task, resolve
from rigfarm.verify import audit, judge

installed = cache(Registry)


def task_named(name, expert=None):
    """A built-in task; `expert` is the body of another `solve(world)`."""
    task = load_task(installed().task_path(name))
    if expert is None:
        return task
    body = textwrap.indent(textwrap.dedent(expert).strip(), "    ")
    return task.but(expert=f"from rigfarm.expert import together\ndef solve(world):\n{body}\n")


def run(task, rig, seed=1, simulator="mujoco"):
    return execute(resolve(rig, None, task, seed), installed().simulators[simulator], LocalExpert(task))


@cache
def executed(name, expert=None, rig="piper-dual", seed=1):
    return run(task_named(name, expert), installed().rig(rig), seed)


def causes(task, execution):
    """Why the farm would reject an execution."""
    rollout = execution.rollout
    failures = [execution.failure] if execution.failure else judge(task.goal, rollout) + audit(rollout)
    return [failure.cause for failure in failures]

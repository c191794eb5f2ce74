"""The share of layouts that each task admits on each rig and simulator, with nothing rendered.

python benchmarks/yields.py --tasks place-block stack-cups --rigs piper-dual --layouts 100
python benchmarks/yields.py --grid --layouts 10      every task on every rig, as one table
"""

import argparse
import os
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import Array, Rig, Rollout, attempt_seed, matrices
from rigfarm.registry import Registry
from rigfarm.simulate import execute, expert_for, load_task, qualify, resolve
from rigfarm.verify import audit, judge

installed = cache(Registry)


@dataclass(frozen=True)
class Result:
    cause: str | None
    cpu_seconds: float
    seconds: float
    tool_speeds: Array
    detail: str


@cache
def rig_named(name: str) -> Rig:
    return installed().rig(name)


def tool_speeds(rollout: Rollout) -> Array:
    rig = rollout.model.rig
    tools = [matrices(rollout.poses(arm.tool.link)[: rollout.steps]) @ arm.tool.pose.matrix for arm in rig.arms]
    return np.linalg.norm(np.diff(np.array(tools)[..., :3, 3], axis=1), axis=-1).ravel() * rig.rate


def attempt(task_name: str, rig_name: str, simulator_name: str, options: argparse.Namespace, index: int) -> Result:
    task, simulator = load_task(installed().task_path(task_name)), installed().simulators[simulator_name]
    model = resolve(rig_named(rig_name), None, task, attempt_seed(options.seed, index))
    began = time.process_time()
    with expert_for(task) as expert:
        execution = execute(model, simulator, expert)
    rollout = execution.rollout
    failures = [execution.failure] if execution.failure else judge(task.goal, rollout) + audit(rollout)
    spent = time.process_time() - began
    cause, detail = (failures[0].cause, failures[0].detail) if failures else (None, "")
    return Result(cause, spent, rollout.steps / model.rig.rate, tool_speeds(rollout), detail)


def refusal(task_name: str, rig_name: str, simulator_name: str) -> str | None:
    """Why `rigfarm run` would not start. This also fills the cache of a hand's grasps."""
    task, simulator = load_task(installed().task_path(task_name)), installed().simulators[simulator_name]
    try:
        refusals = qualify(rig_named(rig_name), None, task, simulator).refusals
    except InputError as error:
        return str(error)
    return f"Cannot {refusals[0].skill} {refusals[0].object}: {refusals[0].detail}" if refusals else None


def cell(results: list[Result]) -> str:
    """The count, and for a poor one the commonest cause."""
    causes = Counter(result.cause for result in results if result.cause)
    count = f"{len(results) - causes.total()}/{len(results)}"
    if causes.total() <= len(results) / 2:
        return count
    cause = causes.most_common(1)[0][0]
    return f"{count}: `{cause}`, as in: {next(result.detail for result in results if result.cause == cause)}"


def row(names: tuple[str, str, str], results: list[Result]) -> str:
    good = [result for result in results if not result.cause]
    causes = Counter(result.cause for result in results if result.cause)
    cells = [*(Path(name).stem for name in names), f"{len(good)}/{len(results)}"]
    cells.append(", ".join(f"{cause} {count}" for cause, count in causes.most_common()) or "none")
    if good:
        cells.append(f"{sum(result.cpu_seconds for result in results) / len(good):.1f}")
        cells.append(f"{np.mean([result.seconds for result in good]):.1f}")
        cells.append(f"{np.quantile(np.concatenate([result.tool_speeds for result in good]), 0.99):.2f}")
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", default=sorted(installed().tasks))
    parser.add_argument("--rigs", nargs="+", default=sorted(installed().rigs))
    parser.add_argument("--sims", nargs="+", default=["mujoco"])
    parser.add_argument("--layouts", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--grid", action="store_true", help="a column for each rig, and only the counts")
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    options = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    figures = ["Rig", "Simulator", "Admitted", "Rejects", "CPU s each", "Episode, s", "Tool m/s, p99"]
    columns = ["Task", *([f"`{Path(name).stem}`" for name in options.rigs] if options.grid else figures)]
    print(f"| {' | '.join(columns)} |\n{'| --- ' * len(columns)}|")
    with ProcessPoolExecutor(options.workers, get_context("spawn")) as pool:
        for task, simulator in product(options.tasks, options.sims):
            cells, count = [], len(options.rigs)
            refusals = list(pool.map(refusal, [task] * count, options.rigs, [simulator] * count))
            for rig, refused in zip(options.rigs, refusals, strict=True):
                names = (task, rig, simulator)
                results = [] if refused else list(pool.map(partial(attempt, *names, options), range(options.layouts)))
                cells.append(refused or cell(results))
                if not options.grid:
                    print(f"| {' | '.join(names)} | {refused} |" if refused else row(names, results), flush=True)
            if options.grid:
                print(f"| `{task}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

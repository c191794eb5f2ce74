"""The share of layouts that each task admits on each rig and simulator, with nothing rendered.

python benchmarks/yields.py --tasks place-block stack-cups --rigs piper-dual --layouts 100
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

from rigfarm.model import Array, Rig, Rollout, attempt_seed, matrices
from rigfarm.registry import Registry
from rigfarm.simulate import LocalExpert, execute, load_task, replay, resolve
from rigfarm.verify import audit, judge

installed = cache(Registry)


@dataclass(frozen=True)
class Result:
    cause: str | None
    cpu_seconds: float
    seconds: float
    tool_speeds: Array
    repeats: bool | None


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
    execution = execute(model, simulator, LocalExpert(task))
    rollout = execution.rollout
    failures = [execution.failure] if execution.failure else judge(task.goal, rollout) + audit(rollout)
    spent = time.process_time() - began
    repeats = None
    if options.replay and not failures:
        repeats = not judge(task.goal, replay(model, simulator, rollout.action))
    cause = failures[0].cause if failures else None
    return Result(cause, spent, rollout.steps / model.rig.rate, tool_speeds(rollout), repeats)


def row(names: tuple[str, str, str], results: list[Result]) -> str:
    good = [result for result in results if not result.cause]
    causes = Counter(result.cause for result in results if result.cause)
    cells = [*(Path(name).stem for name in names), f"{len(good)}/{len(results)}"]
    cells.append(", ".join(f"{cause} {count}" for cause, count in causes.most_common()) or "none")
    if good:
        cells.append(f"{sum(result.cpu_seconds for result in results) / len(good):.1f}")
        cells.append(f"{np.mean([result.seconds for result in good]):.1f}")
        cells.append(f"{np.quantile(np.concatenate([result.tool_speeds for result in good]), 0.99):.2f}")
        cells += [f"{sum(bool(result.repeats) for result in good)} repeat"] if good[0].repeats is not None else []
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", default=sorted(installed().tasks))
    parser.add_argument("--rigs", nargs="+", default=["piper-dual"])
    parser.add_argument("--sims", nargs="+", default=["mujoco"])
    parser.add_argument("--layouts", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--replay", action="store_true", help="also replay each admitted episode open loop")
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    options = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    print(
        "| Task | Rig | Simulator | Admitted | Rejects | CPU s each | Episode, s | Tool m/s, p99 |\n"
        + "| --- " * 8
        + "|"
    )
    with ProcessPoolExecutor(options.workers, get_context("spawn")) as pool:
        for names in product(options.tasks, options.rigs, options.sims):
            print(row(names, list(pool.map(partial(attempt, *names, options), range(options.layouts)))), flush=True)


if __name__ == "__main__":
    main()

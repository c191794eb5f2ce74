"""Whether labels are true: a farm's LeRobot actions, replayed open loop in Gymnasium from the same layouts.

python benchmarks/labels.py --episodes 40
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import gymnasium
import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq

from rigfarm import api

VARIANTS = {
    "as-it-is": "",
    "degrees-inverted": "channels: {angles: deg, gripper: {closed: 1, open: 0}}",
    "end-effector": "channels: {action: end_effector}",
    "lag": "servos: {delay: 0.1667}",
}


def row(variant: str, options: argparse.Namespace, folder: Path) -> str:
    rig, farm = folder / f"{variant}.yaml", folder / variant
    rig.write_text(f"version: 1\nextends: {options.rig}\n{VARIANTS[variant]}\n")
    made = api.run(
        options.task, rig=rig, out=farm, n=options.episodes, sim=options.sim, renderer="none", workers=options.workers
    )
    table = pq.read_table(farm / "lerobot" / "data")
    env = gymnasium.make("rigfarm.envs.gymnasium:Rigfarm-v0", farm=farm, sim=options.replay_sim, end_on_success=False)
    causes, gap = Counter[str](), 0.0
    for episode in range(made.admitted):
        observation, _ = env.reset(options={"episode": episode})
        for frame in table.filter(pc.field("episode_index") == episode).to_pylist():
            gap = max(gap, np.abs(observation["observation.state"] - np.float32(frame["observation.state"])).max())
            observation, *_ = env.step(np.float32(frame["action"]))
        causes.update(failure.partition(":")[0] for failure in env.unwrapped.finish()["failures"][:1])
    failures = ", ".join(f"{cause} {count}" for cause, count in causes.most_common()) or "none"
    good = made.admitted - causes.total()
    return f"| {variant} | {made.admitted}/{made.attempts} | {good}/{made.admitted} | {failures} | {gap:.1g} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", default="place-block")
    parser.add_argument("--rig", default="piper-dual", help="a name, or an absolute path")
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--episodes", type=int, default=40)
    parser.add_argument("--sim", help="the farm's simulator")
    parser.add_argument("--replay-sim", help="the environment's simulator, if not the farm's")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    print("| Variant | Admitted | Replays that succeed | Failures | Largest gap in state |\n" + "| --- " * 5 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for variant in options.variants:
            print(row(variant, options, Path(folder)), flush=True)


if __name__ == "__main__":
    main()

"""Train a policy on the same rollouts under two looks, and score each on unseen layouts under five conditions.

    python examples/policy/ablation.py OUT [--episodes 300] [--steps 12000] [--layouts 50] [--looks plain random]

Farms, policies and scores stay in OUT, so the same command goes on where it stopped.
"""

import argparse
import json
import re
import sys
from collections import Counter
from pathlib import Path

import network
from scipy.stats import binomtest
from scoring import score
from training import train

from rigfarm import api
from rigfarm.errors import RigfarmError

SIZE = (96, 72)
CONDITIONS = {
    "The training look": {},
    "Images blanked": {"blank": True},
    "Another renderer": {"renderer": "mujoco"},
    "Red cloth, blue light": {"look": "red checked tablecloth, blue light"},
    "Green cloth, blue light": {"look": "green checked tablecloth, blue light"},
}


def farm_of(look: str, options: argparse.Namespace) -> Path:
    """The first look's farm is simulated, and any other draws its rollouts again."""
    out, first = options.out / look, options.out / options.looks[0]
    shared = {"out": out, "n": options.episodes, "look": look, "size": SIZE, "workers": options.workers}
    result = api.run(options.task, rig=options.rig, **shared) if out == first else api.render(first, **shared)
    print(f"{look}: {result.admitted} episodes of {result.attempts} attempts", flush=True)
    if not result.admitted:
        raise RigfarmError(result.shortfall)
    return out


def cells_of(farm: Path, options: argparse.Namespace) -> list[str]:
    """One policy's row of the table."""
    saved, cells = farm.with_name(f"{farm.name}-{options.episodes}-{options.steps}.pt"), []
    if not saved.is_file():
        train(farm / "lerobot", saved, options.steps)
    policy, record = network.load(saved)
    print(f"{farm.name}: trained in {record['wall_seconds']:.0f} s, {record['cpu_seconds']:.0f} of CPU", flush=True)
    for name, setting in CONDITIONS.items():
        kept = saved.with_suffix(f".{options.layouts}-{'-'.join(re.findall('[a-z]+', name.lower()))}.json")
        if not kept.is_file():
            kept.write_text(json.dumps(score(policy, farm, options.layouts, **setting)))
        failures = json.loads(kept.read_text())
        cells.append(cell(sum(not each for each in failures), len(failures)))
        causes = Counter(each[0].partition(":")[0] for each in failures if each)
        print(f"{farm.name}, {name}: {cells[-1]} {dict(causes)}", flush=True)
    return cells


def cell(successes: int, trials: int) -> str:
    """With Wilson's 95% interval."""
    low, high = binomtest(successes, trials).proportion_ci(method="wilson")
    return f"{successes}/{trials} ({low:.0%} to {high:.0%})"


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--task", default="place-block")
    parser.add_argument("--rig", default="piper-dual")
    parser.add_argument("--looks", nargs="+", default=["plain", "random"])
    parser.add_argument("--episodes", type=positive, default=300)
    parser.add_argument("--steps", type=positive, default=12000)
    parser.add_argument("--layouts", type=positive, default=50)
    parser.add_argument("--workers", type=positive)
    options = parser.parse_args()
    try:
        rows = [[f"`{look}`", *cells_of(farm_of(look, options), options)] for look in options.looks]
    except (RigfarmError, ValueError) as error:
        sys.exit(str(error))
    for row in (["Trained under", *CONDITIONS], ["---"] * (1 + len(CONDITIONS)), *rows):
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()

"""How farms of a task from a human video went: yield, whose way was taken, and how smoothly.

python benchmarks/retargeting.py FARM... [--layouts 30]
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import numpy as np

from rigfarm.model import Rollout, matrices


def peaks(rollout: Rollout) -> list[float]:
    """The tools' highest speed and acceleration, as measured in physics."""
    tools = [matrices(rollout.poses(arm.tool.link)) @ arm.tool.pose.matrix for arm in rollout.model.rig.arms]
    places, rate = np.array(tools)[..., :3, 3], rollout.model.rig.rate
    return [float(np.linalg.norm(np.diff(places, order, axis=1), axis=2).max() * rate**order) for order in (1, 2)]


def report(farm: Path, layouts: int) -> str:
    """A row of the table, for the farm's first attempts."""
    attempts = sorted(map(json.loads, (farm / "attempts.jsonl").read_text().splitlines()), key=lambda it: it["index"])
    attempts = attempts[:layouts]
    passed = [each for each in attempts if each["verdict"] == "pass"]
    phases = [phase for each in passed for phase in each["imitated"]]
    kept = Counter(phase["name"] for phase in phases if phase["origin"] == "demonstrated")
    shares = [f"{name} {kept[name]}/{count}" for name, count in Counter(phase["name"] for phase in phases).items()]
    folders = (farm / f"episodes/{each['episode']:06d}" for each in passed)
    speed, acceleration = np.max([[0, 0], *(peaks(Rollout.load(path)) for path in folders)], axis=0)
    cells = [
        farm.name,
        f"{len(passed)}/{len(attempts)}",
        ", ".join(sorted({phase["arm"] for phase in phases})),
        ", ".join(shares),
        f"{speed:.2f} m/s, {acceleration:.1f} m/s²",
        ", ".join(f"{cause} {count}" for cause, count in Counter(it["cause"] for it in attempts).items() if cause),
    ]
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("farms", nargs="+", type=Path)
    parser.add_argument("--layouts", type=int, default=30)
    arguments = parser.parse_args()
    print("| Farm | Admitted | Arms | As demonstrated | Peaks | Rejected |\n|" + " --- |" * 6)
    for folder in arguments.farms:
        print(report(folder, arguments.layouts))

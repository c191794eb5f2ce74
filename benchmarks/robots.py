"""How near the built-in PiPER's flange is to where a real one's controller logged it.

python benchmarks/robots.py --log STATES.jsonl...
"""

import argparse
import json
from pathlib import Path

import numpy as np

from rigfarm.model import Floats, Robot, forward_kinematics, matrices
from rigfarm.registry import Registry


def flange_errors(robot: Robot, log: Path) -> tuple[Floats, Floats]:
    """Metres and radians between our flange and the controller's, for each state."""
    states = [json.loads(line) for line in log.read_text().splitlines()]
    angles = [dict(zip(robot.joints, state["joint_positions"], strict=True)) for state in states]
    ours = np.array([forward_kinematics(robot.links, each)[robot.flange] for each in angles])
    theirs = matrices(np.array([state["ee_pose_quaternion"] for state in states])[:, [0, 1, 2, 6, 3, 4, 5]])
    cosines = (np.einsum("nij,nij->n", ours[:, :3, :3], theirs[:, :3, :3]) - 1) / 2
    return np.linalg.norm(ours[:, :3, 3] - theirs[:, :3, 3], axis=1), np.arccos(cosines.clip(-1, 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--log", type=Path, nargs="+", required=True, help="RoboChallenge state files")
    options = parser.parse_args()
    piper = Registry().robots["piper"].load()
    print("| Log | States | Flange, median mm | Largest mm | Largest degrees |\n" + "| --- " * 5 + "|")
    for log in options.log:
        metres, radians = flange_errors(piper, log)
        cells = np.median(metres) * 1000, metres.max() * 1000, np.degrees(radians.max())
        print(f"| {log.stem} | {len(metres)} | {' | '.join(f'{cell:.3f}' for cell in cells)} |")


if __name__ == "__main__":
    main()

"""How near the built-in PiPER is to the real one: its flange against a log, and its shapes against the maker's.

python benchmarks/robots.py --meshes ../shared/robots/piper \
    --log ../shared/recordings/robochallenge_dual_piper/episode_001533/states/right_states.jsonl
"""

import argparse
import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from rigfarm.model import Array, Camera, Floats, Robot, forward_kinematics, look_at, matrices
from rigfarm.optics import Shapes
from rigfarm.protocols import Skinned
from rigfarm.registry import Registry

CAMERA = Camera(
    width=640, height=480, K=((600, 0, 319.5), (0, 600, 239.5), (0, 0, 1)), parent_from_camera=np.eye(4).tolist()
)
SIDES = {"front": (1, 0, 0.1), "back": (-1, 0, 0.1), "left": (0, 1, 0.1), "right": (0, -1, 0.1), "above": (0.1, 0, 1)}
POSES = {"folded": (0, 0, 0, 0, 0, 0), "home": (0, 0.9, -0.85, 0, 1, 0), "reaching": (0.6, 1.9, -1.7, 0.8, 0.6, 1)}


def flange_errors(robot: Robot, log: Path) -> tuple[Floats, Floats]:
    """Metres and radians between our flange and the controller's, for each state."""
    states = [json.loads(line) for line in log.read_text().splitlines()]
    angles = [dict(zip(robot.joints, state["joint_positions"], strict=True)) for state in states]
    ours = np.array([forward_kinematics(robot.links, each)[robot.flange] for each in angles])
    theirs = matrices(np.array([state["ee_pose_quaternion"] for state in states])[:, [0, 1, 2, 6, 3, 4, 5]])
    cosines = (np.einsum("nij,nij->n", ours[:, :3, :3], theirs[:, :3, :3]) - 1) / 2
    return np.linalg.norm(ours[:, :3, 3] - theirs[:, :3, 3], axis=1), np.arccos(cosines.clip(-1, 1))


def silhouettes(robot: Robot) -> Array:
    """Masks by pose and side, with the gripper half open."""
    shapes, masks = Shapes(robot.links), []
    for pose in POSES.values():
        positions = dict(zip(robot.joints, pose, strict=True)) | {robot.gripper.joint: robot.gripper.position(0.05)}
        world_from = forward_kinematics(robot.links, positions)
        poses = np.array([world_from[link.name] for link in robot.links])
        centre = (poses[:, :3, 3].min(axis=0) + poses[:, :3, 3].max(axis=0)) / 2
        masks.append([shapes.draw(poses, CAMERA, look_at(centre + side, centre))[1] >= 0 for side in SIDES.values()])
    return np.array(masks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--meshes", type=Path, required=True, help="a copy of the maker's repository")
    parser.add_argument("--log", type=Path, nargs="+", required=True, help="RoboChallenge state files")
    options = parser.parse_args()
    piper = Registry().robots["piper"]
    assert isinstance(piper, Skinned)
    with TemporaryDirectory() as cache:
        os.environ["RIGFARM_CACHE"] = cache
        own = piper.load()
        piper.fetch_meshes(options.meshes)
        ours, theirs = silhouettes(own), silhouettes(piper.load())
    print("| Log | States | Flange, median mm | Largest mm | Largest degrees |\n" + "| --- " * 5 + "|")
    for log in options.log:
        metres, radians = flange_errors(own, log)
        cells = np.median(metres) * 1000, metres.max() * 1000, np.degrees(radians.max())
        print(f"| {log.stem} | {len(metres)} | {' | '.join(f'{cell:.3f}' for cell in cells)} |")
    print(f"\n| Silhouette IoU | {' | '.join(SIDES)} |\n" + "| --- " * (len(SIDES) + 1) + "|")
    for pose, row in zip(POSES, (ours & theirs).sum(axis=(2, 3)) / (ours | theirs).sum(axis=(2, 3)), strict=True):
        print(f"| {pose} | {' | '.join(f'{iou:.3f}' for iou in row)} |")


if __name__ == "__main__":
    main()

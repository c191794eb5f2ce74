"""How far each simulator's links are from Pinocchio's, over random poses within the joints' limits.

python benchmarks/engines.py --rigs piper-dual --poses 1000
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from rigfarm.model import Arm, EpisodeModel, Rig, joints_of, matrices
from rigfarm.motion.kinematics import kinematics_of
from rigfarm.protocols import Simulator
from rigfarm.registry import Registry


def posed(arm: Arm, rig: Rig, random: np.random.Generator) -> Arm:
    joints = joints_of(rig.links)

    def anywhere(names: tuple[str, ...]) -> list[float]:
        return [random.uniform(joints[name].lower, joints[name].upper) for name in names]

    if arm.gripper and arm.grip:
        arm = arm.but(grip=arm.grip.but(opening=random.uniform(0.01, 1) * arm.gripper.max_width))
    return arm.but(home=anywhere(arm.joints), relaxed=anywhere(arm.hand.joints if arm.hand else ()))


def worst_gaps(rig: Rig, simulator: Simulator, poses: int) -> tuple[float, float]:
    """Metres and radians. A simulation's state can be set only by its start, so each pose is a rig's home."""
    random, kinematics = np.random.default_rng(0), [kinematics_of(rig, arm) for arm in rig.arms]
    number = {link.name: index for index, link in enumerate(rig.links)}
    # Shapes have no part in this, and are most of the time that loading takes.
    bare, metres, radians = rig.but(links=[link.but(colliders=()) for link in rig.links]), 0.0, 0.0
    for _ in range(poses):
        arms = [posed(arm, rig, random) for arm in rig.arms]
        model = EpisodeModel(rig=bare.but(arms=arms), objects=(), instruction="")
        frames = matrices(simulator.load(model).observe().link_poses)
        for arm, each in zip(arms, kinematics, strict=True):
            found, wanted = frames[[number[link.name] for link in each.links]], each.link_poses(np.array(arm.resting))
            turns = Rotation.from_matrix(found[:, :3, :3] @ wanted[:, :3, :3].transpose(0, 2, 1))
            metres = max(metres, np.linalg.norm((found - wanted)[:, :3, 3], axis=1).max())
            radians = max(radians, turns.magnitude().max())
    return metres, radians


def main() -> None:
    registry = Registry()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rigs", nargs="+", default=sorted(registry.rigs))
    parser.add_argument("--sims", nargs="+", default=sorted(registry.simulators))
    parser.add_argument("--poses", type=int, default=1000)
    options = parser.parse_args()
    print("| Rig | Simulator | Poses | Largest gap, mm | Largest gap, mrad |\n" + "| --- " * 5 + "|")
    for name in options.rigs:
        rig = registry.rig(name)
        for simulator in options.sims:
            metres, radians = worst_gaps(rig, registry.simulators[simulator], options.poses)
            cells = Path(name).stem, simulator, options.poses, f"{metres * 1e3:.1g}", f"{radians * 1e3:.1g}"
            print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()

"""How near each built-in robot is to its published description, which MuJoCo reads: link frames and silhouettes.

python benchmarks/builtins.py FOLDER

The folder holds the files that `DESCRIPTIONS` names, with their meshes.
"""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import mujoco
import numpy as np

from rigfarm.model import Array, Camera, Floats, Link, forward_kinematics, joints_of, look_at
from rigfarm.optics import Shapes
from rigfarm_robots.builtin.robot import DATA, BuiltinRobot
from rigfarm_robots.builtin.skin import links_of

DESCRIPTIONS = {
    "piper": "piper/piper/urdf/piper_with_gripper.expanded.urdf",
    "yam": "yam/arm/yam/yam.urdf",
    "tianji-marvin": "tianji_marvin/marvin_description/urdf/marvin.expanded.urdf",
    "sharpa-left": "sharpa_wave/left_hand.xml",
    "sharpa-right": "sharpa_wave/right_hand.xml",
}
CAMERA = Camera(
    width=640, height=480, K=((600, 0, 319.5), (0, 600, 239.5), (0, 0, 1)), parent_from_camera=np.eye(4).tolist()
)
SIDES = ((1, 0, 0.1), (-1, 0, 0.1), (0, 1, 0.1), (0, -1, 0.1), (0.1, 0, 1))


def published(name: str, folder: Path) -> mujoco.MjModel:
    """The description as MuJoCo reads it, with every link kept. A URDF's shapes are dropped."""
    path = folder / DESCRIPTIONS[name]
    spec = mujoco.MjSpec.from_file(str(path))
    spec.compiler.fusestatic = False
    if path.suffix == ".urdf":
        for element in (*spec.geoms, *spec.meshes):
            spec.delete(element)
    return spec.compile()


def frame_errors(links: tuple[Link, ...], model: mujoco.MjModel, poses: int) -> tuple[Floats, Floats]:
    """Metres and radians between our frames and the description's, by pose and by link that both have."""
    data, names = mujoco.MjData(model), [model.joint(index).name for index in range(model.njnt)]
    bodies = {model.body(index).name for index in range(model.nbody)}
    both = [link.name for link in links if link.joint or link.name in bodies]
    # A link that we add for a flange is compared by the link that it carries.
    both = [name if name in bodies else next(k.name for k in links if k.parent == name) for name in both]
    ids = [model.body(name).id for name in both]
    metres, radians = [], []
    for positions in np.random.default_rng(0).uniform(*model.jnt_range.T, (poses, model.njnt)):
        data.qpos = positions
        mujoco.mj_kinematics(model, data)
        world_from = forward_kinematics(links, dict(zip(names, positions, strict=True)))
        ours = np.array([world_from[name] for name in both])
        metres.append(np.linalg.norm(ours[:, :3, 3] - data.xpos[ids], axis=1))
        cosines = ((ours[:, :3, :3].reshape(-1, 9) * data.xmat[ids]).sum(axis=1) - 1) / 2
        radians.append(np.arccos(cosines.clip(-1, 1)))
    return np.array(metres), np.array(radians)


def overlaps(own: tuple[Link, ...], skinned: tuple[Link, ...], poses: int) -> Array:
    """Silhouette IoU by random pose and side. Links that have no published mesh are left out of both."""
    worn = [index for index, link in enumerate(own) if link.visuals != skinned[index].visuals]
    shapes = [Shapes([links[index] for index in worn]) for links in (own, skinned)]
    driven = [joint for joint in joints_of(own).values() if joint.mimic is None]
    random, scores = np.random.default_rng(0), []
    for _ in range(poses):
        world_from = forward_kinematics(own, {each.name: random.uniform(each.lower, each.upper) for each in driven})
        frames = np.array([world_from[own[index].name] for index in worn])
        low, high = frames[:, :3, 3].min(axis=0), frames[:, :3, 3].max(axis=0)
        centre, distance = (low + high) / 2, 2 * np.linalg.norm(high - low)
        for side in SIDES:
            view = look_at(centre + distance * np.array(side), centre)
            ours, theirs = (each.draw(frames, CAMERA, view)[1] >= 0 for each in shapes)
            scores.append((ours & theirs).sum() / (ours | theirs).sum())
    return np.reshape(scores, (poses, len(SIDES)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="the folder that holds the descriptions")
    folder = parser.parse_args().folder
    print("| Robot | Largest mm | Largest degrees | Least IoU | Mean IoU |\n" + "| --- " * 5 + "|")
    with TemporaryDirectory() as cache:
        os.environ["RIGFARM_CACHE"] = cache
        for name, path in DESCRIPTIONS.items():
            robot = BuiltinRobot(DATA / f"{name}.yaml")
            own = links_of(robot.load())
            metres, radians = frame_errors(own, published(name, folder), poses=1000)
            robot.fetch_meshes(folder / Path(path).parts[0])
            scores = overlaps(own, links_of(robot.load()), poses=8)
            cells = metres.max() * 1000, np.degrees(radians.max()), scores.min(), scores.mean()
            print(f"| `{name}` | {' | '.join(f'{cell:.3f}' for cell in cells)} |")


if __name__ == "__main__":
    main()

"""From a LeRobot dataset of two SO-101s to admitted episodes, where the truth is known.

    python benchmarks/servo_arms.py FOLDER

Films a teleoperated episode with MuJoCo's renderer, and saves it in LeRobot's -100 to 100 with its motors' calibration
files. Then does what a user would: `rig new`, `calibrate` and `run`. What is in FOLDER is not made again.
"""

import json
import shutil
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from ground.filmed import _film as film  # noqa: E402
from ground.filmed_cell import commands_of, draw_cell  # noqa: E402
from recordings import Take, lerobot  # noqa: E402
from rigfarm import api  # noqa: E402
from rigfarm.motion import Channels  # noqa: E402
from rigfarm.registry import Registry  # noqa: E402
from servos import NAMES, calibrations, normalised  # noqa: E402

MODEL = ROOT.parent / "shared/robots/so101/so101_new_calib.urdf"
SEED, STRIDE, EPISODES = 4, 2, 3


def record(folder):
    registry = Registry()
    nominal = registry.rig(api.new_rig(MODEL, out=folder / "nominal.yaml", arms=2).path)
    cell = draw_cell(registry, nominal.but(cameras={}, placeholders=()), SEED)
    rig, steps = cell.rig, np.arange(0, cell.rollout.steps, STRIDE)
    measured = [Channels(rig).measured(qpos) for qpos in cell.rollout.trace.qpos[steps]]
    readings = {arm.name: np.array([row[arm.name] for row in measured]) for arm in rig.arms}

    def angles(rows):
        parts = [(rows[arm.name][:, :-1], list(map(arm.gripper.position, rows[arm.name][:, -1]))) for arm in rig.arms]
        return np.column_stack([part for both in parts for part in both])

    _, low, high = calibrations(folder)
    state, action = (
        normalised(angles(rows), low, high) for rows in (readings, commands_of(rig, cell.rollout.action[steps]))
    )
    dataset = lerobot(folder / "dataset", Take(state, action, NAMES, tuple(rig.cameras), fps=rig.rate // STRIDE))
    info = json.loads((dataset / "meta/info.json").read_text()) | {"fps": rig.rate // STRIDE}
    (dataset / "meta/info.json").write_text(json.dumps(info))
    film(cell, steps, info["fps"], folder, np.random.default_rng(SEED))
    for name in rig.cameras:
        shutil.move(folder / f"{name}.mp4", dataset / f"videos/chunk-000/observation.images.{name}/episode_000000.mp4")
    cameras = {name: camera.parent_from_camera for name, camera in rig.cameras.items()}
    np.savez(folder / "truth.npz", **readings, **cameras)


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    dataset, rig, scene, farm = (folder / name for name in ("dataset", "rig.yaml", "scene", "farm"))
    if not (folder / "truth.npz").exists():
        record(folder)
    truth = np.load(folder / "truth.npz")
    api.new_rig(MODEL, out=rig, arms=2, like=dataset, motor_calibration=sorted(folder.glob("follower_*.json")))
    for name, arm in Registry().sources["lerobot"].read(dataset, Registry().rig(rig)).arms.items():
        joints, width = np.abs(arm.joints - truth[name][:, :-1]).max(), np.abs(arm.gripper - truth[name][:, -1]).max()
        print(f"{name}: joints within {joints * 1000:.2f} mrad, gripper within {width * 1000:.2f} mm", flush=True)
    if not (scene / "scene.json").exists():
        api.calibrate(dataset, rig=rig, out=scene)
    for name, camera in json.loads((scene / "scene.json").read_text())["cameras"].items():
        error = np.linalg.norm((np.array(camera["parent_from_camera"]) - truth[name])[:3, 3])
        print(f"{name}: {camera['verdict']}, {error * 1000:.0f} mm from the truth", flush=True)
    result = api.run("place-block", rig=rig, scene=scene, out=farm, n=EPISODES, workers=1)
    print(f"place-block: {result.admitted} admitted of {result.attempts} attempts; causes: {dict(result.causes)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

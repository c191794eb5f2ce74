"""Synthetic teleoperated recordings with known truth, drawn by MuJoCo's own renderer: no masks and no intrinsics.

    python -m ground.filmed FOLDER SEED...        (from tests/)

FOLDER/<seed>/ holds recording.yaml with its videos and tables, rig.yaml as a user would have it, and truth.json:

    cameras.<name>   width, height, K, parent, parent_from_camera, and the `arm` that carries it or null
    table            height, centre, size, yaw
    objects          name, kind, position (amid its underside, in frame 0), yaw, size, color, and `clutter`
    offsets          by joint: its position is its reading plus this
    bases            by arm: world_from_base
    lag              seconds: frame i shows the robot as it was at i / fps - lag
    delay            seconds until a command takes effect; the servos' own lag comes on top
"""

import argparse
import json
import shutil
from contextlib import ExitStack
from pathlib import Path

import av
import numpy as np
from scipy.spatial.transform import Rotation

from ground.filmed_cell import commands_of, draw_cell
from ground.filmed_studio import Sensor, Studio
from rigfarm.model import forward_kinematics, subtree
from rigfarm.motion import Channels
from rigfarm.registry import Registry

SHARED = Path(__file__).resolve().parents[3] / "shared"
RIGS = ("piper-dual", "yam-dual", "xarm7")
XARM = "robots/xarm7/xarm7.xml"
ENCODER_STEP = 2e-4
MOST_FRAMES = 140
"""At 15 or 10 a second. A longer episode is cut off."""


def filmed(root: Path, seed: int, shared: Path = SHARED, most_frames: int = MOST_FRAMES) -> Path:
    """The folder of a seed's recording, which is made unless it is there. The seed picks one of `RIGS`."""
    folder, draft = root / str(seed), root / f"{seed}.partial"
    if folder.is_dir():
        return folder
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    name, registry = RIGS[seed % len(RIGS)], Registry()
    _write(draft / "rig.yaml", _xarm(shared) if name == "xarm7" else {"version": 1, "extends": name})
    cell = draw_cell(registry, registry.rig(draft / "rig.yaml"), seed)
    stride = 2 if cell.rollout.steps <= 2 * MOST_FRAMES else 3
    steps = np.arange(0, cell.rollout.steps, stride)[:most_frames]
    fps = cell.rig.rate // stride
    _film(cell, steps, fps, draft, np.random.default_rng([seed, 2]))
    # Half of the recordings do not say which cameras ride on an arm, as a LeRobot dataset does not.
    mounts = {camera: {"mount": arm} for camera, arm in _carriers(cell.rig).items() if arm and seed % 4 < 2}
    cameras = {camera: {"images": f"{camera}.mp4", **mounts.get(camera, {})} for camera in cell.rig.cameras}
    _write(draft / "recording.yaml", {"version": 1, "fps": fps, "arms": _log(cell, steps, draft), "cameras": cameras})
    _write(draft / "truth.json", {"rig": name, "fps": fps, "frames": len(steps), **_truth(cell)})
    return draft.rename(folder)


def _write(path, content):
    path.write_text(json.dumps(content, indent=1) + "\n")


def _xarm(shared):
    wrist = {"parent": "xarm_gripper_base_link", "xyz": [-0.06, 0, 0.05], "look_at": [0, 0, 0.23], "up": [-1, 0, 0]}
    return {
        "version": 1,
        "arms": {"arm": {"robot": str(shared.resolve() / XARM), "home": [0, -0.22, 0, 1.06, 0, 1.28, 0]}},
        "cameras": {"cam_wrist": wrist | {"focal": 460}},
        "table": {"centre": [0.37, 0], "size": [1.05, 1.3]},
        "workspace": {"centre": [0.48, 0]},
    }


def _carriers(rig):
    arms = {link.name: arm.name for arm in rig.arms for link in subtree(rig.links, arm.base)}
    return {name: arms.get(camera.parent) for name, camera in rig.cameras.items()}


def _film(cell, steps, fps, folder, rng):
    studio, poses = Studio(cell, rng), cell.rollout.trace.link_poses.astype(float)
    with ExitStack() as stack:
        stack.callback(studio.close)
        videos = {}
        for name, camera in cell.rig.cameras.items():
            file = stack.enter_context(av.open(str(folder / f"{name}.mp4"), "w"))
            options = {"crf": str(rng.integers(22, 29)), "preset": "ultrafast", "g": "30", "threads": "1"}
            stream = file.add_stream("libx264", fps, options, width=camera.width, height=camera.height)
            videos[name] = file, stream, Sensor(camera, rng)
        for step in steps:
            studio.pose(_between(poses, max(step - cell.lag * cell.rig.rate, 0)))
            for name, (file, stream, sensor) in videos.items():
                file.mux(stream.encode(av.VideoFrame.from_ndarray(sensor(studio.picture(name)), "rgb24")))
        for file, stream, _ in videos.values():
            file.mux(stream.encode())


def _between(poses, step):
    """Link poses at a step that need not be whole."""
    before, after, share = poses[int(step)], poses[int(step) + 1].copy(), step % 1
    after[:, 3:] *= np.sign((before[:, 3:] * after[:, 3:]).sum(axis=1, keepdims=True))
    mixed = (1 - share) * before + share * after
    mixed[:, 3:] /= np.linalg.norm(mixed[:, 3:], axis=1, keepdims=True)
    return mixed


def _log(cell, steps, folder):
    """Write each arm's readings and commands, and give their entries in recording.yaml."""
    channels, commands, entries = Channels(cell.rig), commands_of(cell.rig, cell.rollout.action[steps]), {}
    measured = [channels.measured(qpos) for qpos in cell.rollout.trace.qpos[steps]]
    for arm in cell.rig.arms:
        size, offsets = len(arm.joints), [*(cell.offsets.get(joint, 0.0) for joint in arm.joints), 0.0]
        readings = np.array([row[arm.name] for row in measured])
        for kind, rows in (("state", readings), ("action", commands[arm.name])):
            rounded = np.round((rows - offsets) / ENCODER_STEP) * ENCODER_STEP
            np.savetxt(folder / f"{arm.name}_{kind}.csv", rounded, fmt="%.4f", delimiter=",")
        state, action = f"{arm.name}_state.csv", f"{arm.name}_action.csv"
        entries[arm.name] = {
            "joints": {"path": state, "columns": list(range(size))},
            "gripper": {"path": state, "columns": [size]},
            "commands": {"path": action, "columns": list(range(size))},
            "gripper_commands": {"path": action, "columns": [size]},
        }
    return entries


def _truth(cell):
    rig, carriers = cell.rig, _carriers(cell.rig)
    world_from = forward_kinematics(rig.links, {})
    objects = [_object(item, clutter=False) for item in cell.rollout.model.objects]
    return {
        "cameras": {name: each.model_dump(mode="json") | {"arm": carriers[name]} for name, each in rig.cameras.items()},
        "table": rig.table.model_dump(mode="json"),
        "objects": objects + [_object(item, clutter=True) for item in cell.clutter],
        "offsets": cell.offsets,
        "bases": {arm.name: world_from[arm.base].tolist() for arm in rig.arms},
        "lag": cell.lag,
        "delay": rig.servos.delay,
    }


def _object(item, clutter):
    pose, material = item.links[0].pose, item.links[0].visuals[0].material
    texture = material.texture.pixels.mean(axis=(0, 1)) / 255 if material.texture else 1
    return {
        "name": item.name,
        "kind": item.kind,
        "position": pose.xyz,
        "yaw": Rotation.from_matrix(pose.matrix[:3, :3]).as_rotvec()[2],
        "size": np.ptp(item.corners, axis=0).tolist(),
        "color": np.multiply(material.color, texture).tolist(),
        "clutter": clutter,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("seeds", type=int, nargs="+")
    parser.add_argument("--shared", type=Path, default=SHARED, help="holds robots/")
    options = parser.parse_args()
    for each in options.seeds:
        print(filmed(options.folder, each, options.shared), flush=True)

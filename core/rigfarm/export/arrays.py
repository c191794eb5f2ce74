"""DexAgent's episode folder: plain arrays by joint name, in metres and radians whatever the rig's conventions."""

import json
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from rigfarm.model import Array, Camera, Floats, Rollout, joints_of, matrices
from rigfarm.motion import Channels, kinematics_of
from rigfarm.optics import Picture

IDLE = "idle"


def write_arrays(folder: Path, rollout: Rollout, cameras: Mapping[str, Camera], about: Mapping[str, Any]) -> None:
    """Write `data.npz` and `meta.json`. `cameras` are as they were drawn, and `about` goes into the latter."""
    rig, steps = rollout.model.rig, rollout.steps
    joints = joints_of(rollout.model.links)
    motors = [name for name, joint in joints.items() if joint.servo]
    columns = [list(joints).index(name) for name in motors]
    arrays = {
        "joint_names": np.array(motors),
        "timestamp": np.arange(steps) / rig.rate,
        "qpos": rollout.trace.qpos[:steps, columns],
        "qvel": rollout.trace.qvel[:steps, columns],
        "action": _targets(rollout),
    }
    for arm in rig.arms:
        arrays[f"ee/{arm.name}"] = _rows(matrices(rollout.poses(arm.tool.link)[:steps]) @ arm.tool.pose.matrix)
        arrays[f"phase/{arm.name}"], arrays[f"phase_object/{arm.name}"] = _labels(rollout, arm.name)
    for item in rollout.model.objects:
        arrays[f"object/{item.name}"] = rollout.poses(item.name)[:steps]
        arrays |= {f"cloth/{item.name}": rollout.cloth(item.name)[:steps]} if item.cloth else {}
    for column, name in enumerate(joints):
        arrays |= {} if name in joints_of(rig.links) else {f"joint/{name}": rollout.trace.qpos[:steps, column]}
    arrays |= {f"signal/{name}": signal[:steps] for name, signal in rollout.signals.items()}
    for name, camera in cameras.items():
        parent = np.tile(np.eye(4), (steps, 1, 1)) if camera.fixed else matrices(rollout.poses(camera.parent)[:steps])
        arrays[f"world_from_camera/{name}"] = (parent @ camera.parent_from_camera).astype(np.float32)
    np.savez_compressed(folder / "data.npz", allow_pickle=False, **arrays)
    lenses = {name: camera.model_dump(mode="json") for name, camera in cameras.items()}
    meta = {"version": 1, "instruction": rollout.model.instruction, "rig": rig.name, "fps": rig.rate, "steps": steps}
    (folder / "meta.json").write_text(json.dumps({**meta, "cameras": lenses, **about}, indent=1))


def _targets(rollout: Rollout) -> Array:
    """What each motor was told."""
    rig = rollout.model.rig
    channels, arms = Channels(rig), {arm.name: kinematics_of(rig, arm) for arm in rig.arms}
    commands, rows = {name: arm.home for name, arm in arms.items()}, []
    for action in rollout.action:
        commands = channels.commands(action, commands)
        rows.append(np.concatenate([arm.driven(commands[name]) for name, arm in arms.items()]))
    return np.array(rows, dtype=np.float32)


def _rows(poses: Floats) -> Array:
    turns = Rotation.from_matrix(poses[:, :3, :3]).as_quat(scalar_first=True)
    # Of a rotation's two quaternions, keep the one that is nearer to the last.
    flips = np.cumprod(np.r_[1, np.where(np.einsum("ij,ij->i", turns[1:], turns[:-1]) < 0, -1, 1)])
    return np.hstack([poses[:, :3, 3], turns * flips[:, None]]).astype(np.float32)


def _labels(rollout: Rollout, arm: str) -> tuple[Array, Array]:
    labels = np.full((rollout.steps, 2), (IDLE, ""), dtype=object)
    for phase in rollout.phases:
        if phase.arm == arm:
            labels[phase.start : phase.stop] = phase.name, phase.object or ""
    return labels[:, 0].astype(str), labels[:, 1].astype(str)


def write_depth(
    folder: Path, frames: Iterable[Mapping[str, Picture]], cameras: Mapping[str, Camera], steps: int
) -> None:
    """Write `depth_<camera>.npz`, a frame at a time: millimetres along z as uint16, and 0 where nothing is seen."""
    with ExitStack() as stack:
        streams = {}
        for name, camera in cameras.items():
            path = folder / f"depth_{name}.npz"
            archive = stack.enter_context(zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1))
            streams[name] = stack.enter_context(archive.open("depth.npy", "w", force_zip64=True))
            header = {"descr": "<u2", "fortran_order": False, "shape": (steps, camera.height, camera.width)}
            np.lib.format.write_array_header_1_0(streams[name], header)
        for pictures in frames:
            for name, stream in streams.items():
                millimetres = np.rint(pictures[name].depth() * 1000)
                stream.write(np.where(millimetres <= 0xFFFF, millimetres, 0).astype("<u2").tobytes())

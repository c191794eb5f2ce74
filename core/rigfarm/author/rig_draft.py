"""`rig new`: from a robot's description to a rig file that runs as it is."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rigfarm.author.posture import find_posture
from rigfarm.author.rig_text import rig_text
from rigfarm.author.viewpoints import on_wrist, overview
from rigfarm.errors import InputError
from rigfarm.model import (
    WORLD,
    Rig,
    Robot,
    Table,
    apply,
    forward_kinematics,
    rigid_bodies,
    vertices_of,
    write_atomically,
)
from rigfarm.model.assembly import assemble
from rigfarm.model.rig import Workspace
from rigfarm.model.rig_file import ArmEntry, RigFile
from rigfarm.motion import kinematics_of
from rigfarm.registry import Registry

ARM = "arm"
TABLE_BEHIND_BASE = 0.15


@dataclass(frozen=True)
class RigDraft:
    """A rig file that was written, and what its owner should know about it."""

    path: Path
    notes: tuple[str, ...]


def new_rig(registry: Registry, model: str | Path, out: Path) -> RigDraft:
    """Write a rig for a robot that is given by name or by the path of its description. No other file is replaced."""
    if out.is_dir():
        raise InputError(f"--out: {out} is a folder. Name a file, such as {out / 'my-rig.yaml'}.")
    robot = registry.robot(str(model))
    if not robot.joints:
        raise InputError(f"{model}: it has no arm joints. A rig starts from an arm.")

    def built(file: RigFile) -> Rig:
        return assemble(file, out, lambda name, folder: robot)

    name = str(model) if str(model) in registry.robots else _path_from(out.parent, Path(model))
    file = RigFile(version=1, arms={ARM: ArmEntry(robot=name)}, table=_table(robot))
    notes = list(robot.notes)
    rig = built(file)
    length = kinematics_of(rig, rig.arms[0]).length
    if posture := find_posture(rig, ARM):
        home, workspace = (
            posture.home,
            Workspace(centre=posture.centre.round(3).tolist(), yaw=round(posture.heading, 4)),
        )
    else:
        home, workspace = np.array(rig.arms[0].home), Workspace(centre=(round(length / 2, 3), 0))
        notes.append("No pose was found with the tool pointing down over the table: set `home` and `workspace`.")
    entry = file.arms[ARM].but(home=(np.trunc(home * 1000) / 1000 + 0.0).tolist())
    file = file.but(arms={ARM: entry}, workspace=workspace, table=_facing(file.table, workspace, length))
    rig = built(file)
    file = file.but(cameras={"cam_high": overview(rig, length), "cam_wrist": on_wrist(rig, rig.arms[0])})
    if not robot.gripper:
        notes.append("The arm has no gripper: it can be calibrated, but it cannot do a task.")
    _write(out, rig_text(file, built(file), notes))
    return RigDraft(out, tuple(notes))


def _table(robot: Robot) -> Table:
    """Under the base, and wide enough for any heading."""
    world_from, body = forward_kinematics(robot.links, {}), rigid_bodies(robot.links)
    fixed = [apply(world_from[k.name], vertices_of(k.colliders)) for k in robot.links if body[k.name] == WORLD]
    lowest = float(np.concatenate(fixed)[:, 2].min(initial=0))
    return Table(height=round(lowest, 3) if lowest < -0.005 else 0.0, centre=(0, 0), size=(4, 4))


def _facing(table: Table, workspace: Workspace, length: float) -> Table:
    depth = round(max(0.9 * length, 0.55) + TABLE_BEHIND_BASE, 2)
    centre = (depth / 2 - TABLE_BEHIND_BASE) * np.array([np.cos(workspace.yaw), np.sin(workspace.yaw)])
    return table.but(centre=(centre.round(3) + 0.0).tolist(), size=(depth, round(1.3 * depth, 2)), yaw=workspace.yaw)


def _path_from(folder: Path, model: Path) -> str:
    """Relative where the two may move together, as in one project."""
    folder, model = folder.resolve(), model.expanduser().absolute()
    shared = [parent for parent in folder.parents if model.is_relative_to(parent) and parent.parent != parent]
    near = model.is_relative_to(folder) or shared
    return (
        "./" * (model.parent == folder) + Path(os.path.relpath(model, folder)).as_posix() if near else model.as_posix()
    )


def _write(out: Path, text: str) -> None:
    try:
        if out.exists() and out.read_bytes() != text.encode():
            raise InputError(f"--out: {out} exists, and may hold your changes. Remove it, or choose another name.")
        write_atomically(out, text)
    except OSError as error:
        raise InputError(f"--out: {out} cannot be written: {error.strerror}.") from error

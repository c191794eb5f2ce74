"""Guessing a cell around a robot: the table, the home poses, the workspace and the cameras."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rigfarm.author.posture import Posture, find_posture
from rigfarm.author.viewpoints import on_wrist, overview
from rigfarm.model import (
    WORLD,
    Floats,
    Rig,
    Table,
    apply,
    forward_kinematics,
    rigid_bodies,
    rotation_about,
    vertices_of,
)
from rigfarm.model.rig import Workspace
from rigfarm.model.rig_file import Placement, RigFile
from rigfarm.motion import kinematics_of

HEADINGS = (0.0, -np.pi / 2, np.pi / 2, np.pi)
TABLE_BEHIND_BASE = 0.15
TALL = 0.6
"""Of an arm's length. A shoulder that is higher than this above the robot's foot belongs to one that stands."""
WORKING_DEPTH, DEEPEST = 0.5, 0.42
"""How far below a standing robot's shoulders its table is: of an arm's length, and at most in metres."""
TORSO_CLEARANCE = 0.04


def arranged(file: RigFile, built: Callable[[RigFile], Rig], doubled: bool) -> tuple[RigFile, list[str]]:
    """A file that names only robots, with all else filled in; and what could not be found."""
    rig, notes = built(file), []
    length = max(kinematics_of(rig, arm).length for arm in rig.arms)
    height, standing = _table_height(rig, length)
    # Until the heading is known, the table is everywhere.
    rig = rig.but(table=Table(height=height, centre=(0, 0), size=(6, 6)))
    postures: dict[str, Posture] = {}
    torso = _beside(rig, height, length) if standing else np.zeros((0, 2))
    for arm in rig.arms:
        twin = next((posture.home for posture in postures.values()), None)
        if not (posture := find_posture(rig, arm.name, _headings(rig), torso, twin)):
            posture = Posture(np.array(arm.home), 0, kinematics_of(rig, arm).shoulder[:2] + np.array([length / 2, 0]))
            notes.append(
                f'No pose of "{arm.name}" was found that points down at the table: set `home` and `workspace`.'
            )
        postures[arm.name] = posture
    arms = {
        name: entry.but(home=_figures(np.trunc(postures[name].home * 1000) / 1000)) for name, entry in file.arms.items()
    }
    heading = next(iter(postures.values())).heading
    centre = np.mean([posture.centre for posture in postures.values()], axis=0)
    forward, left = rotation_about((0, 0, 1), heading)[:2, :2].T
    if doubled:
        # Near enough together that each arm reaches the middle.
        apart = min(0.4 * length, 0.8 * float(centre @ forward))
        for name, side in zip(arms, (1, -1), strict=True):
            arms[name] = arms[name].but(base=Placement(xyz=_figures([*(side * apart * left), 0])))
        centre = centre * 0.9
    file = file.but(arms=arms, workspace=Workspace(centre=_figures(centre), yaw=round(heading, 4)))
    file = file.but(table=_table(built(file), height, length, standing))
    rig = built(file)
    wrists = {"cam_wrist" if len(arms) == 1 else f"cam_{arm.name}_wrist": on_wrist(rig, arm) for arm in rig.arms}
    return file.but(cameras={"cam_high": overview(rig, length), **wrists}), notes


def _figures(values: Any) -> Any:
    return (np.round(values, 3) + 0.0).tolist()


def _fixed_shapes(rig: Rig) -> list[Floats]:
    """The vertices of each shape that cannot move."""
    world_from, body = forward_kinematics(rig.links, {}), rigid_bodies(rig.links)
    fixed = [link for link in rig.links if body[link.name] == WORLD]
    return [
        apply(world_from[link.name], vertices_of([shape])) for link in fixed for shape in link.colliders or link.visuals
    ]


def _headings(rig: Rig) -> tuple[float, ...]:
    """The ways that a robot may face. One with several arms faces square to its shoulders, and to +x if it can."""
    across_x, across_y = np.ptp([kinematics_of(rig, arm).shoulder[:2] for arm in rig.arms], axis=0)
    return HEADINGS if max(across_x, across_y) < 0.01 else (0.0,) if across_y >= across_x else (np.pi / 2,)


def _beside(rig: Rig, height: float, length: float) -> Floats:
    """The x and y of a standing robot's body, around the table's height."""
    near = [each for each in _fixed_shapes(rig) if each[:, 2].min() - 0.3 * length < height < each[:, 2].max() + 0.1]
    return np.concatenate([np.zeros((0, 3)), *near])[:, :2]


def _table_height(rig: Rig, length: float) -> tuple[float, bool]:
    """The height, and whether the robot stands beside the table and not on it."""
    foot = min([0.0, *(float(each[:, 2].min()) for each in _fixed_shapes(rig))])
    shoulder = float(np.mean([kinematics_of(rig, arm).shoulder[2] for arm in rig.arms]))
    if shoulder - foot > TALL * length:
        return round(shoulder - min(WORKING_DEPTH * length, DEEPEST), 2), True
    return round(foot, 3) if foot < -0.005 else 0.0, False


def _table(rig: Rig, height: float, length: float, standing: bool) -> Table:
    axes = rotation_about((0, 0, 1), rig.workspace.yaw)[:2, :2]
    shoulders = np.array([kinematics_of(rig, arm).shoulder[:2] for arm in rig.arms]) @ axes
    near = shoulders[:, 0].min() - TABLE_BEHIND_BASE
    if standing:
        beside = _beside(rig, height, length) @ axes
        near = beside[:, 0].max(initial=shoulders[:, 0].max()) + TORSO_CLEARANCE
    far = shoulders[:, 0].max() + max(0.9 * length, 0.55)
    width = np.ptp(shoulders[:, 1]) + max(1.3 * length, 0.9) - 0.3 * (len(shoulders) > 1)
    centre = axes @ ((near + far) / 2, shoulders[:, 1].mean())
    size = np.round([max(far - near, 0.4), width], 2).tolist()
    return Table(height=height, centre=_figures(centre), size=size, yaw=rig.workspace.yaw)

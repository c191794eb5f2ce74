"""Cameras to start with, until the real ones have been calibrated."""

import numpy as np

from rigfarm.model import Arm, Floats, Rig, apply, forward_kinematics, invert, rotation_about, vertices_of
from rigfarm.model.rig_file import CameraEntry

WRIST_FOCAL = 460
WRIST_STANDOFF = 0.03
"""Metres between the hand and its camera."""


def _rounded(vector: Floats) -> tuple[float, float, float]:
    x, y, z = (np.round(vector, 3) + 0.0).tolist()
    return x, y, z


def overview(rig: Rig, size: float, bearing: float = 0.0) -> CameraEntry:
    """Across the table from the robot and off to one side, where the arm hides least. `size` is the arm's length."""
    target = np.array([*rig.workspace.centre, rig.table.height + 0.05])
    offset = rotation_about((0, 0, 1), rig.workspace.yaw + bearing) @ (0.72, 0.2, 0.7) * np.clip(size, 0.72, 1.0)
    return CameraEntry(xyz=_rounded(target + offset), look_at=_rounded(target), placeholder=True)


def on_wrist(rig: Rig, arm: Arm) -> CameraEntry:
    """On the back of the hand, looking just past the grasp point."""
    world_from = forward_kinematics(rig.links, rig.home())
    link_from_tool = arm.tool.pose.matrix
    world_from_tool = world_from[arm.tool.link] @ link_from_tool
    shapes = [(link, vertices_of(link.visuals or link.colliders)) for link in rig.hand(arm)]
    hand = np.concatenate([[(0, 0, 0)], *(apply(invert(world_from_tool) @ world_from[k.name], v) for k, v in shapes)])
    away = rotation_about((0, 0, 1), rig.workspace.yaw) @ (1, 0, 1)
    side = 1.0 if world_from_tool[:3, 0] @ away >= 0 else -1.0
    back = float(np.clip(-hand[:, 2].min(), 0.07, 0.11))
    eye = (side * ((side * hand[hand[:, 2] > -back - 0.01, 0]).max() + WRIST_STANDOFF), 0, -back)
    return CameraEntry(
        parent=arm.tool.link,
        xyz=_rounded(apply(link_from_tool, eye)),
        look_at=_rounded(apply(link_from_tool, (0, 0, 0.07))),
        up=_rounded(side * link_from_tool[:3, 0]),
        focal=WRIST_FOCAL,
        placeholder=True,
    )

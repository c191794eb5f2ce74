"""Which places on the table a rig can pick from."""

import numpy as np

from rigfarm.model import (
    WORLD,
    Array,
    Floats,
    Rig,
    Vec2,
    apply,
    forward_kinematics,
    rigid_bodies,
    vertices_of,
)
from rigfarm.motion import Kinematics, downward_poses, kinematics_of

CELL = 0.03
TILTS = np.radians([30, 0, 50])
FIVE_JOINT_TILTS = np.radians([20, 0])
"""An arm with five joints leans only away from itself: the more it leans, the fewer turns of an object suit it."""
BASE_CLEARANCE = 0.05
CARRY_CLEARANCE = 0.02


class Bases:
    """What of the robots is bolted down."""

    def __init__(self, rig: Rig) -> None:
        world_from, body = forward_kinematics(rig.links, rig.home()), rigid_bodies(rig.links)
        fixed = [link for link in rig.links if body[link.name] == WORLD and link.colliders]
        outlines = [apply(world_from[link.name], vertices_of(link.colliders))[:, :2] for link in fixed]
        self._bases = [(each.min(axis=0), each.max(axis=0)) for each in outlines]

    def room(self, points: Floats) -> Floats:
        """How wide an object at each x and y may be for a gripper to fit between it and the robots' bases."""
        gaps = [np.linalg.norm(points - points.clip(low, high), axis=-1) for low, high in self._bases]
        return np.min([np.full(points.shape[:-1], np.inf), *gaps], axis=0) - BASE_CLEARANCE


class ReachMap:
    """IK on a grid, worked out for each cell when it is first asked for."""

    def __init__(self, rig: Rig, grasp_height: float, carry_height: float, rises: Vec2 = (0.0, 0.0)) -> None:
        """`rises` are the least and the most by which the table may be higher than the rig's."""
        self._arms = [kinematics_of(rig, arm) for arm in [arm for arm in rig.arms if arm.grip] or rig.arms]
        self._heights = rig.table.height + np.array([grasp_height / 2, carry_height + CARRY_CLEARANCE]) + rises
        self._cells: dict[tuple[int, ...], bool] = {}
        self.middle = np.mean([arm.shoulder[:2] for arm in self._arms], axis=0)
        self.radius = max(arm.length + float(np.linalg.norm(arm.shoulder[:2] - self.middle)) for arm in self._arms)
        """Nothing farther than this from `middle` is reached."""

    def covers(self, points: Floats) -> Array:
        """Whether some arm can grasp at each x and y, and lift from there."""
        cells = [tuple(cell) for cell in np.rint(points.reshape(-1, 2) / CELL).astype(int).tolist()]
        for cell in cells:
            if cell not in self._cells:
                self._cells[cell] = any(self._reaches(arm, np.multiply(cell, CELL)) for arm in self._arms)
        return np.array([self._cells[cell] for cell in cells], dtype=bool).reshape(points.shape[:-1])

    def _reaches(self, arm: Kinematics, xy: Floats) -> bool:
        points = [np.array([*xy, height]) for height in self._heights]
        if max(np.linalg.norm(point - arm.shoulder) for point in points) > arm.length:
            return False
        return any(
            all(arm.solve(downward_poses(arm, point, tilt)[0], arm.home) is not None for point in points)
            for tilt in (TILTS if arm.size >= 6 else FIVE_JOINT_TILTS)
        )

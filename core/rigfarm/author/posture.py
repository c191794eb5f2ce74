"""Where an arm works best, and how it should wait there."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rigfarm.model import EpisodeModel, Floats, Rig, rotation_about
from rigfarm.motion import Kinematics, Stage, downward_poses

HEADINGS = (0.0, -math.pi / 2, math.pi / 2, math.pi)
TILTS = np.radians([0, 20, 40, 60])
TILT_COST = 0.6
STARTS = 8
HOME_HEIGHT = 0.3
"""Of the arm's length, between the two figures below: above a task's objects, and near enough to see them."""
LOWEST_HOME, HIGHEST_HOME = 0.14, 0.28
FARTHEST_WORKSPACE = 0.55


@dataclass(frozen=True)
class Posture:
    """A home pose, and the place on the table that it faces."""

    home: Floats
    heading: float
    centre: Floats


def find_posture(rig: Rig, name: str) -> Posture | None:
    """The tool above the table and pointing down, elbow up, clear of itself and of its joints' stops."""
    stage = Stage(EpisodeModel(rig=rig, objects=(), instruction="")).alone(name)
    arm = stage.arms[name]
    options = [(cost, home, heading) for heading in HEADINGS for cost, home in _homes(stage, arm, heading)]
    if not options:
        return None
    _, home, heading = min(options, key=lambda option: option[0] + 0.3 * (option[2] != 0))
    return Posture(home, heading, _workspace(arm, home, heading, rig.table.height))


def _ahead(arm: Kinematics, heading: float, distance: float, height: float) -> Floats:
    return np.array([*(arm.shoulder[:2] + distance * rotation_about((0, 0, 1), heading)[:2, 0]), height])


def _homes(stage: Stage, arm: Kinematics, heading: float) -> Iterator[tuple[float, Floats]]:
    height = stage.model.rig.table.height + min(max(HOME_HEIGHT * arm.length, LOWEST_HOME), HIGHEST_HOME)
    point = _ahead(arm, heading, min(0.4 * arm.length, 0.8 * FARTHEST_WORKSPACE), height)
    lower, upper = np.maximum(arm.lower, -np.pi), np.minimum(arm.upper, np.pi)
    middle = (arm.lower + arm.upper) / 2
    starts = [arm.home, middle, *np.random.default_rng(0).uniform(np.minimum(lower, upper), upper, (STARTS, arm.size))]
    found = 0
    for tilt in TILTS:
        solved = [arm.solve(pose, start) for pose in downward_poses(arm, point, tilt) for start in starts]
        homes = [joints for joints in solved if joints is not None]
        for joints in homes:
            stage.put(arm.arm.name, np.concatenate([joints, arm.home[arm.size :]]))
            if not stage.hit(arm.arm.name, 0.02):
                found += 1
                yield TILT_COST * tilt + _discomfort(stage, arm, joints, heading), joints
        if found > 3 * STARTS:
            return


def _discomfort(stage: Stage, arm: Kinematics, joints: Floats, heading: float) -> float:
    origins = stage.poses[stage.arm_links[arm.arm.name], :3, 3] - arm.shoulder
    _, sideways, up = (origins @ rotation_about((0, 0, 1), heading)).T / arm.length
    off_centre = (joints - (arm.lower + arm.upper) / 2) / np.minimum(arm.upper - arm.lower, 2 * np.pi)
    # The first joint's share says which way the maker meant the arm to face.
    twist = float(off_centre @ off_centre + 2 * abs(off_centre[0]))
    return 2 * arm.strain(joints) + twist + 2 * float(np.abs(sideways).max()) - 2 * float(up.max())


def _workspace(arm: Kinematics, home: Floats, heading: float, table: float) -> Floats:
    """The middle of the stretch ahead in which the arm can pick from the table at a slight tilt, and lift."""

    def works(distance: float) -> bool:
        points = [_ahead(arm, heading, distance, table + height) for height in (0.02, 0.09)]
        return any(
            all(any(arm.solve(pose, home) is not None for pose in downward_poses(arm, p, tilt)) for p in points)
            for tilt in TILTS[:2]
        )

    distances = [distance for distance in np.arange(0.14, arm.length, 0.02) if works(distance)] or [arm.length / 2]
    return _ahead(arm, heading, min((distances[0] + distances[-1]) / 2, FARTHEST_WORKSPACE), table)[:2]

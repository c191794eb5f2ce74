"""Where an arm works best, and how it should wait there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rigfarm.model import TABLE, EpisodeModel, Floats, Rig, rotation_about
from rigfarm.motion import Kinematics, Stage, downward_poses

TILTS = np.radians([0, 20, 40, 60])
TILT_COST = 0.6
STARTS = 12
HOME_HEIGHT = 0.3
"""Of the arm's length, between the two figures below: above a task's objects, and near enough to see them."""
LOWEST_HOME, HIGHEST_HOME = 0.14, 0.28
NEAREST_WORK, FARTHEST_WORKSPACE = 0.14, 0.55


@dataclass(frozen=True)
class Posture:
    """A home pose, and the place on the table that it faces."""

    home: Floats
    heading: float
    centre: Floats


def find_posture(
    rig: Rig, name: str, headings: Sequence[float], in_the_way: Floats, twin: Floats | None = None
) -> Posture | None:
    """The tool above the table and pointing down, elbow up, clear of itself and of its joints' stops.

    `in_the_way` are the x and y of points that the workspace must be beyond, such as a torso's. `twin` is
    the home of the robot's other arm, whose mirror image is tried too.
    """
    stage = Stage(EpisodeModel(rig=rig, objects=(), instruction="")).alone(name)
    arm = stage.arms[name]
    options = [(cost, home, heading) for heading in headings for cost, home in _homes(stage, arm, heading, twin)]
    if not options:
        return None
    _, home, heading = min(options, key=lambda option: option[0] + 0.3 * (option[2] != 0))
    ahead = (in_the_way - arm.shoulder[:2]) @ rotation_about((0, 0, 1), heading)[:2, 0]
    nearest = float(ahead.max(initial=0)) + NEAREST_WORK
    return Posture(home, heading, _workspace(arm, home, heading, rig.table.height, nearest))


def _ahead(arm: Kinematics, heading: float, distance: float, height: float) -> Floats:
    return np.array([*(arm.shoulder[:2] + distance * rotation_about((0, 0, 1), heading)[:2, 0]), height])


def _homes(stage: Stage, arm: Kinematics, heading: float, twin: Floats | None) -> Iterator[tuple[float, Floats]]:
    height = stage.model.rig.table.height + min(max(HOME_HEIGHT * arm.length, LOWEST_HOME), HIGHEST_HOME)
    point = _ahead(arm, heading, min(0.42 * arm.length, 0.8 * FARTHEST_WORKSPACE), height)
    lower, upper = np.maximum(arm.lower, -np.pi), np.minimum(arm.upper, np.pi)
    middle = (arm.lower + arm.upper) / 2
    starts = [arm.home, middle, *np.random.default_rng(0).uniform(np.minimum(lower, upper), upper, (STARTS, arm.size))]
    if twin is not None and len(twin) == arm.size:
        starts += [twin * np.resize(signs, arm.size) for signs in ((1, 1), (-1, 1), (1, -1), (-1, -1))]
    found = 0
    for tilt in TILTS:
        solved = [arm.solve(pose, start) for pose in downward_poses(arm, point, tilt) for start in starts]
        homes = [_unwound(arm, joints) for joints in solved if joints is not None]
        for joints in {tuple(joints.round(1)): joints for joints in homes}.values():
            stage.put(arm.arm.name, np.concatenate([joints, arm.home[arm.size :]]))
            if not stage.hit(arm.arm.name, 0.02):
                found += 1
                cost = TILT_COST * tilt + _discomfort(stage, arm, joints, heading)
                yield cost + (0 if _comes_down(stage, arm, joints) else 2), joints
        if found > STARTS:
            return


def _unwound(arm: Kinematics, joints: Floats) -> Floats:
    """The same pose, with each joint that can make more than a turn as near to its middle as can be."""
    turns = np.rint((joints - (arm.lower + arm.upper) / 2) / (2 * np.pi))
    return joints - 2 * np.pi * turns * (arm.upper - arm.lower > 2 * np.pi)


def _comes_down(stage: Stage, arm: Kinematics, joints: Floats) -> bool:
    """Whether the tool can be brought near the table in this posture: an elbow that points down gets there first."""
    pose = arm.tool(joints)
    pose[2, 3] = stage.model.rig.table.height + 0.06
    if (lowered := arm.solve(pose, joints)) is None:
        return True
    stage.put(arm.arm.name, np.concatenate([lowered, arm.home[arm.size :]]))
    upper = [link for link in stage.arm_links[arm.arm.name] if link not in stage.hand_links[arm.arm.name]]
    return not stage.colliders.first_hit(stage.poses, upper[len(upper) // 3 :], [stage.index[TABLE]], 0.02)


def _discomfort(stage: Stage, arm: Kinematics, joints: Floats, heading: float) -> float:
    origins = stage.poses[stage.arm_links[arm.arm.name], :3, 3] - arm.shoulder
    _, sideways, up = (origins @ rotation_about((0, 0, 1), heading)).T / arm.length
    off_centre = (joints - (arm.lower + arm.upper) / 2) / np.minimum(arm.upper - arm.lower, 2 * np.pi)
    # The first joint's share says which way the maker meant the arm to face.
    twist = float(off_centre @ off_centre + 2 * abs(off_centre[0]))
    return 2 * arm.strain(joints) + twist + 2 * float(np.abs(sideways).max()) - 2 * float(up.max() + up.mean())


def _workspace(arm: Kinematics, home: Floats, heading: float, table: float, nearest: float) -> Floats:
    """The middle of the stretch ahead in which the arm can pick from the table at a slight tilt, and lift."""

    def works(distance: float) -> bool:
        points = [_ahead(arm, heading, distance, table + height) for height in (0.02, 0.09)]
        return any(
            all(any(arm.solve(pose, home) is not None for pose in downward_poses(arm, p, tilt)) for p in points)
            for tilt in TILTS[:2]
        )

    distances = [distance for distance in np.arange(nearest, arm.length, 0.02) if works(distance)] or [nearest + 0.07]
    middle = min((distances[0] + distances[-1]) / 2, max(FARTHEST_WORKSPACE, nearest + 0.1))
    return _ahead(arm, heading, middle, table)[:2]

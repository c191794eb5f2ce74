"""A person's path, bent to run between two poses of an arm, and the commands that follow it."""

import cmath
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pinocchio as pin

from rigfarm.model import Floats, Vec3, rotation_about, transform
from rigfarm.motion.kinematics import LIMIT_MARGIN, Kinematics, pose_error
from rigfarm.motion.paths import LARGEST_JOINT_STEP, UP
from rigfarm.motion.skills.moving import travel
from rigfarm.motion.stage import Stage
from rigfarm.motion.timing import Leg

SAMPLES = 41
DEGREE = 6
"""Of the curve through a trail, which so keeps its sweep and loses its tremor."""
SHORTEST = 0.03
"""Metres. A trail that is shorter has no shape, and one whose ends are nearer has no heading."""
MOST_STRETCH = 1.3
MARGIN = 0.008
ARCHES = (0.0, 0.03, 0.06)
"""Metres by which the middle of an empty hand's trail may be raised to clear things."""
ACCELERATION, JOINT_ACCELERATION = 1.0, 4.5
"""Peak m/s² of what follows a trail, and rad/s² of the joints."""
LEVEL, POSTURE = 0.04, 0.015
"""Metres that a radian is worth: of a load's orientation, and of a joint's distance from its usual way."""
TOLERANCE, ITERATIONS = 0.01, 3
KINK = 0.03
"""Radians by which a joint's step may differ from the one before."""
_SHARES = np.linspace(0, 1, SAMPLES)
_EASED = _SHARES**2 * (3 - 2 * _SHARES)


def evenly(points: Floats, count: int = SAMPLES) -> Floats:
    """Points at equal distances along a line of points."""
    lengths = np.r_[0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()]
    return np.column_stack([np.interp(np.linspace(0, lengths[-1], count), lengths, each) for each in points.T])


def smoothed(points: Floats) -> Floats:
    """The nearest polynomial curve with the same ends, at equal distances."""
    points, shares = evenly(points), _SHARES[:, None]
    chord = points[0] + shares * (points[-1] - points[0])
    basis = shares * (1 - shares) * (2 * shares - 1) ** np.arange(DEGREE - 1)
    return chord + basis @ np.linalg.lstsq(basis, points - chord)[0]


def shape_of(stage: Stage, trail: Sequence[Vec3], *, before: float = 0.0, after: float = 0.0) -> Floats | None:
    """A trail in the world's axes, without what is within `before` metres of its start and `after` of its end."""
    if len(trail) < 2:
        return None
    points = smoothed(np.array(trail)) @ rotation_about(UP, stage.model.rig.workspace.yaw).T
    begun = np.maximum.accumulate(np.linalg.norm(points - points[0], axis=1)) >= before
    unfinished = np.maximum.accumulate(np.linalg.norm(points - points[-1], axis=1)[::-1])[::-1] >= after
    points = points[begun & unfinished]
    return smoothed(points) if np.linalg.norm(np.diff(points, axis=0), axis=1).sum() > SHORTEST else None


def anchored(shape: Floats, start: Floats, end: Floats, *, keep_height: bool) -> Floats:
    """The shape, swung about the vertical and scaled to span two places. What is then left over is eased in."""
    points = shape - shape[0]
    shown, wanted = complex(*points[-1, :2]), complex(*(end - start)[:2])
    if abs(shown) > SHORTEST:
        scale, swing = cmath.polar(wanted / shown)
        scales = np.minimum(scale, (MOST_STRETCH, MOST_STRETCH, 1))
        points = points @ rotation_about(UP, swing).T * (*scales[:2], 1 if keep_height else scales[2])
    return start + points + _EASED[:, None] * (end - start - points[-1])


def retraced(stage: Stage, name: str, goal: Floats, shape: Floats, phase: str, arch: float = 0.0) -> Leg | None:
    """The leg that takes an arm's load, or else its tool, along a shape to a command. None if that is blocked."""
    arm, start, held = stage.arms[name], stage.commands[name], stage.held.get(name)
    point = held.tool_from_object[:3, 3] if held else np.zeros(3)
    first, last = arm.tool(start), arm.tool(goal)
    places = anchored(shape, *(pose[:3] @ (*point, 1) for pose in (first, last)), keep_height=bool(held))
    places[:, 2] += arch * np.sin(np.pi * _SHARES)
    turn = pin.log3(last[:3, :3] @ first[:3, :3].T)
    poses = [transform(at, pin.exp3(share * turn) @ first[:3, :3]) for at, share in zip(places, _EASED, strict=True)]
    path = _solved(arm, point, poses, start + _EASED[:, None] * (goal - start), LEVEL if held else 0)
    if path is None or not stage.copy().clear(name, path[1:-1], MARGIN):
        return None
    seconds = max(_seconds(places, ACCELERATION), _seconds(path[:, : arm.size], JOINT_ACCELERATION))
    return Leg(phase, path, held=held, seconds=seconds, origin="demonstrated")


def empty_handed(stage: Stage, name: str, goal: Floats, shape: Floats | None, phase: str) -> list[Leg] | None:
    """Along a shape to a command, if there is one and it is not blocked."""
    legs = (retraced(stage, name, goal, shape, phase, arch) for arch in ARCHES) if shape is not None else ()
    return next(([leg] for leg in legs if leg), None)


def planned(stage: Stage, name: str, goal: Floats, phase: str) -> list[Leg]:
    """The planner's way to a command, marked as not the person's."""
    return [replace(leg, origin="planned") for leg in travel(stage, name, goal, phase)]


def _solved(arm: Kinematics, point: Floats, poses: Sequence[Floats], postures: Floats, level: float) -> Floats | None:
    """The commands near a line in joint space that take a point of the tool through poses.

    Only the position is exact. Holding the orientation too would flip a wrist at each singularity that it passes.
    """
    path, weights, size = postures.copy(), np.repeat([1.0, level], 3), arm.size
    lower = np.minimum(arm.lower + LIMIT_MARGIN, postures[:, :size].min(axis=0))
    upper = np.maximum(arm.upper - LIMIT_MARGIN, postures[:, :size].max(axis=0))
    for index in range(1, SAMPLES - 1):
        usual = postures[index, :size]
        joints = (usual + (path - postures)[index - 1, :size]).clip(lower, upper)
        for _ in range(ITERATIONS):
            tool, jacobian = arm.tool(joints), arm.jacobian(joints)
            error = pose_error(tool @ transform(point), poses[index])
            jacobian[:3] -= pin.skew(tool[:3, :3] @ point) @ jacobian[3:]
            # A joint is the dearer to move the nearer it is to a stop, so that it slows before it gets there.
            pull = np.diag(POSTURE * (1 + 0.2 / (np.minimum(usual - lower, upper - usual) + 0.04)))
            rows = np.vstack([weights[:, None] * jacobian, pull])
            joints += np.linalg.lstsq(rows, np.r_[weights * error, pull @ (usual - joints)])[0]
            joints = joints.clip(lower, upper)
        if np.linalg.norm(error[:3]) > TOLERANCE:
            return None
        path[index, :size] = joints
    steps = np.diff(path[:, :size], axis=0)
    return path if np.abs(steps).max() < LARGEST_JOINT_STEP and np.abs(np.diff(steps, axis=0)).max() < KINK else None


def _seconds(places: Floats, acceleration: float) -> float:
    """The least that a minimum-jerk profile may take through these, so that bends are not whipped round."""
    slope, bend = (np.gradient(places, _SHARES, axis=0), np.diff(places, 2, axis=0) * (SAMPLES - 1) ** 2)
    times = np.linspace(0, 1, 201)
    progress = times**3 * (10 - 15 * times + 6 * times**2)
    at = np.interp(_SHARES[1:-1], progress, times)[:, None]
    rate, gain = 30 * at**2 * (1 - at) ** 2, 60 * at * (1 - at) * (1 - 2 * at)
    return float(np.sqrt(np.linalg.norm(bend * rate**2 + slope[1:-1] * gain, axis=1).max() / acceleration))

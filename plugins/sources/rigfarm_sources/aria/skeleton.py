"""From Aria's landmarks at the tracker's times to 25 joints at the frames' times."""

from itertools import pairwise

import numpy as np
from scipy.interpolate import CubicSpline

from rigfarm.model import HAND_JOINTS, HAND_PARENTS, MIN_CONFIDENCE, Floats, Side, poses_at
from rigfarm_sources.aria.hands import HandTracking
from rigfarm_sources.aria.trajectory import SLACK, Trajectory

# The landmark of each joint. Aria has none for the first joint of a digit, which lies on the way to the second.
_LANDMARK = [5, 6, 6, 7, 0, 8, 8, 9, 10, 1, 11, 11, 12, 13, 2, 14, 14, 15, 16, 3, 17, 17, 18, 19, 4]
_SHARE = np.array([0.4 if n == 1 else 0.3 if n and not parent else 1.0 for n, parent in enumerate(HAND_PARENTS)])
"""How far along from the wrist, as in EgoDex's hands."""
_THUMB = np.array([name.startswith("thumb") for name in HAND_JOINTS])
_BONE_END = np.array([n if name.split("_")[1:] == ["tip"] else n + 1 for n, name in enumerate(HAND_JOINTS)])
_THUMB_HINGE = {"left": (0.6, -0.8, 0.0), "right": (-0.6, 0.8, 0.0)}
"""In the wrist's axes. The fingers bend about z."""
SLOWEST_PERIOD = 0.2
"""Seconds between a tracker's rows. Where they are further apart, rows are missing."""


def joints_at(times: Floats, tracking: HandTracking, side: Side, trajectory: Trajectory) -> tuple[Floats, Floats]:
    """`world_from_joint` and its confidence, which is 0 where a time lies between no two successive sightings."""
    hand = tracking.hands[side]
    poses, confidence = np.zeros((len(times), len(HAND_JOINTS), 4, 4)), np.zeros((len(times), len(HAND_JOINTS)))
    used = trajectory.covers(hand.times) & (hand.confidence >= MIN_CONFIDENCE)
    if not used.any():
        return poses, confidence
    # Interpolating in the world keeps the head's motion, which is known far more often, out of the hand's.
    known, world_from_device = hand.times[used], trajectory.world_from_device(hand.times[used])
    turn = world_from_device[:, :3, :3]
    landmarks = hand.landmarks[used] @ turn.mT + world_from_device[:, None, :3, 3]
    if hand.device_from_wrist is not None:
        wrists = world_from_device @ hand.device_from_wrist[used]
        points = landmarks[:, _LANDMARK[:1]] * (1 - _SHARE[:, None]) + landmarks[:, _LANDMARK] * _SHARE[:, None]
    else:
        facing = np.array([0.0, 0, -1]) if hand.normal is None else (turn @ hand.normal[used, :, None])[..., 0]
        along = landmarks[:, 1] - landmarks[:, 0]
        wrists = _axes(along, np.cross(along, facing), world_from_device)
        points = landmarks[:, [0] + [1] * (len(HAND_JOINTS) - 1)]
    period = min(float(np.median(np.diff(tracking.times))), SLOWEST_PERIOD) if len(tracking.times) > 1 else 0
    for start, stop in pairwise([0, *np.flatnonzero(np.diff(known) > 1.5 * period) + 1, len(known)]):
        run = slice(start, stop)
        inside = (times >= known[start] - SLACK) & (times <= known[stop - 1] + SLACK)
        if inside.any():
            at = times[inside]
            there = CubicSpline(known[run], points[run])(at) if stop - start > 1 else points[[start] * len(at)]
            poses[inside] = _posed(there, poses_at(at, known[run], wrists[run]), side)
            confidence[inside] = np.interp(at, known[run], hand.confidence[used][run])[:, None]
    confidence[:, 1:] *= hand.device_from_wrist is not None
    return poses, confidence


def _posed(points: Floats, world_from_wrist: Floats, side: Side) -> Floats:
    """Aria gives only the wrist's axes, so the others' follow their bones."""
    hinges = np.where(_THUMB[:, None], _THUMB_HINGE[side], (0.0, 0.0, 1.0)) @ world_from_wrist[:, :3, :3].mT
    poses = _axes(points[:, _BONE_END] - points[:, _BONE_END - 1], hinges, world_from_wrist[:, None])
    poses[:, 0] = world_from_wrist
    poses[..., :3, 3] = points
    return poses


def _axes(x: Floats, z: Floats, fallback: Floats) -> Floats:
    """Poses with x exactly and z nearly as given, where those two span a plane."""
    y = np.cross(z, x)
    axes = np.stack([x, y, np.cross(x, y)], axis=-1)
    lengths = np.linalg.norm(axes, axis=-2, keepdims=True)
    poses = np.broadcast_to(fallback, (*x.shape[:-1], 4, 4)).copy()
    spanned = lengths.min(axis=(-1, -2)) > 1e-12
    poses[spanned, :3, :3] = axes[spanned] / lengths[spanned]
    return poses

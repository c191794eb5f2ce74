"""Poses over time: interpolating them, and bridging the short gaps in a hand's track."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from rigfarm.errors import InputError
from rigfarm.model.data import Array, Floats
from rigfarm.model.human import Side, TrackedHand

MIN_CONFIDENCE = 0.1
"""Of the wrist. Trackers go on storing a pose for a hand that they have lost."""
LONGEST_BRIDGE = 0.2
"""Seconds of missing frames. A hand can grasp or let go in a longer gap."""
LISTED_GAPS = 6


def poses_at(times: Floats, known_times: Floats, poses: Floats) -> Floats:
    """Poses (rising times x ... x 4 x 4) at other times, by straight lines and shortest turns. The ends are held."""
    place = np.interp(times, known_times, np.arange(len(known_times)))
    first, second = poses[np.floor(place).astype(int)], poses[np.ceil(place).astype(int)]
    share = (place % 1).reshape(-1, *[1] * (poses.ndim - 2))
    relative = np.swapaxes(first[..., :3, :3], -1, -2) @ second[..., :3, :3]
    turn = Rotation.from_matrix(relative.reshape(-1, 3, 3)).as_rotvec().reshape(relative.shape[:-1]) * share
    result = first.copy()
    result[..., :3, :3] @= Rotation.from_rotvec(turn.reshape(-1, 3)).as_matrix().reshape(relative.shape)
    result[..., :3, 3] += share * (second[..., :3, 3] - first[..., :3, 3])
    return result


def are_rigid(poses: Floats) -> Array:
    """Whether each matrix (... x 4 x 4) is a finite rotation and translation, to the precision that files have."""
    finite: Array = np.asarray(np.isfinite(poses).all(axis=(-1, -2)))
    poses = np.where(finite[..., None, None], poses, 0).clip(-1e6, 1e6)
    rotation = poses[..., :3, :3]
    square = np.abs(np.swapaxes(rotation, -1, -2) @ rotation - np.eye(3)).max(axis=(-1, -2)) < 1e-2
    return square & (np.linalg.det(rotation) > 0) & (np.abs(poses[..., 3, :] - (0, 0, 0, 1)).max(axis=-1) < 1e-2)


def _stretches(flags: Array) -> list[range]:
    """Each unbroken run of true values."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return [range(start, stop) for start, stop in edges.reshape(-1, 2)]


def tracked_hand(world_from_joint: Floats, confidence: Floats | None, fps: float) -> TrackedHand:
    """A hand from a tracker's rows. It is unseen where its wrist's confidence is low, or its rows are no poses."""
    stored: Array = np.asarray(are_rigid(world_from_joint).all(axis=1))
    # A table of identities is how some programs write "no hand".
    stored[stored] = np.ptp(world_from_joint[stored, :, :3, 3], axis=1).any(axis=1)
    if confidence is not None:
        confidence = np.where(stored[:, None], np.nan_to_num(confidence).clip(0, 1), 0.0)
    seen = stored if confidence is None else confidence[:, 0] >= MIN_CONFIDENCE
    bridged = np.zeros_like(seen)
    for gap in _stretches(~seen):
        bridged[gap] = gap.start > 0 and gap.stop < len(seen) and len(gap) <= LONGEST_BRIDGE * fps + 0.01
    poses = np.where(stored[:, None, None, None], world_from_joint, np.eye(4))
    if seen.any() and (filled := bridged | ~stored).any():
        poses[filled] = poses_at(np.flatnonzero(filled).astype(float), np.flatnonzero(seen).astype(float), poses[seen])
    return TrackedHand(world_from_joint=poses, confidence=confidence, seen=seen, bridged=bridged)


def tracking_notices(path: Path, hands: Mapping[Side, TrackedHand]) -> tuple[str, ...]:
    """What the user should know of the gaps. A recording without any hand is refused."""
    if not any(hand.seen.any() for hand in hands.values()):
        raise InputError(
            f"{path}: the hands are never seen: in no frame has either a pose with a confidence of {MIN_CONFIDENCE} "
            "or more. Record again with hand tracking on and the hands in view."
        )
    notices = []
    for side, hand in hands.items():
        if not hand.seen.any():
            notices.append(f"The {side} hand is never seen.")
            continue
        if hand.bridged.any():
            notices.append(f"Short gaps in the {side} hand's tracking were bridged: {_listed(hand.bridged)}.")
        if not hand.known.all():
            notices.append(
                f"The {side} hand is not seen in {_listed(~hand.known)}. That is not bridged: only gaps of up to "
                f"{LONGEST_BRIDGE} s between two sightings are."
            )
    return tuple(notices)


def _listed(flags: Array) -> str:
    gaps = [f"{gap[0]} to {gap[-1]}" if len(gap) > 1 else str(gap[0]) for gap in _stretches(flags)]
    more = f" and {len(gaps) - LISTED_GAPS} more gaps, {flags.sum()} frames in all" * (len(gaps) > LISTED_GAPS)
    return f"frame{'s' * bool(flags.sum() > 1)} {', '.join(gaps[:LISTED_GAPS])}{more}"

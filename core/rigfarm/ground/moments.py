"""Frames of a recording, and the joints at any time near them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rigfarm.model import Arm, Array, Floats, RecordedArm, Recording, Rig


class Moment(NamedTuple):
    """One frame of every camera."""

    episode: int
    """Its place among the recordings that were given."""
    frame: int


def length_of(recording: Recording) -> int:
    """In frames."""
    return len(next(iter(recording.arms.values())).joints)


def readings_at(
    rig: Rig, recordings: Sequence[Recording], moments: Sequence[Moment], lag: float, widths: Mapping[str, float]
) -> dict[str, Floats]:
    """Each driven joint's reading `lag` seconds before each moment. An arm that was not recorded is at home.

    A gripper that was not recorded is half open, plus its arm's entry in `widths`.
    """
    episodes, frames = np.array(moments).T
    positions = {name: np.full(len(moments), value) for name, value in rig.home().items()}
    for episode, recording in enumerate(recordings):
        times = frames[episodes == episode] - lag * (recording.fps or 0)
        for name, recorded in recording.arms.items():
            for joint, column in _columns(rig.arm(name), recorded, times, widths.get(name, 0.0)).items():
                positions[joint][episodes == episode] = column
    return positions


def between(rows: Floats, times: Floats) -> Floats:
    """Rows at times that need not be whole, and are held at both ends."""
    times = times.clip(0, len(rows) - 1)
    before = times.astype(int)
    share = (times - before).reshape(-1, *[1] * (rows.ndim - 1))
    return (1 - share) * rows[before] + share * rows[np.minimum(before + 1, len(rows) - 1)]


def farthest_first(rows: Array, count: int) -> list[int]:
    """Indices of up to `count` rows, each as unlike those before it as can be."""
    chosen, gaps = [], np.full(len(rows), np.inf)
    for _ in range(min(count, len(rows))):
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, np.linalg.norm(rows - rows[chosen[-1]], axis=1))
        gaps[chosen[-1]] = -1
    return chosen


def _columns(arm: Arm, recorded: RecordedArm, times: Floats, wider: float) -> dict[str, Floats]:
    names = (*arm.joints, *(arm.hand.joints if arm.hand else ()))
    rows = between(recorded.joints, times)
    if recorded.fingers is not None:
        rows = np.hstack([rows, between(recorded.fingers, times)])
    columns = dict(zip(names, rows.T, strict=False))
    if gripper := arm.gripper:
        guess = np.full(len(times), gripper.max_width / 2 + wider)
        widths = guess if recorded.gripper is None else between(recorded.gripper, times)
        columns[gripper.joint] = np.interp(widths, *np.transpose([(s.width, s.position) for s in gripper.travel]))
    return columns

"""How the real robot follows its commands, from a recording's numbers alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import minimum_filter1d

from rigfarm.model import Arm, Behaviour, Floats, Provenance, RecordedArm, Recording, Rig
from rigfarm.motion import kinematics_of
from rigfarm.motion.timing import TOOL_SPEED

LONGEST_DELAY = 0.8
DELAY_STEP = 0.05
"""Frames."""
LEAST_MOTION = 0.03
"""The standard deviation, in radians, from which a joint counts as having moved."""
WORST_FOLLOWING = 0.35
"""Of a joint's own motion: what may be left between its readings and its delayed commands."""
MOST_ROWS = 6000
LEAST_STROKE = 0.15
"""Of its travel. A gripper that moved less was not used."""
LEAST_GAP, STILL, HOLD_SECONDS = 0.002, 0.02, 0.3
"""A gripper holds something while it is this many metres short of its command, slower than this in m/s, this long."""
SHUT = 0.06
"""Of its travel."""
SPEED_WINDOW, MOVING_SPEED, LEAST_MOVING_SECONDS = 0.1, 0.02, 1.5
TEMPOS = 0.5, 1.5
"""Slower episodes outlast their tasks' time limits, and quicker ones throw things about."""
GUESSED_SHARE = 0.2
"""How far off a length may be that follows from guessed joints."""
NO_COMMANDS = "Record the commands too, as teleoperation does."


class _Found(NamedTuple):
    value: float | None
    provenance: Provenance


def fit_behaviour(recordings: Sequence[Recording], rig: Rig) -> Behaviour:
    """Servo delay, the grippers' opening and squeeze, and tempo, over one or more episodes."""
    moving = [recording for recording in recordings if recording.fps]
    delay, tempo = _delay(moving), _tempo(moving, rig)
    grippers = [arm for arm in rig.arms if arm.gripper]
    openings = {arm.name: _opening(recordings, arm) for arm in grippers}
    holds = {arm.name: _holds(moving, arm) for arm in grippers}
    squeezes = {arm.name: _squeeze(holds[arm.name], moving, arm) for arm in grippers}
    provenance = {"delay": delay.provenance, "tempo": tempo.provenance}
    for field, each in (("opening", openings), ("squeeze", squeezes)):
        provenance |= {f"{field}.{name}": found.provenance for name, found in each.items()}
    return Behaviour(
        delay=delay.value,
        tempo=tempo.value,
        opening={name: found.value for name, found in openings.items() if found.value},
        squeeze={name: found.value for name, found in squeezes.items() if found.value},
        shuts=tuple(arm.name for arm in grippers if _shuts(holds[arm.name], arm)),
        dialect=next((recording.dialect for recording in recordings if recording.logged), None),
        provenance=provenance,
    )


def _unknown(note: str) -> _Found:
    return _Found(None, Provenance(label="unknown", note=note))


def _fitted(value: float, unit: str, deviation: float, note: str, guessed: bool = False) -> _Found:
    value, reach = round(value, 4), round(GUESSED_SHARE * value, 4)
    if guessed:
        note += " It rests on joints whose calibration is guessed."
        return _Found(value, Provenance(label="assumed", note=note, range={unit: (-reach, reach)}))
    return _Found(value, Provenance(label="fitted", note=note, uncertainty={unit: round(deviation, 4)}))


def _delay(recordings: Sequence[Recording]) -> _Found:
    told = [
        (arm, each.fps) for each in recordings for arm in each.arms.values() if arm.commands is not None and each.fps
    ]
    if not told:
        return _unknown(f"No commands were recorded. {NO_COMMANDS}")
    lags = np.array([(lag / fps, weight) for arm, fps in told for lag, weight in _lags(arm, fps)]).reshape(-1, 2)
    if not len(lags):
        return _unknown("No joint follows its commands through a motion. Record the arm moving to and fro.")
    seconds, weights = lags.T
    mean, fps = float(np.average(seconds, weights=weights)), told[0][1]
    spread = float(np.sqrt(np.average((seconds - mean) ** 2, weights=weights) / len(seconds)))
    note = f"Readings trail commands by {mean * fps:.1f} frames."
    return _fitted(mean, "s", max(spread, 0.1 / fps), note)


def _lags(arm: RecordedArm, fps: float) -> list[tuple[float, float]]:
    """For each joint that moved and followed: its lag in frames, and how much it moved."""
    assert arm.commands is not None
    longest = min(int(LONGEST_DELAY * fps) + 1, len(arm.joints) // 3)
    shifts, frames, found = np.arange(-1, longest, DELAY_STEP), np.arange(len(arm.joints)), []
    rows = frames[longest : -1 : len(frames) // MOST_ROWS + 1]
    for readings, commands in zip(arm.joints.T, arm.commands.T, strict=True):
        if longest < 2 or (motion := float(readings[rows].std())) < LEAST_MOTION:
            continue
        # A joint that sags keeps a steady distance from its command, which is no delay.
        errors = [float(np.std(readings[rows] - np.interp(rows - shift, frames, commands))) for shift in shifts]
        best = int(np.argmin(errors))
        if 0 < best < len(shifts) - 1 and errors[best] < WORST_FOLLOWING * motion:
            found.append((max(float(shifts[best]), 0), float(np.abs(np.diff(commands)).sum())))
    return found


def _opening(recordings: Sequence[Recording], arm: Arm) -> _Found:
    assert arm.gripper
    arms = [each.arms[arm.name] for each in recordings if arm.name in each.arms]
    columns = [each.gripper if each.gripper_commands is None else each.gripper_commands for each in arms]
    used = [
        widths for widths in columns if widths is not None and np.ptp(widths) > LEAST_STROKE * arm.gripper.max_width
    ]
    if not used:
        return _unknown("The gripper was not seen to open and close. Record it picking something up.")
    # The level that it rests at when open, and not an overshoot.
    widest = [float(np.quantile(w[w > (w.min() + w.max()) / 2], 0.9)) for w in used]
    note = f"It is opened to {max(widest) * 1000:.0f} of {arm.gripper.max_width * 1000:.0f} mm."
    return _fitted(max(widest), "m", max(float(np.std(widest)), 0.001), note, any(each.guessed for each in arms))


def _holds(recordings: Sequence[Recording], arm: Arm) -> Floats:
    """The reading and the command in each frame in which the gripper holds something."""
    assert arm.gripper
    found = [np.zeros((0, 2))]
    for recording in recordings:
        recorded = recording.arms.get(arm.name)
        if recorded and recording.fps and recorded.gripper is not None and recorded.gripper_commands is not None:
            both = np.column_stack([recorded.gripper, recorded.gripper_commands])
            still = np.abs(np.diff(both[:, 0], prepend=np.inf)) * recording.fps < STILL
            # Shut on nothing, a gripper rests short of a command that lies past its stop.
            parted = both[:, 0] > arm.gripper.travel[0].width + SHUT * arm.gripper.max_width
            holding = still & parted & (both[:, 0] - both[:, 1] > LEAST_GAP)
            found.append(both[minimum_filter1d(holding, max(round(HOLD_SECONDS * recording.fps), 2))])
    return np.vstack(found)


def _squeeze(holds: Floats, recordings: Sequence[Recording], arm: Arm) -> _Found:
    arms = [each.arms[arm.name] for each in recordings if arm.name in each.arms]
    if all(each.gripper_commands is None for each in arms):
        return _unknown(f"No commands of the gripper were recorded. {NO_COMMANDS}")
    if not len(holds):
        return _unknown("The gripper never held anything. Record it holding something firm for a second.")
    gaps = holds[:, 0] - holds[:, 1]
    note = f"While it holds something, the command is {np.median(gaps) * 1000:.0f} mm narrower than the reading."
    note += " It is told to shut all the way, as a farm's will be." * _shuts(holds, arm)
    return _fitted(
        float(np.median(gaps)), "m", max(float(gaps.std()), 0.0005), note, any(each.guessed for each in arms)
    )


def _shuts(holds: Floats, arm: Arm) -> bool:
    assert arm.gripper
    shut = arm.gripper.travel[0].width + SHUT * arm.gripper.max_width
    return bool(len(holds) and np.quantile(holds[:, 1], 0.9) < shut)


def _tempo(recordings: Sequence[Recording], rig: Rig) -> _Found:
    peaks = [peak for recording in recordings if (peak := _peak_speed(recording, rig))]
    if not peaks:
        return _unknown("There is too little motion at a known rate. Record a task at its usual pace, with its `fps`.")
    shares = np.array(peaks) / TOOL_SPEED
    share, note = float(np.median(shares)), f"The tool peaks near {np.median(peaks):.2f} m/s."
    if not TEMPOS[0] <= share <= TEMPOS[1]:
        note += f" That is a tempo of {share:.2f}, but tasks are done at {TEMPOS[0]} to {TEMPOS[1]}."
        return _Found(float(np.clip(share, *TEMPOS)), Provenance(label="assumed", note=note))
    guessed = any(arm.guessed for recording in recordings for arm in recording.arms.values())
    return _fitted(share, "x", max(float(shares.std()), 0.1 * share), note, guessed)


def _peak_speed(recording: Recording, rig: Rig) -> float | None:
    """The speed that the quicker tool stays under for 99% of the time in which one moves."""
    assert recording.fps
    window, speeds = max(round(SPEED_WINDOW * recording.fps), 1), []
    for name, recorded in recording.arms.items():
        arm = kinematics_of(rig, rig.arm(name))
        rows = recorded.joints[::window][:MOST_ROWS]
        points = [arm.tool(np.concatenate([joints, arm.home[arm.size :]]))[:3, 3] for joints in rows]
        speeds.append(np.linalg.norm(np.diff(points, axis=0), axis=1) * recording.fps / window)
    quicker = np.max(speeds, axis=0)
    moving = quicker[quicker > MOVING_SPEED]
    return float(np.quantile(moving, 0.99)) if len(moving) * window / recording.fps >= LEAST_MOVING_SECONDS else None

"""`rig new --like`: a recording's channels, rate, cameras and start pose, in a rig file."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np

from rigfarm.author.viewpoints import on_wrist, overview
from rigfarm.model import Arm, Dialect, EpisodeModel, Floats, Keys, RecordedCamera, Recording, Rig, joints_of
from rigfarm.model.conventions import TICKS, channels_of, default_name
from rigfarm.model.decoding import UndecidedError
from rigfarm.model.decoding.ticks import ticks_between
from rigfarm.model.rig_file import CameraEntry, RigFile
from rigfarm.motion import Stage, kinematics_of
from rigfarm.protocols import Source
from rigfarm.recordings import source_of

BEARINGS = (0.0, -0.8, 0.8, -1.5, 1.5)
"""Radians round the workspace at which fixed cameras wait for their calibration."""
CLEARANCE = 0.012
STOP_MARGIN = 0.03
"""Radians that a home pose keeps from a joint's stop."""
ELBOW_ROOM = 0.06
"""Radians by which each joint of a home pose can turn without a collision."""
NOTICEABLE = 0.05


def read_like(sources: Mapping[str, Source], path: Path, file: RigFile, built: Callable[[RigFile], Rig]) -> Recording:
    """Where several units fit, there is no rig file yet to say which: the likeliest is taken, with a notice."""
    source, doubts = source_of(sources, path), list[str]()
    while True:
        try:
            recording = source.read(path, built(file), None)
        except UndecidedError as error:
            if not error.likeliest or error.likeliest == file.channels or len(doubts) > 2:
                raise
            file = file.but(channels=error.likeliest)
            doubts.append(f"Check `channels`, which holds a guess: {error.doubt}")
        else:
            return replace(recording, notices=(*doubts, *recording.notices))


def resembling(file: RigFile, built: Callable[[RigFile], Rig], recording: Recording) -> tuple[RigFile, list[str]]:
    """An arranged rig file with what the recording shows; and what the user should know."""
    rig, notes = built(file), list(recording.notices)
    dialect = recording.dialect or Dialect(rate=max(round(recording.fps or file.rate), 1), channels=file.channels)
    arms = dict(file.arms)
    for arm in rig.arms:
        if recorded := recording.arms.get(arm.name):
            home = _clear_start(rig, arm, recorded.joints[0])
            arms[arm.name] = arms[arm.name].but(home=(np.round(home, 3) + 0.0).tolist())
            if (moved := float(np.abs(home - recorded.joints[0]).max())) > NOTICEABLE:
                notes.append(
                    f'The recording starts with "{arm.name}" at a stop, or touching itself or the table. '
                    f"Its `home` is the nearest clear pose, up to {moved:.2f} rad from there."
                )
    bearings = iter(np.resize(BEARINGS, len(recording.cameras)))
    length = max(kinematics_of(rig, arm).length for arm in rig.arms)
    cameras = {
        name: _sized(on_wrist(rig, rig.arm(each.mount)) if each.mount else overview(rig, length, next(bearings)), each)
        for name, each in recording.cameras.items()
    }
    notes += _other_calibration(file, rig, recording)
    changes = {"rate": dialect.rate, "channels": dialect.channels, "dataset": _without_usual(dialect.dataset)}
    return file.but(arms=arms, cameras=cameras, **changes), notes


def _clear_start(rig: Rig, arm: Arm, start: Floats) -> Floats:
    """A robot at rest often lies folded on itself, and no motion could be planned from there."""
    stage = Stage(EpisodeModel(rig=rig, objects=(), instruction="")).alone(arm.name)
    kinematics = stage.arms[arm.name]
    margin = np.minimum(STOP_MARGIN, (kinematics.upper - kinematics.lower) / 20)
    start = np.clip(start, kinematics.lower + margin, kinematics.upper - margin)
    size = kinematics.size

    def clear(joints: Floats) -> bool:
        # With room to stir, and with a straight way to the pose that is known to work.
        stirred = np.clip(
            joints + ELBOW_ROOM * np.vstack([np.eye(size), -np.eye(size)]), kinematics.lower, kinematics.upper
        )
        path = np.vstack([joints, stirred, np.linspace(joints, arm.home, 30)])
        return stage.clear(arm.name, np.hstack([path, np.tile(kinematics.home[size:], (len(path), 1))]), CLEARANCE)

    moved = [*combinations(range(size), 1), *combinations(range(size), 2), range(size)]
    for reach in np.arange(0, np.pi, ELBOW_ROOM):
        for some in moved:
            joints: Floats = start + np.clip(arm.home - start, -reach, reach) * np.isin(range(size), some)
            if clear(joints):
                return joints
    return np.array(arm.home)


def _sized(entry: CameraEntry, camera: RecordedCamera) -> CameraEntry:
    # Video needs even sides.
    height, width = (side - side % 2 for side in next(camera.images.read([0])).shape[:2])
    focal = round(entry.focal * width / entry.width) if isinstance(entry.focal, float) else None
    entry = entry.but(width=width, height=height, focal=focal)
    if camera.K is None:
        return entry
    (fx, _, cx), (_, fy, cy) = camera.K[:2].round(3).tolist()
    return entry.but(focal=(fx, fy), principal=(cx, cy), distortion=camera.distortion)


def _without_usual(keys: Keys) -> Keys:
    return keys.but(cameras={name: key for name, key in keys.cameras.items() if key != f"observation.images.{name}"})


def _other_calibration(file: RigFile, rig: Rig, recording: Recording) -> Iterator[str]:
    """The size of a tick in the recording shows the travel that it was recorded with."""
    if not (recording.logged and recording.dialect and recording.dialect.channels.angles == "percent"):
        return
    channels, unlike = channels_of(recording.dialect.channels, rig.arms, joints_of(rig.links))[0], []
    for channel, column in zip(channels, recording.logged.state.T, strict=True):
        entry = file.channels.each.get(default_name(channel.source, rig.arms))
        if entry and entry.travel and not channel.curve and (ticks := ticks_between(column, -100, 100)):
            unlike += [channel.name] * bool(abs(ticks - np.ptp(entry.travel) * (TICKS - 1) / (2 * np.pi)) > 1.5)
    if unlike:
        yield (
            f"The recording was made with another calibration of {', '.join(unlike)}: its steps are not those of the "
            "files. Are they swapped, a leader's, or newer than the recording?"
        )

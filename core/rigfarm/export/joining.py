"""Real episodes and a farm's as one dataset.

A real dataset's numbers are what its robot's driver understands, so they stay as they are, and the farm's are put in
their units. A recording in a format that nobody trains on takes the farm's.
"""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from rigfarm.errors import InputError
from rigfarm.export.dataset import Episode, Recorded, spec_of
from rigfarm.model import Array, Behaviour, Channel, Dialect, Floats, Recording, Rig, joints_of
from rigfarm.model.conventions import channels_of
from rigfarm.model.decoding.actions import next_states
from rigfarm.model.decoding.columns import fingers_of
from rigfarm.protocols import Source

log = logging.getLogger(__name__)

ASPECT_TOLERANCE = 0.02


class Joining:
    """A recording, and what it and a farm have in common. `rig`, `sizes` and `instruction` are the farm's."""

    def __init__(
        self, source: Source, path: Path, rig: Rig, sizes: Mapping[str, tuple[int, int]], instruction: str
    ) -> None:
        # A Scene's joint offsets lie between the true joints and the readings. Both sides' rows here are readings.
        rig = Behaviour(dialect=Dialect(rate=rig.rate, channels=rig.conventions, dataset=rig.dataset)).applied(rig)
        self._source, self._path, self._farms, self._instruction = source, path, rig, instruction
        first = source.read(path, rig, None)
        self.numbers = first.episodes
        if not first.fps or round(first.fps) != rig.rate:
            has = f"{first.fps:g} frames a second" if first.fps else "no rate"
            raise InputError(
                f"--with: {path} has {has}, but the farm has {rig.rate}. "
                "Make the farm with a Scene of this recording, or a rig from `rigfarm rig new --like`."
            )
        self._rig = Behaviour(dialect=first.dialect).applied(rig) if first.logged else rig
        keys = self._rig.dataset.but(codec=rig.dataset.codec)
        self.spec = replace(spec_of(self._rig, _shared_cameras(first, sizes)), keys=keys)
        # What the recording says of merging with this command is moot here.
        for notice in (each for each in first.notices if "merge tool" not in each or "lack" in each):
            log.warning("%s", notice)
        if not first.instruction:
            log.warning('The recording has no instruction, so its episodes get the farm\'s: "%s"', instruction)
        if not first.logged and any(arm.commands is None for arm in first.arms.values()):
            log.warning("The recording has no commands, so each of its actions is the next frame's state.")

    def episodes(self, scratch: Path) -> Iterator[Episode]:
        """The real ones, with their videos written into `scratch` as the farm's were."""
        from rigfarm.export.video import encode_frames

        for number in self.numbers:
            recording, videos = self._source.read(self._path, self._rig, number), {}
            state, action = self._rows(recording)
            for place, (name, size) in enumerate(self.spec.cameras.items()):
                if name not in recording.cameras:
                    raise InputError(f'--with: {recording.path}: episode {number} has no camera "{name}".')
                file, frames = scratch / f"{number}-{place}.mp4", recording.cameras[name].images.read(range(len(state)))
                videos[name] = Recorded(file, encode_frames(frames, file, size, self.spec.fps, self.spec.keys.codec))
            instruction = recording.instruction or self._instruction
            yield Episode(instruction=instruction, state=state, action=action, videos=videos)

    def translated(self, episode: Episode) -> Episode:
        """One of the farm's, in the channels and cameras of the whole."""
        return replace(
            episode,
            state=_converted(episode.state, self._farms.state_channels, self._rig.state_channels),
            action=_converted(episode.action, self._farms.action_channels, self._rig.action_channels),
            videos={name: episode.videos[name] for name in self.spec.cameras},
        )

    def _rows(self, recording: Recording) -> tuple[Array, Array]:
        rig = self._rig
        if recording.logged and recording.dialect:
            state, action = channels_of(recording.dialect.channels, rig.arms, joints_of(rig.links))
            return (
                _converted(recording.logged.state, state, rig.state_channels),
                _converted(recording.logged.action, action, rig.action_channels),
            )
        readings, commands = _by_source(recording, rig)
        if missing := [c.name for c in (*rig.state_channels, *rig.action_channels) if c.source not in readings]:
            raise InputError(f"--with: {recording.path} lacks what the farm has: {', '.join(dict.fromkeys(missing))}.")
        return (
            np.column_stack([channel.encode(readings[channel.source]) for channel in rig.state_channels]),
            np.column_stack([channel.encode(commands[channel.source]) for channel in rig.action_channels]),
        )


def _shared_cameras(recording: Recording, sizes: Mapping[str, tuple[int, int]]) -> dict[str, tuple[int, int]]:
    shared = {name: size for name, size in sizes.items() if name in recording.cameras}
    if sizes and not shared:
        raise InputError(
            f"--with: {recording.path} has the cameras {', '.join(recording.cameras)}, but the farm has "
            f"{', '.join(sizes)}. Make the farm with a Scene of this recording."
        )
    if others := sorted({*sizes, *recording.cameras} - set(shared)):
        log.warning("These cameras are left out, as only one of the two has them: %s.", ", ".join(others))
    for name, (width, height) in shared.items():
        rows, columns = next(recording.cameras[name].images.read([0])).shape[:2]
        both = f'"{name}" is {columns}x{rows} in the recording and {width}x{height} in the farm'
        if abs(columns * height / (rows * width) - 1) > ASPECT_TOLERANCE:
            raise InputError(f"--with: the camera {both}, which is another shape. Make the farm without --size.")
        if (columns, rows) != (width, height):
            log.warning("The camera %s, so the real pictures are resized.", both)
    return shared


def _converted(rows: Array, given: Sequence[Channel], wanted: Sequence[Channel]) -> Array:
    """A column that has the unit stays as it is, whatever was guessed of its motor."""
    places = {channel.source: place for place, channel in enumerate(given)}
    columns = []
    for channel in wanted:
        old, column = given[places[channel.source]], rows[:, places[channel.source]]
        columns.append(column if old.unit == channel.unit else channel.encode(old.decode(column)))
    return np.column_stack(columns)


def _by_source(recording: Recording, rig: Rig) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """Readings and commands. The next reading stands in for a command that is not known."""
    readings: dict[str, Floats] = {}
    commands: dict[str, Floats] = {}
    for name, recorded in recording.arms.items():
        arm = rig.arm(name)
        fingers = (recorded.fingers, None) if arm.hand else (recorded.gripper, recorded.gripper_commands)
        for sources, (read, told) in ((arm.joints, (recorded.joints, recorded.commands)), (fingers_of(arm), fingers)):
            if read is not None:
                told = next_states(read) if told is None else told
                readings |= zip(sources, read.reshape(len(read), -1).T, strict=True)
                commands |= zip(sources, told.reshape(len(told), -1).T, strict=True)
    return readings, commands

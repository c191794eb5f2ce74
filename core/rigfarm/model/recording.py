"""What a source plugin reads: frames, with a robot's joint states or a person's poses."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from rigfarm.model.data import Array, Floats
from rigfarm.model.dialect import Dialect
from rigfarm.model.human import Person


class Frames(Protocol):
    """Pictures that stay on disk until they are asked for."""

    def __len__(self) -> int: ...

    def read(self, indices: Sequence[int]) -> Iterator[Array]:
        """The frames at rising indices: H x W x 3 RGB bytes, or H x W booleans for masks."""

    def label(self, index: int) -> str:
        """What to call a frame in a message: its file's name, or its number in a video."""


@dataclass(frozen=True, kw_only=True)
class RecordedArm:
    """One arm's readings, a row for each frame."""

    joints: Floats
    """Frames x joints, in radians or metres."""
    gripper: Floats | None = None
    """The width between the pads, in metres."""
    fingers: Floats | None = None
    """A hand's joints, in place of a width."""
    commands: Floats | None = None
    """What `joints` were told after each frame; None where no true commands were recorded."""
    gripper_commands: Floats | None = None
    """The same for `gripper`."""
    guessed: bool = False
    """True where the readings are shares of each motor's travel, and the travel was taken to be the joint's limits.
    Each joint's zero may then be off by tenths of a radian, and its scale by a fifth."""


@dataclass(frozen=True, kw_only=True)
class RecordedCamera:
    """One camera's pictures."""

    images: Frames
    masks: Frames | None = None
    """True on the robot."""
    K: Floats | None = None
    distortion: tuple[float, ...] = ()
    mount: str | None = None
    """The arm that carries it; None for a fixed camera."""
    mount_known: bool = True
    """False where the recording and the rig do not say. `mount` is then a guess from the name; the pictures decide."""


@dataclass(frozen=True, kw_only=True)
class Logged:
    """A training dataset's own numbers, in the channels of its dialect."""

    state: Floats
    action: Floats
    """Targets, never deltas. Where none can be read, the next row's state."""


@dataclass(frozen=True, kw_only=True)
class Recording:
    """Row i of every arm belongs to frame i of every camera."""

    path: Path
    arms: Mapping[str, RecordedArm]
    cameras: Mapping[str, RecordedCamera]
    fps: float | None = None
    """None for stills."""
    instruction: str | None = None
    episode: int = 0
    """Its number in the dataset that it came from."""
    episodes: tuple[int, ...] = (0,)
    """The numbers of all that the same path holds."""
    notices: tuple[str, ...] = ()
    """What was inferred, repaired or left out, a sentence each, for the user."""
    dialect: Dialect | None = None
    """How the dataset that it came from names and scales things; None where the format has no such conventions."""
    logged: Logged | None = None
    """Only from a format that policies are trained on. A Scene then gives its farms the dialect."""
    person: Person | None = None
    """Only in a person's recording, which has no arms, an `fps`, and the one camera `HEAD`."""

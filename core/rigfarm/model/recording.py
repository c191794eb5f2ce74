"""What a source plugin reads: frames, and the joint states that go with them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from rigfarm.model.data import Array, Floats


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


@dataclass(frozen=True, kw_only=True)
class Recording:
    """Row i of every arm belongs to frame i of every camera."""

    path: Path
    arms: Mapping[str, RecordedArm]
    cameras: Mapping[str, RecordedCamera]
    fps: float | None = None
    """None for stills."""

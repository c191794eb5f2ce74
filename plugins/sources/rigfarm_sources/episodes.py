"""What the formats with several episodes share: choosing one, and pairing its rows with its frames."""

from collections.abc import Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from pathlib import Path

from rigfarm.errors import InputError
from rigfarm.model import Array, Frames

MAX_PERSON_FRAMES = 54_000
"""Half an hour at 30 frames a second. Each frame has 69 poses."""
SPARE_FRAMES = 2
"""A recorder may stop a camera this many frames before or after the joints."""


def spans(numbers: Sequence[int]) -> str:
    """Rising numbers in short, such as "0 to 4, 7"."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1][1:] = [number]
        else:
            runs.append([number])
    return ", ".join(" to ".join(map(str, run)) for run in runs[:12]) + ", ..." * (len(runs) > 12)


def choose(path: Path, episode: int | None, present: Sequence[int]) -> int:
    """The episode that was asked for, or else the first."""
    if not present:
        raise InputError(f"{path}: it holds no episode.")
    if episode is not None and episode not in present:
        raise InputError(f"{path}: no episode {episode}. Choices for --episode: {spans(present)}.")
    return present[0] if episode is None else episode


def common_length(rows: int, videos: Mapping[Path, Sized]) -> tuple[int, tuple[str, ...]]:
    """How many rows have a frame in every camera, and a notice if that is not all."""
    for path, frames in videos.items():
        if len(frames) < rows - SPARE_FRAMES or not len(frames):
            raise InputError(f"{path}: cut off: {len(frames)} frames, but the episode has {rows}. Copy it again.")
        if len(frames) > rows + SPARE_FRAMES:
            raise InputError(
                f"{path}: {len(frames)} frames, but the episode has {rows} rows of joints, so they cannot be paired. "
                "Is it this episode's?"
            )
    counts = [rows, *map(len, videos.values())]
    notice = f"The cameras and the joints have {min(counts)} to {max(counts)} frames. The first {min(counts)} are used."
    return min(counts), (notice,) if min(counts) < max(counts) else ()


@dataclass(frozen=True)
class Shortened:
    """The first frames of a camera."""

    frames: Frames
    length: int

    def __len__(self) -> int:
        return self.length

    def read(self, indices: Sequence[int]) -> Iterator[Array]:
        """RGB bytes."""
        return self.frames.read(indices)

    def label(self, index: int) -> str:
        """What to call a frame."""
        return self.frames.label(index)

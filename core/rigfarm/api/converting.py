"""Writing a person's recording as EgoDex files."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from rigfarm.api.arguments import Where, installed
from rigfarm.errors import InputError, RigfarmError

if TYPE_CHECKING:
    from rigfarm.model import Recording

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class ConvertResult:
    """One EgoDex episode."""

    hdf5: Path
    mp4: Path
    frames: int
    fps: int
    mirrored: bool
    seen: dict[str, int]
    """The number of frames in which each hand was tracked."""
    notices: tuple[str, ...]


@runtime_checkable
class _Writer(Protocol):
    def write(self, recording: "Recording", path: Path) -> None: ...


def convert(
    recording: Where, *, out: Where, mirror: bool = False, source: str | None = None, episode: int | None = None
) -> ConvertResult:
    """Write a person's recording into a new or empty folder, as `<episode>.hdf5` and `<episode>.mp4`.

    `mirror` turns a right-handed demonstration into a left-handed one, and the other way round.
    """
    from rigfarm.export.video import encode_frames
    from rigfarm.farm import folders
    from rigfarm.model import HEAD
    from rigfarm.recordings import read_person

    sources, folder = installed().sources, Path(out)
    if not isinstance(writer := sources["egodex"], _Writer):
        raise RigfarmError("The installed source `egodex` cannot write.")
    folders.require_writable(folder)
    folders.require_empty(folder)
    read = read_person(sources, Path(recording), source, episode, mirror)
    assert read.person is not None and read.fps is not None
    (width, height), images, fps = read.person.size, read.cameras[HEAD].images, max(round(read.fps), 1)
    if width % 2 or height % 2:
        raise InputError(f"{read.path}: its frames are {width}x{height}, but the MP4 needs even sides. Crop them.")
    notices = read.notices
    if abs(fps / read.fps - 1) > 0.005:
        notices += (f"The recording has {read.fps:.2f} frames a second, and the MP4 plays them at {fps}.",)
    for notice in notices:
        log.warning(notice)
    hdf5, mp4 = f"{read.episode}.hdf5", f"{read.episode}.mp4"
    folders.create(folder)
    with folders.draft(folder) as draft:
        encode_frames(images.read(range(len(images))), draft / mp4, (width, height), fps, "h264")
        writer.write(read, draft / hdf5)
        for name in (mp4, hdf5):
            (draft / name).rename(folder / name)
    seen = {str(side): int(hand.seen.sum()) for side, hand in read.person.hands.items()}
    return ConvertResult(
        hdf5=folder / hdf5, mp4=folder / mp4, frames=len(images), fps=fps, mirrored=mirror, seen=seen, notices=notices
    )

"""Frames in a video, counted and never timed: recorders' clocks are often wrong."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from rigfarm.errors import InputError
from rigfarm.model import Array
from rigfarm_sources.sizes import check_size

if TYPE_CHECKING:
    from av.container import InputContainer

# FFmpeg goes by content, and would follow a playlist under a video's name to other files and hosts.
CONTAINERS = "mov,mp4,matroska,webm,avi"


class Video:
    """One video file."""

    def __init__(self, path: Path, origin: str, masks: bool) -> None:
        self._path, self._origin, self._masks = path, origin, masks
        with self._open() as container:
            stream = container.streams.video[0]
            self.size: tuple[int, int] = (stream.width, stream.height)
            check_size(path, self.size)
            packets = [(each.is_discard, each.is_corrupt) for each in container.demux(stream) if each.size]
            # An AVI counts the frames that its recorder dropped, which have no packet.
            promised = 0 if container.format.name == "avi" else stream.frames
        whole = sum(not corrupt for _, corrupt in packets)
        if whole < max(promised, len(packets), 1):
            raise InputError(f"{path}: cut off after {whole} frames. Copy it again.")
        self._length = sum(not discarded for discarded, _ in packets)

    def __len__(self) -> int:
        return self._length

    def label(self, index: int) -> str:
        """The frame's number, from 0."""
        return f"frame {index}"

    def read(self, indices: Sequence[int]) -> Iterator[Array]:
        """RGB bytes, or booleans for masks."""
        try:
            for rgb in self._decode(indices):
                yield rgb.max(axis=2) > 127 if self._masks else rgb
        except InputError as error:
            raise InputError(f"{self._origin}: {error}") from error

    def _decode(self, indices: Sequence[int]) -> Iterator[Array]:
        with self._open() as container:
            container.streams.video[0].thread_type = "AUTO"
            frames, reached = container.decode(video=0), -1
            for index in indices:
                while reached < index:
                    frame, reached = next(frames, None), reached + 1
                    if frame is None:
                        raise InputError(f"{self._path}: cut off or damaged at frame {reached} of {len(self)}.")
                assert frame is not None
                yield frame.to_ndarray(format="rgb24", width=self.size[0], height=self.size[1])

    @contextmanager
    def _open(self) -> Iterator["InputContainer"]:
        import av

        try:
            with av.open(str(self._path.resolve()), options={"format_whitelist": CONTAINERS}) as container:
                if not container.streams.video or container.streams.video[0].codec_context is None:
                    raise InputError(f"{self._path}: holds no video that can be decoded.")
                yield container
        except av.FFmpegError as error:
            raise InputError(f"{self._path}: cut off, damaged or no video ({error.strerror}).") from error

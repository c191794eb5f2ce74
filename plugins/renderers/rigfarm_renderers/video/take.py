"""One episode's chunks. They lie on disk, so that memory does not grow with its length."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path

import numpy as np

from rigfarm.errors import RigfarmError
from rigfarm.model import Array, Floats
from rigfarm.optics import ArrayPicture, Picture
from rigfarm_renderers.video.brief import Brief
from rigfarm_renderers.video.canvas import resized
from rigfarm_renderers.video.generators import generated
from rigfarm_renderers.video.request import Generator
from rigfarm_renderers.video.seams import Seam, drift_in, exposed, gains_of, seam_between


class VideoTake:
    """Every chunk is drawn once when it is made."""

    def __init__(self, brief: Brief, generator: Generator, folder: Path) -> None:
        self._brief, self._generator, self._folder = brief, generator, folder
        self._frames, self._overlap = brief.settings.frames, brief.settings.shared
        self._redraws = [0] * len(brief.starts)
        self._seams: dict[int, Seam] = {}
        for chunk in range(len(brief.starts)):
            self._draw(chunk)

    @property
    def spans(self) -> list[range]:
        """The steps that each chunk delivers."""
        cuts = [start + self._seam(chunk).cut for chunk, start in enumerate(self._brief.starts) if chunk]
        return [range(*ends) for ends in pairwise([0, *cuts, self._brief.steps])]

    def redo(self, chunk: int) -> None:
        """Draw one chunk again with its next seed."""
        self._redraws[chunk] += 1
        self._draw(chunk)

    def frames(self) -> Iterator[Mapping[str, Picture]]:
        """For each step, a picture from each camera."""
        cameras, gains = self._brief.cameras, self._gains()
        for chunk, (start, span) in enumerate(zip(self._brief.starts, self.spans, strict=True)):
            panels = self._panels(chunk)
            for frame in range(span.start - start, span.stop - start):
                pixels = {name: exposed(panels[name][frame], gains[name][chunk][frame]) for name in cameras}
                yield {name: ArrayPicture(resized(pixels[name], c.width, c.height)) for name, c in cameras.items()}

    def _draw(self, chunk: int) -> None:
        for index, request in enumerate(self._brief.requests(chunk, self._redraws[chunk])):
            frames, path = generated(self._generator, request), self._path(chunk, index)
            try:
                # A reader may still have the old file mapped.
                path.unlink(missing_ok=True)
                np.save(path, frames)
            except OSError as error:
                raise RigfarmError(
                    f"{path}: {error}. Set TMPDIR to a disk with room for an episode's chunks."
                ) from None
        for stale in (chunk, chunk + 1):
            self._seams.pop(stale, None)

    def _path(self, chunk: int, canvas: int) -> Path:
        return self._folder / f"{chunk}-{canvas}.npy"

    def _panels(self, chunk: int) -> dict[str, Array]:
        return {
            name: panel.of(np.load(self._path(chunk, index), mmap_mode="r"))
            for index, canvas in enumerate(self._brief.canvases)
            for name, panel in canvas.panels.items()
        }

    def _seam(self, chunk: int) -> Seam:
        """The one before a chunk."""
        if self._brief.settings.recipe != "full":
            return Seam(self._overlap // 2, {})
        if chunk not in self._seams:
            tail = {name: each[self._frames - self._overlap :] for name, each in self._panels(chunk - 1).items()}
            head = {name: each[: self._overlap] for name, each in self._panels(chunk).items()}
            self._seams[chunk] = seam_between(tail, head)
        return self._seams[chunk]

    def _gains(self) -> dict[str, list[Floats]]:
        cameras, chunks = self._brief.cameras, range(len(self._redraws))
        if self._brief.settings.recipe != "full":
            return {name: [np.ones((self._frames, 3))] * len(chunks) for name in cameras}
        seams = [self._seam(chunk) for chunk in chunks[1:]]
        gains: dict[str, list[Floats]] = {}
        for canvas in self._brief.canvases:
            fixed = [name for name in canvas.panels if cameras[name].fixed]
            drifts = [drift_in(self._panels(chunk), fixed) for chunk in chunks]
            gains |= {name: gains_of(name, seams, drifts, self._frames, self._overlap) for name in canvas.panels}
        return gains

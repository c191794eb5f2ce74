"""What each camera ought to show at the samples."""

from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np

from rigfarm.model import Array, Camera, Floats
from rigfarm.optics import Lens
from rigfarm.verify.pixels.cast import TABLE, VEIL, Cast, departures
from rigfarm.verify.pixels.findings import Finding
from rigfarm.verify.pixels.kernels import trace_outline
from rigfarm.verify.pixels.transport import reduced

MARGIN, VEIL_MARGIN = 2, 5
"""Pixels round a thing that may take its colour, by blur or by a small error of place."""
LEAST_CHANGE = 0.0005
"""Metres by which a cloth, a hose or a dent must change to be drawn anew."""


class View:
    """One camera's masks."""

    def __init__(self, name: str, camera: Camera, cast: Cast) -> None:
        self.name, self.camera, self.cast = name, reduced(camera), cast
        self._lens = Lens(self.camera)
        samples = len(cast.steps)
        carrier = np.eye(4) if camera.fixed else cast.world_from_link[:, cast.rollout.link_index[camera.parent]]
        self.world_from_camera: Floats = np.broadcast_to(carrier @ camera.parent_from_camera, (samples, 4, 4))
        self.labels = np.empty((samples, self.camera.height, self.camera.width), np.uint8)
        self.outlines: list[Array] = []
        """For each sample, the rows that `trace_outline` gives."""
        self._camera_moves = departures(self.world_from_camera[:, None])[:, 0]
        self._points = np.empty((self.labels[0].size, 7), np.int16)

    def draw(self, sample: int) -> None:
        """Add the next sample. The morphs have its shapes."""
        cast, lens = self.cast, self._lens
        depth, links = cast.shapes.draw(cast.world_from_link[sample], lens.pinhole, self.world_from_camera[sample])
        labels = cast.labels.take(lens.bend(links, smooth=False), out=self.labels[sample], mode="wrap")
        found = trace_outline(labels, np.ascontiguousarray(lens.bend(depth, smooth=False)), cast.things, self._points)
        self.outlines.append(self._points[:found].copy())

    def finding(self, cause: str, first: int, last: int, detail: str) -> Finding:
        """A finding from one sample to another."""
        steps = self.cast.steps
        return Finding(cause=cause, camera=self.name, first=steps[first], last=steps[last], detail=detail)

    @cached_property
    def rays(self) -> Array:
        """2 x pixels: the x and y of the way through each, in the camera's axes, where z is 1."""
        matrix = np.linalg.inv(self._lens.pinhole.K)[:2]
        return np.asarray(matrix[:, :2] @ self._lens.places().reshape(-1, 2).T + matrix[:, 2:], np.float32)

    def ground(self) -> tuple[Array, Array]:
        """Samples x H x W: the plan's spot at each pixel that clearly shows the table's top, and else 0.

        With it, for each sample, the side in metres of a typical such pixel.
        """
        spots, depths = np.empty(self.labels.shape, np.uint16), np.empty(len(self.labels))
        for sample, pose in enumerate(self.world_from_camera):
            wanted = (self.labels[sample] == TABLE) & self.clear[sample]
            depths[sample] = self.cast.plan.locate(self.rays, pose, wanted, spots[sample])
        return spots, depths / self.camera.K[0][0]

    @cached_property
    def clear(self) -> Array:
        """Samples x H x W: the pixels that are well inside one piece, or well away from all."""
        near, wide = (np.ones((2 * margin + 1,) * 2, np.uint8) for margin in (MARGIN, VEIL_MARGIN))
        clear = np.empty(self.labels.shape, np.bool_)
        for labels, out in zip(self.labels, clear, strict=True):
            highest = cv2.dilate(labels, near)
            out[:] = (highest <= TABLE) | (highest == cv2.erode(labels, near))
            if (veil := labels == VEIL).any():
                out &= cv2.dilate(veil.view(np.uint8), wide) == 0
        return clear

    def rests(self, label: int) -> list[range]:
        """The runs of samples over which neither the camera nor a piece, or the table, moves."""
        moves = self._camera_moves | self.cast.moves[:, label]
        return [range(*ends) for ends in pairwise([*np.flatnonzero(moves), len(moves)])]

    @cached_property
    def areas(self) -> Array:
        """Samples x labels: pixels."""
        bins = len(self.cast.things)
        return np.array([cv2.calcHist([labels], [0], None, [bins], [0, bins]).ravel() for labels in self.labels])


def draw_views(cast: Cast, cameras: Mapping[str, Camera]) -> dict[str, View]:
    """Every camera at every sample. They are drawn together, as a cloth's triangles cost more than its masks."""
    views = {name: View(name, camera, cast) for name, camera in cameras.items()}
    shown: dict[int, Array] = {}
    for sample, step in enumerate(cast.steps):
        for index, morph in enumerate(cast.morphs):
            if index not in shown or np.abs(morph.states[step] - shown[index]).max(initial=0) > LEAST_CHANGE:
                shown[index] = morph.states[step]
                cast.reshape(index, sample)
        for view in views.values():
            view.draw(sample)
    return views

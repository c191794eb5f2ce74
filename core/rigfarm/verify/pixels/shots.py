"""What one camera's video does show."""

from functools import cached_property

import cv2
import numpy as np

from rigfarm.model import Array
from rigfarm.verify.pixels.kernels import REACH, find_edges, sum_colors
from rigfarm.verify.pixels.views import View


def edges_of(frames: Array) -> Array:
    """Frames x what `find_edges` gives."""
    count, height, width, _ = frames.shape
    edges = np.zeros((count, 3, height + 2 * REACH, width + 2 * REACH), np.int8)
    planes = np.empty((3, height, width), np.uint8)
    for frame, out in zip(frames, edges, strict=True):
        cv2.split(frame, list(planes))
        find_edges(planes, out)
    return edges


def sharpness_of(edges: Array) -> Array:
    """H x W: the step of colour at each pixel of one frame."""
    return edges[2, REACH:-REACH, REACH:-REACH].view(np.uint8)


class Shot:
    """A video beside the view that it should match."""

    def __init__(self, view: View, frames: Array) -> None:
        self.view, self.frames = view, frames
        self.samples = frames[view.cast.steps]

    @cached_property
    def edges(self) -> Array:
        """Steps x what `find_edges` gives."""
        return edges_of(self.frames)

    def sharpness(self, sample: int) -> Array:
        """H x W: the step of colour at each pixel."""
        return sharpness_of(self.edges[self.view.cast.steps[sample]])

    @cached_property
    def colors(self) -> Array:
        """Samples x labels x 4: the mean sRGB inside each piece, and of how many pixels."""
        sums = np.zeros((*self.view.areas.shape, 4))
        for labels, pixels, out in zip(self.view.labels, self.samples, sums, strict=True):
            sum_colors(labels, pixels, out)
        sums[..., :3] /= np.maximum(sums[..., 3:], 1)
        return sums

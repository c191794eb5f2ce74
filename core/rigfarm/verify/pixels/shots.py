"""What one camera's video does show."""

from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from rigfarm.model import Array
from rigfarm.verify.pixels.cast import TABLE
from rigfarm.verify.pixels.kernels import REACH, find_edges, sum_colors, sum_surroundings
from rigfarm.verify.pixels.light import LIT, UNKNOWN
from rigfarm.verify.pixels.views import View

MOST_BLENDED = 24


def edges_of(frames: Array) -> Array:
    """Frames x what `find_edges` gives."""
    count, height, width, _ = frames.shape
    edges = np.zeros((count, 3, height + 2 * REACH, width + 2 * REACH), np.int8)
    planes = np.empty((3, height, width), np.uint8)
    for frame, out in zip(frames, edges, strict=True):
        cv2.split(frame, list(planes))
        find_edges(planes, out)
    return edges


def halved(frames: Array) -> Array:
    """Frames x H x W x 3, with each pixel the mean of four."""
    count, height, width = len(frames), frames.shape[1] // 2, frames.shape[2] // 2
    strip = frames[:, : 2 * height, : 2 * width].reshape(-1, 2 * width, 3)
    return cv2.resize(strip, (width, count * height), interpolation=cv2.INTER_AREA).reshape(count, height, width, 3)


def sharpness_of(edges: Array) -> Array:
    """H x W: the step of colour at each pixel of one frame."""
    return edges[2, REACH:-REACH, REACH:-REACH].view(np.uint8)


class Still(NamedTuple):
    """One picture, and what is known of each pixel."""

    pixels: Array
    steps: Array
    lights: Array
    clear: Array
    behind: Array
    """Where it clearly shows the table or the room."""
    spots: Array
    pixel_size: float
    """Metres on the table."""


class Shot:
    """A video beside the view that it should match."""

    def __init__(self, view: View, frames: Array) -> None:
        self.view, self.frames = view, frames
        self.samples = frames[view.cast.steps]
        self.spots, self.pixel_sizes = view.ground()
        self.lights = view.clear * np.uint8(UNKNOWN)
        """Samples x H x W: what is known of the light on each clear pixel."""

    def light(self, lights: Array) -> None:
        """Take the light on the table from samples x spots."""
        for spots, plan, out in zip(self.spots, lights, self.lights, strict=True):
            cv2.copyTo(plan.take(spots), (spots > 0).view(np.uint8), out)

    @cached_property
    def halves(self) -> Array:
        """The frames at half their size."""
        return halved(self.frames)

    @cached_property
    def edges(self) -> Array:
        """Steps x what `find_edges` gives."""
        return edges_of(self.frames)

    def sharpness(self, sample: int) -> Array:
        """H x W: the step of colour at each pixel."""
        return sharpness_of(self.edges[self.view.cast.steps[sample]])

    def still(self, sample: int) -> Still:
        """One sample."""
        pixels, clear, size = self.samples[sample], self.view.clear[sample], self.pixel_sizes[sample]
        behind = clear & (self.view.labels[sample] <= TABLE)
        return Still(pixels, self.sharpness(sample), self.lights[sample], clear, behind, self.spots[sample], size)

    def cleared(self) -> Still:
        """The table as a camera that never moves shows it with no piece on it, and where it can, with no shadow."""
        some = slice(None, None, -(-len(self.samples) // MOST_BLENDED))
        spots, lights = self.spots[some], self.lights[some]
        seen = spots > 0
        lit = seen & (lights == LIT)
        ever_lit = lit.any(axis=0)
        weights = np.where(ever_lit, lit, seen | ~seen.any(axis=0)).astype(np.float32)
        sums = np.einsum("syx,syxc->yxc", weights, self.samples[some].astype(np.float32))
        pixels, table = (sums / weights.sum(axis=0)[..., None]).round().astype(np.uint8), np.asarray(seen.any(axis=0))
        lights = np.where(ever_lit, np.uint8(LIT), (lights * seen).max(axis=0))
        steps = sharpness_of(edges_of(pixels[None])[0])
        return Still(pixels, steps, lights, table, table, spots.max(axis=0), self.pixel_sizes[0])

    @cached_property
    def colors(self) -> Array:
        """Samples x labels x 4: the mean sRGB inside each piece, and of how many pixels."""
        sums = np.zeros((*self.view.areas.shape, 4))
        for labels, pixels, out in zip(self.view.labels, self.samples, sums, strict=True):
            sum_colors(labels, pixels, out)
        sums[..., :3] /= np.maximum(sums[..., 3:], 1)
        return sums

    @cached_property
    def surroundings(self) -> Array:
        """The same for the table and the room just outside each piece."""
        view, sums = self.view, np.zeros((*self.view.areas.shape, 4))
        for points, labels, pixels, out in zip(view.outlines, view.labels, self.samples, sums, strict=True):
            sum_surroundings(points, labels, pixels, out)
        sums[..., :3] /= np.maximum(sums[..., 3:], 1)
        return sums

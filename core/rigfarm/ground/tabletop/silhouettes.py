"""How well a convex shape's outline suits one view."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from rigfarm.ground.imaging import blurred, grown, opened
from rigfarm.ground.tabletop.surface import Surface
from rigfarm.ground.tabletop.views import tint_of
from rigfarm.model import Array, Floats

GREY, SHADOW = 0.45, -0.1
"""What a darker pixel of the table's colour says for an object, and one as dark as the shadows of this view are."""
FAINT, BUSY = 0.25, 0.55
"""The least darkness of a cast shadow, and the density of edges that soft shade never has."""
TINTED = 0.08
"""The most colour that a camera gives to something grey."""
SHARP, OVER_GRAIN = 0.02, 4.0
"""The change of tone from one pixel to the next that counts as a whole edge: at least, and times the table's own."""
_ANGLES = (np.arange(24) + 0.37) * 2 * np.pi / 24
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)], np.float32)
STEPS = 5
_MIDDLES = np.tile((np.arange(STEPS) + 0.5) / STEPS, len(_ANGLES)).astype(np.float32)


class Witness:
    """A view's evidence, summed from a corner, so that the sum within an outline is one along it (Green's theorem)."""

    def __init__(self, surface: Surface) -> None:
        self.surface, self.view = surface, surface.view
        self._others: Sequence[Floats] = ()

    def leave_out(self, solids: Sequence[Floats]) -> None:
        """From now on, pixels that these other objects explain say nothing. Each is given by its points."""
        self._others = solids
        for stale in ("explained", "_sums"):
            vars(self).pop(stale, None)

    @cached_property
    def explained(self) -> Array:
        """Where the other objects are."""
        return np.any([np.zeros_like(self.view.hidden), *map(self.view.outline, self._others)], axis=0)

    @cached_property
    def votes(self) -> Array:
        """What each pixel says for an object being there, from -1 to 1."""
        surface = self.surface
        # What is hardly darker than the table is soft shade if it is smooth, and a pale object if it has edges in it.
        smooth = (1 - blurred(self._edges[1:-1, 1:-1], 2.5) / BUSY).clip(0)
        shadowy = np.where(surface.darkness > FAINT, _shadow_likeness(surface), smooth)
        # A grey object does not take on the colour of the table under it.
        tinted = (tint_of(self.view.tones) / TINTED - 1).clip(0, 1)
        grey = GREY + (SHADOW - GREY) * np.maximum(shadowy, tinted)
        return (surface.things + grey * surface.shade - surface.bare).astype(np.float32)

    @cached_property
    def _edges(self) -> Array:
        tones = blurred(self.view.tones * np.array((1, 2, 2), np.float32), 0.8)
        slopes = sum(cv2.Sobel(tones, cv2.CV_32F, dx, 1 - dx, scale=1 / 8) ** 2 for dx in (0, 1))
        slope = np.sqrt(cv2.transform(np.asarray(slopes), np.ones((1, 3))))
        sharp = max(SHARP, OVER_GRAIN * float(np.median(slope[self.surface.bare])))
        return np.pad(blurred(np.tanh(slope / sharp) * ~self.view.hidden, 0.8), 1)

    @cached_property
    def _sums(self) -> Array:
        votes = np.where(self.explained, np.minimum(self.votes, 0), self.votes)
        return cv2.integral(votes, sdepth=cv2.CV_64F).astype(np.float32)

    def judge(self, points: Floats) -> tuple[Floats, Floats]:
        """For shapes (N x points x 3): the sum of the votes within each one's outline, and the share of it on edges."""
        pixels = self.view.project(points)[0].clip(-2000, 2000).astype(np.float32)
        extreme = (_DIRECTIONS.T @ pixels.transpose(0, 2, 1)).argmax(axis=2)
        corners = pixels[np.arange(len(pixels))[:, None], extreme]
        sides = np.roll(corners, -1, axis=1) - corners
        x, y, dx, dy = (np.repeat(each[..., axis], STEPS, axis=1) for each in (corners, sides) for axis in (0, 1))
        x, top = x + dx * _MIDDLES, y + dy * (_MIDDLES - 0.5 / STEPS)
        # The outline as a staircase, each of whose risers adds or takes away all that is left of it.
        sums = _at(self._sums, x + 0.5, np.roll(top, -1, axis=1) + 0.5) - _at(self._sums, x + 0.5, top + 0.5)
        lengths = np.sqrt(dx * dx + dy * dy)
        edges = _at(self._edges, x + 1, y + dy * _MIDDLES + 1) * lengths
        return sums.sum(axis=1), edges.sum(axis=1) / (lengths.sum(axis=1) + 1e-6)


def _at(layer: Array, x: Array, y: Array) -> Array:
    return cv2.remap(layer, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _shadow_likeness(surface: Surface) -> Array:
    """From 0 to 1: how usual each pixel's darkness is among the shade that is far from any thing."""
    lone = surface.shade & ~grown(opened(surface.things, 3) | ~surface.top, 12)
    levels = (surface.darkness / 0.03).clip(0, 63).astype(np.uint8)
    counts = gaussian_filter1d(np.bincount(levels[lone], minlength=64).astype(np.float32), 1)
    return np.asarray((counts / max(counts.max(), 100))[levels])

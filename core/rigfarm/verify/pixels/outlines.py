"""Is each piece there, and in its place? Its outline must lie on edges of the video, whatever their colours."""

from collections.abc import Iterator

import numpy as np

from rigfarm.model import Array
from rigfarm.verify.pixels.cast import ROOM
from rigfarm.verify.pixels.colors import camouflaged
from rigfarm.verify.pixels.findings import Finding, spells, with_neighbours
from rigfarm.verify.pixels.kernels import REACH, UNIT, find_spills, match_places, weigh_outline
from rigfarm.verify.pixels.shots import Shot

LEAST_POINTS, LEAST_AREA = 14, 12
"""Pixels of outline and of area below which a piece is too small to be judged."""
LEAST_SAMPLES, LEAST_DOUBTFUL = 3, 6
"""How long a fault must last, and one that may be camouflage."""
NEAR, FAR = 1, 3
"""Pixels by which an outline may be off, and from which it is somewhere else."""
TRACE, FOUND, BETTER = 0.2, 0.6, 0.15
"""Fits run from 0 for unrelated edges to 1: no outline, an outline, and the lead that another place must have."""
EXACT = 0.7
"""The fit of an outline that is in its place, whatever colours lie beyond it."""
LUCK = 1.1
"""The lead that the best of so many places has by chance is this, over the root of the outline's pixels."""
CLEAR_SHARE, OUTGROWN_SHARE = 0.35, 0.55
"""How much of an outline must lie on a clear edge, and how much may have a clearer one outside it."""
RIMMED_SHARE, RIMMED_FIT = 0.7, 0.3
"""The same share, and the fit, at which a piece that shows its own colours is in its place."""
SPILLING_SHARE, LEAST_WEIGHED = 0.65, 10
"""Of the outline that stands out, and the pixels that it needs."""
STRAIGHT = 0.7
"""The length of an outline's mean direction from which it is little more than a line."""
BLACK, WHITE = 32, 240
"""Levels beyond which a piece and what is behind it may be the very same."""

_ALL = ROOM
"""The room has no outline, so its column holds those of all pieces together."""
_MOVES = np.arange(-REACH, REACH + 1)
_DISTANCES = np.maximum.outer(np.abs(_MOVES), np.abs(_MOVES)).ravel()


class Outlines:
    """How well each piece's outline fits one video. The arrays are samples x labels."""

    def __init__(self, shot: Shot) -> None:
        self._shot, self._view = shot, shot.view
        shape = self._view.areas.shape
        places, sums = np.zeros((*shape, len(_MOVES), len(_MOVES)), np.int32), np.zeros((*shape, 7), np.float32)
        self._spills = np.zeros((*shape, 2), np.float32)
        for sample, (step, points) in enumerate(zip(self._view.cast.steps, self._view.outlines, strict=True)):
            match_places(points, shot.edges[step], places[sample])
            weigh_outline(points, shot.edges[step], self._view.labels[sample], shot.samples[sample], sums[sample])
            find_spills(points, self._view.labels[sample], shot.samples[sample], self._spills[sample])
        places[:, _ALL], sums[:, _ALL] = places.sum(axis=1), sums.sum(axis=1)
        self._counts = np.maximum(sums[..., 0], 1)
        means = np.moveaxis(sums, -1, 0) / self._counts
        self._clear, self._outgrown = means[1:3]
        self._straight, self._one_sided = (np.hypot(*pair) > STRAIGHT * UNIT for pair in (means[3:5], means[5:7]))
        self._places = places.reshape(*shape, -1).astype(np.float32) / (UNIT**2 * self._counts[..., None])
        self._fit = self._places[..., _DISTANCES <= NEAR].max(axis=-1)
        self._camouflaged = camouflaged(self._view, shot.colors)
        self.judged = (self._counts >= LEAST_POINTS) & (self._view.areas >= LEAST_AREA)
        self.judged[:, _ALL] = self.judged[:, _ALL + 1 :].any(axis=1)

    def findings(self) -> Iterator[Finding]:
        """The spells in which the whole picture is out of place, or a piece is that, or too large, or absent."""
        far = with_neighbours(self._places).mean(axis=0)[..., _DISTANCES >= FAR].max(axis=-1)
        better = far > np.maximum(self._fit + BETTER + LUCK / np.sqrt(self._counts), FOUND)
        # A line fits any other that runs the same way.
        displaced = self.judged & better & ~self._straight
        # A pale rim on a pale table fits worse than the edges within the piece do.
        rimmed = self._camouflaged & (self._clear > RIMMED_SHARE) & (self._fit > RIMMED_FIT)
        displaced[:, _ALL + 1 :] &= ~rimmed[:, _ALL + 1 :]
        for first, last in spells(displaced[:, _ALL], LEAST_SAMPLES):
            shift = self._shift((np.arange(first, last + 1), _ALL))
            yield self._view.finding("displaced", first, last, f"the whole picture {shift}.")
        outgrown = (self._outgrown > OUTGROWN_SHARE) & ~self._straight | self._spilling()
        faults = self.judged & (displaced | outgrown | self._absent()) & ~displaced[:, [_ALL]]
        for label, piece in self._view.cast.pieces.items():
            for first, last in spells(faults[:, label] & (piece.lit is None), LEAST_SAMPLES):
                where = np.flatnonzero(faults[first : last + 1, label]) + first, label
                if len(where[0]) < LEAST_DOUBTFUL and self._doubtful(where):
                    continue
                cause, problem = "missing", "is not there, or has another shape"
                if displaced[where].mean() >= 0.5:
                    cause, problem = "displaced", self._shift(where)
                elif outgrown[where].mean() >= 0.5:
                    cause, problem = "enlarged", "is larger than it should be"
                yield self._view.finding(cause, first, last, f"{piece.name} {problem}.")

    def _spilling(self) -> Array:
        """A shadow, or a small error of place, is on one side only."""
        weighed, spilling = np.moveaxis(self._spills, -1, 0)
        mostly = spilling > np.maximum(SPILLING_SHARE * weighed, 0.4 * self._counts)
        now = mostly & (weighed >= LEAST_WEIGHED) & ~self._one_sided & (self._fit < EXACT)
        return np.asarray(with_neighbours(now).all(axis=0))

    def _absent(self) -> Array:
        colors = self._shot.colors
        level = colors[..., :3].mean(axis=-1)
        # One flat face can be the very shade of what is behind it, and so can anything in black or in a glare.
        invisible = self._camouflaged & (self._one_sided | ((colors[..., 3] > 0) & ((level < BLACK) | (level > WHITE))))
        # Far fingers are finer than the pixels: all edges, and in no direction.
        robots = [label for label, piece in self._view.cast.pieces.items() if piece.robot]
        invisible[:, robots] |= (self._camouflaged & (self._clear > 0.9))[:, robots]
        # So is a stick of the table's colour.
        invisible |= self._camouflaged & (self._view.areas < 2 * self._counts) & (colors[..., 3] > 0)
        faint = (self._fit < TRACE) | ((self._clear < CLEAR_SHARE) & ~self._camouflaged)
        return np.asarray((faint | self._faded()) & ~invisible)

    def _faded(self) -> Array:
        """Where a piece that stands still has lost half the fit that it otherwise has."""
        faded = np.zeros(self._fit.shape, np.bool_)
        for label in self._view.cast.pieces:
            for rest in self._view.rests(label):
                fits, counts = self._fit[rest, label], self._counts[rest, label]
                whole = counts >= 0.7 * counts.max()
                if whole.sum() > LEAST_DOUBTFUL and (usual := np.sort(fits[whole])[-LEAST_SAMPLES]) > FOUND:
                    faded[rest, label] = whole & (fits < 0.45 * usual)
        return faded

    def _doubtful(self, where: tuple[Array, int]) -> bool:
        """A piece that shows its own colours, one side or a sliver may be lost for a moment against what it passes."""
        sliver = np.median(self._view.areas[where]) < 3 * LEAST_AREA
        return bool(sliver or (self._camouflaged | self._one_sided)[where].mean() > 0.5)

    def _shift(self, where: tuple[Array, int]) -> str:
        down, across = np.divmod(self._places[where].argmax(axis=-1), len(_MOVES))
        pixels = np.median(np.hypot(_MOVES[down], _MOVES[across]))
        return f"is out of place by about {pixels / self._view.camera.width:.0%} of the width"

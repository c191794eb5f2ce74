"""Is each piece there, in its place and on time? Its outline must lie on edges of the video, whatever their colours."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from rigfarm.model import Array
from rigfarm.verify.pixels.findings import Finding, spells
from rigfarm.verify.pixels.kernels import REACH, UNIT, compare_all, match_places, match_times
from rigfarm.verify.pixels.shots import Shot

LEAST_POINTS, LEAST_AREA = 14, 12
"""Pixels of outline and of area below which a piece is too small to be judged."""
LEAST_SAMPLES = 3
"""How long a fault must last."""
NEAR, FAR = 1, 3
"""Pixels by which an outline may be off, and from which it is somewhere else."""
SOON, LATE, LONGEST_LAG = 1, 3, 15
"""The same in steps, and how many are searched."""
TRACE, FOUND = 0.2, 0.6
"""Fits run from 0 for unrelated edges to 1. Below the first there is no outline, and above the second there is."""
BETTER_ELSEWHERE, BETTER_LATER = 0.2, 0.12
CLEAR_STEP, CLEAR_SHARE = 9, 0.35
"""An outline is clear where its colour steps by this many levels over this share of it."""

_MOVES = np.arange(-REACH, REACH + 1)
_DISTANCES = np.maximum.outer(np.abs(_MOVES), np.abs(_MOVES)).ravel()
_LAGS = np.arange(-LONGEST_LAG, LONGEST_LAG + 1)


class Outlines:
    """How well each piece's outline fits one video. The arrays are samples x labels."""

    def __init__(self, shot: Shot) -> None:
        self._shot, self._view = shot, shot.view
        shape, last = self._view.areas.shape, len(shot.frames) - 1
        places = np.zeros((*shape, len(_MOVES), len(_MOVES)), np.int32)
        times, counts, clear = np.zeros((*shape, len(_LAGS))), np.zeros(shape), np.zeros(shape)
        for sample, (step, points) in enumerate(zip(self._view.cast.steps, self._view.outlines, strict=True)):
            match_places(points, shot.edges[step], places[sample])
            match_times(points, shot.edges, (step + _LAGS).clip(0, last), times[sample])
            counts[sample] = np.bincount(points[:, 0], minlength=shape[1])
            steps = shot.sharpness(sample)[points[:, 1], points[:, 2]]
            clear[sample] = np.bincount(points[:, 0], steps >= CLEAR_STEP, shape[1])
        self.judged = (counts >= LEAST_POINTS) & (self._view.areas >= LEAST_AREA)
        self._counts = counts = np.maximum(counts, 1)
        self._places = places.reshape(*shape, -1) / (UNIT**2 * counts[..., None]).astype(np.float32)
        self._times = times / (UNIT**2 * counts[..., None])
        self._clear = clear / counts
        self.fit: Array = self._places[..., _DISTANCES <= NEAR].max(axis=-1)

    def findings(self) -> Iterator[Finding]:
        """For each piece, the spells in which it is late or early, else out of place, else absent."""
        far = self._places[..., _DISTANCES >= FAR].max(axis=-1)
        now, then = (self._times[..., lags].max(axis=-1) for lags in (abs(_LAGS) <= SOON, abs(_LAGS) >= LATE))
        mistimed = (then > FOUND) & (then > np.maximum(now, self.fit - BETTER_LATER / 2) + BETTER_LATER)
        displaced = (far > FOUND) & (far > self.fit + BETTER_ELSEWHERE)
        faint = (self.fit < TRACE) | ((self._clear < CLEAR_SHARE) & ~self._camouflaged)
        faults = self.judged & (mistimed | displaced | (faint & ~self._unlit))
        for label, piece in self._view.cast.pieces.items():
            if piece.lit is not None:
                continue
            for first, last in spells(faults[:, label], LEAST_SAMPLES):
                where = np.flatnonzero(faults[first : last + 1, label]) + first, label
                if mistimed[where].mean() >= 0.5:
                    cause, problem = "timing", self._lag(where)
                elif displaced[where].mean() >= 0.5:
                    cause, problem = "displaced", self._shift(where)
                else:
                    cause, problem = "missing", "is not there, or has another shape"
                yield self._view.finding(cause, first, last, f"{piece.name} {problem}.")

    def _lag(self, where: tuple[Array, int]) -> str:
        lag = _LAGS[self._times[where].mean(axis=0).argmax()]
        return f"is about {abs(lag)} frames {'late' if lag > 0 else 'early'}" if abs(lag) > SOON else "is out of time"

    def _shift(self, where: tuple[Array, int]) -> str:
        down, across = np.divmod(self._places[where].argmax(axis=-1), len(_MOVES))
        pixels = np.median(np.hypot(_MOVES[down], _MOVES[across]))
        return f"is out of place by about {pixels / self._view.camera.width:.0%} of the width"

    @cached_property
    def _camouflaged(self) -> Array:
        """Whether a piece shows a colour of its own materials. Then a faint outline is no sign that it is gone."""
        alike = np.zeros(self.fit.shape, np.bool_)
        for label, piece in self._view.cast.pieces.items():
            seen = self._shot.colors[:, label]
            strangeness = np.empty((len(seen), len(piece.colors)))
            compare_all(seen[:, :3].copy(), piece.colors * self._tint, 0.35, 1.8, strangeness)
            alike[:, label] = (strangeness.min(axis=1, initial=np.inf) < 1.3) | (seen[:, 3] == 0)
        return alike

    @cached_property
    def _tint(self) -> Array:
        """The colour of the light, as the robots show it."""
        robots = [
            (label, piece) for label, piece in self._view.cast.pieces.items() if piece.robot and len(piece.colors)
        ]
        seen, own = np.ones(3), np.ones(3)
        for label, piece in robots:
            colors = self._shot.colors[:, label]
            total = colors[:, 3] @ colors[:, :3]
            seen, own = seen + total, own + total.mean() * (piece.colors + 1).sum(axis=0) / (piece.colors + 1).sum() * 3
        return np.asarray(seen / own)

    @cached_property
    def _unlit(self) -> Array:
        """Black on black, or white on white where both are overexposed, has no outline at all."""
        level = self._shot.colors[..., :3].mean(axis=-1)
        return np.asarray(self._camouflaged & (self._shot.colors[..., 3] > 0) & ((level < 32) | (level > 240)))

"""Which frames to believe. A still that was taken while the arm moved contradicts its joints."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from rigfarm.ground.fixed.bundle import Guess, adjust
from rigfarm.ground.fixed.figure import Figure
from rigfarm.ground.fixed.footage import Footage
from rigfarm.ground.fixed.matches import Matches, match
from rigfarm.ground.fixed.merit import silhouettes
from rigfarm.model import Floats

BARS = {False: (0.45, 0.5), True: (0.78, 0.12)}
"""Without masks and with them: the least score of a frame that agrees, and how far under the better ones it may be."""
SLIVER = 0.03
WITHIN = 1.2
"""Pixels of the medium pictures."""
FEWEST_EDGES = 40
PROPOSALS, TRIED = 16, 4


@dataclass(frozen=True)
class Votes:
    """How each moment agrees with a guess: by its edges, or by its mask's overlap."""

    scores: Floats
    """Not a number where the robots are out of view."""
    masked: bool

    @classmethod
    def on(cls, figure: Figure, guess: Guess, footage: Footage) -> Self:
        """In one camera."""
        frames, placement, sight = range(len(figure.moments)), guess.placements[footage.name], footage.medium
        scores = np.full(len(frames), np.nan)
        if footage.masked:
            drawn, masks = silhouettes(figure, guess.values, sight, placement, frames), sight.robot > 0
            both, either = (np.count_nonzero(each, axis=(1, 2)) for each in (drawn & masks, drawn | masks))
            np.divide(both, either, out=scores, where=either > SLIVER * sight.size**2)
        elif matches := match(figure, figure.posed(guess.values), sight, placement, frames, 300):
            for frame in np.flatnonzero(np.bincount(matches.frames) >= FEWEST_EDGES):
                scores[frame] = matches.agreement(WITHIN, matches.frames == frame)
        return cls(scores, footage.masked)

    @property
    def shown(self) -> int:
        """How many moments have the robots in view."""
        return int(np.isfinite(self.scores).sum())

    @property
    def agreeing(self) -> list[int]:
        """The moments that can be believed."""
        least, drop = BARS[self.masked]
        better = np.nanquantile(self.scores, 0.8) if self.shown else 0
        return np.flatnonzero(self.scores >= max(least, better - drop)).tolist()

    @property
    def support(self) -> float:
        """A few stills that fit closely outweigh many that fit loosely."""
        return float(np.nansum(np.maximum(self.scores - BARS[self.masked][0], 0) ** 2 + 1e-4 * self.scores))


def believed(figure: Figure, guess: Guess, footage: Footage) -> list[int]:
    """The moments to fit. In a video every frame is as good as its joints, and one that disagrees is news."""
    agreeing = [] if figure.recordings[0].fps else Votes.on(figure, guess, footage).agreeing
    return agreeing if len(agreeing) > 1 else list(range(len(figure.moments)))


def believed_edges(figure: Figure, guess: Guess, footage: Footage) -> Matches | None:
    """In the medium pictures of those moments."""
    frames, placement = believed(figure, guess, footage), guess.placements[footage.name]
    return match(figure, figure.posed(guess.values), footage.medium, placement, frames, 300)


def by_consensus(figure: Figure, guess: Guess, footage: Footage) -> Guess:
    """Many bad stills pull a fit to a compromise, so each still proposes a pose, and the best supported one wins."""

    def refined(start: Guess, frames: Sequence[int]) -> Guess:
        for sight in (footage.coarse, footage.medium):
            start = adjust(figure, start, {footage.name: footage.view(sight, frames)}, 8, edges=200).guess
        return start

    def support(each: Guess) -> float:
        return Votes.on(figure, each, footage).support

    nominal = Guess(guess.placements, guess.expected, guess.expected)
    proposals = sorted((refined(nominal, [frame]) for frame in range(min(len(figure.moments), PROPOSALS))), key=support)
    options = [guess]
    for each in proposals[-TRIED:]:
        for _ in range(2):
            votes = Votes.on(figure, each, footage)
            each = refined(each, np.argsort(-np.nan_to_num(votes.scores))[: max(len(votes.agreeing), 2)].tolist())
        options.append(each)
    return max(options, key=support)

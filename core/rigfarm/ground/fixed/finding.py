"""Find each fixed camera roughly, and the robots' unknowns that they share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from rigfarm.ground.fixed.bundle import Guess
from rigfarm.ground.fixed.consensus import WITHIN, Votes, believed_edges, by_consensus
from rigfarm.ground.fixed.figure import Figure
from rigfarm.ground.fixed.footage import Footage
from rigfarm.ground.fixed.locate import ATTEMPTS, CONVINCING, Candidate, Locator
from rigfarm.ground.fixed.merit import silhouettes
from rigfarm.ground.fixed.mounts import with_mounts
from rigfarm.ground.fixed.segmenter import Segmenter

PLAUSIBLE = 0.45
"""The agreement from which a camera is thought to be near its place, and has a say in the robots' unknowns."""
FOLLOWED = 0.35
SEGMENTED = 6


@dataclass
class Finder:
    """Keeps the best guess so far."""

    figure: Figure
    footage: Mapping[str, Footage]
    guess: Guess
    segmenter: Segmenter
    say: Callable[[str], None]
    candidates: dict[str, list[Candidate]] = field(default_factory=dict)
    """By camera, the best first. A camera in which nothing moves has none."""
    segmented: dict[str, str] = field(default_factory=dict)
    """For each camera that needed the segmenter: why it was not used, or nothing."""

    def find(self) -> None:
        """A quick search for every camera, then longer ones where what the others have shown is not enough."""
        for name in self.footage:
            self.say(f"{name}: searching from every side")
            self._keep(name, self.locator(name).locate(self.guess, ATTEMPTS[:1]))
        self._mount()
        for name in self._doubtful():
            self.say(f"{name}: searching further")
            self._keep(name, self.locator(name).locate(self.guess, ATTEMPTS[1:], self.candidates[name]))
        for name in self._doubtful():
            if self.candidates[name] and not self.footage[name].masked:
                self._segment(name)
        for name in self.footage if not self.figure.recordings[0].fps else ():
            self._agree(name)

    def agreement(self, name: str) -> float:
        """Of the frames that agree, so that bad stills do not hide a good fit."""
        if not self.candidates[name]:
            return 0.0
        matches = believed_edges(self.figure, self.guess, self.footage[name])
        return matches.agreement(WITHIN) if matches else 0.0

    def plausible(self) -> list[str]:
        """The cameras that seem to be near their places."""
        return [name for name in self.candidates if self.agreement(name) >= PLAUSIBLE]

    def locator(self, name: str) -> Locator:
        """Of one camera."""
        return Locator(self.figure, self.footage[name])

    def _doubtful(self) -> list[str]:
        return [name for name in self.footage if self.agreement(name) < CONVINCING and not self._followed(name)]

    def _followed(self, name: str) -> bool:
        """Whether so many trails go with the joints, and so many edges agree, that no other place could be right."""
        if not (trails := self.footage[name].trails) or self.agreement(name) < PLAUSIBLE:
            return False
        return bool(trails.seat(self.guess.placements[name], self.guess.values, 0).weights.mean() > FOLLOWED)

    def _keep(self, name: str, candidates: Sequence[Candidate]) -> None:
        """The camera that agrees best says where the robots are, and the others follow."""
        self.candidates[name] = list(candidates)
        found = {name: each[0] for name, each in self.candidates.items() if each}
        if not found:
            return
        best = max(found, key=lambda each: found[each].agreement)
        shared = found[best].guess
        self.guess = replace(shared, placements={name: each.guess.placements[name] for name, each in found.items()})
        for other in [each for each in found if each != best]:
            self.guess = self.locator(other).carried_over(found[other].guess, self.guess)

    def _mount(self) -> None:
        if near := self.plausible():
            self.guess = with_mounts(self.figure, self.guess, [self.locator(name) for name in near])
            for name in near:
                self.candidates[name][0] = self.locator(name).judged(self.guess, self.footage[name].medium)

    def _segment(self, name: str) -> None:
        """Search again, with the masks that the segmenter gives where the best guess draws the robots."""
        self.segmented[name] = self.segmenter.lacking
        if self.segmenter.lacking:
            return
        self.say(f"{name}: segmenting the robot")
        footage, best = self.footage[name], self.candidates[name][0].guess
        count, sight = min(SEGMENTED, len(self.figure.moments)), footage.medium
        drawn = silhouettes(self.figure, best.values, sight, best.placements[name], range(count))
        masks = [self.segmenter.mask(footage.pictures[i], drawn[i], sight.robot[i] > 0) for i in range(count)]
        figure = Figure(self.figure.rig, self.figure.recordings, self.figure.moments[:count])
        guesses = [each.guess for each in Locator(figure, footage.as_masks(np.array(masks))).locate(best, ATTEMPTS[:1])]
        self._keep(name, self.locator(name).ranked([*map(self.locator(name).polished, guesses), best], sight))

    def _agree(self, name: str) -> None:
        if self.candidates[name]:
            votes = Votes.on(self.figure, self.guess, self.footage[name])
            if len(votes.agreeing) < 0.8 * votes.shown or self.agreement(name) < CONVINCING:
                self.guess = by_consensus(self.figure, self.guess, self.footage[name])

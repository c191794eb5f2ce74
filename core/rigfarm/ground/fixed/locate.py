"""Find one camera with no starting pose: search with balls, follow the trails, and settle on the edges."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rigfarm.ground.fixed.bundle import Guess, Solution, adjust
from rigfarm.ground.fixed.clues import paired_clues, single_clues
from rigfarm.ground.fixed.figure import Figure
from rigfarm.ground.fixed.footage import Footage
from rigfarm.ground.fixed.marks import stepped
from rigfarm.ground.fixed.matches import match
from rigfarm.ground.fixed.merit import explained
from rigfarm.ground.fixed.search import apart, search
from rigfarm.ground.fixed.sight import Placement, Sight
from rigfarm.ground.fixed.strays import with_stray_arms
from rigfarm.model import invert


class Attempt(NamedTuple):
    """One search."""

    starts: int
    focal: float
    """As in a `Placement`."""
    least: int
    """The evidence that is taken for the robot."""
    paired: bool = False


ATTEMPTS = (Attempt(1500, 0.0, 50), Attempt(2000, -0.45, 90), Attempt(1200, 0.0, 50, True), Attempt(2000, 0.4, 2))
CLUES, QUICK, JUDGES = 6, 8, 12
"""The frames that are searched with, that a candidate is refined on, and that it is judged by."""
FOLLOWED, SHORTLIST, FINALISTS = 4, 8, 3
HOPEFUL = 0.25
"""By how much a candidate's merit may be under the best, and still be refined."""
SHAKES, SHAKEN, SHAKE = 80, 5, 0.05
"""How many places near a candidate are tried, how many of them are refined, and their spread over the distance."""
CONVINCING = 0.62
SAME_SHIFT, SAME_TURN = 0.03, np.radians(2)


@dataclass(frozen=True)
class Candidate:
    """A guess at one camera, and at the robots as that camera alone shows them."""

    guess: Guess
    merit: float
    agreement: float
    """As `Matches.agreement`."""


@dataclass(frozen=True)
class Locator:
    """Looks for one camera."""

    figure: Figure
    footage: Footage

    def locate(self, known: Guess, attempts: Sequence[Attempt], earlier: Sequence[Candidate] = ()) -> list[Candidate]:
        """Distinct candidates, the best first. `known` is what is thought of the robots so far."""
        rng, found = np.random.default_rng(0), list(earlier)
        for attempt in attempts:
            rough = self._rough(known, attempt, rng)
            starts = [*self._followed(rough, rng), *rough[: SHORTLIST // 2 if self.footage.trails else SHORTLIST]]
            coarse = self.ranked([self._settled(guess) for guess in starts], self.footage.coarse)
            if coarse:
                shaken = self._shaken(self._adjusted(coarse[0].guess, self.footage.coarse, 1, loose=0), rng)
                coarse = self.ranked([*(c.guess for c in coarse), *map(self._settled, shaken)], self.footage.coarse)
            polished = [
                self.polished(each.guess) for each in coarse[:FINALISTS] if each.merit > coarse[0].merit - HOPEFUL
            ]
            found = self.ranked([*polished, *(each.guess for each in found)], self.footage.medium)
            if found and found[0].agreement >= CONVINCING:
                break
        return found

    def polished(self, guess: Guess) -> Guess:
        """Refined on the medium pictures, with the robots' unknowns free."""
        free = self.figure.which("lag", "base", "offset", "mount")
        view = self.footage.view(self.footage.medium, self._frames(JUDGES))
        return adjust(self.figure, guess, {self.footage.name: view}, 8, free=free, edges=100).guess

    def carried_over(self, own: Guess, shared: Guess) -> Guess:
        """The camera of one guess in another, whose robots differ. It keeps its place beside one of the arms."""
        name, options = self.footage.name, []
        before, after = (self.figure.posed(each.values).world_from_part[0] for each in (own, shared))
        for parts in self.figure.arms.values():
            moved = after[parts.argmax()] @ invert(before[parts.argmax()]) @ own.placements[name].world_from_camera
            start = shared.placing(name, replace(own.placements[name], world_from_camera=moved))
            options.append(self._adjusted(start, self.footage.medium, 5).guess)
        return max(options, key=lambda each: self.judged(each, self.footage.medium).merit)

    def judged(self, guess: Guess, sight: Sight) -> Candidate:
        """By how much of the change it explains, and how its edges lie."""
        placement = guess.placements[self.footage.name]
        matches = match(self.figure, self.figure.posed(guess.values), sight, placement, self._frames(JUDGES), 150)
        if matches is None:
            return Candidate(guess, -np.inf, 0.0)
        merit = explained(self.figure, guess.values, sight, placement, JUDGES) + 2 * float(matches.support(1.0).mean())
        return Candidate(guess, merit, matches.agreement(1.2))

    def _frames(self, count: int) -> range:
        return range(min(count, len(self.figure.moments)))

    def _rough(self, known: Guess, attempt: Attempt, rng: np.random.Generator) -> list[Guess]:
        """What the search finds, by how much it explains."""
        sight, balls = self.footage.coarse, self.figure.balls
        centres = balls.placed(self.figure.posed(known.values).world_from_part)
        # Other frames each time, in case the first were bad ones.
        frames = np.roll(np.arange(len(centres)), -ATTEMPTS.index(attempt) * CLUES // 2).tolist()
        if attempt.paired and not sight.masked:
            clues = paired_clues(sight, centres, balls.radii, frames[:CLUES], attempt.least)
        else:
            clues = single_clues(sight, centres, balls.radii, frames, attempt.least)[:CLUES]
        if not clues:
            return []
        lens = Placement(np.eye(4), 0.0 if self.footage.lens_given else attempt.focal)
        poses = search(clues, np.array(lens.lens(sight.camera).K), sight.known, attempt.starts, rng)[: 5 * SHORTLIST]
        guesses = [known.placing(self.footage.name, replace(lens, world_from_camera=pose)) for pose in poses]
        return sorted(guesses, key=lambda guess: -self._explained(guess))

    def _followed(self, rough: Sequence[Guess], rng: np.random.Generator) -> Iterator[Guess]:
        """Trails draw a camera in from far, but leave open where on its limb each point is."""
        name, view = self.footage.name, self.footage.view(self.footage.coarse, ())
        if not view.trails or not rough:
            return
        free = self.figure.which("lag", "base")
        solved = [adjust(self.figure, guess, {name: view}, 12, free=free, loose=2) for guess in rough[:FOLLOWED]]
        best = max(solved, key=lambda each: each.terms[name].followed)
        best = with_stray_arms(self.figure, best, name, view, rng)
        best = adjust(self.figure, best.guess, {name: view}, 8, free=free | self.figure.which("offset"), loose=0.7)
        yield best.guess
        yield from self._shaken(adjust(self.figure, best.guess, {name: view}, 1, loose=0), rng)

    def _shaken(self, solution: Solution, rng: np.random.Generator) -> list[Guess]:
        """The best of some places along the directions in which a solution is least sure."""
        name, guess = self.footage.name, solution.guess
        if name not in solution.terms:
            return []
        variances, axes = np.linalg.eigh(solution.of_camera(name)[:7, :7])
        draws = np.zeros((SHAKES, 10))
        draws[:, :7] = rng.normal(size=(SHAKES, 7)) * np.sqrt(variances.clip(0) / variances.sum()) @ axes.T * SHAKE
        draws[:, 3:6] += rng.normal(0, SHAKE / 3, (SHAKES, 3)) * (solution.terms[name].matches is None)
        pivot = solution.terms[name].pivot
        guesses = [guess.placing(name, stepped(guess.placements[name], draw, pivot)) for draw in draws]
        return sorted(guesses, key=lambda each: -self._explained(each))[:SHAKEN]

    def _explained(self, guess: Guess) -> float:
        return explained(self.figure, guess.values, self.footage.coarse, guess.placements[self.footage.name], JUDGES)

    def _adjusted(self, guess: Guess, sight: Sight, steps: int, loose: float = 1.0) -> Solution:
        view = replace(self.footage.view(sight, self._frames(QUICK)), trails=None)
        return adjust(self.figure, guess, {self.footage.name: view}, steps, edges=70, loose=loose)

    def _settled(self, guess: Guess) -> Guess:
        return self._adjusted(guess, self.footage.coarse, 10).guess

    def ranked(self, guesses: Sequence[Guess], sight: Sight) -> list[Candidate]:
        """The distinct ones, the best first."""
        kept: list[Candidate] = []
        for each in sorted((self.judged(guess, sight) for guess in guesses), key=lambda each: -each.merit):
            gaps = (apart(*(c.guess.placements[self.footage.name].world_from_camera for c in (each, k))) for k in kept)
            if each.merit > -np.inf and all(metres > SAME_SHIFT or turn > SAME_TURN for metres, turn in gaps):
                kept.append(each)
        return kept

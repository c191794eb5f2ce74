"""Fit the fixed cameras of some recordings, and gather what speaks for and against each."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rigfarm.ground.fixed.bundle import Guess, Solution
from rigfarm.ground.fixed.choice import paced_moments, varied_moments
from rigfarm.ground.fixed.figure import Figure
from rigfarm.ground.fixed.finding import Finder
from rigfarm.ground.fixed.following import EVERY, FEWEST
from rigfarm.ground.fixed.footage import Footage
from rigfarm.ground.fixed.locate import ATTEMPTS, CONVINCING, Locator
from rigfarm.ground.fixed.segmenter import Segmenter
from rigfarm.ground.fixed.testimony import Testimony, testimony_of
from rigfarm.ground.fixed.together import by_hints, fit_together
from rigfarm.ground.fixed.trails import Limbs
from rigfarm.ground.fixed.unknowns import Hint
from rigfarm.ground.moments import Moment
from rigfarm.model import Recording, Rig

MOMENTS = 24
FAR_BASE = 0.15


@dataclass(frozen=True, kw_only=True)
class Fit:
    """Cameras in which nothing could be found are not in it."""

    figure: Figure
    guess: Guess
    open: Solution
    """With every unknown of the robots free, by the cameras that seemed near their places."""
    cameras: Mapping[str, Testimony]
    swapped: bool
    """Whether the pictures agree with each of two arms having the other's readings."""


def fit_fixed(
    rig: Rig,
    recordings: Sequence[Recording],
    names: Sequence[str],
    *,
    hints: Sequence[Hint],
    segmenter: bool,
    say: Callable[[str], None],
) -> Fit:
    """Of the cameras with these names."""
    moments = varied_moments(rig, recordings, MOMENTS)
    figure, paced = Figure(rig, recordings, moments, hints), paced_moments(rig, recordings)
    footage = {name: Footage(recordings, name, moments) for name in names}
    if footage and len(paced) > EVERY * FEWEST:
        course = Figure(rig, recordings, paced[::EVERY])
        limbs = Limbs.of(course)
        for name, each in footage.items():
            say(f"{name}: following what moves")
            each.follow(paced, course, limbs)
    joint = by_hints(figure)
    finder = Finder(figure, footage, joint.open.guess, Segmenter(segmenter), say)
    finder.find()
    if near := finder.plausible():
        say(f"{', '.join(near)}: refining")
        joint = fit_together(figure, finder.guess, [footage[name] for name in near], robots=True)
    fits, guess = dict.fromkeys(near, joint), joint.final.guess
    if not near and any(arm.guessed for arm in recordings[0].arms.values()):
        # Zeros that were guessed are no better than those of a poor fit.
        guess = finder.guess
    for name in [name for name in finder.guess.placements if name not in near]:
        start = finder.locator(name).carried_over(finder.guess, guess)
        fits[name] = fit_together(figure, start, [footage[name]], robots=False)
        guess = fits[name].final.guess
    return Fit(
        figure=figure,
        guess=guess,
        open=joint.open,
        cameras={name: testimony_of(finder, name, fits[name]) for name in names if name in fits},
        swapped=_swapped(finder, paced),
    )


def _swapped(finder: Finder, paced: Sequence[Moment]) -> bool:
    """Asked only where two like arms could not be found where the rig has them."""
    figure, found = finder.figure, [name for name, each in finder.candidates.items() if each]
    arms = [figure.rig.arm(name) for name in figure.recordings[0].arms]
    if len(arms) != 2 or len(arms[0].joints) != len(arms[1].joints) or not found:
        return False
    name = max(found, key=finder.agreement)
    if finder.agreement(name) >= CONVINCING and not _far(figure, finder.guess):
        return False
    first, second = (arm.name for arm in arms)
    recordings = [
        replace(each, arms={first: each.arms[second], second: each.arms[first]}) for each in figure.recordings
    ]
    other, footage = Figure(figure.rig, recordings, figure.moments), finder.footage[name]
    footage = footage.on(Figure(figure.rig, recordings, paced[::EVERY])) if footage.trails else footage
    nothing = np.zeros(len(other.unknowns))
    best = Locator(other, footage).locate(Guess({}, nothing, nothing), ATTEMPTS[:1])[:1]
    merit = finder.candidates[name][0].merit
    return any(c.agreement >= CONVINCING and c.merit > 0.9 * merit and not _far(other, c.guess) for c in best)


def _far(figure: Figure, guess: Guess) -> bool:
    return bool(np.abs(guess.values[figure.which("base")]).max(initial=0) > FAR_BASE)

"""A gripper that is bolted on at another turn than the rig has it, or on an adapter."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from rigfarm.ground.fixed.bundle import Guess, adjust
from rigfarm.ground.fixed.figure import Figure
from rigfarm.ground.fixed.locate import JUDGES, Locator

HEIGHTS = (0.0, 0.02, 0.04)
TURNS = np.radians([0, -22.5, 22.5, -45, 45, -67.5, 67.5, 90])
"""Half a turn more looks the same on most grippers."""
CLEARLY = 0.02


def with_mounts(figure: Figure, guess: Guess, locators: Sequence[Locator]) -> Guess:
    """The mounts that suit these cameras clearly better than the rig's, where there are such."""

    def merit(guess: Guess) -> float:
        return float(np.mean([each.judged(guess, each.footage.medium).merit for each in locators]))

    frames = range(min(JUDGES, len(figure.moments)))
    views = {each.footage.name: each.footage.view(each.footage.medium, frames) for each in locators}
    for arm in figure.rig.arms:
        if (which := figure.which("mount", arm=arm.name)).any():
            tried = sorted((guess.expecting(which, np.array(each)) for each in product(HEIGHTS, TURNS)), key=merit)
            refined = [adjust(figure, each, views, 6, free=which).guess for each in tried[-3:]]
            if merit(best := max(refined, key=merit)) > merit(guess) + CLEARLY:
                guess = best
    return guess

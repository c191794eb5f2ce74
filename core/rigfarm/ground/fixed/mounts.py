"""A gripper that is bolted on at another turn than the rig has it, or on an adapter, or whose opening is not known."""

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
    """The openings that suit these cameras best, and the mounts that suit them clearly better than the rig's."""

    def merit(guess: Guess) -> float:
        return float(np.mean([each.judged(guess, each.footage.medium).merit for each in locators]))

    frames = range(min(JUDGES, len(figure.moments)))
    views = {each.footage.name: each.footage.view(each.footage.medium, frames) for each in locators}
    for arm in figure.rig.arms:
        widths = np.linspace(-0.45, 0.45, 5)[:, None] * (arm.gripper.max_width if arm.gripper else 0)
        for kind, options, gain in (("mount", list(product(HEIGHTS, TURNS)), CLEARLY), ("width", list(widths), 0)):
            if (which := figure.which(kind, arm=arm.name)).any():
                tried = sorted((guess.expecting(which, np.array(each)) for each in options), key=merit)
                refined = [adjust(figure, each, views, 6, free=which).guess for each in tried[-2:]]
                if merit(best := max(refined, key=merit)) > merit(guess) + gain:
                    guess = best
    return guess

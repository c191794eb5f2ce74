"""Straight ways back for a hand that holds nothing. Reversed, they are ways in."""

from collections.abc import Iterator

from rigfarm.model import Floats
from rigfarm.motion.paths import line, shifted
from rigfarm.motion.stage import Stage

MARGIN = 0.002
STANDOFFS, WITHDRAWALS = (0.07, 0.04), (0.06, 0.04)
"""Metres, best first."""


def drawing_back(
    stage: Stage, name: str, command: Floats, approach: Floats, standoffs: tuple[float, ...] = STANDOFFS
) -> Floats | None:
    """The commands that take a hand straight back along its approach, clear of everything all the way."""
    trial = _emptied(stage, name)
    paths = _lines_back(stage, name, command, approach, standoffs)
    return next((path for path in paths if trial.clear(name, path, MARGIN)), None)


def withdrawal(stage: Stage, name: str, command: Floats, approach: Floats, thing: str) -> Floats | None:
    """The same from around an object, which the hand may graze on the way but must end clear of."""
    trial = _emptied(stage, name)
    for path in _lines_back(stage, name, command, approach, WITHDRAWALS):
        if trial.clear(name, path, MARGIN / 2, but=(thing,)) and not trial.hit(name, MARGIN):
            return path
    return None


def _emptied(stage: Stage, name: str) -> Stage:
    trial = stage.copy()
    trial.held.pop(name, None)
    return trial


def _lines_back(
    stage: Stage, name: str, command: Floats, approach: Floats, distances: tuple[float, ...]
) -> Iterator[Floats]:
    arm = stage.arms[name]
    tool = arm.tool(command)
    for distance in distances:
        if (path := line(arm, command, shifted(tool, -distance * tool[:3, :3] @ approach))) is not None:
            yield path

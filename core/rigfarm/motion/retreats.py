"""Ways back for a hand that holds nothing. Reversed, they are ways in."""

from collections.abc import Iterator

import numpy as np

from rigfarm.model import Floats, rotation_about, transform
from rigfarm.motion.paths import line, shifted
from rigfarm.motion.stage import Stage

MARGIN = 0.002
STANDOFFS, WITHDRAWALS = (0.07, 0.04), (0.06, 0.04)
"""Metres, best first."""
TURN_A_METRE, MOST_TURN = 30.0, 0.75
"""Radians by which a reach that misses may be turned too. A square's other sides would be nearer beyond the most."""
ROOM_TO_MISS = 0.008


def drawing_back(
    stage: Stage, name: str, command: Floats, approach: Floats, standoffs: tuple[float, ...] = STANDOFFS
) -> Floats | None:
    """The commands that take a hand straight back along its approach, clear of everything all the way."""
    trial = _emptied(stage, name)
    paths = _lines_back(stage, name, command, approach, standoffs)
    return next((path for path in paths if trial.clear(name, path, MARGIN)), None)


def missing(stage: Stage, name: str, command: Floats, approach: Floats) -> Floats | None:
    """The commands from a hand's place before a grasp to where a badly aimed reach ends: aside, short and turned.

    There are none if the episode's aim is true, or if there is no room to miss.
    """
    arm, manner = stage.arms[name], stage.model.manner
    if not manner.aim:
        return None
    random = np.random.default_rng((manner.seed, list(stage.arms).index(name)))
    aside = np.cross(approach, random.normal(size=3))
    offset = manner.aim * (aside / np.linalg.norm(aside) - random.random() * approach)
    turn = rotation_about(approach, min(TURN_A_METRE * manner.aim, MOST_TURN) * random.uniform(-1, 1))
    path = line(arm, command, arm.tool(command) @ transform(offset, turn))
    return path if path is not None and _emptied(stage, name).clear(name, path, ROOM_TO_MISS) else None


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

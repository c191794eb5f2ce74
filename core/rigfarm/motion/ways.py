"""From a request to ways of doing it, best first. The planner times and checks them.

A way leaves the stage as it is. `NoPlan` is raised, with the reason, when there are no more.
"""

from collections import Counter
from collections.abc import Iterator
from functools import singledispatch

from rigfarm.expert.requests import Duet, Skill
from rigfarm.motion.paths import NoPlan
from rigfarm.motion.stage import Stage
from rigfarm.motion.timing import Leg


@singledispatch
def ways(request: Skill, stage: Stage) -> Iterator[list[Leg]]:
    """The legs of one arm."""
    raise TypeError(f"{type(request).__name__} has no way registered")


@singledispatch
def duet_ways(request: Duet, stage: Stage) -> Iterator[tuple[list[Leg], list[Leg]]]:
    """The legs of the arm and of its partner. They are equally many, and each pair starts and ends together."""
    raise TypeError(f"{type(request).__name__} has no way registered")


def no_grasp(arm: str, thing: str, refusals: Counter[str], otherwise: str = "no part of it fits the gripper") -> NoPlan:
    """Why an arm's grasps were refused, the commonest reason first; or `otherwise`, if it had none to try."""
    reasons = "; ".join(f"{count}: {reason}" for reason, count in refusals.most_common())
    return NoPlan("no_grasp", f'arm "{arm}" has no grasp for {thing} ({reasons or otherwise})')

"""What `solve(world)` is written with."""

import math
from collections.abc import Iterator

from rigfarm.errors import suggest
from rigfarm.expert.messages import Together
from rigfarm.expert.requests import Request, Skill
from rigfarm.expert.skills.carrying import Carrying, Wait
from rigfarm.expert.skills.folding import Folding
from rigfarm.expert.skills.imitating import Imitating
from rigfarm.expert.skills.sliding import Sliding
from rigfarm.expert.skills.wielding import Wielding
from rigfarm.expert.skills.working import Working
from rigfarm.expert.views import Present, Thing

Plan = Iterator[Request]
"""What `solve` returns. Each request has been carried out by the time that its `yield` returns."""
EASY_REACH = 0.8
"""As a share of an arm's length."""


class Arm(Carrying, Working, Wielding, Folding, Sliding, Imitating):
    """An arm. Its methods make requests, and nothing happens until they are yielded."""


class World(Present):
    """The objects and arms of one episode."""

    def __getitem__(self, name: str) -> Thing:
        if name not in self.snapshot.objects:
            raise LookupError(f'no object "{name}". {suggest(name, self.snapshot.objects)}')
        return Thing(self, name)

    @property
    def arms(self) -> list[Arm]:
        """The arms that can grasp."""
        return [Arm(self, name) for name, arm in self.snapshot.arms.items() if arm.opening]

    def arm_for(self, *things: Thing) -> Arm:
        """Of the arms that reach all of these with ease, the nearest to the first. Else the best placed for all."""
        farthest = {arm.name: max(self._distance(arm, thing) for thing in things) for arm in self.arms}
        # Were the farthest thing always to decide, layouts that look alike would get different arms. A policy that
        # learns from those moves both.
        if easy := [arm for arm in self.arms if farthest[arm.name] < EASY_REACH * self.snapshot.arms[arm.name].length]:
            return min(easy, key=lambda arm: self._distance(arm, things[0]))
        return min(self.arms, key=lambda arm: farthest[arm.name])

    def arm_on(self, side: str) -> Arm:
        """The arm called "left" or "right", or else the one that is farthest to that side as it faces the objects."""
        if side not in ("left", "right"):
            raise ValueError(f'a side is "left" or "right", and not {side!r}')
        bases = {arm.name: complex(*self.snapshot.arms[arm.name].base[:2]) for arm in self.arms}
        if side in bases:
            return Arm(self, side)
        places = [complex(*each.pose.xyz[:2]) for each in self.snapshot.objects.values()]
        ahead = sum(places) / len(places) - sum(bases.values()) / len(bases)
        return Arm(self, (max if side == "left" else min)(bases, key=lambda it: (bases[it] * ahead.conjugate()).imag))

    def arms_for(self, first: Thing, second: Thing) -> tuple[Arm, Arm]:
        """An arm for each of two things. On a rig with one arm, both are that arm."""
        pairs = [(a, b) for a in self.arms for b in self.arms if a != b or len(self.arms) == 1]
        return min(pairs, key=lambda pair: self._distance(pair[0], first) + self._distance(pair[1], second))

    def wait(self, seconds: float) -> Wait:
        """A request to hold still."""
        return Wait(seconds=seconds)

    def _distance(self, arm: Arm, thing: Thing) -> float:
        return math.dist(self.snapshot.arms[arm.name].base[:2], thing.pose.xyz[:2])


def together(*skills: Skill) -> Together:
    """Do these at once. Each starts as soon as it can without meeting the arms that are named before it.

    Skills of one arm follow each other, without any rest between them, so a plan for two arms also runs on one.
    """
    return Together(skills=skills)

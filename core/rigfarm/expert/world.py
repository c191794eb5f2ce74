"""What `solve(world)` is written with. Its views always show the latest snapshot."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rigfarm.errors import suggest
from rigfarm.expert.messages import Grip, Move, Pick, Place, Request, Rest, Seed, Skill, Snapshot, Together, Wait
from rigfarm.model import Pose, Vec2, Vec3, Vec4

Plan = Iterator[Request]
"""What `solve` returns. Each request has been carried out by the time that its `yield` returns."""


@dataclass(frozen=True)
class Thing:
    """An object of the task."""

    _world: "World"
    name: str

    @property
    def pose(self) -> Pose:
        """Where it is now. Its origin is the middle of its underside."""
        return self._world.snapshot.objects[self.name].pose

    @property
    def size(self) -> Vec3:
        """The edges of the box around it, in its own axes."""
        return self._world.snapshot.objects[self.name].size


@dataclass(frozen=True)
class Arm:
    """An arm. Its methods make requests, and nothing happens until they are yielded."""

    _world: "World"
    name: str

    @property
    def tool(self) -> Pose:
        """Where its grasp point is now: +z is the approach, and the jaws close along y."""
        return self._world.snapshot.arms[self.name].tool

    @property
    def holding(self) -> Thing | None:
        """What is between its jaws."""
        name = self._world.snapshot.arms[self.name].holding
        return self._world[name] if name else None

    def pick(self, thing: Thing, *, to: Thing | None = None, seeds: Iterable[Seed] = ()) -> Pick:
        """Grasp and lift. With `to`, the grasp is one from which it can be placed in or on that."""
        return Pick(arm=self.name, object=thing.name, to=to.name if to else None, seeds=tuple(seeds))

    def place(self, *, inside: Thing | None = None, on: Thing | None = None, at: Vec2 | None = None) -> Place:
        """Set down what is held: in a container, on an object, or on the table at the world's x and y."""
        return Place(arm=self.name, inside=inside.name if inside else None, on=on.name if on else None, at=at)

    def move(self, xyz: Vec3, wxyz: Vec4 | None = None, *, straight: bool = False) -> Move:
        """Take the tool to a pose, around what is in the way; or `straight` there, whatever the gripper meets."""
        return Move(arm=self.name, xyz=xyz, wxyz=wxyz, straight=straight)

    def grip(self, width: float | None = None) -> Grip:
        """Set the metres between the jaws; without a width, open them."""
        return Grip(arm=self.name, width=width)

    def rest(self) -> Rest:
        """Go back to the home pose."""
        return Rest(arm=self.name)


class World:
    """The objects and arms of one episode."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot

    def __getitem__(self, name: str) -> Thing:
        if name not in self.snapshot.objects:
            raise LookupError(f'no object "{name}". {suggest(name, self.snapshot.objects)}')
        return Thing(self, name)

    @property
    def arms(self) -> list[Arm]:
        """The arms that can grasp."""
        return [Arm(self, name) for name, arm in self.snapshot.arms.items() if arm.opening]

    def arm_for(self, *things: Thing) -> Arm:
        """The arm that is best placed to reach all of these."""
        return min(self.arms, key=lambda arm: max(self._distance(arm, thing) for thing in things))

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

"""Ways to hold an object, and those that two jaws have."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rigfarm.expert.skills.carrying import Seed
from rigfarm.model import WORLD, Arm, Floats, Link, apply, transform, vertices_of
from rigfarm.model.rig import Grip
from rigfarm.motion.pinches import Pinch, pinches, seeded_pinch

CLEARANCE = 0.012
"""Metres between each jaw and the object, where there is no room to open them all the way."""
LEAST_CLEARANCE = 0.003
RELEASE_CLEARANCE = 0.007


@dataclass(frozen=True)
class Grasp:
    """A way to hold an object. The fingers' states are the end of an arm's command."""

    world_from_tool: Floats
    openings: tuple[Floats, ...]
    """How the fingers may come in, best first."""
    closed: Floats
    released: Floats
    cost: float
    approach: Floats
    """The direction in which the tool comes in, in its own frame."""

    def moved(self, new_from_world: Floats) -> "Grasp":
        """The same grasp of an object that has been moved."""
        return replace(self, world_from_tool=new_from_world @ self.world_from_tool)


GraspSource = Callable[[Arm, Link, Floats, Sequence[Seed]], Iterable[Grasp]]
"""Gives an arm's grasps of a link, from `world_from_link` and any seeds. Obstacles are not considered."""

FORWARD = np.array([0.0, 0.0, 1.0])
LOW, RISES = 0.03, (0.003, 0.006, 0.009)
"""Metres. Jaws reach past their grasp point, so they take a low object by their tips, to clear the table."""


def candidate_pinches(link: Link, world_from_link: Floats, seeds: Sequence[Seed]) -> list[Pinch]:
    """The seeds' pinches, and then the object's own."""
    seeded = (seeded_pinch(link, world_from_link, seed) for seed in seeds)
    return [*filter(None, seeded), *pinches(link, world_from_link)]


def jaw_grasps(arm: Arm, link: Link, world_from_link: Floats, seeds: Sequence[Seed] = ()) -> Iterator[Grasp]:
    """Every pinch that the jaws span, from above and tilted, either way round; for a low object, also raised."""
    level = list(_level_grasps(arm, link, world_from_link, seeds))
    yield from level
    # A handle has no table under it, and a seed says its own height.
    if link.parent == WORLD and not seeds and np.ptp(apply(world_from_link, vertices_of(link.colliders))[:, 2]) < LOW:
        for rise in RISES:
            yield from (replace(each.moved(transform((0, 0, rise))), cost=each.cost + 2 + 300 * rise) for each in level)


def _level_grasps(arm: Arm, link: Link, world_from_link: Floats, seeds: Sequence[Seed]) -> Iterator[Grasp]:
    gripper, grip = arm.gripper, arm.grip
    assert gripper and grip
    for pinch in candidate_pinches(link, world_from_link, seeds):
        if pinch.width + 2 * LEAST_CLEARANCE > grip.opening:
            continue
        opened = min(pinch.width + 2 * CLEARANCE, grip.opening)
        openings = tuple(np.array([width]) for width in dict.fromkeys([grip.opening, opened]))
        closed = np.array([max(pinch.width - grip.squeeze, gripper.travel[0].width)])
        released = letting_go(pinch.width, grip)
        # A fixed jaw does not open, so the gripper stands off to the side until the other jaw sweeps the object in.
        aim = gripper.centre(pinch.width)
        aim[1] = gripper.centre(min(pinch.width + 2 * LEAST_CLEARANCE, opened))[1]
        for rotation in pinch.rotations():
            pose = transform(pinch.centre - rotation @ aim, rotation)
            yield Grasp(pose, openings, closed, released, pinch.cost, FORWARD)


def letting_go(width: float, grip: Grip) -> Floats:
    """The jaws just clear of an object of this width."""
    return np.array([min(width + 2 * RELEASE_CLEARANCE, grip.opening)])

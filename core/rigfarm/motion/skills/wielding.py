"""Taking a tool by its grip, and what the skills that use one have in common."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rigfarm.expert.skills.carrying import Pick, Seed
from rigfarm.expert.skills.wielding import Wield
from rigfarm.model import Arm, Floats, Link, apply, invert, rotation_about, transform
from rigfarm.motion.grasps import Grasp
from rigfarm.motion.paths import UP, NoPlan
from rigfarm.motion.stage import Held, Stage
from rigfarm.motion.timing import Leg
from rigfarm.motion.ways import ways

MARGIN = 0.002
LYING_LEAN, STANDING_LEAN = math.radians(22), math.radians(70)
"""From the vertical: towards the working end of a handle that lies, and across one that stands."""
RISES = np.arange(7) * 0.0015
"""Metres by which jaws may be above a thin handle, so that their tips clear the table."""
OFF_GRIP = 0.025


@ways.register
def wield(request: Wield, stage: Stage) -> Iterator[list[Leg]]:
    """A pick, with no grasps but those at the grip."""
    grip, trial = _grip(stage, request.object), stage.copy()
    seeds = tuple(_seeds(stage, request, grip))

    def at_grip(arm: Arm, link: Link, world_from_link: Floats, seeds: Sequence[Seed]) -> Iterator[Grasp]:
        wanted = np.array([seed.approach for seed in seeds]) @ world_from_link[:3, :3].T
        for grasp in stage.grasps(arm, link, world_from_link, seeds):
            tool = grasp.world_from_tool
            astray = math.acos(min((wanted @ tool[:3, :3] @ grasp.approach).max(), 1))
            if arm.hand:
                yield grasp
            elif np.linalg.norm(tool[:3, 3] - grip[:3, 3]) < OFF_GRIP and astray < 0.3:
                for rise in RISES:
                    yield replace(grasp.moved(transform(rise * UP)), cost=grasp.cost + 2 * astray + 30 * rise)

    trial.grasps = at_grip
    return ways(Pick(arm=request.arm, object=request.object, seeds=seeds), trial)


def _grip(stage: Stage, thing: str) -> Floats:
    """With +z along the handle. Without such a part: at the centre of mass, along a hollow's axis or the length."""
    item = stage.model.item(thing)
    if "grip" in item.parts:
        return stage.part(thing, "grip")
    along, inertia = 2 if item.cavity else np.ptp(stage.corners[thing], axis=0).argmax(), item.links[0].inertia
    return stage.pose_of(thing) @ transform(inertia.centre if inertia else 0, np.roll(np.eye(3), 2 - along, axis=1))


def _seeds(stage: Stage, request: Wield, grip: Floats) -> Iterator[Seed]:
    object_from_world = invert(stage.pose_of(request.object))
    if abs(grip[2, 2]) < math.sqrt(0.5):
        headings, lean = [math.atan2(grip[1, 2], grip[0, 2])], LYING_LEAN
    else:
        x, y, _ = grip[:3, 3] - stage.arms[request.arm].shoulder
        # Whole eighths of a turn in the object's frame, so that a hand's search is made once and kept.
        own = math.atan2(*(object_from_world[:3, :3] @ (x, y, 0))[1::-1])
        ahead = math.atan2(y, x) - math.remainder(own, math.pi / 4)
        headings, lean = [ahead, ahead - math.pi / 4, ahead + math.pi / 4], STANDING_LEAN
    half = np.ptp(apply(invert(grip) @ stage.pose_of(request.object), stage.corners[request.object])[:, 0]) / 2
    for heading in headings:
        forward, across, _ = rotation_about(UP, heading).T
        tips = apply(object_from_world, grip[:3, 3] + np.outer((1, -1), half * across))
        approach = object_from_world[:3, :3] @ (math.sin(lean) * forward - math.cos(lean) * UP)
        yield Seed(tips=(tips.round(4) + 0).tolist(), approach=(approach.round(2) + 0).tolist())


def named_part(stage: Stage, thing: str, part: str) -> Floats:
    """`world_from_part`, of a part that a skill cannot do without."""
    if part not in stage.model.item(thing).parts:
        raise NoPlan("expert_error", f'{thing} has no part "{part}"')
    return stage.part(thing, part)


def load(stage: Stage, arm: str, verb: str) -> Held:
    """What an arm holds, for a skill that needs it to."""
    if arm not in stage.held:
        raise NoPlan("nothing_held", f'arm "{arm}" holds nothing to {verb}')
    return stage.held[arm]

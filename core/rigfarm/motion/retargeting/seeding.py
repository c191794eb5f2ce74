"""From a person's grasp to those of a gripper or a hand that are most like it.

Tracked fingertips miss by a centimetre or two, and a person's grip bears a load far off its centre of mass. So theirs
chooses among the object's opposed surfaces, and is moved as far towards their contacts as two pads can bear.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from rigfarm.expert.skills.carrying import Seed
from rigfarm.model import Floats, Link, Pose, invert, rotation_about, transform, vertices_of
from rigfarm.motion.grasps import LEAST_CLEARANCE, LOW, RISES, Grasp
from rigfarm.motion.paths import UP
from rigfarm.motion.pinches import Pinch, pinches, seeded_pinch
from rigfarm.motion.stage import Stage

MOST_SWING = math.radians(50)
"""By which a closing axis may differ from the person's, and still be theirs."""
LEVER, LEVER_SHARE = 0.008, 0.08
"""How far a pinch may be beside the centre of mass: in metres, and of the object's length."""
RIM, FOOT = 0.012, 0.4
"""A pinch stays so many metres under the object's top, and above this share of its height."""
CLEAR, SKIN = 0.015, 0.003
"""Metres above the table at which fingertips clear it, and under its top at which a lower object is pinched."""
STEEP = math.radians(20)
"""Every approach comes down at least this much, since a robot's wrist is thicker than a person's."""
TURNS = np.radians(np.arange(0, 360, 30))
ALIKE = 0.002
"""Metres."""
UNLIKE = 0.5
"""The cost of a radian between an approach and the person's."""


def _symmetries(corners: Floats) -> Floats:
    """Those of `TURNS` that leave an object's outline as it is, and so a grasp of it as good."""
    reaches = (corners[:, :2] @ [np.cos(TURNS), np.sin(TURNS)]).max(axis=0)
    return TURNS[[np.abs(np.roll(reaches, steps) - reaches).max() < ALIKE for steps in range(len(TURNS))]]


def is_seeded(grasp: Grasp) -> bool:
    """Whether a grasp source made it from a seed: no other costs less than nothing."""
    return grasp.cost < 0


def grasps_like(stage: Stage, name: str, thing: str, shown: Seed | None, *, low: bool) -> Iterator[tuple[Grasp, bool]]:
    """An arm's grasps of an object, dearer the less they are like a person's, each with whether it came from theirs.

    With `low`, theirs is also tried far down the object, which leaves its top to another hand.
    """
    arm, link, pose = stage.arms[name].arm, stage.model.item(thing).links[0], stage.pose_of(thing)
    assert arm.grip
    span = arm.grip.opening - 2 * LEAST_CLEARANCE * (not arm.hand)
    shape = link.but(pose=Pose(), visuals=())
    seeds = seeds_from(shape, shown, span) if shown else ()
    if shown and low:
        lowered = shown.but(tips=[(x, y, 0) for x, y, _ in shown.tips])
        seeds = tuple(dict.fromkeys((*seeds[:1], *seeds_from(shape, lowered, span))))
    found = list(stage.grasps(arm, link, pose, seeds))
    seeded = [grasp for grasp in found if is_seeded(grasp)]
    if seeds and not arm.hand:
        # Only without seeds are jaws offered the raised grasps that a low object needs.
        found = list(stage.grasps(arm, link, pose, ()))
        rises = RISES if np.ptp(stage.extent(thing)) < LOW else ()
        seeded += [replace(it.moved(transform(by * UP)), cost=it.cost + 80 * by) for by in rises for it in seeded]
    turns = _symmetries(stage.corners[thing])
    moves = [pose @ transform(rotation=rotation_about(UP, turn)) @ invert(pose) for turn in turns]
    seeded = [grasp.moved(move) for move in moves for grasp in seeded]
    wanted = pose[:3, :3] @ _unit(np.array(shown.approach)) if shown else None
    for grasp in (*seeded, *(each for each in found if not is_seeded(each))):
        off = 0 if wanted is None else _angle(wanted, grasp.world_from_tool[:3, :3] @ grasp.approach)
        yield replace(grasp, cost=grasp.cost + UNLIKE * off), is_seeded(grasp)


@lru_cache(maxsize=64)
def seeds_from(link: Link, shown: Seed, span: float) -> tuple[Seed, ...]:
    """The pinch within a span that is nearest to a person's, approached as they did and more steeply."""
    thumb, fingers = np.array(shown.tips[0]), np.mean(shown.tips[1:], axis=0)
    centre, across, corners = (thumb + fingers) / 2, thumb - fingers, vertices_of(link.colliders)
    round_, width = len(_symmetries(corners)) == len(TURNS), float(np.linalg.norm(across))

    def swing(pinch: Pinch) -> float:
        angle = _angle(pinch.axis * (1, 1, 0), across * (1, 1, 0))
        return min(angle, math.pi - angle)

    def unlikeness(pinch: Pinch) -> float:
        return swing(pinch) + 15 * (abs(pinch.width - width) + math.dist(pinch.centre[:2], centre[:2]))

    top = float(corners[:, 2].max())
    for pinch in sorted((each for each in pinches(link, np.eye(4)) if swing(each) < MOST_SWING), key=unlikeness):
        sideways = _unit(np.cross(pinch.axis, UP))
        lever = 0 if round_ else min(LEVER, LEVER_SHARE * float(np.ptp(corners @ sideways)))
        middle = pinch.centre + sideways * np.clip((centre - pinch.centre) @ sideways, -lever, lever)
        if pinch.width > RIM:
            middle[2] = max(min(centre[2], top - RIM), FOOT * top, min(top - SKIN, CLEAR))
        tips = (middle + np.outer((1, -1), pinch.axis * pinch.width / 2)).round(4) + 0
        ways = _approaches(np.array(shown.approach), sideways, low=top < LOW)
        seeds = tuple(Seed(tips=tips.tolist(), approach=(way.round(2) + 0).tolist()) for way in ways)
        if (snapped := seeded_pinch(link, np.eye(4), seeds[0])) and snapped.width <= span:
            return seeds
    return ()


def _approaches(shown: Floats, sideways: Floats, *, low: bool) -> list[Floats]:
    """In the plane between the pads: at the person's lean, at half of it, and for a low object from above."""
    lean = math.atan2(shown @ sideways, -shown[2])
    lean = math.copysign(min(abs(lean), math.pi / 2 - STEEP), lean)
    leans = (lean, lean / 2) if abs(lean) > math.radians(30) else (lean,)
    return [math.sin(each) * sideways - math.cos(each) * UP for each in (*leans, *[0.0] * low)]


def _unit(vector: Floats) -> Floats:
    return vector / max(float(np.linalg.norm(vector)), 1e-9)


def _angle(a: Floats, b: Floats) -> float:
    return math.acos(np.clip(_unit(a) @ _unit(b), -1, 1))

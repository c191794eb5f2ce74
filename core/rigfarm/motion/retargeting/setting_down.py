"""Where a load is set down: as near as it fits to where a person set theirs, in relation to the same object."""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from rigfarm.expert.skills.carrying import Place
from rigfarm.expert.skills.imitating import Put
from rigfarm.model import Floats, Item, apply, half_spaces, invert, rotation_about, transform
from rigfarm.motion.paths import UP, reach
from rigfarm.motion.skills.placing import HOVER, TIGHT_HOVER, Landing, land, levelled
from rigfarm.motion.spots import Spot, spots
from rigfarm.motion.stage import Stage

TURNS = np.radians(np.arange(-165, 181, 15))
PULLS = (0.0, 0.3, 0.6, 1.0)
"""Shares of the way from the person's place to the middle of the target."""
NUDGES = ((0, 0), (0.025, 0), (-0.025, 0), (0, 0.025), (0, -0.025))
"""Metres by which a place on the table may give way."""
WALL_GAP = 0.008
FOOTHOLD = 0.5
"""Of a support's extent, within which the middle of a load is put."""
SOFT = 0.005
"""Metres above its floor at which a load is let go, unless no gentler way is found."""
MOST_TRIES, MOST_ROUGH = 48, 16


class _Option(NamedTuple):
    cost: float
    spot: Spot
    hover: Floats
    """`world_from_tool`, with the load's underside at the spot's top."""
    fits: bool


def fits(corners: Floats, target: Item, inside: bool, gap: float = WALL_GAP) -> bool:
    """Whether a load, given in a target's frame, stands clear of its walls on its floor, or else firmly on it."""
    if not (inside and target.cavity):
        low, high = target.corners[:, :2].min(axis=0), target.corners[:, :2].max(axis=0)
        room = 1e-3 if target.cavity else FOOTHOLD * (high - low) / 2
        return bool((np.abs(corners[:, :2].min(axis=0) + corners[:, :2].max(axis=0) - low - high) / 2 <= room).all())
    points = np.array(target.cavity.points)
    floor = points[points[:, 2] < points[:, 2].min() + 0.001, :2]
    if len(floor) < 3:
        return False
    edges = half_spaces(floor)
    return bool((corners[:, :2] @ edges[:, :2].T + edges[:, 2]).max() < -gap)


def settings(stage: Stage, request: Put) -> Iterator[Landing]:
    """Those that bring the load right down to its floor, most like the person's first; then the gentlest others."""
    name, arm, held = request.arm, stage.arms[request.arm], stage.held[request.arm]
    options = sorted(_options(stage, request), key=lambda option: (not option.fits, option.cost))
    rough: list[tuple[int, int, Landing]] = []
    for room, option in product((HOVER, TIGHT_HOVER), options[:MOST_TRIES]):
        hover, spot = transform(room * UP) @ option.hover, option.spot
        command = reach(arm, hover, stage.commands[name])
        depth = spot.top + room - spot.floor
        if command is None or not (landing := land(stage.copy(), name, command, hover, depth, request.drop)):
            continue
        let_go, rests = (
            apply(arm.tool(landing.lower[-1]) @ each.tool_from_object, stage.corners[held.object])[:, 2].min()
            for each in (held, landing.settled)
        )
        # What a load meets on the way down to a floor is some other object.
        perched = option.fits and request.relation != "on" and rests > spot.floor + SOFT
        if let_go - rests < SOFT and not perched:
            yield landing
        elif not perched or request.relation == "inside":
            rough.append((round((let_go - spot.floor) / SOFT), len(rough), landing))
            if len(rough) == MOST_ROUGH:
                break
    yield from (landing for *_, landing in sorted(rough))


def _options(stage: Stage, request: Put) -> Iterator[_Option]:
    arm, held = stage.arms[request.arm], stage.held[request.arm]
    target, world_from_target = stage.model.item(request.target), stage.pose_of(request.target)
    level, corners = levelled(stage.pose_of(held.object)[:3, :3]), stage.corners[held.object]
    middle, underside = (corners.min(axis=0) + corners.max(axis=0)) / 2, float((corners @ level[2]).min())
    wanted = 0 if request.turn is None else _heading(world_from_target) + request.turn - _heading(level)
    for (cost, spot), turn in product(_places(stage, request), TURNS):
        rotation = rotation_about(UP, wanted + turn) @ level
        pose = transform((*(spot.xy - (rotation @ middle)[:2]), spot.top - underside), rotation)
        hover, there = pose @ invert(held.tool_from_object), apply(invert(world_from_target) @ pose, corners)
        fitting = request.relation == "beside" or fits(there, target, request.relation == "inside")
        unlike = abs(turn) * (0.3 if request.turn is None else 1)
        if fitting or cost == PULLS[-1]:
            yield _Option(cost + unlike + 0.7 * arm.awkwardness(hover), spot, hover, fitting)


def _places(stage: Stage, request: Put) -> list[tuple[float, Spot]]:
    """Each with its cost."""
    pose, table = stage.pose_of(request.target), stage.model.rig.table.height
    if request.relation == "beside":
        xy = pose[:2, 3] + rotation_about(UP, stage.model.rig.workspace.yaw)[:2, :2] @ request.offset
        return [(20 * math.hypot(*nudge), Spot(xy + nudge, table, table)) for nudge in NUDGES]
    xy = apply(pose, (*request.offset, 0))[:2]
    middles = spots(stage, Place.model_validate({"arm": request.arm, request.relation: request.target}), 0)
    return [
        (pull, Spot(xy + pull * (spot.xy - xy), spot.floor, spot.top))
        for spot in middles[:1]
        for pull in (PULLS if math.dist(xy, spot.xy) > 0.001 else PULLS[-1:])
    ]


def _heading(pose: Floats) -> float:
    return math.atan2(pose[1, 0], pose[0, 0])

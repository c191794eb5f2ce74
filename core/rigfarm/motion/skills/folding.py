"""Laying one edge of a cloth on the opposite one."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation

from rigfarm.expert.skills.folding import Fold, FoldTogether
from rigfarm.model import Floats, transform
from rigfarm.motion.cloth import SPAN, Edge, edges_of, leaning, pinch_poses, shut_width, tips_at, upright, why_no_pinch
from rigfarm.motion.kinematics import Kinematics
from rigfarm.motion.paths import UP, NoPlan, follow, line, reach, shifted
from rigfarm.motion.skills.moving import travel, with_fingers
from rigfarm.motion.stage import Stage
from rigfarm.motion.timing import CAREFUL_SPEED, Leg
from rigfarm.motion.ways import duet_ways, ways

CORNER_INSET = 0.025
"""Metres from a corner at which each of two arms pinches."""
OPEN_INSET = 0.03
"""Metres from the open side of a folded cloth at which one arm pinches. Nearer the crease the lower layer is pushed
aside, where here it buckles into the jaws."""
OBLONG = 1.3
"""The ratio of its sides beyond which one arm folds a cloth only across its length."""
STANDOFF = 0.035
PINCH_SECONDS = 1.0
ARCH = 0.75
"""The height of the carry over half its length. At 1 the cloth would be taut, and be dragged."""
ARCH_POINTS = 32
SHORTFALL = 0.032
"""Metres before the opposite edge at which the jaws let go: the ridge and the hem unroll that far."""
DROP = 0.014
"""Metres between the fingertips and the folded cloth as they let go."""
RELEASED, WIPE = 0.045, 0.045
"""Metres that the jaws open to, and that they move on meanwhile, so that the rear one tips the hem forwards."""
STROKE, STROKE_DIP = 0.09, 0.013
"""Metres: the length of the smoothing stroke, and how far it is below the release.
It presses, so as to drag out a ridge that would prop the corner up again."""
PINCH_LEANS, CARRY_LEANS = np.radians([0, 6, 12, 20, 30]), np.radians([0, 15, 30, 45, 60])


@ways.register
def fold(request: Fold, stage: Stage) -> Iterator[list[Leg]]:
    """Pinch an end: in the middle, or by its loose corners if the cloth was folded already."""
    edges = _edges(stage, request.arms(), request.object)
    length = max(edge.depth for edge in edges)
    for edge in (edge for edge in edges if edge.depth * OBLONG > length):
        place = sum(edge.ends) / 2 + edge.open_side * (np.ptp(edge.ends) / 2 - OPEN_INSET)
        if legs := _fold(stage, request.arm, request.object, edge, place):
            stroke = _smoothing(stage.arms[request.arm], request.object, edge, legs[-1].path[-1])
            yield [*travel(stage, request.arm, legs[0].path[0], "reach"), *legs, *stroke]
    raise NoPlan("unreachable", f'arm "{request.arm}" cannot take an end of {request.object} to the other')


@duet_ways.register
def fold_together(request: FoldTogether, stage: Stage) -> Iterator[tuple[list[Leg], list[Leg]]]:
    """Each arm pinches the corner on its side."""
    names = request.arms()
    for edge in _edges(stage, names, request.object):
        first, last = edge.ends
        places = [first + CORNER_INSET, last - CORNER_INSET]
        if (stage.arms[request.arm].shoulder - stage.arms[request.partner].shoulder) @ edge.along > 0:
            places.reverse()
        folds = [_fold(stage, name, request.object, edge, place) for name, place in zip(names, places, strict=True)]
        if all(folds):
            ways_in = [travel(stage, name, legs[0].path[0], "reach") for name, legs in zip(names, folds, strict=True)]
            count = max(map(len, ways_in))
            mine, theirs = (
                [*way_in, *[Leg("reach", legs[0].path[[0, 0]])] * (count - len(way_in)), *legs]
                for way_in, legs in zip(ways_in, folds, strict=True)
            )
            yield mine, theirs
    raise NoPlan("unreachable", f"the two arms cannot take an edge of {request.object} to the opposite one")


def _edges(stage: Stage, arms: Sequence[str], thing: str) -> list[Edge]:
    """The cloth's sides, the one that faces the arms first."""
    cloth = stage.model.item(thing).cloth
    if cloth is None:
        raise NoPlan("expert_error", f"{thing} is not of cloth, so it cannot be folded")
    for name in arms:
        if why := why_no_pinch(stage.arms[name].arm):
            raise NoPlan("no_grasp", why)
    vertices = stage.cloth[stage.model.cloth_rows(thing)]
    away = vertices.mean(axis=0) - np.mean([stage.arms[name].shoulder for name in arms], axis=0)
    if len(arms) == 2:
        # Two arms face square to the line between them, wherever along it the cloth lies.
        between = np.subtract(*(stage.arms[name].shoulder for name in arms))
        away -= between * (away @ between) / max(between @ between, 1e-9)
    return sorted(edges_of(cloth, vertices), key=lambda edge: -float(edge.inward @ away))


def _fold(stage: Stage, name: str, thing: str, edge: Edge, place: float) -> list[Leg]:
    """From just above a pinch to just above where it is let go, as upright as the arm can; nothing if it cannot."""
    arm, table = stage.arms[name], stage.model.rig.table.height
    assert arm.arm.gripper
    near, far = edge.crossing(place)
    landing = far - (SHORTFALL + 2 * edge.stack) * edge.inward + (table + 2 * edge.stack + DROP) * UP
    rotations = [upright(edge.inward), upright(-edge.inward)]
    rotations.sort(key=lambda rotation: arm.awkwardness(transform(near, rotation)))
    outward = math.copysign(1, (near - arm.shoulder) @ edge.along) * edge.along
    for plumb, lean in product(rotations, PINCH_LEANS):
        # Both fingertips must be at the table, so here the tool can lean only sideways.
        opened, closed = pinch_poses(stage, name, edge, place, leaning(outward, lean) @ plumb)
        if (start := reach(arm, opened, with_fingers(stage, name, arm.home, np.array([SPAN])))) is None:
            continue
        way_in, pinch = line(arm, start, shifted(opened, STANDOFF * UP)), line(arm, start, closed)
        if way_in is None or pinch is None:
            continue
        pinch[:, -1] = np.linspace(SPAN, shut_width(arm.arm.gripper, edge), len(pinch))
        for tilt in CARRY_LEANS:
            goal = tips_at(stage, name, landing, leaning(landing - arm.shoulder, tilt) @ plumb, RELEASED)
            wiped = shifted(goal, WIPE * edge.inward)
            if reach(arm, wiped, start) is None or (carry := _arch(arm, pinch[-1], goal)) is None:
                continue
            if (release := line(arm, carry[-1], wiped)) is None:
                continue
            release[:, -1] = np.linspace(release[0, -1], RELEASED, len(release))
            if (way_out := line(arm, release[-1], shifted(wiped, STANDOFF * UP))) is not None:
                return [
                    Leg("approach", way_in[::-1], CAREFUL_SPEED, touches=(thing,)),
                    Leg("pinch", pinch, CAREFUL_SPEED, flows=False, seconds=PINCH_SECONDS, touches=(thing,)),
                    Leg("fold", carry, flows=False, touches=(thing,)),
                    Leg("release", release, CAREFUL_SPEED, flows=False, touches=(thing,)),
                    Leg("retreat", way_out, CAREFUL_SPEED, touches=(thing,)),
                ]
    return []


def _smoothing(arm: Kinematics, thing: str, edge: Edge, command: Floats) -> list[Leg]:
    """From above the release, a stroke along the open side of a cloth that was folded already, where it stands up."""
    assert arm.arm.gripper
    if not edge.open_side:
        return []
    down = (STANDOFF + STROKE_DIP) * UP
    legs = []
    for way in (-STROKE * edge.inward, -down, STROKE * edge.inward, down):
        if (path := line(arm, command, shifted(arm.tool(command), way))) is None:
            return []
        path[:, -1] = np.linspace(command[-1], shut_width(arm.arm.gripper, edge), len(path))
        legs.append(Leg("smooth", path, touches=(thing,)))
        command = path[-1]
    return legs


def _arch(arm: Kinematics, command: Floats, goal: Floats) -> Floats | None:
    """Up, over and down to a pose. The tool turns early, since an arm reaches higher when it leans."""
    start, poses = arm.tool(command), []
    way, turn = goal[:3, 3] - start[:3, 3], Rotation.from_matrix(goal[:3, :3] @ start[:3, :3].T).as_rotvec()
    for angle in np.linspace(0, np.pi, ARCH_POINTS + 1)[1:]:
        rise = ARCH * np.linalg.norm(way) / 2 * np.sin(angle)
        point = start[:3, 3] + way * (1 - np.cos(angle)) / 2 + rise * UP
        rotation = Rotation.from_rotvec(turn * np.sin(angle / 2)).as_matrix() @ start[:3, :3]
        poses.append(transform(point, rotation))
    return follow(arm, command, poses)

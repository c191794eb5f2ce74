"""Pushing an object over the table, with closed jaws or one finger of a hand."""

from collections.abc import Iterator

import numpy as np

from rigfarm.expert.skills.sliding import Slide
from rigfarm.model import Floats, apply, half_spaces
from rigfarm.motion.paths import UP, NoPlan, line, reach, shifted
from rigfarm.motion.retreats import MARGIN, drawing_back
from rigfarm.motion.skills.moving import travel, with_fingers
from rigfarm.motion.skills.pressing import pointer, poised, rotations
from rigfarm.motion.stage import Stage
from rigfarm.motion.timing import CAREFUL_SPEED, Leg
from rigfarm.motion.ways import ways

GAP, BACK = 0.008, 0.015
"""Metres from the object at which a stroke begins, and by which the hand draws back from it afterwards."""
LOWEST, HIGHEST = 0.007, 0.015
"""Metres above the object's underside between which the tip pushes: low, so that it does not topple."""
SHORTEST = 0.001
STEP, FARTHEST = 0.002, 0.08
ASKEW = 2.0
"""The cost of jaws that are one behind the other. Side by side they push with two points, which turns things less."""


@ways.register
def slide(request: Slide, stage: Stage) -> Iterator[list[Leg]]:
    """Come down behind the object, push along the line through its middle, and draw back."""
    name, thing, arm = request.arm, request.object, stage.arms[request.arm]
    if held := stage.held.get(name):
        raise NoPlan("expert_error", f'arm "{name}" cannot push {thing} while it holds {held.object}')
    item, origin = stage.model.item(thing), stage.pose_of(thing)
    way = np.append(request.to - origin[:2, 3], 0)
    if not item.free or item.cloth or (distance := float(np.linalg.norm(way))) < SHORTEST:
        raise NoPlan("expert_error", f"{thing} cannot be pushed there: it is bolted down, of cloth, or there already")
    way /= distance
    bottom, top = stage.extent(thing)
    behind = _behind(apply(origin, stage.corners[thing]), way)
    spot = np.append(behind, bottom + np.clip((top - bottom) / 3, LOWEST, HIGHEST))
    fingers, points, along = pointer(stage, name)
    poses = [poised(rotation, points, -UP, spot) for rotation in rotations(along, -UP)]
    trial, touches = stage.copy(), (thing,)
    for pose in sorted(poses, key=lambda pose: arm.awkwardness(pose) + ASKEW * abs(pose[:3, 1] @ way)):
        if (touching := _touching(trial, name, pose, fingers, way)) is None:
            continue
        if (command := reach(arm, shifted(touching, -GAP * way), with_fingers(stage, name, arm.home, fingers))) is None:
            continue
        way_in = drawing_back(stage, name, command, -UP @ pose[:3, :3])
        stroke = line(arm, command, shifted(touching, distance * way))
        if way_in is None or stroke is None or not trial.clear(name, stroke, MARGIN, but=touches):
            continue
        back = line(arm, stroke[-1], shifted(touching, (distance - BACK) * way))
        way_out = None if back is None else line(arm, back[-1], shifted(arm.tool(back[-1]), (top - bottom + BACK) * UP))
        if back is not None and way_out is not None:
            yield [
                *travel(stage, name, way_in[-1], "reach"),
                Leg("approach", way_in[::-1], CAREFUL_SPEED),
                Leg("slide", stroke, CAREFUL_SPEED, flows=False, touches=touches),
                Leg("retreat", back, flows=False, touches=touches),
                Leg("retreat", way_out, touches=touches),
            ]
    raise NoPlan("unreachable", f'arm "{name}" cannot get behind {thing} and push it that way')


def _behind(corners: Floats, way: Floats) -> Floats:
    """Where the line through the middle of an outline enters it."""
    middle, edges = (corners.min(axis=0) + corners.max(axis=0))[:2] / 2, half_spaces(corners[:, :2])
    facing = edges[:, :2] @ -way[:2]
    return middle - way[:2] * (-(edges @ (*middle, 1))[facing > 1e-9] / facing[facing > 1e-9]).min()


def _touching(stage: Stage, name: str, pose: Floats, fingers: Floats, way: Floats) -> Floats | None:
    """The pose, drawn back until the hand is just clear of everything."""
    for back in np.arange(0, FARTHEST, STEP):
        stage.put_hand(name, shifted(pose, -back * way), fingers)
        if not stage.hand_hit(name, 0):
            return shifted(pose, (STEP / 2 - back) * way)
    return None

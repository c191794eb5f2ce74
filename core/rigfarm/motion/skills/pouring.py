"""Tilting one container over another."""

from collections.abc import Iterator

import numpy as np

from rigfarm.expert.skills.wielding import Pour
from rigfarm.model import Cavity, Floats, apply, invert, rotation_about, transform
from rigfarm.model.openings import mouth_of, rim_of
from rigfarm.motion.paths import UP, NoPlan, follow, reach
from rigfarm.motion.skills.moving import travel
from rigfarm.motion.skills.wielding import MARGIN, load
from rigfarm.motion.stage import Held, Stage
from rigfarm.motion.timing import Leg
from rigfarm.motion.ways import ways

GAPS = (0.025, 0.06, 0.1)
"""Metres between the lowest point of what pours and the other's rim. More leaves room for the hand."""
TURNS = 12
TILT_STEP = 0.08
MOST_TRIES = 40


@ways.register
def pour(request: Pour, stage: Stage) -> Iterator[list[Leg]]:
    """Carry it over upright, tilt it about its lip, wait, and tilt it back."""
    name, arm, held = request.arm, stage.arms[request.arm], load(stage, request.arm, "pour from")
    source, target = _cavity(stage, held.object), _cavity(stage, request.target)
    over = np.array([*apply(stage.pose_of(target.link), mouth_of(target))[:2], stage.extent(request.target)[1]])
    angles = np.arange(TURNS) * 2 * np.pi / TURNS
    tilts = np.linspace(0, request.tilt, int(request.tilt / TILT_STEP) + 3)

    def poses(turn: float, heading: float, tilts: Floats, gap: float = GAPS[0]) -> list[Floats]:
        return _tilting(stage, held, source, over + gap * UP, turn, heading, tilts)

    handiest = sorted(
        ((turn, heading) for turn in angles for heading in angles),
        key=lambda way: sum(arm.awkwardness(pose) for pose in poses(way[0], way[1], tilts[[0, -1]])),
    )
    for gap in GAPS:
        for turn, heading in handiest[:MOST_TRIES]:
            upright, *tilted = poses(turn, heading, tilts, gap)
            start = reach(arm, upright, stage.commands[name])
            path = None if start is None else follow(arm, start, tilted)
            if path is not None and stage.copy().clear(name, path[::-1], 2 * MARGIN):
                yield [
                    *travel(stage, name, path[0], "carry"),
                    Leg("tilt", path, flows=False, held=held),
                    Leg("pour", path[[-1, -1]], flows=False, held=held, seconds=request.seconds, shortest=0),
                    Leg("level", path[::-1], flows=False, held=held),
                ]
    raise NoPlan("unreachable", f'arm "{name}" cannot tilt {held.object} over {request.target} as it holds it')


def _cavity(stage: Stage, thing: str) -> Cavity:
    if (cavity := stage.model.item(thing).cavity) is None:
        raise NoPlan("expert_error", f"{thing} is not hollow, so nothing can be poured from it or into it")
    return cavity


def _tilting(
    stage: Stage, held: Held, cavity: Cavity, over: Floats, turn: float, heading: float, tilts: Floats
) -> list[Floats]:
    """The tool's poses as the load tips towards a heading, with its lip above a point and no part of it below."""
    upright, (forward, across, _) = rotation_about(UP, turn), rotation_about(UP, heading).T
    rim = apply(invert(stage.pose_of(held.object)) @ stage.pose_of(cavity.link), rim_of(cavity))
    lip, poses = rim[(rim @ upright.T @ forward).argmax()], []
    for tilt in tilts:
        rotation = rotation_about(across, tilt) @ upright
        origin = over - (*(rotation @ lip)[:2], (stage.corners[held.object] @ rotation[2]).min())
        poses.append(transform(origin, rotation) @ invert(held.tool_from_object))
    return poses

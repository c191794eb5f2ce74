"""Seating what is held in a hollow."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rigfarm.expert.skills.wielding import Insert
from rigfarm.model import Floats, apply, invert, rotation_about, transform
from rigfarm.model.openings import mouth_of
from rigfarm.motion.paths import UP, NoPlan, line, reach, shifted
from rigfarm.motion.retreats import withdrawal
from rigfarm.motion.skills.moving import travel, with_fingers
from rigfarm.motion.skills.wielding import MARGIN, load
from rigfarm.motion.stage import Held, Stage
from rigfarm.motion.timing import Leg
from rigfarm.motion.ways import ways

HOVER, GAP = 0.025, 0.001
"""Metres above the mouth at which the load is lined up, and above its seat at which it is let go."""
SHALLOWEST = 0.003
TURNS = 24
PROBE_STEP = 0.002
SPEED = 0.1


@ways.register
def insert(request: Insert, stage: Stage) -> Iterator[list[Leg]]:
    """Line up over the mouth, come to a stop, slide in, let go, and draw back."""
    name, arm, held = request.arm, stage.arms[request.arm], load(stage, request.arm, "insert")
    for hover, way in _fits(stage, request, held):
        command = reach(arm, hover, stage.commands[name])
        slide = None if command is None else line(arm, command, shifted(hover, way * (1 - GAP / np.linalg.norm(way))))
        trial = stage.copy()
        if slide is None or not trial.clear(name, slide, MARGIN / 2, load=False):
            continue
        opened = with_fingers(stage, name, slide[-1], held.released)
        seated = shifted(hover, way) @ held.tool_from_object
        trial.put_object(held.object, seated)
        if (retreat := withdrawal(trial, name, opened, held.approach, held.object)) is None:
            continue
        settled = replace(held, tool_from_object=invert(arm.tool(opened)) @ seated)
        yield [
            *travel(stage, name, slide[0], "carry"),
            Leg("insert", slide, SPEED, flows=False, held=held, grounded=True),
            Leg("release", np.array([slide[-1], opened]), flows=False, held=settled, grounded=True),
            Leg("retreat", retreat, flows=False, touches=(held.object,)),
        ]
    raise NoPlan("no_placement", f'arm "{name}" cannot seat {held.object} in {request.target} as it holds it')


def _fits(stage: Stage, request: Insert, held: Held) -> list[tuple[Floats, Floats]]:
    """The tool's poses over the mouth from which the load goes in farthest, handiest first, each with that way in."""
    cavity = stage.model.item(request.target).cavity
    if cavity is None:
        raise NoPlan("expert_error", f"{request.target} has no hollow to insert {held.object} into")
    mouth = stage.pose_of(cavity.link) @ transform(mouth_of(cavity))
    axis, deepest = mouth[:3, 2], HOVER + float(np.ptp(np.array(cavity.points)[:, 2]))
    # Whichever end is lower goes in first.
    flip = 1.0 if stage.pose_of(held.object)[:3, 2] @ axis > -0.5 else -1.0
    options, trial = [], stage.alone(request.arm)
    for turn in np.arange(TURNS) * 2 * np.pi / TURNS:
        turned = transform(rotation=rotation_about(UP, turn) * (1, flip, flip))
        lowest = apply(turned, stage.corners[held.object])[:, 2].min()
        above, depth = mouth @ shifted(turned, (HOVER - lowest) * UP), HOVER - PROBE_STEP
        for step in (PROBE_STEP, PROBE_STEP / 4):
            while depth + step < deepest:
                trial.put_object(held.object, shifted(above, -(depth + step) * axis))
                if trial.load_hit(request.arm, 0):
                    break
                depth += step
        options.append((depth, above @ invert(held.tool_from_object)))
    farthest = max(depth for depth, _ in options)
    if farthest < HOVER + SHALLOWEST:
        raise NoPlan("no_fit", f"{held.object} does not go into {request.target}")
    fitting = [(hover, -depth * axis) for depth, hover in options if depth > farthest - GAP]
    return sorted(fitting, key=lambda fit: stage.arms[request.arm].awkwardness(fit[0]))

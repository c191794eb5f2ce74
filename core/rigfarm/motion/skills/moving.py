"""Skills that name no object, and the legs that the others are made of."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from rigfarm.expert.skills.carrying import Grip, Move, Rest
from rigfarm.model import Floats, Pose, transform
from rigfarm.motion.paths import NoPlan, line, reach, route
from rigfarm.motion.stage import Stage
from rigfarm.motion.timing import CAREFUL_SPEED, Leg
from rigfarm.motion.ways import ways


def travel(stage: Stage, arm: str, goal: Floats, phase: str) -> list[Leg]:
    """Legs through free space to a command."""
    return [Leg(phase, np.array(ends), held=stage.held.get(arm)) for ends in pairwise(route(stage, arm, goal))]


def with_fingers(stage: Stage, arm: str, commands: Floats, fingers: Floats) -> Floats:
    """A command, or a path of them, with another state of the fingers."""
    changed = commands.copy()
    changed[..., stage.arms[arm].size :] = fingers
    return changed


@ways.register
def move(request: Move, stage: Stage) -> Iterator[list[Leg]]:
    """Take the tool to a pose."""
    name, arm, command = request.arm, stage.arms[request.arm], stage.commands[request.arm]
    goal = Pose(xyz=request.xyz, wxyz=request.wxyz).matrix if request.wxyz else None
    goal = transform(request.xyz, stage.tool(name)[:3, :3]) if goal is None else goal
    if request.straight and (path := line(arm, command, goal)) is not None:
        touches = tuple(stage.object_links)
        yield [Leg("move", path, CAREFUL_SPEED, held=stage.held.get(name), touches=touches, grounded=True)]
    elif not request.straight and (there := reach(arm, goal, command)) is not None:
        yield travel(stage, name, there, "move")
    else:
        raise NoPlan("unreachable", f'arm "{name}" cannot take its tool to {np.round(request.xyz, 3).tolist()}')


@ways.register
def grip(request: Grip, stage: Stage) -> Iterator[list[Leg]]:
    """Set the width between the jaws, or open them or a hand."""
    arm, command = stage.arms[request.arm].arm, stage.commands[request.arm]
    if request.width is None:
        fingers = np.array(arm.resting[len(arm.joints) :])
    elif arm.gripper:
        fingers = np.clip([request.width], arm.gripper.travel[0].width, arm.gripper.max_width)
    else:
        raise NoPlan("expert_error", f'arm "{arm.name}" has a hand, which has no one width: `pick` closes it')
    path = np.array([command, with_fingers(stage, request.arm, command, fingers)])
    yield [Leg("grip", path, touches=tuple(stage.object_links))]


@ways.register
def rest(request: Rest, stage: Stage) -> Iterator[list[Leg]]:
    """Go home, keeping hold of any load."""
    arm = stage.arms[request.arm]
    fingers = (stage.commands[request.arm] if request.arm in stage.held else arm.home)[arm.size :]
    yield travel(stage, request.arm, with_fingers(stage, request.arm, arm.home, fingers), "rest")

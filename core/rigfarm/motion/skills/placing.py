"""Setting down what an arm holds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from scipy.spatial.transform import Rotation

from rigfarm.errors import suggest
from rigfarm.expert.skills.carrying import Place
from rigfarm.model import Floats, Item, invert, rotation_about, transform
from rigfarm.motion.paths import UP, NoPlan, line, reach, shifted
from rigfarm.motion.skills.moving import travel, with_fingers
from rigfarm.motion.spots import spots
from rigfarm.motion.stage import Held, Stage
from rigfarm.motion.timing import CAREFUL_SPEED, Leg
from rigfarm.motion.ways import ways

HOVER, TIGHT_HOVER = 0.03, 0.012
"""Metres between the load and the top of where it goes, before it is lowered: usually, and at least."""
GAP = 0.0015
"""Metres above its support at which an object is let go, so that a stiff arm never presses on it."""
MARGIN = 0.003
LONGEST_DROP = 0.03
TURNS = 24
RETREATS = (0.07, 0.04)


@dataclass(frozen=True)
class Landing:
    """The commands that lower a load and that draw back from it, and where it comes to rest."""

    lower: Floats
    retreat: Floats
    settled: Held


@ways.register
def place(request: Place, stage: Stage) -> Iterator[list[Leg]]:
    """Carry, lower, let go, and draw back."""
    name, target = request.arm, request.inside or request.on or f"the table at {request.at}"
    if name not in stage.held:
        raise NoPlan("nothing_held", f'arm "{name}" holds nothing to place')
    check_target(stage, request)
    if not spots(stage, request, 0):
        raise NoPlan("no_placement", f"{target} is shut")
    held = stage.held[name]
    # A grasp was chosen by looking ahead with the usual room, but the load never lies in the hand quite as planned.
    for landing in chain(landings(stage, request), landings(stage, request, TIGHT_HOVER, TURNS)):
        release = np.array([landing.lower[-1], landing.retreat[0]])
        yield [
            *travel(stage, name, landing.lower[0], "carry"),
            Leg("lower", landing.lower, CAREFUL_SPEED, held=held, grounded=True),
            Leg("release", release, flows=False, held=landing.settled, grounded=True),
            Leg("retreat", landing.retreat, flows=False, touches=(held.object,)),
        ]
    raise NoPlan("no_placement", f'arm "{name}" cannot bring {held.object} to {target} as it holds it')


def check_target(stage: Stage, request: Place) -> None:
    """Refuse a place that its object does not have."""
    if not (name := request.inside or request.on):
        return
    item = stage.model.item(name)
    if request.part and request.part not in item.parts:
        raise NoPlan("expert_error", f'{name} has no part "{request.part}". {suggest(request.part, item.parts)}')
    if request.inside and not is_hollow(item, request.part):
        what = f"the {request.part} of {name}" if request.part else name
        raise NoPlan("expert_error", f"{what} is not hollow: place things `on` it")


def is_hollow(item: Item, part: str | None) -> bool:
    """Whether an object, or the link that one of its parts is on, has a cavity."""
    frame = item.parts.get(part or "")
    return bool(item.cavity and (frame is None or frame.link == item.cavity.link))


def landings(stage: Stage, request: Place, room: float = HOVER, turns: int = TURNS // 2) -> Iterator[Landing]:
    """Ways to set the load down level, turned about the vertical as moves the joints least."""
    name, arm, held = request.arm, stage.arms[request.arm], stage.held[request.arm]
    level, corners = levelled(stage.pose_of(held.object)[:3, :3]), stage.corners[held.object]
    middle = (corners.min(axis=0) + corners.max(axis=0)) / 2
    underside = float((corners @ level[2]).min())
    radius = float(np.linalg.norm((corners - middle) @ level[:2].T, axis=1).max())
    for spot in spots(stage, request, radius):
        hovers, depth = [], spot.top + room - spot.floor
        for turn in np.arange(TURNS) * 2 * np.pi / TURNS:
            rotation = rotation_about(UP, turn) @ level
            origin = (*(spot.xy - (rotation @ middle)[:2]), spot.top + room - underside)
            hovers.append(transform(origin, rotation) @ invert(held.tool_from_object))
        now, handy = stage.commands[name], sorted(hovers, key=arm.awkwardness)[:turns]
        reached = [(command, hover) for hover in handy if (command := reach(arm, hover, now)) is not None]
        for command, hover in sorted(reached, key=lambda way: arm.apart(way[0], now) + 0.5 * arm.strain(way[0])):
            if landing := land(stage.copy(), name, command, hover, depth):
                yield landing


def levelled(rotation: Floats) -> Floats:
    """The least turn that makes the most upright of an object's axes vertical."""
    axis = rotation[:, np.abs(rotation[2]).argmax()]
    return Rotation.align_vectors(UP, axis * np.sign(axis[2]))[0].as_matrix() @ rotation


def land(
    stage: Stage, name: str, command: Floats, hover: Floats, depth: float, drop: float = LONGEST_DROP
) -> Landing | None:
    """Lowering the load from a hover, by at most `depth`, if the arm can. The stage is changed."""
    arm, held = stage.arms[name], stage.held[name]
    stage.put(name, command)
    if stage.hit(name, MARGIN):
        return None

    def load_meets(down: float) -> bool:
        stage.put_object(held.object, shifted(hover, -down * UP) @ held.tool_from_object)
        return bool(stage.load_hit(name, 0))

    def hand_meets(down: float) -> bool:
        for fingers in (command[arm.size :], held.released):
            stage.put_hand(name, shifted(hover, -down * UP), fingers)
            if stage.hand_hit(name, MARGIN):
                return True
        return False

    rests = _descent(load_meets, depth)
    down = _descent(hand_meets, rests - GAP)
    lower = line(arm, command, shifted(hover, -down * UP))
    if rests - down > drop or lower is None or not stage.clear(name, lower, MARGIN / 2, load=False):
        return None
    world_from_object = shifted(hover, -rests * UP) @ held.tool_from_object
    settled = replace(held, tool_from_object=invert(arm.tool(lower[-1])) @ world_from_object)
    del stage.held[name]
    stage.put_object(held.object, world_from_object)
    retreat = _retreat(stage, name, with_fingers(stage, name, lower[-1], held.released), held)
    return None if retreat is None else Landing(lower, retreat, settled)


def _descent(meets: Callable[[float], bool], depth: float) -> float:
    """How far down something gets before it meets anything, up to `depth`."""
    free = 0.0
    for step in np.linspace(0, depth, int(abs(depth) / 0.015) + 2)[1:]:
        if meets(step):
            while step - free > 0.0005:
                middle = (free + step) / 2
                free, step = (free, middle) if meets(middle) else (middle, step)
            return float(free)
        free = step
    return depth


def _retreat(stage: Stage, name: str, command: Floats, held: Held) -> Floats | None:
    """Backwards and up, to where the gripper is clear of what it let go."""
    arm = stage.arms[name]
    tool, thing = arm.tool(command), held.object
    back = -tool[:3, :3] @ held.approach
    for distance in RETREATS:
        for way in (UP + back, back, UP):
            path = line(arm, command, shifted(tool, distance * way / max(float(np.linalg.norm(way)), 1e-6)))
            if path is not None and stage.clear(name, path, MARGIN / 2, but=(thing,)) and not stage.hit(name, MARGIN):
                return path
    return None

"""Grasping an object and lifting it."""

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rigfarm.expert.skills.carrying import Pick, Place
from rigfarm.model import Floats, invert
from rigfarm.motion.grasps import Grasp
from rigfarm.motion.kinematics import pose_error
from rigfarm.motion.paths import UP, NoPlan, line, reach, shifted
from rigfarm.motion.retreats import drawing_back, missing
from rigfarm.motion.skills.moving import travel, with_fingers
from rigfarm.motion.skills.placing import HOVER, check_target, is_hollow, landings
from rigfarm.motion.spots import rim, spots
from rigfarm.motion.stage import Held, Stage
from rigfarm.motion.timing import CAREFUL_SPEED, Leg
from rigfarm.motion.ways import no_grasp, ways

MARGIN = 0.002
STANDOFFS = (0.07, 0.045)
LESSER_LIFTS = (0.045, 0.03)
MOST_LOOK_AHEADS = 40
SHORTLIST = 16
"""How many of the best grasps are compared by how far the joints must turn for them."""


class Posed(NamedTuple):
    """A grasp that the arm can take."""

    grasp: Grasp
    command: Floats


@ways.register
def pick(request: Pick, stage: Stage) -> Iterator[list[Leg]]:
    """Reach, close in along the approach, close, and lift."""
    name, thing = request.arm, request.object
    if name in stage.held:
        raise NoPlan("expert_error", f'arm "{name}" cannot pick {thing} while it holds {stage.held[name].object}')
    refusals: Counter[str] = Counter()
    look_aheads, destination = 0, _destination(stage, request)
    over = rim(*destination) - stage.extent(thing)[0] + HOVER if destination else 0
    link = stage.model.item(thing).links[0]
    grasps = list(stage.grasps(stage.arms[name].arm, link, stage.pose_of(thing), request.seeds))
    # Where nothing is known of what follows, the grasp that is most like home leaves the most open.
    for pose in (_handiest if destination and not request.seeds else poses)(stage, name, grasps, refusals):
        held = Held(
            thing,
            invert(stage.arms[name].tool(pose.command)) @ stage.pose_of(thing),
            pose.grasp.released,
            pose.grasp.approach,
        )
        closed = with_fingers(stage, name, pose.command, pose.grasp.closed)
        way_out = drawing_back(stage, name, pose.command, pose.grasp.approach, standoffs=STANDOFFS)
        lift = _lift(stage, name, closed, held, over)
        if way_out is None or lift is None:
            refusals["no room to close in and lift"] += 1
            continue
        if destination and not _can_deliver(*destination, lift[-1], held):
            refusals[f"cannot be taken to {request.to}"] += 1
            if (look_aheads := look_aheads + 1) > MOST_LOOK_AHEADS:
                break
            continue
        correction = missing(stage, name, way_out[-1], pose.grasp.approach)
        yield [
            *travel(stage, name, way_out[-1] if correction is None else correction[-1], "reach"),
            *([] if correction is None else [Leg("approach", correction[::-1], CAREFUL_SPEED)]),
            Leg("approach", way_out[::-1], CAREFUL_SPEED),
            Leg("grasp", np.array([pose.command, closed]), flows=False, touches=(thing,)),
            Leg("lift", lift, flows=False, held=held, grounded=True),
        ]
    raise no_grasp(name, thing, refusals)


def poses(stage: Stage, name: str, grasps: Sequence[Grasp], refusals: Counter[str]) -> Iterator[Posed]:
    """Grasps that are free and within reach, best first."""
    return (pose for _, pose in _costed(stage, name, grasps, refusals))


def _handiest(stage: Stage, name: str, grasps: Sequence[Grasp], refusals: Counter[str]) -> Iterator[Posed]:
    """The same, but those near home in the joints come sooner.

    Near a singularity, a tool that is hardly turned may take a half turn of the wrist, this way or that. Like layouts
    would then get unlike motions, which a policy cannot learn.
    """
    arm = stage.arms[name]
    shortlist: list[tuple[float, int, Posed]] = []
    for order, (cost, pose) in enumerate(_costed(stage, name, grasps, refusals)):
        heapq.heappush(shortlist, (cost + arm.apart(pose.command, arm.home), order, pose))
        if len(shortlist) == SHORTLIST:
            yield heapq.heappop(shortlist)[2]
    yield from (pose for *_, pose in sorted(shortlist))


def _costed(stage: Stage, name: str, grasps: Sequence[Grasp], refusals: Counter[str]) -> Iterator[tuple[float, Posed]]:
    """Cheapest first. What IK adds to a cost is only found out when needed."""
    arm, manner = stage.arms[name], stage.model.manner
    whims = manner.grasp * np.random.default_rng(manner.seed).random(len(grasps))
    queue: list[tuple[float, int, Grasp | Posed]] = [
        (grasp.cost + 0.5 * arm.awkwardness(grasp.world_from_tool) + whims[order], order, grasp)
        for order, grasp in enumerate(grasps)
    ]
    heapq.heapify(queue)
    trial = stage.copy()
    while queue:
        cost, order, option = heapq.heappop(queue)
        if isinstance(option, Posed):
            yield cost, option
        elif isinstance(pose := _take(trial, name, option), str):
            refusals[pose] += 1
        else:
            miss = float(np.linalg.norm(pose_error(arm.tool(pose.command), option.world_from_tool)[3:]))
            heapq.heappush(queue, (cost + 0.5 * arm.strain(pose.command) + 2 * miss, order, pose))


def _take(stage: Stage, name: str, grasp: Grasp) -> Posed | str:
    """The arm at a grasp, or why it cannot be there."""
    arm, refusal = stage.arms[name], "the gripper does not fit"
    for fingers in grasp.openings:
        stage.put_hand(name, grasp.world_from_tool, fingers)
        if stage.hand_hit(name, MARGIN):
            continue
        command = reach(arm, grasp.world_from_tool, with_fingers(stage, name, arm.home, fingers))
        if command is None:
            return "out of reach"
        stage.put(name, command)
        if not stage.hit(name, MARGIN):
            return Posed(grasp, command)
        refusal = "the arm does not fit"
    return refusal


def _lift(stage: Stage, name: str, closed: Floats, held: Held, over: float) -> Floats | None:
    arm, trial = stage.arms[name], stage.copy()
    trial.held[name] = held
    wanted = stage.model.manner.lift
    for height in dict.fromkeys((max(over, wanted), wanted, *LESSER_LIFTS)):
        path = line(arm, closed, shifted(arm.tool(closed), height * UP))
        if path is not None and trial.clear(name, path[2:], MARGIN / 2):
            return path
    return None


def _destination(stage: Stage, request: Pick) -> tuple[Stage, Place] | None:
    """The placing that is to follow, and the world by then: the other arms gone, and a shut drawer open."""
    if not request.to:
        return None
    item, future = stage.model.item(request.to), stage.alone(request.arm)
    where = {"inside" if is_hollow(item, request.part) else "on": request.to}
    place = Place.model_validate({"arm": request.arm, "part": request.part, **where})
    check_target(stage, place)
    if item.cavity and not spots(future, place, 0):
        link = next(link for link in item.links if link.name == item.cavity.link)
        if joint := link.joint:
            future.put_part(future.mover(item.name, link), max(joint.lower, joint.upper, key=abs))
    return future, place


def _can_deliver(future: Stage, place: Place, lifted: Floats, held: Held) -> bool:
    future = future.copy()
    future.held[place.arm] = held
    future.put(place.arm, lifted)
    # What a lid covers cannot be judged before the lid is off.
    return not spots(future, place, 0) or next(landings(future, place), None) is not None

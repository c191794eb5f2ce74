"""Taking, carrying and withdrawing as a person did. The planner steps in only where their way is blocked."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, product, takewhile

import numpy as np

from rigfarm.expert.skills.imitating import Put, Take, Withdraw
from rigfarm.model import Floats, invert
from rigfarm.model.rollout import Origin
from rigfarm.motion.grasps import Grasp
from rigfarm.motion.paths import UP, NoPlan, line, shifted
from rigfarm.motion.retargeting.seeding import grasps_like
from rigfarm.motion.retargeting.setting_down import settings
from rigfarm.motion.retargeting.trails import MARGIN, empty_handed, planned, retraced, shape_of
from rigfarm.motion.retreats import drawing_back, withdrawal
from rigfarm.motion.skills.moving import with_fingers
from rigfarm.motion.skills.picking import STANDOFFS, poses
from rigfarm.motion.skills.placing import RETREATS, Landing
from rigfarm.motion.skills.wielding import load
from rigfarm.motion.stage import Held, Stage
from rigfarm.motion.timing import CAREFUL_SPEED, Leg
from rigfarm.motion.ways import no_grasp, ways

RISES = (0.015, 0.035, 0.06, 0.1)
"""Metres by which a load may go straight up before a trail, and straight down after it. The least that is free wins."""
SQUEEZE_SECONDS = 0.15
MOST_LOOK_AHEADS, MOST_LANDINGS = 20, 3
ELBOW_ROOMS = (0.02, 0.04, 0.06, 0.08)
"""Metres round the top of an object. A hand that steadies it is the dearer for each that it comes within."""


@ways.register
def take(request: Take, stage: Stage) -> Iterator[list[Leg]]:
    """Reach along the trail, close in along the approach, and close."""
    name, thing, arm = request.arm, request.object, stage.arms[request.arm]
    if name in stage.held:
        raise NoPlan("expert_error", f'arm "{name}" cannot take {thing} while it holds {stage.held[name].object}')
    found = list(grasps_like(stage, name, thing, request.like, low=not request.then))
    grasps = [grasp if request.then else _leaving_top_free(stage, request, grasp) for grasp, _ in found]
    seeded = {id(grasp) for grasp, (_, theirs) in zip(grasps, found, strict=True) if theirs}
    refusals: Counter[str] = Counter()
    stuck = "cannot be carried there"
    for grasp, command in poses(stage, name, grasps, refusals):
        held = Held(thing, invert(arm.tool(command)) @ stage.pose_of(thing), grasp.released, grasp.approach)
        closed = with_fingers(stage, name, command, grasp.closed)
        if (way_out := drawing_back(stage, name, command, grasp.approach, standoffs=STANDOFFS)) is None:
            refusals["no room to close in"] += 1
        elif _at(stage, name, closed, held).hit(name, MARGIN / 8, load=False):
            refusals["no room to close"] += 1
        elif request.then and not _can_put(stage, request.then.but(arm=name), closed, held):
            refusals[stuck] += 1
            if refusals[stuck] > MOST_LOOK_AHEADS:
                break
        else:
            origin: Origin = "demonstrated" if id(grasp) in seeded else "planned"
            pause = Leg("grasp", np.array([closed, closed]), flows=False, seconds=SQUEEZE_SECONDS, shortest=0)
            grasping = [
                Leg("approach", way_out[::-1], CAREFUL_SPEED),
                Leg("grasp", np.array([command, closed]), flows=False, touches=(thing,), origin=origin),
                replace(pause, held=held, grounded=True),
            ]
            shape = shape_of(stage, request.along, after=STANDOFFS[0])
            if reaching := empty_handed(stage, name, way_out[-1], shape, "reach"):
                yield [*reaching, *grasping]
            yield [*planned(stage, name, way_out[-1], "reach"), *grasping]
    raise no_grasp(name, thing, refusals)


def _leaving_top_free(stage: Stage, request: Take, grasp: Grasp) -> Grasp:
    """Dearer if the hand would be in the way of the object's twin, stood on top of it."""
    trial, (bottom, top) = stage.copy(), stage.extent(request.object)
    trial.put_hand(request.arm, grasp.world_from_tool, grasp.openings[-1])
    trial.put_object(request.object, shifted(stage.pose_of(request.object), (top - bottom) * UP))
    hand, twin = trial.hand_links[request.arm], trial.object_links[request.object]
    hits = takewhile(bool, (trial.colliders.first_hit(trial.poses, hand, twin, room) for room in ELBOW_ROOMS[::-1]))
    return replace(grasp, cost=grasp.cost + len(list(hits)))


def _can_put(stage: Stage, request: Put, closed: Floats, held: Held) -> bool:
    future = _at(stage, request.arm, closed, held)
    return bool(_rises(future, request.arm, closed)) and next(settings(future, request), None) is not None


@ways.register
def put(request: Put, stage: Stage) -> Iterator[list[Leg]]:
    """Lift, carry along the trail, lower, let go, and draw back."""
    name, held = request.arm, load(stage, request.arm, "put")
    if request.relation == "inside" and not stage.model.item(request.target).cavity:
        raise NoPlan("expert_error", f"{request.target} is not hollow: put things `on` it")
    lifts, shape = _rises(stage, name, stage.commands[name]), shape_of(stage, request.along)
    if not lifts:
        raise NoPlan("no_path", f'arm "{name}" has no room to lift {held.object}')
    found, grazed = settings(stage, request), _grazed(stage, name)
    nearest = list(islice(found, 1))
    for landing in nearest if shape is not None else ():
        pairs = product(lifts, _rises(stage, name, landing.lower[-1]))
        for lift, lower in sorted(pairs, key=lambda pair: len(pair[0]) + len(pair[1])):
            if shape is not None and (carry := retraced(_at(stage, name, lift[-1]), name, lower[-1], shape, "carry")):
                yield _putting(held, lift, [carry], lower[::-1], landing, grazed)
                break
    for landing in chain(nearest, islice(found, MOST_LANDINGS - 1)):
        lift = lifts[-min(2, len(lifts))]
        carrying = planned(_at(stage, name, lift[-1]), name, landing.lower[0], "carry")
        yield _putting(held, lift, carrying, landing.lower, landing, grazed)
    raise NoPlan("no_placement", f'arm "{name}" cannot bring {held.object} to {request.target} as it holds it')


def _grazed(stage: Stage, name: str) -> tuple[str, ...]:
    """What the closing of a hand has brought right up to it, such as the cup under a lid. A lift only leaves that."""
    hand, hit = stage.hand_links[name], stage.colliders.first_hit
    return tuple(thing for thing, links in stage.object_links.items() if hit(stage.poses, hand, links, MARGIN / 8))


def _putting(
    held: Held, lift: Floats, carrying: list[Leg], lower: Floats, landing: Landing, grazed: tuple[str, ...]
) -> list[Leg]:
    return [
        Leg("lift", lift, held=held, grounded=True, touches=grazed),
        *carrying,
        Leg("lower", lower, CAREFUL_SPEED, held=held, grounded=True),
        Leg("release", np.array([lower[-1], landing.retreat[0]]), flows=False, held=landing.settled, grounded=True),
        Leg("retreat", landing.retreat, flows=False, touches=(held.object,)),
    ]


def _rises(stage: Stage, name: str, command: Floats) -> list[Floats]:
    """Paths straight up from a command, at whose ends the arm and its load are clear of everything."""
    arm, trial, found = stage.arms[name], stage.copy(), []
    for rise in RISES:
        path = line(arm, command, shifted(arm.tool(command), rise * UP))
        if path is None or not trial.clear(name, path[1:], MARGIN / 8, load=False):
            break
        if not trial.hit(name, MARGIN):
            found.append(path)
    return found


@ways.register
def withdraw(request: Withdraw, stage: Stage) -> Iterator[list[Leg]]:
    """Let go and draw back if anything is held, then go home along the trail."""
    name, home, command, leaving = request.arm, stage.arms[request.arm].home, stage.commands[request.arm], []
    if held := stage.held.get(name):
        opened = with_fingers(stage, name, command, held.released)
        if (retreat := withdrawal(stage, name, opened, held.approach, held.object)) is None:
            raise NoPlan("no_path", f'arm "{name}" has no room to draw back from {held.object}')
        leaving = [
            Leg("release", np.array([command, opened]), held=held, grounded=True),
            Leg("retreat", retreat, flows=False, touches=(held.object,)),
        ]
        stage = stage.copy()
        del stage.held[name]
        stage.put(name, retreat[-1])
    if going := empty_handed(stage, name, home, shape_of(stage, request.along, before=RETREATS[0]), "rest"):
        yield [*leaving, *going]
    yield [*leaving, *planned(stage, name, home, "rest")]


def _at(stage: Stage, name: str, command: Floats, held: Held | None = None) -> Stage:
    """A copy with an arm somewhere else."""
    other = stage.copy()
    if held:
        other.held[name] = held
    other.put(name, command)
    return other

"""Passing an object from one arm to another."""

from collections.abc import Iterator
from itertools import product, zip_longest

import numpy as np

from rigfarm.expert.skills.carrying import Seed
from rigfarm.expert.skills.wielding import HandOver
from rigfarm.model import Floats, apply, invert, rotation_about, transform
from rigfarm.motion.grasps import Grasp
from rigfarm.motion.kinematics import downward_poses
from rigfarm.motion.paths import UP, NoPlan, reach
from rigfarm.motion.retreats import withdrawal
from rigfarm.motion.skills.moving import travel, with_fingers
from rigfarm.motion.skills.wielding import MARGIN, load
from rigfarm.motion.stage import Held, Stage
from rigfarm.motion.timing import CAREFUL_SPEED, Leg
from rigfarm.motion.ways import duet_ways

HEIGHT = 0.2
"""Metres above the table at which the arms meet."""
OUTWARDS = (0.65, 1.0)
"""Shares of the way from between the shoulders to the workspace at which they do."""
LEAN = np.radians(65)
"""From the vertical, of a tool that is held out."""
HANDS_APART = 0.004
SHIFTS = (0.0, 0.015, -0.015, 0.04, -0.04)
"""Metres from the centre of mass, along the object's length, at which the taker may grasp."""
MOST_MEETINGS = 150
SETTLING = 0.25


@duet_ways.register
def hand_over(request: HandOver, stage: Stage) -> Iterator[tuple[list[Leg], list[Leg]]]:
    """Meet; the taker closes in and grasps; and only then the giver opens and draws back."""
    giver, taker, thing = request.arm, request.partner, request.object
    held = load(stage, giver, "hand over")
    if held.object != thing or taker in stage.held:
        busy = giver if held.object != thing else taker
        raise NoPlan(
            "expert_error", f'{thing} cannot be handed over while arm "{busy}" holds {stage.held[busy].object}'
        )
    grasps = _free_grasps(stage, request, held)
    if not grasps:
        raise NoPlan("no_grasp", f'arm "{giver}" leaves no room on {thing} for arm "{taker}"')
    for world_from_object, grasp in _meetings(stage, request, held, grasps):
        if legs := _exchange(stage, request, held, world_from_object, grasp):
            yield legs
    raise NoPlan("unreachable", f'arms "{giver}" and "{taker}" find no place to meet with {thing}')


def _seeds(stage: Stage, thing: str) -> Iterator[Seed]:
    """Across each axis, from every side."""
    inertia, size = stage.model.item(thing).links[0].inertia, np.ptp(stage.corners[thing], axis=0)
    middle, length = np.array(inertia.centre if inertia else (0, 0, 0)), np.eye(3)[size.argmax()]
    for index, axis in enumerate(np.eye(3)):
        for shift, angle in product(SHIFTS if not axis @ length else SHIFTS[:1], np.arange(8) * np.pi / 4):
            tips = middle + shift * length + np.outer((0.5, -0.5), size * axis)
            yield Seed(tips=tips.tolist(), approach=(rotation_about(axis, angle)[index - 1]).tolist())


def _free_grasps(stage: Stage, request: HandOver, held: Held) -> list[Grasp]:
    """The taker's grasps, in the object's frame, that keep clear of the giver's hand, be it closed or open."""
    taker, link = stage.arms[request.partner].arm, stage.model.item(held.object).links[0]
    # A hand's grasps are searched for in physics, which is too slow to do from every side.
    seeds = () if taker.hand else tuple(_seeds(stage, held.object))
    trial, free = stage.copy(), []
    trial.put_object(held.object, np.eye(4))
    trial.put_hand(request.arm, invert(held.tool_from_object), held.released)
    for grasp in stage.grasps(taker, link, np.eye(4), seeds):
        trial.put_hand(taker.name, grasp.world_from_tool, grasp.openings[-1])
        check, hand = trial.colliders.first_hit, stage.hand_links[taker.name]
        if not check(trial.poses, hand, stage.hand_links[request.arm], HANDS_APART) and not check(
            trial.poses, hand, stage.load_of(request.arm), MARGIN
        ):
            free.append(grasp)
    return free


def _meetings(stage: Stage, request: HandOver, held: Held, grasps: list[Grasp]) -> Iterator[tuple[Floats, Grasp]]:
    """`world_from_object` and the taker's grasp, first those in which both arms hold their tools out most easily."""
    rig, item = stage.model.rig, stage.model.item(held.object)
    arms = [stage.arms[name] for name in request.arms()]
    between = (arms[0].shoulder + arms[1].shoulder)[:2] / 2
    centre = np.array(item.links[0].inertia.centre if item.links[0].inertia else (0, 0, 0))
    # What is hollow stays upright, so that nothing falls out of it.
    tips = [(np.eye(3)[0], 0.0)] + ([] if item.cavity else [*product(np.eye(3)[:2], np.radians([45, -45, 90, -90]))])
    turns = np.array(
        [rotation_about(UP, yaw) @ rotation_about(*tip) for yaw in np.arange(24) * np.pi / 12 for tip in tips]
    )
    tools = np.array([invert(held.tool_from_object), *(grasp.world_from_tool for grasp in grasps)])
    levers = np.linalg.norm(tools[1:, :3, 3] - centre, axis=1)
    for share in OUTWARDS:
        point = np.array([*(between + share * (rig.workspace.centre - between)), rig.table.height + HEIGHT])
        giving, taking = (
            np.arccos(((np.einsum("ij,tik,gkj->tg", easy, turns, tools[:, :3, :3]) - 1) / 2).clip(-1, 1))
            for easy in (downward_poses(arm, point, LEAN)[0][:3, :3] for arm in arms)
        )
        costs = giving[:, :1] ** 2 + taking[:, 1:] ** 2 + 30 * levers
        for turn, grasp in zip(*np.unravel_index(costs.argsort(axis=None)[:MOST_MEETINGS], costs.shape), strict=True):
            pose = transform(rotation=turns[turn])
            yield transform(point - apply(pose, centre)) @ pose, grasps[grasp]


def _exchange(
    stage: Stage, request: HandOver, held: Held, world_from_object: Floats, grasp: Grasp
) -> tuple[list[Leg], list[Leg]] | None:
    giver, taker, thing = request.arm, request.partner, held.object
    offer = reach(stage.arms[giver], world_from_object @ invert(held.tool_from_object), stage.commands[giver])
    ready = with_fingers(stage, taker, stage.arms[taker].home, grasp.openings[-1])
    around = None if offer is None else reach(stage.arms[taker], world_from_object @ grasp.world_from_tool, ready)
    if offer is None or around is None:
        return None
    offered = stage.copy()
    offered.put(giver, offer)
    way_out = withdrawal(offered, taker, around, grasp.approach, thing)
    closed, opened = with_fingers(stage, taker, around, grasp.closed), with_fingers(stage, giver, offer, held.released)
    met = offered.copy()
    met.put(taker, closed)
    retreat = withdrawal(met, giver, opened, held.approach, thing)
    if way_out is None or retreat is None:
        return None
    taken = Held(thing, invert(stage.arms[taker].tool(closed)) @ offered.pose_of(thing), grasp.released, grasp.approach)

    def still(command: Floats, holding: Held | None) -> Leg:
        phase, path = "hold" if holding else "reach", np.array([command, command])
        return Leg(phase, path, held=holding, shortest=0, touches=(thing,), grounded=True)

    coming = zip_longest(travel(stage, giver, offer, "carry"), travel(offered, taker, way_out[-1], "reach"))
    both = [(mine or still(offer, held), theirs or still(way_out[-1], None)) for mine, theirs in coming]
    both += [
        (still(offer, held), Leg("approach", way_out[::-1], CAREFUL_SPEED, flows=False, touches=(thing,))),
        (still(offer, held), Leg("grasp", np.array([around, closed]), flows=False, touches=(thing,))),
        (
            still(offer, held),
            Leg("grasp", np.array([closed, closed]), flows=False, touches=(thing,), shortest=SETTLING),
        ),
        (Leg("release", np.array([offer, opened]), flows=False, touches=(thing,)), still(closed, taken)),
        (Leg("retreat", retreat, flows=False, touches=(thing,)), still(closed, taken)),
    ]
    return [mine for mine, _ in both], [theirs for _, theirs in both]

"""The probe that a gripper alone lifts an object by friction."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from rigfarm.model import Arm, EpisodeModel, Item, Rig
from rigfarm.motion import Grasp, Stage, floating
from rigfarm.motion.grasps import LEAST_CLEARANCE, candidate_pinches
from rigfarm.protocols import Simulator
from rigfarm.simulate.grasp_library import GraspLibrary
from rigfarm.simulate.lift_test import MAX_PENETRATION, MAX_SHOVE, MAX_SLIP, MAX_TURN, Lift, lift_test
from rigfarm.simulate.probes.finding import Finding

MOST_TRIALS = 5
MARGIN = 0.001


def lift(rig: Rig, arm: Arm, item: Item, simulator: Simulator) -> Finding:
    """Try an arm's best grasps of an object that stands at the origin, until one holds."""
    assert arm.grip
    link, grip = item.links[0], f"arms.{arm.name}.grip"
    widths = [pinch.width for pinch in candidate_pinches(link, link.pose.matrix, ())]
    if not widths:
        return Finding(False, "it has no opposed sides to hold it by", "Give it another shape.")
    if (needed := min(widths) + 2 * LEAST_CLEARANCE * (not arm.hand)) > arm.grip.opening:
        figures = f"it opens to {_mm(arm.grip.opening)}, and the {item.kind} takes {_mm(needed)}"
        return Finding(False, f"the gripper is too narrow: {figures}", f"Raise `{grip}.opening`, or make it smaller.")
    load = f"{1000 * sum(each.inertia.mass for each in item.links if each.inertia):.0f} g with {arm.grip.force:g} N"
    trials = []
    for grasp in islice(_grasps(rig, arm, item, simulator), MOST_TRIALS):
        trials.append(lift_test(rig, arm, item, grasp, simulator))
        if trials[-1].passed:
            return Finding(True, f"it lifts {load}, and slips {trials[-1].slip * 1000:.1f} mm")
    stronger = f"Raise `{grip}.force` or `{grip}.friction`, or lower the object's `mass`."
    if trials:
        return _failure(min(trials, key=lambda trial: trial.slip), load, grip, stronger)
    if arm.hand:
        causes = "the hand is too weak, does not fit, or does not hold still in this simulator"
        return Finding(False, f"no grasp lifts {load}: {causes}", f"{stronger} Or try another --sim.")
    return Finding(False, "the jaws do not fit between it and the table", "Make it taller, or use a finer gripper.")


def _grasps(rig: Rig, arm: Arm, item: Item, simulator: Simulator) -> Iterator[Grasp]:
    """Those that are clear of the table and the object, the best and most upright first, each unlike the others."""
    link = item.links[0]
    stage = Stage(EpisodeModel(rig=floating(rig, arm), objects=(item,), instruction=""))
    grasps = GraspLibrary(rig, simulator)(arm, link, link.pose.matrix, ())
    tried = set()
    for grasp in sorted(grasps, key=lambda each: each.cost + each.world_from_tool[2, :3] @ each.approach):
        look = tuple(np.round([grasp.cost / 100, *grasp.closed], 3))
        stage.put_hand(arm.name, grasp.world_from_tool, grasp.openings[-1])
        if look not in tried and not stage.hand_hit(arm.name, MARGIN):
            tried.add(look)
            yield grasp


def _failure(best: Lift, load: str, grip: str, stronger: str) -> Finding:
    if best.slip >= MAX_SLIP or best.turn >= MAX_TURN:
        figures = f"it slips {_mm(best.slip)} and turns {np.degrees(best.turn):.0f}°"
        return Finding(False, f"the grip is too weak: lifting {load}, {figures}", stronger)
    if best.shove >= MAX_SHOVE:
        return Finding(False, f"closing shoves it {_mm(best.shove)}", "Correct the arm's `tool`.")
    figures = f"{best.penetration * 1000:.1f} mm, and {MAX_PENETRATION * 1000:.1f} are allowed"
    return Finding(False, f"the grip is too hard: the fingers sink in {figures}", f"Lower `{grip}.force`.")


def _mm(metres: float) -> str:
    return f"{metres * 1000:.0f} mm"

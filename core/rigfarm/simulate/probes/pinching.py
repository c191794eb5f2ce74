"""Whether a gripper, floating by itself, pinches a cloth's edge and lifts it."""

import numpy as np

from rigfarm.model import Arm, EpisodeModel, Item, Pose, Rig
from rigfarm.motion import Stage, floating
from rigfarm.motion.cloth import SPAN, edges_of, pinch_poses, shut_width, upright, why_no_pinch
from rigfarm.protocols import Simulator
from rigfarm.simulate.clock import Clock

FROM_CORNER, HOVER, LIFT = 0.025, 0.008, 0.1
"""Metres."""


def cloth_pinch(rig: Rig, arm: Arm, item: Item, simulator: Simulator) -> str | None:
    """Why this arm cannot pinch and lift this cloth; None if it can."""
    if not item.cloth:
        return f"{item.name} is not of cloth"
    if "cloth" not in simulator.capabilities:
        return f'the simulator "{simulator.name}" has no cloth'
    if why := why_no_pinch(arm):
        return why
    assert arm.gripper
    edge = edges_of(item.cloth, item.corners)[0]
    stage = Stage(EpisodeModel(rig=floating(rig, arm), objects=(), instruction=""))
    world_from_tool, _ = pinch_poses(stage, arm.name, edge, edge.ends[0] + FROM_CORNER, upright(edge.inward))
    world_from_tool[2, 3] += HOVER
    alone = floating(rig, arm, world_from_tool, np.array([SPAN]))
    clock = Clock(EpisodeModel(rig=alone, objects=(item.at(Pose()),), instruction=""), simulator)
    shut, command = shut_width(arm.gripper, edge), np.array([0, SPAN])
    for *goal, seconds in ((-HOVER, SPAN, 0.2), (-HOVER, shut, 0.6), (LIFT, shut, 0.6), (LIFT, shut, 0.3)):
        for share in np.linspace(0, 1, round(seconds * alone.rate) + 1)[1:]:
            clock.step(command + (goal - command) * share**2 * (3 - 2 * share))
        command = np.array(goal)
    height = float(clock.observation.cloth[:, 2].max())
    if height >= LIFT:
        return None
    heights = f"they rose {LIFT * 1000:.0f} mm, and it ended at {height * 1000:.0f} mm"
    return f'{item.name} slips out of the jaws of arm "{arm.name}": {heights}'

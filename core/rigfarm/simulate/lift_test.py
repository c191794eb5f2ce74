"""Trying a grasp in physics, with the gripper alone."""

from dataclasses import dataclass

import numpy as np

from rigfarm.model import Arm, EpisodeModel, Floats, Item, Rig, invert, matrices
from rigfarm.motion import Grasp, floating, pose_error
from rigfarm.protocols import Simulator
from rigfarm.simulate.clock import Clock

LIFT = 0.08
CLOSING, SETTLING, LIFTING, HOLDING = 0.5, 0.1, 0.5, 0.4
"""Seconds. The lift is brisker than any in an episode."""
MAX_SLIP, MAX_TURN, MAX_SHOVE, MAX_PENETRATION = 0.004, 0.15, 0.012, 0.0025


@dataclass(frozen=True)
class Lift:
    """How an object took being grasped and lifted, in metres and radians."""

    shove: float
    """How far the closing fingers moved it."""
    slip: float
    turn: float
    penetration: float
    """Between rigid things: sinking into a soft one is no fault."""

    @property
    def passed(self) -> bool:
        """Whether friction alone carried it."""
        limits = (MAX_SHOVE, MAX_SLIP, MAX_TURN, MAX_PENETRATION)
        return bool(np.less((self.shove, self.slip, self.turn, self.penetration), limits).all())


def lift_test(rig: Rig, arm: Arm, item: Item, grasp: Grasp, simulator: Simulator) -> Lift:
    """Close on an object that stands at height zero, lift it, and hold it."""
    alone = floating(rig, arm, grasp.world_from_tool, grasp.openings[-1])
    model = EpisodeModel(rig=alone, objects=(item,), instruction="")
    clock, names = Clock(model, simulator), [link.name for link in model.links]
    soft = [index for index, link in enumerate(model.links) if any(shape.softness for shape in link.colliders)]
    deepest = 0.0

    def go(start: Floats, goal: Floats, seconds: float) -> tuple[Floats, Floats]:
        nonlocal deepest
        for share in np.linspace(0, 1, round(seconds * alone.rate) + 1)[1:]:
            clock.step(start + (goal - start) * share**2 * (3 - 2 * share))
            contacts = clock.observation.contacts
            rigid = ~np.isin(contacts["links"], soft).any(axis=1)
            deepest = max(deepest, float(contacts["depth"][rigid].max(initial=0)))
        wrist, thing = matrices(clock.observation.link_poses[[1, names.index(item.name)]])
        return thing, invert(wrist) @ thing

    opened, closed, raised = np.r_[0, grasp.openings[-1]], np.r_[0, grasp.closed], np.r_[LIFT, grasp.closed]
    go(opened, closed, CLOSING)
    grasped, before = go(closed, closed, SETTLING)
    go(closed, raised, LIFTING)
    _, after = go(raised, raised, HOLDING)
    centre = (*item.corners.mean(axis=0), 1)
    return Lift(
        shove=float(np.linalg.norm((grasped - item.links[0].pose.matrix) @ centre)),
        slip=float(np.linalg.norm((after - before) @ centre)),
        turn=float(np.linalg.norm(pose_error(before, after)[3:])),
        penetration=deepest,
    )

"""The squeeze probe: how deep a finger or a jaw sinks into a soft object under a given force."""

from dataclasses import dataclass

import numpy as np

from rigfarm.model import Arm, EpisodeModel, Item, Rig
from rigfarm.motion import Grasp, floating
from rigfarm.protocols import Simulator
from rigfarm.simulate.clock import Clock

SECONDS = 2.0
CLOSING_RATE = 3.0
"""Shares of the way from let go to closed, each second, while no force is met."""
MOST_CLOSURE = 4.0


@dataclass(frozen=True)
class Dent:
    """At the contact that presses hardest, once it is at rest."""

    force: float
    """Newtons. It is less than was asked where the motors can give no more."""
    depth: float
    """Metres."""


def squeeze(rig: Rig, arm: Arm, item: Item, grasp: Grasp, force: float, simulator: Simulator) -> Dent:
    """Close on an object that stands at height zero, until one finger presses with `force` newtons."""
    alone = floating(rig, arm, grasp.world_from_tool, grasp.released)
    clock = Clock(EpisodeModel(rig=alone, objects=(item,), instruction=""), simulator)
    dent, closure = Dent(0.0, 0.0), 0.0
    for _ in range(round(SECONDS * alone.rate)):
        closure = min(closure + CLOSING_RATE / alone.rate * (1 - dent.force / force), MOST_CLOSURE)
        clock.step(np.r_[0, grasp.released + (grasp.closed - grasp.released) * closure])
        contacts = clock.observation.contacts
        low, high = contacts["links"].T
        # The table comes between the robot's links and the object's.
        if len(pressing := contacts[(low < len(alone.links)) & (high > len(alone.links))]):
            hardest = pressing[pressing["force"].argmax()]
            dent = Dent(float(hardest["force"]), float(hardest["depth"]))
    return dent

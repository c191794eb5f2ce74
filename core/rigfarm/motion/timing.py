"""From paths to commands at the rig's rate.

A motion is a sum of legs, each with a minimum-jerk profile. Where two overlap in time the corner between them is
rounded, so an arm flows through its waypoints as a person's would.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from rigfarm.model import Floats
from rigfarm.model.rollout import Origin
from rigfarm.motion.kinematics import Kinematics
from rigfarm.motion.stage import Held, Stage

PEAK_OVER_MEAN = 1.875
TOOL_SPEED = 0.36
"""Peak m/s. A teleoperator of a dual PiPER stayed under 0.36 to 0.40 for 99% of the time."""
CAREFUL_SPEED = 0.16
"""Peak m/s near objects."""
JOINT_SPEED = 1.6
"""Peak rad/s, and never more than `SPEED_SHARE` of the motor's limit."""
SPEED_SHARE = 0.7
JAW_SPEED = 0.24
"""Peak m/s of the width between the jaws."""
SHORTEST_LEG = 0.55
OVERLAP = 0.45
"""The share of the shorter of two legs for which both run."""


@dataclass(frozen=True)
class Leg:
    """A path of commands, from the first row to the last."""

    phase: str
    path: Floats
    speed: float = TOOL_SPEED
    flows: bool = True
    """Whether it may begin before the leg before it has ended."""
    held: Held | None = None
    """What the arm holds on the way."""
    touches: tuple[str, ...] = ()
    """Objects that the arm may meet."""
    seconds: float = 0.0
    """The least that it lasts, whatever the tempo. A leg that goes nowhere is a pause of this length."""
    shortest: float = SHORTEST_LEG
    """The least that it lasts at a tempo of 1. Only a blow is quicker than the default."""
    grounded: bool = False
    """Whether the load may touch things, as it does where it is lifted off or set down."""
    origin: Origin | None = None


@dataclass(frozen=True)
class Motion:
    """What one arm is to do, a command for each tick."""

    arm: str
    commands: Floats
    legs: Sequence[Leg] = field(repr=False)
    starts: Sequence[int]
    """The tick at which each leg begins."""
    object: str | None = None

    def show(self, stage: Stage, tick: int) -> Leg:
        """Pose the arm on a stage as it is at a tick, or at its end, and return the leg that it is on."""
        tick = min(tick, len(self.commands) - 1)
        leg = self.legs[int(np.searchsorted(self.starts, tick, side="right")) - 1]
        if leg.held:
            stage.held[self.arm] = leg.held
        else:
            stage.held.pop(self.arm, None)
        stage.put(self.arm, self.commands[tick])
        return leg


def timed(arm: Kinematics, legs: Sequence[Leg], rate: int, tempo: float, overlap: float = OVERLAP) -> Motion:
    """Run legs one into the next. Each must begin where the one before it ends."""
    durations = np.array([duration(arm, leg, tempo) for leg in legs])
    flows = np.array([leg.flows for leg in legs[1:]], dtype=bool)
    shared = overlap * np.minimum(durations[:-1], durations[1:]) * flows
    begins = np.concatenate([[0], np.cumsum(durations[:-1] - shared)])
    times = np.arange(1, np.ceil((begins[-1] + durations[-1]) * rate) + 1) / rate
    commands = np.tile(legs[0].path[0], (len(times), 1))
    for leg, begin, seconds in zip(legs, begins, durations, strict=True):
        share = np.clip((times - begin) / seconds, 0, 1)
        progress, knots = share**3 * (10 - 15 * share + 6 * share**2), np.linspace(0, 1, len(leg.path))
        commands += np.column_stack([np.interp(progress, knots, column - column[0]) for column in leg.path.T])
    starts = [0, *np.floor((begins[1:] + shared / 2) * rate).astype(int).tolist()]
    return Motion(arm.arm.name, commands, legs, starts)


def duration(arm: Kinematics, leg: Leg, tempo: float) -> float:
    """Seconds."""
    samples = leg.path if len(leg.path) > 2 else np.linspace(leg.path[0], leg.path[1], 6)
    tool_path = np.linalg.norm(np.diff([arm.tool(command)[:3, 3] for command in samples], axis=0), axis=1).sum()
    # The steepest piece sets the pace, since every piece gets the same share of the leg.
    travel = np.abs(np.diff([arm.driven(command) for command in leg.path], axis=0)).max(axis=0) * (len(leg.path) - 1)
    jaws = np.ptp(leg.path[:, -1]) / JAW_SPEED if arm.arm.gripper else 0
    by_habit = max(tool_path / leg.speed, travel.max() / JOINT_SPEED, jaws, leg.shortest / PEAK_OVER_MEAN) / tempo
    return max(PEAK_OVER_MEAN * float(max(by_habit, (travel / arm.speed).max() / SPEED_SHARE)), leg.seconds)

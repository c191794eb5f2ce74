"""The probe that a gripper lifts a block by friction alone, with the whole arm and the planner."""

from collections.abc import Iterator

import numpy as np

from rigfarm.author.probes.outcome import Finding
from rigfarm.expert.messages import Reply, Snapshot
from rigfarm.expert.requests import Request
from rigfarm.expert.skills.carrying import Pick, Wait
from rigfarm.model import Arm, EpisodeModel, Pose, invert, matrices
from rigfarm.model.objects import Block
from rigfarm.motion import kinematics_of
from rigfarm.protocols import Simulator
from rigfarm.simulate import Execution, execute
from rigfarm.verify import audit

EDGE, MASS = 0.035, 0.1
LEAST_RISE, MAX_SLIP = 0.02, 0.002
REMEDIES = {
    "no_grasp": "Change `workspace.centre`, or `arms.{0}.tool` if its +z is not the approach.",
    "grasp_failed": "Raise `arms.{0}.grip.force` or `arms.{0}.grip.friction`, or correct `arms.{0}.tool`.",
    "penetration": "Lower `arms.{0}.grip.force`.",
    "force_spike": "Lower `arms.{0}.grip.force` or `tempo`.",
    "speed_limit": "Lower `tempo`.",
}


class _Lifter:
    def __init__(self, arm: str) -> None:
        self._requests: Iterator[Request] = iter([Pick(arm=arm, object="block"), Wait(seconds=1)])

    def reply(self, snapshot: Snapshot) -> Reply:
        return Reply(request=next(self._requests, None))


def lift_block(empty: EpisodeModel, arm: Arm, simulator: Simulator) -> Execution:
    """Pick up a block from the arm's side of the workspace, and hold it."""
    rig, kinematics = empty.rig, kinematics_of(empty.rig, arm)
    middle = np.mean([kinematics_of(rig, each).shoulder[:2] for each in rig.arms], axis=0)
    xy = rig.workspace.centre + (kinematics.shoulder[:2] - middle) / 2
    edge = min(EDGE, 0.6 * arm.grip.opening) if arm.grip else EDGE
    block = Block(at=(0, 0), size=(edge, edge, EDGE), mass=MASS).build("block")
    model = empty.but(objects=(block.at(Pose.at((*xy, rig.table.height), (0, 0, rig.workspace.yaw))),))
    return execute(model, simulator, _Lifter(arm.name))


def friction_lift(arm: Arm, execution: Execution) -> Iterator[Finding]:
    """The block comes up, and does not creep in two seconds."""
    rollout = execution.rollout
    if not arm.grip:
        yield Finding(False, f"{arm.name} has no gripper", f"Add one at `arms.{arm.name}.gripper`.")
    elif failure := execution.failure or next(iter(audit(rollout)), None):
        remedy = REMEDIES.get(failure.cause, "Change `arms.{0}.home` or `arms.{0}.tool`.")
        yield Finding(False, f"{failure.cause}: {failure.detail}", remedy.format(arm.name))
    else:
        rows = [-2 * rollout.model.rig.rate, -1]
        tool, block = matrices(rollout.poses(arm.tool.link)[rows]), matrices(rollout.poses("block")[rows])
        before, after = ((invert(a) @ b)[:3, 3] for a, b in zip(tool, block, strict=True))
        rise, slip = block[1, 2, 3] - rollout.model.rig.table.height, float(np.linalg.norm(after - before))
        measured = f"{arm.name} lifts {MASS * 1000:.0f} g by {rise * 1000:.0f} mm, and it slips {slip * 1000:.1f} mm"
        yield Finding(rise >= LEAST_RISE and slip <= MAX_SLIP, measured, REMEDIES["grasp_failed"].format(arm.name))

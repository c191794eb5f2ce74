"""Probes with the whole arm and the planner, for what is taken by a handle: jointed parts, docked things and tools."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np

from rigfarm.expert.messages import Reply
from rigfarm.expert.requests import Request
from rigfarm.expert.skills.wielding import Wield
from rigfarm.expert.skills.working import Press, Pull, Turn, Undock
from rigfarm.expert.snapshot import Snapshot
from rigfarm.model import Arm, EpisodeModel, Item, Joint, Rollout, invert, joints_of, matrices
from rigfarm.protocols import Simulator
from rigfarm.simulate.execution import execute
from rigfarm.simulate.lift_test import MAX_SLIP
from rigfarm.simulate.probes.finding import Finding

TRAVEL = {"prismatic": 0.04, "revolute": 0.35}
"""Metres and radians: far enough to show that it moves."""
ENOUGH = 0.7
"""The share of that travel which passes."""
LEAST_RISE = 0.015

Measure = Callable[[Rollout], tuple[bool, str]]
"""Whether it went well, and the figures."""


def work(layouts: Iterable[EpisodeModel], arm: Arm, item: Item, part: str, simulator: Simulator) -> Finding:
    """Move a part some way along its joint: by its handle, or with a fingertip where it has none."""
    joint = item.joint_of(part)
    assert joint
    far = min(TRAVEL[joint.kind], joint.upper)
    request: Request = Press(arm=arm.name, object=item.name, part=part, seconds=0.1)
    if item.handle_on(item.parts[part].link):
        kind = Pull if joint.kind == "prismatic" else Turn
        request = kind(arm=arm.name, object=item.name, part=part, position=far, let_go=False)
    return _tried(layouts, arm, request, partial(_moved, joint, far), simulator)


def undock(layouts: Iterable[EpisodeModel], arm: Arm, item: Item, simulator: Simulator) -> Finding:
    """Pull an object off its magnet."""
    request = Undock(arm=arm.name, object=item.name, distance=TRAVEL["prismatic"])
    return _tried(layouts, arm, request, partial(_undocked, item), simulator)


def wield(layouts: Iterable[EpisodeModel], arm: Arm, item: Item, simulator: Simulator) -> Finding:
    """Lift a tool by its grip, and hold it."""
    return _tried(layouts, arm, Wield(arm=arm.name, object=item.name), partial(_held, arm, item), simulator)


class _Once:
    """An expert with one thing to ask."""

    def __init__(self, request: Request) -> None:
        self._requests: Iterator[Request] = iter([request])

    def reply(self, snapshot: Snapshot) -> Reply:
        return Reply(request=next(self._requests, None))


def _tried(
    layouts: Iterable[EpisodeModel], arm: Arm, request: Request, measure: Measure, simulator: Simulator
) -> Finding:
    """In one layout after another, until it works."""
    grip, findings = f"arms.{arm.name}.grip", list[Finding]()
    for model in layouts:
        execution = execute(model, simulator, _Once(request))
        (good, figures), failure = measure(execution.rollout), execution.failure
        if good and not failure:
            return Finding(True, figures)
        if failure and failure.cause != "grasp_failed":
            remedy = f"Change the object's `at` or `yaw`, the rig's `workspace`, or `{grip}.opening`."
            findings.append(Finding(False, failure.detail, remedy))
        else:
            remedy = f"Raise `{grip}.force` or `{grip}.friction`, or make the object easier to move."
            # A grip that was tried says more than a layout in which none was.
            findings.insert(0, Finding(False, f"the grip is too weak: {figures}", remedy))
    return findings[0]


def _moved(joint: Joint, far: float, rollout: Rollout) -> tuple[bool, str]:
    share = rollout.trace.qpos[:, list(joints_of(rollout.model.links)).index(joint.name)].max() / far
    effort = f"{joint.friction:.3g} {'N' if joint.kind == 'prismatic' else 'N m'}"
    return share >= ENOUGH, f"against {effort} it comes {share:.0%} of the way"


def _undocked(item: Item, rollout: Rollout) -> tuple[bool, str]:
    assert item.magnet
    path = rollout.poses(item.name)[:, :3]
    share = float(np.linalg.norm(path[-1] - path[0])) / TRAVEL["prismatic"]
    return share >= ENOUGH, f"against a magnet of {item.magnet.force:g} N it comes {share:.0%} of the way"


def _held(arm: Arm, item: Item, rollout: Rollout) -> tuple[bool, str]:
    tool, thing = (matrices(rollout.poses(link)[[0, rollout.steps, -1]]) for link in (arm.tool.link, item.name))
    middle = (*item.corners.mean(axis=0), 1)
    _, before, after = (invert(a) @ b @ middle for a, b in zip(tool, thing, strict=True))
    rise, slip = ((thing[2] - thing[0]) @ middle)[2], float(np.linalg.norm(after - before))
    return (
        rise >= LEAST_RISE and slip < MAX_SLIP,
        f"it lifts it {rise * 1000:.0f} mm by its grip, and slips {slip * 1000:.1f} mm",
    )

"""Audits: whether a Rollout is physics that a real robot could repeat, whatever its goal."""

from collections.abc import Iterator

import numpy as np

from rigfarm.model import Array, Failure, Rollout, joints_of
from rigfarm.verify.evidence import Evidence

MAX_PENETRATION, MAX_DENT = 0.003, 0.012
"""Metres, between rigid things and into a soft one."""
LIGHTEST_COLLISION = 0.02
"""Newtons: a quarter of a paper cup's weight."""
MAX_FORCE = 30.0
"""Newtons between two links, beyond what the grip and the objects' weight account for."""
GRIP_ALLOWANCE, WEIGHT_ALLOWANCE = 2.0, 10.0
OVERTRAVEL = {"revolute": 0.02, "prismatic": 0.002}
SPEED_TOLERANCE, EFFORT_TOLERANCE = 1.05, 1.001


def audit(rollout: Rollout) -> list[Failure]:
    """What is wrong with the physics, with the worst case of each kind. Empty means that it is honest."""
    trace = rollout.trace
    if not all(np.isfinite(array).all() for array in (trace.qpos, trace.qvel, trace.link_poses, rollout.action)):
        return [Failure(cause="diverged", detail="the simulation gave values that are not numbers")]
    return [*_penetration(rollout), *_collisions(Evidence(rollout)), *_force_spikes(rollout), *_limits(rollout)]


def _describe(rollout: Rollout, contact: Array) -> str:
    first, second = (rollout.model.links[index].name for index in contact["links"])
    return f"{first} and {second} at {contact['step'] / rollout.model.rig.rate:.2f} s"


def _penetration(rollout: Rollout) -> Iterator[Failure]:
    links, contacts = rollout.model.links, rollout.trace.contacts
    soft = [index for index, link in enumerate(links) if any(shape.softness for shape in link.colliders)]
    contacts = contacts[~np.isin(contacts["links"], soft).any(axis=1) | (contacts["depth"] > MAX_DENT)]
    if (contacts["depth"] > MAX_PENETRATION).any():
        worst = contacts[contacts["depth"].argmax()]
        yield Failure(cause="penetration", detail=f"{worst['depth'] * 1000:.1f} mm between {_describe(rollout, worst)}")


def _collisions(evidence: Evidence) -> Iterator[Failure]:
    """A robot may touch only an object that it holds at some time or was sent to, and only with its hand."""
    rollout, rig, index = evidence.rollout, evidence.model.rig, evidence.rollout.link_index
    allowed = np.ones((len(index), len(index)), dtype=bool)
    allowed[: len(rig.links)] = allowed[:, : len(rig.links)] = False
    for arm in rig.arms:
        hand = [index[link.name] for link in rig.hand(arm)]
        # Fingers that close on nothing meet each other.
        allowed[np.ix_(hand, hand)] = True
        sent_to = {phase.object for phase in rollout.phases if phase.arm == arm.name}
        for item in evidence.model.objects:
            if item.name in sent_to or evidence.held_by(item.name, arm).any():
                allowed[np.ix_(hand, [index[link.name] for link in item.links])] = True
    contacts = rollout.trace.contacts
    hits = contacts[~allowed[tuple(contacts["links"].T)] & (contacts["force"] > LIGHTEST_COLLISION)]
    if len(hits):
        worst = hits[hits["force"].argmax()]
        yield Failure(cause="collision", detail=f"{worst['force']:.2f} N between {_describe(rollout, worst)}")


def _force_spikes(rollout: Rollout) -> Iterator[Failure]:
    model, contacts = rollout.model, rollout.trace.contacts
    allowance = np.zeros(len(model.links))
    for arm in model.rig.arms:
        for link in model.rig.hand(arm):
            allowance[rollout.link_index[link.name]] = GRIP_ALLOWANCE * arm.grip.force if arm.grip else 0
    for item in model.objects:
        weight = 9.81 * sum(link.inertia.mass for link in item.links if link.inertia)
        allowance[[rollout.link_index[link.name] for link in item.links]] = WEIGHT_ALLOWANCE * weight
    excess = contacts["force"] - MAX_FORCE - allowance[contacts["links"]].sum(axis=1)
    if (excess > 0).any():
        worst = contacts[excess.argmax()]
        yield Failure(cause="force_spike", detail=f"{worst['force']:.0f} N between {_describe(rollout, worst)}")


def _limits(rollout: Rollout) -> Iterator[Failure]:
    trace = rollout.trace
    for column, joint in enumerate(joints_of(rollout.model.rig.links).values()):
        if not joint.servo:
            continue
        position, speed, effort = trace.qpos[:, column], np.abs(trace.qvel[:, column]), trace.effort[:, column]
        beyond = max(joint.lower - position.min(), position.max() - joint.upper)
        if beyond > OVERTRAVEL[joint.kind]:
            yield Failure(cause="joint_limit", detail=f"{joint.name} went {beyond:.3f} past its stop")
        if speed.max() > joint.speed * SPEED_TOLERANCE:
            yield Failure(cause="speed_limit", detail=f"{joint.name} reached {speed.max():.2f} of {joint.speed:g}")
        if effort.max() > joint.effort * EFFORT_TOLERANCE:
            yield Failure(cause="effort_limit", detail=f"{joint.name} gave {effort.max():.2f} of {joint.effort:g}")

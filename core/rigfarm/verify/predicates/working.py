"""What the predicates about the parts of fixtures, and about what is still in hand, mean."""

import math

import numpy as np

from rigfarm.model import Array, Failure, Floats, subtree
from rigfarm.model.goal.working import Over, PartAt, PartReached, Position, StillHeld
from rigfarm.verify.evidence import Evidence
from rigfarm.verify.judgement import called, evaluate, unless


def _misses(position: Position, evidence: Evidence) -> tuple[Array, Array]:
    """A part's position at each tick, and how far outside the range that is."""
    joint = evidence.model.item(position.object).joint_of(position.part)
    assert joint, "a goal is checked when its task is read"
    values = evidence.positions(joint.name).astype(float)
    return values, np.abs(values - values.clip(*position.bounds))


def _told(position: Position, evidence: Evidence, verb: str, value: float) -> str:
    joint = evidence.model.item(position.object).joint_of(position.part)
    scale, unit = (1000, " mm") if joint and joint.kind == "prismatic" else (180 / math.pi, "°")
    wanted, way = (position.bounds[0], "more") if value < position.bounds[0] else (position.bounds[1], "less")
    what = f"the {position.part} of {position.object}"
    return f"{what} {verb} {value * scale:z.1f}{unit}, and {wanted * scale:.1f}{unit} or {way} is asked"


@evaluate.register
def _part_reached(predicate: PartReached, evidence: Evidence) -> Failure | None:
    values, misses = _misses(predicate, evidence)
    return unless(not misses.all(), "not_reached", _told(predicate, evidence, "only got to", values[misses.argmin()]))


@evaluate.register
def _part_at(predicate: PartAt, evidence: Evidence) -> Failure | None:
    values, misses = (array[evidence.last_second] for array in _misses(predicate, evidence))
    return unless(not misses.any(), "wrong_position", _told(predicate, evidence, "ends at", values[misses.argmax()]))


@evaluate.register
def _still_held(predicate: StillHeld, evidence: Evidence) -> Failure | None:
    item, part = evidence.model.item(predicate.object), predicate.part
    links = [link.name for link in subtree(item.links, item.parts[part].link if part else item.name)]
    held = (
        arm.jaws and all(evidence.touching(links, jaw)[evidence.last_second].all() for jaw in arm.jaws)
        for arm in evidence.model.rig.arms
    )
    what = called(item.name, part)
    return unless(any(held), "not_held", f"no arm holds {what} throughout the last second")


@evaluate.register
def _over(predicate: Over, evidence: Evidence) -> Failure | None:
    name, target, rate = predicate.object, predicate.target, evidence.model.rig.rate
    frames, below = _frames(evidence, name, predicate.part), evidence.frames(target)
    top = (below[:, 2, :3] @ evidence.model.item(target).corners.T).max(axis=1) + below[:, 2, 3]
    offset, height = np.linalg.norm(frames[:, :2, 3] - below[:, :2, 3], axis=1), frames[:, 2, 3] - top
    tilt = np.arccos(frames[:, 2, 2].clip(-1, 1))
    there = (offset <= predicate.max_offset) & (height > 0) & (height <= predicate.max_height)
    there &= tilt <= (predicate.max_tilt or math.inf)
    what = called(name, predicate.part)
    if condition := predicate.whenever:
        counts = _misses(condition, evidence)[1] == 0
        if len(astray := np.flatnonzero(counts & ~there)):
            tick = astray[0]
            where = f"{offset[tick] * 1000:.0f} mm aside of {target} and {height[tick] * 1000:.0f} mm above it"
            when = f"at {tick / rate:.2f} s, with the {condition.part} in its range"
            return Failure(
                cause="not_over", detail=f"{when}, {what} is {where}, tilted by {math.degrees(tilt[tick]):.0f}°"
            )
        there &= counts
    seconds = (np.diff(np.flatnonzero(np.r_[True, ~there, True])).max() - 1) / rate
    detail = f"{what} is over {target} for {seconds:.1f} s that count, and {predicate.seconds:g} are asked"
    return unless(seconds >= predicate.seconds, "not_over", detail)


def _frames(evidence: Evidence, name: str, part: str | None) -> Floats:
    """`world_from_part`, or the object's axes at its centre of mass."""
    if part:
        frame = evidence.model.item(name).parts[part]
        return evidence.frames(frame.link) @ frame.pose.matrix
    frames = evidence.frames(name).copy()
    frames[:, :3, 3] = evidence.centre_of_mass(name)
    return frames

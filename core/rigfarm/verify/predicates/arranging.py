"""What the predicates about where things end, and how they lie, mean."""

import math

import numpy as np

from rigfarm.model import TABLE, Array, Failure, Floats
from rigfarm.model.goal.arranging import Lifted, Moved, Near, Offset, RestsOn, Tilted, Turned
from rigfarm.model.goal.predicate import Between
from rigfarm.verify.evidence import STEADY, Evidence, stretches
from rigfarm.verify.judgement import evaluate, unless

BEARINGS = {"farther": 0.0, "left": math.pi / 2, "nearer": math.pi, "right": -math.pi / 2}
UPWARDS = 0.1
"""The least upward share of a contact's normal by which something bears, and does not merely stand beside or on top."""


def _points(evidence: Evidence, name: str) -> Floats:
    """Ticks x points x 3, in the world."""
    item = evidence.model.item(name)
    if item.cloth:
        return evidence.rollout.cloth(name).astype(float)
    return (evidence.frames(name) @ np.insert(item.corners, 3, 1, axis=1).T)[:, :3].transpose(0, 2, 1)


def _middle(evidence: Evidence, name: str) -> Array:
    """Seen from above, as complex numbers."""
    cloth = evidence.model.item(name).cloth
    return (_points(evidence, name).mean(axis=1) if cloth else evidence.centre_of_mass(name))[:, :2] @ (1, 1j)


def _outside(wanted: Between, values: Array, scale: float, unit: str) -> str | None:
    """The worst of some values and what is asked, if any is out of the range."""
    misses = np.abs(values - values.clip(*wanted.bounds))
    if not misses.any():
        return None
    value = values[misses.argmax()]
    bound, way = (wanted.bounds[0], "more") if value < wanted.bounds[0] else (wanted.bounds[1], "less")
    return f"{value * scale:z.0f}{unit}, and {bound * scale:z.0f}{unit} or {way} is asked"


def _offset(predicate: Offset, evidence: Evidence, offsets: Array, origin: str) -> Failure | None:
    offsets, name = offsets[evidence.last_second], predicate.object
    if told := _outside(predicate, np.abs(offsets), 1000, " mm"):
        return Failure(cause="wrong_distance", detail=f"the distance of {name} from {origin} ends at {told}")
    if predicate.direction is None:
        return None
    bearing = evidence.model.rig.workspace.yaw + BEARINGS[predicate.direction]
    off = float(np.abs(np.angle(offsets * np.exp(-1j * bearing))).max())
    detail = f"seen from {origin}, {name} ends {math.degrees(off):.0f}° off the direction {predicate.direction}"
    return unless(off <= predicate.max_angle and offsets.all(), "wrong_direction", detail)


@evaluate.register
def _near(predicate: Near, evidence: Evidence) -> Failure | None:
    offsets = _middle(evidence, predicate.object) - _middle(evidence, predicate.target)
    return _offset(predicate, evidence, offsets, predicate.target)


@evaluate.register
def _moved(predicate: Moved, evidence: Evidence) -> Failure | None:
    path = _middle(evidence, predicate.object)
    return _offset(predicate, evidence, path - path[0], "its start")


@evaluate.register
def _turned(predicate: Turned, evidence: Evidence) -> Failure | None:
    rotations = evidence.frames(predicate.object)[:, :3, :3]
    turns = rotations @ rotations[0].T
    yaws = np.unwrap(np.arctan2(turns[:, 1, 0] - turns[:, 0, 1], turns[:, 0, 0] + turns[:, 1, 1]))
    told = _outside(predicate, yaws[evidence.last_second], 180 / math.pi, "°")
    return unless(not told, "wrong_turn", f"{predicate.object} ends turned by {told}")


@evaluate.register
def _tilted(predicate: Tilted, evidence: Evidence) -> Failure | None:
    tilts = np.arccos(evidence.frames(predicate.object)[evidence.last_second, 2, 2].clip(-1, 1))
    told = _outside(predicate, tilts, 180 / math.pi, "°")
    return unless(not told, "wrong_tilt", f"{predicate.object} ends tilted by {told}")


@evaluate.register
def _lifted(predicate: Lifted, evidence: Evidence) -> Failure | None:
    name, rate = predicate.object, evidence.model.rig.rate
    lowest = _points(evidence, name)[..., 2].min(axis=1)
    rises = lowest - lowest[0]
    aloft = stretches(rises >= predicate.height, rate)
    if predicate.never or not aloft:
        cause = "lifted" if predicate.never else "not_lifted"
        return unless(predicate.never and not aloft, cause, f"{name} was lifted by {rises.max() * 1000:.0f} mm")
    longest = max(map(len, aloft)) / rate
    detail = f"{name} was that high for {longest:.2f} s, and {predicate.seconds:g} are needed"
    return unless(longest >= predicate.seconds, "too_brief", detail)


@evaluate.register
def _rests_on(predicate: RestsOn, evidence: Evidence) -> Failure | None:
    name, support, end = predicate.object, predicate.support, evidence.last_second
    own = evidence.links_of(name)
    contacts = evidence.contacts([TABLE] if support == TABLE else evidence.links_of(support), own)
    ticks = np.arange(len(evidence.rollout.trace.qpos))[end]
    if np.isin(ticks, contacts["step"][contacts["normal"][:, 2] > UPWARDS]).mean() < STEADY:
        return Failure(cause="not_on", detail=f"{support} does not bear {name}")
    if support != TABLE and evidence.touching(own, [TABLE])[end].any():
        return Failure(cause="not_on", detail=f"{name} ends on the table")
    touched = evidence.touching(own, evidence.robot)[end].any()
    return unless(not touched, "not_released", f"the robot still touches {name} at the end")

"""What the predicates about taking things and putting them down mean."""

import math

import numpy as np

from rigfarm.model import Failure, Frame, apply, half_spaces
from rigfarm.model.goal.carrying import AtRest, Carried, Inside, On, Released, SetDown, Unmoved, Untaken, Upright
from rigfarm.model.table import TABLE
from rigfarm.verify.evidence import STEADY, Evidence
from rigfarm.verify.judgement import called, evaluate, unless

STILL = 0.01
"""Radians or metres within which a joint has not moved."""
SOLE = 0.002
"""Metres above an object's underside, which is a little way into the floor that bears it."""
SHORTEST_CARRY = 0.15
"""Seconds. Jaws that knock an object off the table for an instant have not carried it."""


@evaluate.register
def _carried(predicate: Carried, evidence: Evidence) -> Failure | None:
    name, model = predicate.object, evidence.model
    if (evidence.held(name) & ~evidence.supported(name)).sum() >= SHORTEST_CARRY * model.rig.rate:
        return None
    joints = evidence.rollout.trace.qpos[:, : sum(1 for link in model.rig.links if link.joint)]
    if np.ptp(joints, axis=0).max() < STILL:
        return Failure(cause="idle", detail=f"the robot never moved, so {name} was not carried")
    meant = {each.object for each in evidence.predicates if isinstance(each, Carried)}
    for item in model.objects:
        if item.name not in meant and evidence.held(item.name).any():
            return Failure(cause="wrong_object", detail=f"{item.name} was taken, and {name} was not")
    return Failure(cause="not_carried", detail=f"{name} was never held clear of everything else")


@evaluate.register
def _untaken(predicate: Untaken, evidence: Evidence) -> Failure | None:
    return unless(not evidence.held(predicate.object).any(), "wrong_object", f"{predicate.object} was taken")


@evaluate.register
def _set_down(predicate: SetDown, evidence: Evidence) -> Failure | None:
    height, held = evidence.centre_of_mass(predicate.object)[:, 2], evidence.held(predicate.object)
    # Each stretch starts at a tick in which the object was still held.
    drop = max((np.maximum.accumulate(part) - part).max() for part in np.split(height, np.flatnonzero(held[1:]) + 1))
    detail = f"{predicate.object} fell {drop * 1000:.0f} mm, and {predicate.max_drop * 1000:.0f} are allowed"
    return unless(drop <= predicate.max_drop, "dropped", detail)


@evaluate.register
def _released(predicate: Released, evidence: Evidence) -> Failure | None:
    touched = evidence.touching(evidence.links_of(predicate.object), evidence.robot)[evidence.last_second]
    return unless(not touched.any(), "not_released", f"the robot still touches {predicate.object} at the end")


@evaluate.register
def _inside(predicate: Inside, evidence: Evidence) -> Failure | None:
    name, container, end = predicate.object, predicate.container, evidence.last_second
    cavity = evidence.model.item(container).cavity
    if cavity is None:
        return Failure(cause="not_inside", detail=f"{container} is not hollow")
    cavity_from_world = np.linalg.inv(evidence.frames(cavity.link)[end])
    points = evidence.frames(name)[:, :3] @ (0, 0, SOLE, 1) if predicate.shallow else evidence.centre_of_mass(name)
    centre = np.einsum("tij,tj->ti", cavity_from_world, np.insert(points[end], 3, 1, axis=1))
    outside = float((centre @ half_spaces(cavity.points).T).max())
    if outside > 0:
        return Failure(cause="not_inside", detail=f"{name} ends {outside * 1000:.0f} mm or more outside {container}")
    if evidence.touching(evidence.links_of(name), evidence.links_of(container))[end].mean() < STEADY:
        return Failure(cause="not_inside", detail=f"{container} does not bear {name}")
    height = (cavity_from_world @ evidence.frames(name)[end])[:, 2, 3].max() - min(z for _, _, z in cavity.points)
    detail = f"{name} is stuck {height * 1000:.0f} mm above the floor of {container}"
    return unless(height <= (predicate.max_height or math.inf), "not_seated", detail)


@evaluate.register
def _on(predicate: On, evidence: Evidence) -> Failure | None:
    name, support, end = predicate.object, evidence.model.item(predicate.support), evidence.last_second
    frame = support.parts[predicate.part] if predicate.part else Frame(link=support.name)
    where = called(support.name, predicate.part)
    own, bearers = evidence.links_of(name), [frame.link] if predicate.part else evidence.links_of(support.name)
    if evidence.touching(own, bearers)[end].mean() < STEADY:
        return Failure(cause="not_on", detail=f"{where} does not bear {name}")
    face_from_object = np.linalg.inv(evidence.frames(frame.link)[end] @ frame.pose.matrix) @ evidence.frames(name)[end]
    corners = np.concatenate([apply(pose, evidence.model.item(name).corners) for pose in face_from_object])
    edges = half_spaces(predicate.face(support)[:, :2])
    if (beyond := float((corners[:, :2] @ edges[:, :2].T + edges[:, 2]).max())) > 0:
        return Failure(cause="overhangs", detail=f"{name} ends {beyond * 1000:.0f} mm over the edge of {where}")
    return unless(not evidence.touching(own, [TABLE])[end].any(), "not_on", f"{name} ends on the table")


@evaluate.register
def _upright(predicate: Upright, evidence: Evidence) -> Failure | None:
    tilt = math.acos(evidence.frames(predicate.object)[evidence.last_second, 2, 2].min().clip(-1, 1))
    return unless(tilt <= predicate.max_tilt, "tipped", f"{predicate.object} ends tilted by {math.degrees(tilt):.0f}°")


@evaluate.register
def _at_rest(predicate: AtRest, evidence: Evidence) -> Failure | None:
    frames, corners = (
        evidence.frames(predicate.object)[evidence.last_second],
        evidence.model.item(predicate.object).corners,
    )
    drift = float(np.linalg.norm((frames - frames[-1]) @ np.insert(corners, 3, 1, axis=1).T, axis=1).max())
    detail = f"{predicate.object} moves {drift * 1000:.1f} mm in the last second"
    return unless(drift <= predicate.max_drift, "not_at_rest", detail)


@evaluate.register
def _unmoved(predicate: Unmoved, evidence: Evidence) -> Failure | None:
    path = evidence.rollout.poses(predicate.object)[:, :3]
    shift = float(np.linalg.norm(path - path[0], axis=1).max())
    return unless(shift <= predicate.max_shift, "disturbed", f"{predicate.object} was moved {shift * 1000:.0f} mm")

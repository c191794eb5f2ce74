"""What the predicates about cloth mean."""

from itertools import groupby

import numpy as np

from rigfarm.model import Arm, Array, Failure, Floats
from rigfarm.model.goal.folding import Flat, Folded, Pinched
from rigfarm.verify.evidence import Evidence
from rigfarm.verify.judgement import evaluate, unless

CREASES = {"halves": ((True, False), (False, True)), "quarters": ((True, True),)}
"""The ways to fold: whether the cloth's x is mirrored, and whether its y is."""
LEAST_LIFT = 0.03
"""Metres by which jaws must raise what they pinch."""


@evaluate.register
def _folded(predicate: Folded, evidence: Evidence) -> Failure | None:
    name, cloth = predicate.object, evidence.model.item(predicate.object).cloth
    if cloth is None:
        return Failure(cause="not_folded", detail=f"{name} is not of cloth")
    areas, seen = cloth.areas, evidence.rollout.cloth(name)[-1, :, :2].astype(float)
    if not np.isfinite(seen).all():
        return Failure(cause="diverged", detail=f"the simulation gave vertices of {name} that are not numbers")
    spread = cloth.mesh.vertices[:, :2] - np.average(cloth.mesh.vertices[:, :2], axis=0, weights=areas)
    fits = [_misfit(np.where(crease, np.abs(spread), spread), seen, areas) for crease in CREASES[predicate.into]]
    mean, worst = min((float(np.average(errors, weights=areas)), float(errors.max())) for errors in fits)
    detail = (
        f"{name} is {mean * 1000:.0f} mm from being folded into {predicate.into}, and {worst * 1000:.0f} mm at worst; "
        f"{predicate.max_mean_error * 1000:.0f} and {predicate.max_error * 1000:.0f} are allowed"
    )
    return unless(mean <= predicate.max_mean_error and worst <= predicate.max_error, "not_folded", detail)


def _misfit(ideal: Floats, seen: Floats, weights: Floats) -> Floats:
    """How far each point is from its ideal, once that is shifted, turned or turned over to fit best."""
    ideal, seen = (points - np.average(points, axis=0, weights=weights) for points in (ideal, seen))
    left, _, right = np.linalg.svd(ideal.T @ (weights[:, None] * seen))
    return np.linalg.norm(ideal @ left @ right - seen, axis=1)


@evaluate.register
def _flat(predicate: Flat, evidence: Evidence) -> Failure | None:
    name = predicate.object
    vertices = evidence.rollout.cloth(name)[evidence.last_second]
    height, drift = float(np.ptp(vertices[..., 2])), float(np.linalg.norm(vertices - vertices[-1], axis=-1).max())
    standing = f"{name} stands {height * 1000:.0f} mm high, and {predicate.max_height * 1000:.0f} are allowed"
    moving = f"{name} moves {drift * 1000:.1f} mm in the last second"
    low, still = height <= predicate.max_height, drift <= predicate.max_drift
    return unless(low, "not_flat", standing) or unless(still, "not_at_rest", moving)


@evaluate.register
def _pinched(predicate: Pinched, evidence: Evidence) -> Failure | None:
    name = predicate.object
    lifting = np.sum([_lifting(evidence, name, arm) for arm in evidence.model.rig.arms], axis=0)
    # A lift lasts until every arm has let go, so the second of two to do so has not lifted it alone.
    lifts = [int(max(counts)) for lifted, counts in groupby(lifting, key=bool) if lifted]
    remaining = iter(lifts)
    seen, wanted = (", then ".join(map(str, counts)) for counts in (lifts, predicate.arms))
    detail = f"the number of arms that lifted {name} was {seen or 0}, and should be {wanted}"
    return unless(all(count in remaining for count in predicate.arms), "not_pinched", detail)


def _lifting(evidence: Evidence, name: str, arm: Arm) -> Array:
    """Whether an arm has the cloth between its jaws, in a hold that raises it."""
    held, height = evidence.held_by(name, arm), (evidence.frames(arm.tool.link) @ arm.tool.pose.matrix)[:, 2, 3]
    lifting = np.zeros_like(held)
    for ticks in np.split(np.arange(len(held)), np.flatnonzero(np.diff(held)) + 1):
        rise = (height[ticks] - np.minimum.accumulate(height[ticks])).max()
        lifting[ticks] = held[ticks[0]] and rise >= LEAST_LIFT
    return lifting

"""What the predicates about pouring and handing over mean."""

import math
from itertools import permutations

import numpy as np
from scipy.spatial import ConvexHull

from rigfarm.model import Failure
from rigfarm.model.goal.wielding import HandedOver, Poured
from rigfarm.model.openings import rim_of
from rigfarm.verify.evidence import Evidence, stretches
from rigfarm.verify.judgement import evaluate, unless


@evaluate.register
def _poured(predicate: Poured, evidence: Evidence) -> Failure | None:
    name, container, rate = predicate.object, predicate.container, evidence.model.rig.rate
    source, target = (evidence.model.item(each).cavity for each in (name, container))
    if not (source and target):
        return Failure(cause="not_poured", detail=f"{container if source else name} is not hollow")
    frames = evidence.frames(source.link)
    tilts = np.arccos(frames[:, 2, 2].clip(-1, 1))
    flowing = tilts >= predicate.min_tilt
    if not flowing.any():
        return Failure(cause="not_poured", detail=f"{name} was tilted by only {math.degrees(tilts.max()):.0f}°")
    rims = np.einsum("tij,nj->tni", frames, np.insert(rim_of(source), 3, 1, axis=1))
    lips = rims[np.arange(len(rims)), rims[..., 2].argmin(axis=1)]
    # Where what runs over the lip comes down to the level of the container's rim.
    opening, target_frames = rim_of(target), evidence.frames(target.link)
    level = (target_frames @ (*opening.mean(axis=0), 1))[:, 2]
    falls = np.column_stack([lips[:, :2], level, np.ones(len(lips))])
    spots = np.einsum("tij,tj->ti", np.linalg.inv(target_frames), falls)[:, (0, 1, 3)]
    over = (spots @ ConvexHull(opening[:, :2]).equations.T).max(axis=1) <= 0
    over &= (lips[:, 2] - level <= predicate.max_height) & (target_frames[:, 2, 2] > math.cos(predicate.min_tilt))
    if (astray := flowing & ~over).any():
        return Failure(
            cause="spilled", detail=f"{name} was tilted away from {container} at {astray.argmax() / rate:.2f} s"
        )
    longest = max(map(len, stretches(flowing & evidence.held(name), rate)), default=0) / rate
    detail = f"{name} was held tilted over {container} for {longest:.2f} s, and {predicate.seconds:g} are needed"
    return unless(longest >= predicate.seconds, "too_brief", detail)


@evaluate.register
def _handed_over(predicate: HandedOver, evidence: Evidence) -> Failure | None:
    name, rig = predicate.object, evidence.model.rig
    aloft = ~evidence.supported(name)
    for giver, taker in permutations([evidence.held_by(name, arm) & aloft for arm in rig.arms], 2):
        for shared in stretches(giver & taker, rig.rate):
            before, after = shared.start - 1, shared.stop
            if after < len(aloft) and giver[before] and taker[after] and (giver | taker)[shared].all():
                return None
    return Failure(cause="not_handed_over", detail=f"{name} never passed from one arm's hold straight into another's")

"""What the predicates about displays mean."""

import numpy as np

from rigfarm.model import Failure
from rigfarm.model.goal.weighing import Reads
from rigfarm.verify.evidence import Evidence
from rigfarm.verify.judgement import evaluate, unless


@evaluate.register
def _reads(predicate: Reads, evidence: Evidence) -> Failure | None:
    name, load = predicate.object, evidence.model.item(predicate.load)
    shown = evidence.rollout.signals[name]
    # Row 0 comes before any physics, and so has no contacts.
    if shown[:2].any():
        return Failure(cause="wrong_reading", detail=f"{name} is loaded from the start")
    grams, end = 1000 * sum(link.inertia.mass for link in load.links if link.inertia), shown[evidence.last_second]
    worst = end[np.abs(end - grams).argmax()]
    detail = f"{name} shows {worst:.0f} g, and {load.name} weighs {grams:.0f} g"
    return unless(abs(worst - grams) <= predicate.tolerance, "wrong_reading", detail)

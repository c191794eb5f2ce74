"""What it means that a distractor played no part."""

from rigfarm.model import TABLE, Failure
from rigfarm.model.goal.carrying import Unmoved
from rigfarm.model.goal.distractors import Undisturbed
from rigfarm.verify.evidence import Evidence
from rigfarm.verify.judgement import evaluate


@evaluate.register
def _undisturbed(predicate: Undisturbed, evidence: Evidence) -> Failure | None:
    name = predicate.object
    if all(item.name != name for item in evidence.model.objects):
        return None
    own = evidence.links_of(name)
    touched = evidence.touching(own, set(evidence.rollout.link_index) - {*own, TABLE})
    if touched.any():
        seconds = touched.argmax() / evidence.model.rig.rate
        return Failure(
            cause="disturbed", detail=f"{name}, which is no part of the task, was touched at {seconds:.1f} s"
        )
    return evaluate(Unmoved(object=name), evidence)

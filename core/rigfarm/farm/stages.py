"""A worker's stages. Each depends on its arguments alone, and gives back bytes."""

import sys
from functools import cache, cached_property

from rigfarm.farm.filming import film
from rigfarm.farm.job import Job
from rigfarm.farm.order import require_cameras
from rigfarm.farm.records import ROLLOUT, Attempt, Checkpoint, Meta, Outcome, timed
from rigfarm.farm.reviewer import Reviewer
from rigfarm.farm.wire import Parcel
from rigfarm.model import Failure, Rollout, attempt_seed
from rigfarm.protocols import Renderer
from rigfarm.registry import Registry
from rigfarm.simulate import Qualification, execute, expert_for, qualify, require
from rigfarm.verify import audit, judge

_installed = cache(Registry)


class Stages:
    """One job's. The renderer is made once, as it may hold a process or a model."""

    def __init__(self, job: Job) -> None:
        self._job = job

    @cached_property
    def _renderer(self) -> Renderer:
        return self._job.renderer_in(_installed())

    def serve(self, request: Parcel) -> Parcel:
        """Answer a coordinator's request."""
        match request.header["stage"]:
            case "vet":
                vet(self._job)
                return Parcel({})
            case "qualify":
                # A machine without a sandbox says so before a farm is begun.
                with expert_for(self._job.task, sandbox=request.header["sandbox"]):
                    pass
                return Parcel({"qualification": qualified(self._job).model_dump(mode="json")})
            case "attempt":
                return attempt(self._job, request.header["index"], sandbox=request.header["sandbox"]).to_parcel()
        asked = request.header["reviewer"]
        reviewer = Reviewer(**asked).connect(_installed()) if asked else None
        return film(self._job, self._renderer, reviewer, Outcome.from_parcel(request)).to_parcel()


def qualified(job: Job) -> Qualification:
    """What the probes found. Raises `RigfarmError` for a job that no attempt could finish."""
    vet(job)
    simulator = _installed().simulators[job.simulator]
    qualification = qualify(job.rig, job.scene, job.task, simulator)
    qualification.require()
    # An engine that is not installed says so here, if no probe had need of it.
    simulator.load(job.model(attempt_seed(job.seed, 0)))
    return qualification


def vet(job: Job) -> None:
    """Raise `InputError` for a job that cannot be laid out or filmed, or whose robots cannot be simulated."""
    model = job.model(attempt_seed(job.seed, 0))
    require(_installed().simulators[job.simulator], model.but(objects=()))
    if job.renderer:
        require_cameras(model.rig)


def attempt(job: Job, index: int, *, sandbox: bool) -> Outcome:
    """Draw one layout, execute it and judge it."""
    seed = attempt_seed(job.seed, index)
    seconds: dict[str, float] = {}
    # A reject is for good, and shifts every later episode. So one that may be the machine's doing must happen twice.
    for _ in range(2):
        with expert_for(job.task, sandbox=sandbox) as expert, timed(seconds, "execute"):
            drawn = job.resolved(seed)
            execution = execute(drawn.model, _installed().simulators[job.simulator], expert)
        if not expert.disturbed:
            break
    sys.stderr.write(expert.printed)
    rollout = execution.rollout
    with timed(seconds, "judge"):
        findings: dict[Checkpoint, list[Failure]] = (
            {"execute": [execution.failure]}
            if execution.failure
            else {"judge": judge(job.task.goal, rollout), "audit": audit(rollout)}
        )
    imitated = tuple(phase for phase in rollout.phases if phase.origin)
    record = Attempt(
        index=index, seed=seed, seconds=seconds, layout=_layout(rollout), draws=drawn.draws, imitated=imitated
    ).judged(findings)
    meta = Meta(attempt=record, instruction=rollout.model.instruction, steps=rollout.steps, fps=rollout.model.rig.rate)
    if not record.passed:
        return Outcome(meta)
    content, assets = rollout.to_bytes()
    return Outcome(meta, {ROLLOUT: content}, job.beyond(assets))


def _layout(rollout: Rollout) -> dict[str, list[float]]:
    return {item.name: [round(float(x), 5) for x in rollout.poses(item.name)[0]] for item in rollout.model.objects}

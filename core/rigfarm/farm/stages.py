"""A worker's stages. Each depends on its arguments alone, and gives back bytes."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache

from rigfarm.errors import InputError
from rigfarm.export.video import encode_clip
from rigfarm.farm.job import Job
from rigfarm.farm.records import ROLLOUT, Attempt, Checkpoint, Footage, Meta, Outcome
from rigfarm.farm.wire import Parcel
from rigfarm.model import Asset, Failure, Rollout, attempt_seed, pack
from rigfarm.optics import draw_appearance
from rigfarm.registry import Registry
from rigfarm.simulate import LocalExpert, Qualification, execute, qualify, require
from rigfarm.verify import audit, judge

_installed = cache(Registry)


def serve(job: Job, request: Parcel) -> Parcel:
    """Answer a coordinator's request."""
    match request.header["stage"]:
        case "vet":
            vet(job)
            return Parcel({})
        case "qualify":
            return Parcel({"qualification": qualified(job).model_dump(mode="json")})
        case "attempt":
            return attempt(job, request.header["index"]).to_parcel()
    return film(job, Outcome.from_parcel(request)).to_parcel()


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
    rig = model.rig
    if job.renderer is None:
        return
    if not rig.cameras:
        raise InputError(f'The rig "{rig.name}" has no cameras. Add one, give --scene, or give --renderer none.')
    for name, camera in rig.cameras.items():
        if camera.width % 2 or camera.height % 2:
            problem = f'The camera "{name}" is {camera.width}x{camera.height}, and video needs even sides'
            raise InputError(f"{problem}. Give --size {camera.width // 2 * 2}x{camera.height // 2 * 2}.")


def attempt(job: Job, index: int) -> Outcome:
    """Draw one layout, execute it and judge it."""
    seed = attempt_seed(job.seed, index)
    seconds: dict[str, float] = {}
    with _timed(seconds, "execute"):
        drawn = job.resolved(seed)
        execution = execute(drawn.model, _installed().simulators[job.simulator], LocalExpert(job.task))
    rollout = execution.rollout
    with _timed(seconds, "judge"):
        findings: dict[Checkpoint, list[Failure]] = (
            {"execute": [execution.failure]}
            if execution.failure
            else {"judge": judge(job.task.goal, rollout), "audit": audit(rollout)}
        )
    record = Attempt(index=index, seed=seed, seconds=seconds, layout=_layout(rollout), draws=drawn.draws).judged(
        findings
    )
    meta = Meta(attempt=record, instruction=rollout.model.instruction, steps=rollout.steps, fps=job.rig.rate)
    if not record.passed:
        return Outcome(meta)
    content, assets = rollout.to_bytes()
    return Outcome(meta, {ROLLOUT: content}, _beyond(job, assets))


def film(job: Job, accepted: Outcome) -> Outcome:
    """Draw an appearance for an accepted rollout, render it and encode it."""
    assert job.renderer and job.look
    record = accepted.meta.attempt
    seconds = dict(record.seconds)
    with _timed(seconds, "render"):
        rollout = Rollout.from_bytes(
            accepted.files[ROLLOUT], lambda digest: accepted.assets.get(digest) or job.assets[digest].to_bytes()
        )
        appearance = draw_appearance(job.look, rollout.model, job.scene, record.seed)
        frames = _installed().renderers[job.renderer].render(rollout, appearance)
        videos = encode_clip(frames, appearance.cameras, job.rig.rate)
    miscounts = [
        Failure(cause="frame_count", detail=f"{name} has {video.frames} frames for {rollout.steps} actions.")
        for name, video in videos.items()
        if video.frames != rollout.steps
    ]
    meta = accepted.meta.but(attempt=record.but(seconds=seconds).judged({"render": miscounts}))
    if miscounts:
        return Outcome(meta)
    footage = {
        name: Footage(width=camera.width, height=camera.height, histogram=videos[name].histogram.tolist())
        for name, camera in appearance.cameras.items()
    }
    return Outcome(
        meta.but(appearance=appearance.model_dump(mode="json"), videos=footage),
        {**accepted.files, **{f"{name}.mp4": video.content for name, video in videos.items()}},
        {**accepted.assets, **_beyond(job, pack(appearance)[1])},
    )


def _layout(rollout: Rollout) -> dict[str, list[float]]:
    return {item.name: [round(float(x), 5) for x in rollout.poses(item.name)[0]] for item in rollout.model.objects}


def _beyond(job: Job, assets: Mapping[str, Asset]) -> dict[str, bytes]:
    """The assets that the coordinator does not have: a robot's meshes need not travel with every episode."""
    return {digest: asset.to_bytes() for digest, asset in assets.items() if digest not in job.assets}


@contextmanager
def _timed(seconds: dict[str, float], stage: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    seconds[stage] = round(time.perf_counter() - start, 3)

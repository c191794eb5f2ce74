"""A worker's last stage: from an accepted rollout to videos."""

from rigfarm.export.video import encode_clip
from rigfarm.farm.job import Job
from rigfarm.farm.records import ROLLOUT, Footage, Outcome, timed
from rigfarm.model import Failure, Rollout, attempt_seed, pack
from rigfarm.optics import draw_appearance
from rigfarm.protocols import Renderer


def film(job: Job, renderer: Renderer, accepted: Outcome) -> Outcome:
    """Draw an appearance for an accepted rollout, render it and encode it."""
    assert job.look
    record = accepted.meta.attempt
    seconds = dict(record.seconds)
    with timed(seconds, "render"):
        rollout = Rollout.from_bytes(
            accepted.files[ROLLOUT], lambda digest: accepted.assets.get(digest) or job.assets[digest].to_bytes()
        )
        seed = attempt_seed(job.origin.look_seed, record.index) if job.origin else record.seed
        appearance = draw_appearance(job.look, job.sized(rollout.model), job.scene, seed)
        videos = encode_clip(renderer.render(rollout, appearance), appearance.cameras, job.rig.rate)
    miscounts = [
        Failure(cause="frame_count", detail=f"{name} has {video.frames} frames for {rollout.steps} actions.")
        for name, video in videos.items()
        if video.frames != rollout.steps
    ]
    footage = {
        name: Footage(width=camera.width, height=camera.height, histogram=videos[name].histogram.tolist())
        for name, camera in appearance.cameras.items()
    }
    record = record.but(seconds=seconds).judged({"render": miscounts})
    return Outcome(
        accepted.meta.but(attempt=record, appearance=appearance.model_dump(mode="json"), videos=footage),
        {**accepted.files, **{f"{name}.mp4": video.content for name, video in videos.items()}},
        {**accepted.assets, **job.beyond(pack(appearance)[1])},
    )

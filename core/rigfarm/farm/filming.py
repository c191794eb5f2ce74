"""A worker's last stages: from an accepted rollout to videos that have passed the checks."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING

from rigfarm.errors import RigfarmError
from rigfarm.export.video import Video, encode_clip
from rigfarm.farm.blame import blamed
from rigfarm.farm.job import Job
from rigfarm.farm.records import ROLLOUT, Checkpoint, Footage, Outcome, timed
from rigfarm.model import Array, Failure, Rollout, attempt_seed, pack
from rigfarm.optics import Appearance, Picture, backdrop, draw_appearance
from rigfarm.protocols import Chunked, Renderer, Respondent
from rigfarm.verify.pixels import Finding
from rigfarm.verify.review import Review, review

if TYPE_CHECKING:
    from rigfarm.verify.pixels.inspection import Inspector

MOST_FAILURES = 8
"""That an attempt's line holds. Its `meta.json` has every finding."""


def photographs_in(appearance: Appearance, rollout: Rollout) -> list[tuple[str, Array]]:
    """By camera, what the look has behind the robots where that is a real cell, clutter and all."""
    return [(name, backdrop(rollout.model.rig.table, appearance, name)) for name in appearance.plates]


def film(job: Job, renderer: Renderer, reviewer: Respondent | None, accepted: Outcome) -> Outcome:
    """Draw an appearance for an accepted rollout, and render, encode and check it. A refusal keeps its files."""
    filming = _Filming(job, reviewer, accepted)
    if isinstance(renderer, Chunked):
        filming.in_chunks(renderer)
    else:
        filming.deliver(renderer.render(filming.rollout, filming.appearance))
    return filming.outcome()


class _Filming:
    """One episode's latest videos, and what was found in them."""

    def __init__(self, job: Job, reviewer: Respondent | None, accepted: Outcome) -> None:
        assert job.look
        self._job, self._reviewer, self._accepted = job, reviewer, accepted
        record = accepted.meta.attempt
        self._seconds = dict(record.seconds)
        with timed(self._seconds, "render"):
            self.rollout = Rollout.from_bytes(
                accepted.files[ROLLOUT], lambda digest: accepted.assets.get(digest) or job.assets[digest]
            )
            seed = attempt_seed(job.origin.look_seed, record.index) if job.origin else record.seed
            self.appearance = draw_appearance(job.look, job.sized(self.rollout.model), job.scene, seed)
        self._videos: dict[str, Video] = {}
        self._failures: dict[Checkpoint, list[Failure]] = {}
        self._findings: tuple[Finding, ...] = ()
        self._reviews: list[Review] = []
        self._redrawn: list[int] = []

    def in_chunks(self, renderer: Chunked) -> None:
        """Draw the faulty chunks again until none is left, or one has had all its tries."""
        with ExitStack() as stack:
            with timed(self._seconds, "render"):
                take = stack.enter_context(renderer.take(self.rollout, self.appearance))
            self.deliver(take.frames())
            while chunks := blamed(take.spans, self._findings):
                if any(self._redrawn.count(chunk) >= self._job.redraws for chunk in chunks):
                    break
                with timed(self._seconds, "render"):
                    for chunk in chunks:
                        take.redo(chunk)
                self._redrawn += chunks
                self.deliver(take.frames())

    def deliver(self, frames: Iterable[Mapping[str, Picture]]) -> None:
        """Encode the frames, and check the files."""
        rig = self.rollout.model.rig
        with timed(self._seconds, "render"):
            self._videos = encode_clip(frames, self.appearance.cameras, rig.rate, rig.dataset.codec)
        files = {name: video.content for name, video in self._videos.items()}
        with timed(self._seconds, "verify"):
            inspection = self._inspector.inspect(files)
        self._failures, self._findings = {"verify": inspection.failures[:MOST_FAILURES]}, inspection.findings
        if self._reviewer and inspection.verdict == "pass":
            self._review(self._reviewer, files)

    @cached_property
    def _inspector(self) -> "Inspector":
        from rigfarm.verify.pixels.inspection import Inspector

        return Inspector(self.rollout, self.appearance.cameras, photographs_in(self.appearance, self.rollout))

    def _review(self, reviewer: Respondent, files: Mapping[str, bytes]) -> None:
        with timed(self._seconds, "review"):
            plates = {name: plate.pixels for name, plate in self.appearance.plates.items()}
            result = review(reviewer, self.rollout, self.appearance.cameras, files, plates)
        if not result.answered:
            # That says nothing of the episode, so the same command must ask again.
            raise RigfarmError(result.summary)
        self._reviews.append(result)
        self._failures["review"], self._findings = result.failures[:MOST_FAILURES], findings_of(result)

    def outcome(self) -> Outcome:
        """The attempt, as the latest videos leave it."""
        accepted, cameras = self._accepted, self.appearance.cameras
        prices = [each.dollars for each in self._reviews if each.dollars is not None]
        cost = sum(prices) if len(prices) == len(self._reviews) else None
        meta = accepted.meta.but(
            attempt=accepted.meta.attempt.but(seconds=self._seconds, cost=cost).judged(self._failures),
            appearance=self.appearance.model_dump(mode="json"),
            videos={
                name: Footage(width=cameras[name].width, height=cameras[name].height, histogram=each.histogram.tolist())
                for name, each in self._videos.items()
            },
            findings=self._findings,
            redrawn=self._redrawn,
            reviews=[each.model_dump(mode="json") for each in self._reviews],
        )
        files = {f"{name}.mp4": video.content for name, video in self._videos.items()}
        assets = self._job.beyond(pack(self.appearance)[1])
        return Outcome(meta, {**accepted.files, **files}, {**accepted.assets, **assets})


def findings_of(result: Review) -> tuple[Finding, ...]:
    """A reviewer's, in the terms of the machine checks."""
    return tuple(
        Finding(
            cause=f"review_{each.kind}", camera=each.camera, first=each.first, last=each.last, detail=each.description
        )
        for each in (result.findings if result.verdict == "fail" else ())
    )

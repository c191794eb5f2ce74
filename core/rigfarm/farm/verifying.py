"""`rigfarm verify`: a farm's episodes, or videos of them that were made elsewhere, checked from the files alone."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from rigfarm.errors import InputError
from rigfarm.farm.damage import Condition, Survey, is_other_video
from rigfarm.farm.filming import findings_of, photographs_in
from rigfarm.farm.records import Attempt, Meta
from rigfarm.farm.results import EpisodeVerdict
from rigfarm.farm.store import Farm, content_of
from rigfarm.model import Array, Camera, Failure, Image, Rollout, unpack
from rigfarm.optics import Appearance
from rigfarm.protocols import Respondent
from rigfarm.verify.pixels import Finding, Inspection
from rigfarm.verify.pixels.inspection import Inspector
from rigfarm.verify.review import review

MOST_VIDEO_BYTES = 2 << 30


def chosen(farm: Farm, episode: int | None, videos: Path | None) -> Sequence[Attempt]:
    """The lines of the episodes to check. Raises `InputError` for options that name none."""
    admitted = [attempt for attempt in farm.ledger if attempt.passed]
    choices = f"Choices: 0 to {len(admitted) - 1}."
    if not admitted:
        raise InputError(f"{farm.root}: it has no episodes yet.")
    if episode is not None and not 0 <= episode < len(admitted):
        raise InputError(f"--episode: {farm.root} has no episode {episode}. {choices}")
    if videos and not (videos.is_dir() and any(videos.glob("*.mp4"))):
        raise InputError(f"--videos: {videos} is not a folder that holds a <camera>.mp4 for each camera.")
    if videos and episode is None and len(admitted) > 1:
        raise InputError(f"--videos holds one episode, so --episode must say which. {choices}")
    return admitted if episode is None else [admitted[episode]]


def verify_episode(
    survey: Survey, attempt: Attempt, videos: Path | None, reviewer: Respondent | None
) -> EpisodeVerdict:
    """The verdict on an episode's own videos, or on those in another folder."""
    assert attempt.episode is not None
    index = attempt.episode
    problems, notes = _damage(survey.of(attempt), own_videos=videos is None)
    if problems:
        return _verdict(index, "fail", problems)
    try:
        episode = _Episode(survey.farm, index)
    except InputError as error:
        return _verdict(index, "fail", [Failure(cause="damaged", detail=str(error))])
    if not (videos or episode.meta.videos):
        detail = "Its rollout is whole, but it has no videos. `rigfarm render` draws them."
        return _verdict(index, "abstain", [Failure(cause="no_videos", detail=detail)])
    files, problems = episode.read_videos(videos)
    if problems:
        return _verdict(index, "fail", problems)
    inspection, cameras = episode.inspect(files, videos is not None)
    if reviewer is None or inspection.verdict != "pass":
        return _verdict(index, inspection.verdict, inspection.failures, inspection.findings, notes)
    result = review(reviewer, episode.rollout, cameras, files, dict(episode.plates))
    return _verdict(index, result.verdict, result.failures, findings_of(result), notes)


def _damage(condition: Condition, own_videos: bool) -> tuple[list[Failure], list[str]]:
    """The faults of the files that are needed, and which videos have been replaced by others."""
    problems, notes = [], []
    for path, fault in condition.faults.items():
        is_video = path.suffix == ".mp4"
        if is_video and not own_videos:
            continue
        if is_video and condition.meta and is_other_video(path, condition.meta.files[path.name]):
            notes.append(f"{path} has been replaced since it was admitted, and was judged as it is now.")
        else:
            cause = "no_file" if is_video and not path.exists() else "damaged"
            problems.append(Failure(cause=cause, detail=f"{path}: {fault}."))
    return problems, notes


def _verdict(
    index: int, verdict: str, failures: Sequence[Failure], findings: Sequence[Finding] = (), notes: Sequence[str] = ()
) -> EpisodeVerdict:
    return EpisodeVerdict(
        index=index,
        verdict=verdict,
        causes=tuple(dict.fromkeys(failure.cause for failure in failures)),
        details=(*(failure.detail for failure in failures), *notes),
        findings=tuple(finding.model_dump() for finding in findings),
    )


class _Episode:
    """Its files. Raises `InputError` where the rollout, its assets or `meta.json` are missing or damaged."""

    def __init__(self, farm: Farm, index: int) -> None:
        self._folder, self.meta = farm.episode(index), farm.meta(index)
        self.rollout = Rollout.load(self._folder)
        try:
            self._appearance = appearance_in(farm, self.meta)
            real = (farm.manifest.scene or {}).get("cameras", {})
            self.plates: list[tuple[str, Array]] = [
                (name, Image.from_bytes(farm.read_asset(real[name]["plate"])).pixels)
                for name, camera in self.rollout.model.rig.cameras.items()
                if camera.fixed and real.get(name, {}).get("plate")
            ]
        except ValueError as error:
            raise InputError(f"{self._folder}: its appearance cannot be read: {error}") from error

    @property
    def _cameras(self) -> Mapping[str, Camera]:
        return self._appearance.cameras if self._appearance else self.rollout.model.rig.cameras

    def read_videos(self, elsewhere: Path | None) -> tuple[dict[str, bytes], list[Failure]]:
        """The files by camera, and why any cannot be used."""
        files, problems = {}, []
        for name in self._cameras:
            path = (elsewhere or self._folder) / f"{name}.mp4"
            if (content := content_of(path, MOST_VIDEO_BYTES)) is None:
                problems.append(Failure(cause="no_file", detail=f"{path}: missing, or over 2 GiB."))
            else:
                files[name] = content
        return files, problems

    def inspect(self, files: Mapping[str, bytes], foreign: bool) -> tuple[Inspection, Mapping[str, Camera]]:
        """With the cameras that were held to. Foreign videos may be without the look's offsets, and show the plates."""
        rollout, photographs = self.rollout, list(self.plates) if foreign else []
        photographs += photographs_in(self._appearance, rollout) if self._appearance else []
        first = Inspector(rollout, self._cameras, photographs).inspect(files)
        if not (first.findings and foreign and self._appearance and self._appearance.offsets):
            return first, self._cameras
        own = rollout.model.rig.cameras
        unmoved = {name: own[name].resized(each.width, each.height) for name, each in self._cameras.items()}
        second = Inspector(rollout, unmoved, photographs).inspect(files)
        return (second, unmoved) if len(second.findings) < len(first.findings) else (first, self._cameras)


def appearance_in(farm: Farm, meta: Meta) -> Appearance | None:
    """What was drawn for one of a farm's episodes."""
    if meta.appearance is None:
        return None
    return unpack(Appearance, json.dumps(meta.appearance), farm.read_asset)

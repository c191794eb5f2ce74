"""A farm in a comparison: which of its episodes are measured, and what their videos hold."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import av
import numpy as np

from rigfarm.errors import InputError
from rigfarm.farm.comparison.agreement import Agreement, agreement, grey, small_size
from rigfarm.farm.comparison.realism import MOST_FRAMES, cropped, evenly
from rigfarm.farm.origin import job_in
from rigfarm.farm.records import Attempt, Meta
from rigfarm.farm.store import Farm
from rigfarm.model import Array, Camera, Rollout, validate
from rigfarm.optics import draw_appearance, parse_look
from rigfarm.protocols import Renderer

MOMENTS = (0.2, 0.5, 0.8)
"""The shares of an episode at which the page shows it."""
MOST_TIMED = 50


@dataclass
class Viewing:
    """What was taken from a farm's videos."""

    agreements: list[Agreement] = field(default_factory=list)
    crops: dict[str, list[Array]] = field(default_factory=dict)
    """By camera, for KID."""
    stills: dict[str, list[Array]] = field(default_factory=dict)
    """By camera, the first episode at each of the `MOMENTS`."""


class Entrant:
    """A farm that has pictures."""

    def __init__(self, root: Path) -> None:
        self.farm = Farm.open(root)
        self.job = job_in(self.farm)
        if self.job.renderer is None:
            raise InputError(f"{root}: it was made with --renderer none. `rigfarm render` draws its rollouts.")
        self.filmed = [attempt for attempt in self.farm.ledger if attempt.filmed]
        self.admitted = [attempt for attempt in self.filmed if attempt.passed]
        self.kept = self.admitted or [each for each in self.filmed if self.farm.folder_of(each).is_dir()]
        """The attempts that may be measured: its episodes, or else its refused pictures."""
        if not self.kept:
            raise InputError(f"{root}: it has no episodes yet.")

    def meta(self, attempt: Attempt) -> Meta:
        """An attempt's `meta.json`."""
        return self.farm.meta_in(self.farm.folder_of(attempt))

    def seconds_an_image(self) -> float:
        """The median, so that compiling kernels or loading a model does not count."""
        metas = [self.meta(self.kept[index]) for index in evenly(range(len(self.kept)), MOST_TIMED)]
        return median(each.attempt.seconds.get("render", 0) / max(each.steps * len(each.videos), 1) for each in metas)

    def view(self, attempts: Sequence[Attempt], plain: Renderer) -> Viewing:
        """Read these attempts' videos, once each."""
        viewing = Viewing()
        for number, attempt in enumerate(attempts):
            folder = self.farm.folder_of(attempt)
            rollout = Rollout.load(folder)
            sampled = evenly(range(rollout.steps), -(-MOST_FRAMES // len(attempts)))
            shown = [] if number else [moment_in(rollout.steps, share) for share in MOMENTS]
            for name, expected in _plain_clips(rollout, self._cameras(attempt), plain).items():
                clip, kept = _read(folder / f"{name}.mp4", expected.shape, {*sampled, *shown})
                viewing.agreements.append(agreement(expected, clip))
                viewing.crops.setdefault(name, []).extend(cropped(kept[step]) for step in sampled)
                viewing.stills.setdefault(name, [kept[step] for step in shown])
        return viewing

    def _cameras(self, attempt: Attempt) -> dict[str, Camera]:
        """As they were drawn, offsets included."""
        path, appearance = self.farm.folder_of(attempt) / "meta.json", self.meta(attempt).appearance or {}
        if not appearance.get("cameras"):
            raise InputError(f"{path}: appearance: it names no cameras.")
        return {name: validate(Camera, each, path) for name, each in appearance["cameras"].items()}


def chosen(entrants: Sequence[Entrant], n: int) -> tuple[list[list[Attempt]], bool]:
    """For each farm the attempts to measure, and whether those are the same rollouts in all."""
    keyed = [{(each.seed, str(each.layout)): each for each in entrant.kept} for entrant in entrants]
    common = [key for key in keyed[0] if all(key in each for each in keyed)][:n]
    attempts = [[each[key] for key in common] for each in keyed]
    # Another rig or simulator may have been given the same layout.
    makers = {(each.job.rig.name, each.job.simulator) for each in entrants}
    return (attempts, len(makers) == 1) if common else ([entrant.kept[:n] for entrant in entrants], False)


def moment_in(steps: int, share: float) -> int:
    """The step at a share of an episode."""
    return round(share * (steps - 1))


def _plain_clips(rollout: Rollout, cameras: Mapping[str, Camera], renderer: Renderer) -> dict[str, Array]:
    sizes = {name: small_size(camera.width, camera.height) for name, camera in cameras.items()}
    appearance = draw_appearance(parse_look("plain", None), rollout.model, None, 0)
    appearance = appearance.but(cameras={name: camera.resized(*sizes[name]) for name, camera in cameras.items()})
    clips = {name: np.empty((rollout.steps, *size[::-1]), np.uint8) for name, size in sizes.items()}
    for step, pictures in enumerate(renderer.render(rollout, appearance)):
        for name, clip in clips.items():
            clip[step] = grey(pictures[name].rgb(), sizes[name])
    return clips


def _read(path: Path, shape: tuple[int, ...], wanted: Container[int]) -> tuple[Array, dict[int, Array]]:
    """A video as a clip of this shape, and its wanted frames whole."""
    clip, kept = [], {}
    for step, frame in enumerate(_frames(path)):
        clip.append(grey(frame, (shape[2], shape[1])))
        if step in wanted:
            kept[step] = frame
    if len(clip) != shape[0]:
        raise InputError(f"{path}: {len(clip)} frames for {shape[0]} actions. `rigfarm verify` checks a whole farm.")
    return np.array(clip), kept


def _frames(path: Path) -> Iterator[Array]:
    try:
        with path.open("rb") as file, av.open(file, "r", format="mp4") as video:
            yield from (frame.to_ndarray(format="rgb24") for frame in video.decode(video=0))
    except (av.FFmpegError, OSError, IndexError) as error:
        raise InputError(f"{path}: missing or damaged. `rigfarm verify` checks a whole farm.") from error

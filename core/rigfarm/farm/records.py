"""What is written down about an attempt and about an episode."""

import hashlib
import json
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from pydantic import Field

from rigfarm.farm.wire import Parcel
from rigfarm.model import Data, Failure, Phase
from rigfarm.verify.pixels import Finding

ROLLOUT, META = "rollout.npz", "meta.json"
_ASSET = "assets/"

Checkpoint = Literal["execute", "judge", "audit", "render", "verify", "review"]


class Attempt(Data):
    """One line of `attempts.jsonl`."""

    version: Literal[1] = 1
    index: int
    seed: int
    stage: Checkpoint = "audit"
    """The stage that rejected it, or else the last that it passed."""
    verdict: Literal["pass", "fail"] = "pass"
    episode: int | None = None
    """The episode that it became."""
    cause: str | None = None
    detail: str | None = None
    also: tuple[Failure, ...] = ()
    """Whatever else was found wrong."""
    seconds: Mapping[str, float]
    """A worker's wall time, by stage."""
    cost: float | None = 0.0
    """US dollars paid to hosted models; None where a price is unknown."""
    layout: Mapping[str, tuple[float, ...]]
    """Where each object starts: xyz and wxyz in the world."""
    draws: Mapping[str, float | str] = {}
    """The value that each of the task's axes took."""
    imitated: tuple[Phase, ...] = Field(default=(), exclude_if=lambda phases: not phases)
    """The phases that a person showed, each with whether it kept to their way."""

    @property
    def passed(self) -> bool:
        """Whether no stage has rejected it."""
        return self.verdict == "pass"

    @property
    def filmed(self) -> bool:
        """Whether it got as far as pictures. Its physics then passed."""
        return self.stage in ("render", "verify", "review")

    def judged(self, findings: Mapping[Checkpoint, Sequence[Failure]]) -> Self:
        """With the verdict of some stages, in the order that they ran. The first failure is the cause."""
        failures = [(stage, failure) for stage, found in findings.items() for failure in found]
        if not failures:
            return self.but(stage=list(findings)[-1])
        stage, first = failures[0]
        also = [failure for _, failure in failures[1:]]
        return self.but(stage=stage, verdict="fail", cause=first.cause, detail=first.detail, also=also)


class Footage(Data):
    """One camera's video."""

    width: int
    height: int
    histogram: tuple[tuple[int, ...], ...]
    """3 x 256 counts of red, green and blue values, from which a dataset's image statistics come."""


class Fingerprint(Data):
    """A file as it was written."""

    sha256: str
    size: int

    @classmethod
    def of(cls, content: bytes) -> Self:
        """That of these bytes."""
        return cls(sha256=digest_of(content), size=len(content))


class Meta(Data):
    """An episode's `meta.json`."""

    version: Literal[1] = 1
    attempt: Attempt
    instruction: str
    steps: int
    fps: int
    appearance: Mapping[str, Any] | None = None
    """The `Appearance` that was drawn, with its assets by hash. None where nothing was rendered."""
    videos: Mapping[str, Footage] = {}
    findings: tuple[Finding, ...] = ()
    """Where the videos contradict the rollout. An admitted episode has none."""
    redrawn: tuple[int, ...] = ()
    """The chunks that were drawn again, once for each time."""
    reviews: tuple[Mapping[str, Any], ...] = ()
    """Each answer of the reviewer."""
    files: Mapping[str, Fingerprint] = {}
    """The other files of its folder."""
    seal: str | None = None
    """A hash of the rest, but for `attempt`, which has its copy in `attempts.jsonl`."""


@dataclass(frozen=True)
class Outcome:
    """What a stage hands to the coordinator. Only an attempt whose physics has passed has files."""

    meta: Meta
    files: Mapping[str, bytes] = field(default_factory=dict)
    """The episode's files, by name."""
    assets: Mapping[str, bytes] = field(default_factory=dict)
    """By hash, those that the job does not hold already."""

    @property
    def size(self) -> int:
        """In bytes."""
        return sum(map(len, (*self.files.values(), *self.assets.values())))

    def to_parcel(self) -> Parcel:
        """The same, ready for a pipe."""
        assets = {_ASSET + digest: content for digest, content in self.assets.items()}
        return Parcel({"meta": self.meta.model_dump(mode="json")}, {**self.files, **assets})

    @classmethod
    def from_parcel(cls, parcel: Parcel) -> Self:
        """The inverse of `to_parcel`."""
        files = {name: content for name, content in parcel.files.items() if not name.startswith(_ASSET)}
        assets = {name.removeprefix(_ASSET): content for name, content in parcel.files.items() if name not in files}
        return cls(Meta.model_validate(parcel.header["meta"]), files, assets)


def digest_of(content: bytes) -> str:
    """The hash in a `Fingerprint`."""
    return hashlib.sha256(content).hexdigest()


def seal_of(meta: Mapping[str, Any]) -> str:
    """The `seal` of a `meta.json` with this content."""
    sealed = {key: value for key, value in meta.items() if key not in ("attempt", "seal")}
    return digest_of(json.dumps(sealed, sort_keys=True).encode())


@contextmanager
def timed(seconds: dict[str, float], stage: str) -> Iterator[None]:
    """Add the time that a block takes to a stage's."""
    start = time.perf_counter()
    yield
    seconds[stage] = round(seconds.get(stage, 0) + time.perf_counter() - start, 3)


def json_by_lines(data: Data) -> str:
    """JSON with a line for each key: indenting would give every number of a mesh or a histogram its own."""
    entries = data.model_dump(mode="json").items()
    return "{\n" + ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in entries) + "\n}\n"

"""What the farm tells its caller, while it works and when it ends."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Progress:
    """Where a run stands. The counts include what earlier runs left in the farm."""

    admitted: int
    wanted: int
    attempts: int
    seconds_left: float | None
    """None until this run has admitted an episode."""


@dataclass(frozen=True, kw_only=True)
class RunResult:
    """A farm after a run. The counts are of the whole farm, and `seconds` is this run's wall time."""

    admitted: int
    attempts: int
    frames: int
    """Time steps."""
    cameras: tuple[str, ...]
    seconds: float
    causes: dict[str, int]
    """Rejects by cause, the commonest first."""
    shortfall: str | None
    """Why there are fewer episodes than were asked for; None where there are enough."""
    dataset: Path | None
    """The LeRobot dataset; None where nothing was admitted."""
    report: Path


@dataclass(frozen=True, kw_only=True)
class EpisodeVerdict:
    """What the verifier made of one episode."""

    index: int
    verdict: str
    """`pass`, `fail` or `abstain`."""
    causes: tuple[str, ...]
    """Short names, each once. There are none for `pass`."""
    details: tuple[str, ...]
    """A sentence for each fault, and for each video that has been replaced."""
    findings: tuple[dict[str, Any], ...]
    """The faults in the pictures: `cause`, `camera`, the `first` and `last` step, and `detail`."""


@dataclass(frozen=True, kw_only=True)
class VerifyResult:
    """The verdicts, in the order of the episodes."""

    passed: bool
    """Whether all are `pass`."""
    episodes: tuple[EpisodeVerdict, ...]


@dataclass(frozen=True, kw_only=True)
class ExportResult:
    """What was exported, and where to."""

    format: str
    episodes: tuple[int, ...]
    """Their numbers in the farm."""
    out: Path
    shortfall: str | None
    """Why episodes were left out; None where none was."""

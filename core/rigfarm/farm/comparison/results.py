"""What a comparison finds."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class Compared:
    """One farm's figures. Each is None where its pictures cannot give it, as flow cannot where nothing moves."""

    farm: Path
    renderer: str
    look: str
    episodes: tuple[str, ...]
    """The folders that were measured, within the farm."""
    motion: float | None
    """The correlation of where its pictures change with where plain ones do: 1 at best."""
    structure: float | None
    """The same, for edges."""
    jumps: float | None
    """Sudden changes that plain pictures do not have, in 1,000 frames."""
    flow_error: float | None
    """The mean distance of its optical flow from that of plain pictures on moving edges, in pixels of 256 across."""
    flow_agreement: float | None
    """The share of those places that are within a pixel."""
    kid: float | None
    """1,000 times the kernel distance of its DINOv2 features from the recording's: the mean over cameras."""
    kid_by_camera: dict[str, float]
    kid_missing: str | None
    """Why there is no KID."""
    seconds_an_image: float
    """A worker's wall time to draw and encode one camera's frame: the median over episodes."""
    admitted: int
    filmed: int
    """The attempts whose physics passed, and which were therefore drawn."""
    share_admitted: float
    """Of those that were filmed."""


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """The farms in the order in which they were given."""

    farms: tuple[Compared, ...]
    same_rollouts: bool
    """Whether all were measured on the same rollouts."""
    real_frames: dict[str, tuple[int, ...]]
    """By camera, the recording's frames that KID used. None of them gave a farm's Scene any pixels."""
    page: Path

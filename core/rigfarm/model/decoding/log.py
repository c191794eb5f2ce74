"""An episode as its files hold it, before anything is known of its columns or units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rigfarm.errors import InputError
from rigfarm.model.data import Floats
from rigfarm.model.dialect import Conventions, Keys
from rigfarm.model.recording import RecordedCamera


@dataclass(frozen=True, kw_only=True)
class Log:
    """What a source hands to `decode`. Row i belongs to frame i of every camera."""

    path: Path
    state: Floats
    """Frames x values, in any units."""
    state_names: Sequence[str] | None = None
    action: Floats | None = None
    action_names: Sequence[str] | None = None
    cameras: Mapping[str, RecordedCamera]
    """By any name. `decode` works out their mounts."""
    fps: float
    keys: Keys | None = None
    """Given by a format that policies are trained on. Its `cameras` go by the names above."""
    gripper: tuple[float, float] | None = None
    """What the format's grippers read when shut and when open, where it has a habit."""
    instruction: str | None = None
    episode: int = 0
    episodes: tuple[int, ...] = (0,)
    notices: tuple[str, ...] = ()


class UndecidedError(InputError):
    """Several units fit. The message names them, and the key of the rig file that settles it."""

    def __init__(self, message: str, likeliest: Conventions | None = None) -> None:
        super().__init__(message)
        self.doubt, self.likeliest = message, likeliest

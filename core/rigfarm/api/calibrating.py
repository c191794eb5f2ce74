"""From a recording to a Scene."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from rigfarm.api.arguments import Where, installed, name_or_path
from rigfarm.errors import InputError

if TYPE_CHECKING:
    from rigfarm.ground import Calibration


def calibrate(
    recording: Where,
    *,
    rig: Where,
    out: Where,
    source: str | None = None,
    episode: int | None = None,
    progress: Callable[[str], None] | None = None,
) -> "Calibration":
    """Fit a recording's fixed cameras and write the scene into `out`. A poor fit is written too, and called poor."""
    from rigfarm import ground

    registry, path = installed(), Path(recording)
    the_rig = registry.rig(name_or_path(rig))
    if not path.exists():
        raise InputError(f"{path}: no such file or folder.")
    if source is None:
        source = next((name for name, each in registry.sources.items() if each.reads(path)), None)
    if source is None:
        raise InputError(
            f"{path}: no source reads this ({', '.join(sorted(registry.sources))}). "
            "A recording.yaml describes any folder of frames and joints."
        )
    return ground.calibrate(registry.sources[source].read(path, the_rig, episode), the_rig, Path(out), progress)

"""From a recording to a Scene."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rigfarm.api.arguments import Where, installed, name_or_path

if TYPE_CHECKING:
    from rigfarm.ground import Calibration


def calibrate(
    recording: Where,
    *,
    rig: Where,
    out: Where,
    source: str | None = None,
    episodes: Sequence[int] = (),
    segmenter: bool = True,
    progress: Callable[[str], None] | None = None,
) -> "Calibration":
    """Fit a recording's cameras, robots and table, and write the scene into `out`. A poor fit is written too.

    Without `episodes`, the first is used. `segmenter` allows SAM 2 a second try at a camera that is not found.
    """
    from rigfarm import ground
    from rigfarm.recordings import source_of

    registry, path = installed(), Path(recording)
    the_rig, reader = registry.rig(name_or_path(rig)), source_of(registry.sources, path, source)
    read = [reader.read(path, the_rig, episode) for episode in dict.fromkeys(episodes) or [None]]
    return ground.calibrate(read, the_rig, Path(out), progress, segmenter=segmenter)

"""Writing a farm in other formats."""

from pathlib import Path
from typing import TYPE_CHECKING

from rigfarm.api.arguments import Where, installed
from rigfarm.farm.results import ExportResult

if TYPE_CHECKING:
    pass


def export(farm: Where, *, format: str, out: Where, episode: int | None = None, depth: bool = False) -> ExportResult:
    """Write a farm's episodes, or one, into a new or empty folder. `"mjcf"` holds one episode, by default the first."""
    from rigfarm.farm.exporting import export_farm

    episodes = export_farm(installed(), Path(farm), format, Path(out), episode, depth)
    return ExportResult(format=format, episodes=tuple(episodes), out=Path(out))

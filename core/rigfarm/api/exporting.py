"""Writing a farm in other formats."""

from pathlib import Path

from rigfarm.api.arguments import Where, installed
from rigfarm.farm.results import ExportResult


def export(
    farm: Where,
    *,
    format: str,
    out: Where,
    episode: int | None = None,
    depth: bool = False,
    recording: Where | None = None,
) -> ExportResult:
    """Write a farm's episodes, or one, into a new or empty folder. `"mjcf"` holds one episode, by default the first.

    In a LeRobot dataset, the episodes of a real `recording` go before them. Damaged episodes are left out.
    """
    from rigfarm.farm.exporting import export_farm

    path = Path(recording) if recording else None
    return export_farm(installed(), Path(farm), format, Path(out), episode, depth, path)

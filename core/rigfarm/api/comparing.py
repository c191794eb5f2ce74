"""Farms side by side."""

from collections.abc import Callable, Iterable
from functools import partial
from os import PathLike
from pathlib import Path

from rigfarm.api.arguments import Where, installed
from rigfarm.errors import InputError
from rigfarm.farm.comparison.results import Comparison


def compare(
    farms: Iterable[Where] | Where,
    *,
    real: Where | None = None,
    source: str | None = None,
    episode: int | None = None,
    n: int = 3,
    out: Where = "comparison.html",
    progress: Callable[[str], None] | None = None,
) -> Comparison:
    """Measure `n` episodes of each farm, the same ones where they have any in common, and write a page at `out`.

    KID is against one `episode` of the recording `real`, and needs the vision extra. The farms are only read.
    """
    from rigfarm.farm.comparison.comparing import compare_farms
    from rigfarm.recordings import source_of

    if real is None and (source is not None or episode is not None):
        raise InputError("--source and --episode say how to read --real RECORDING, which is not given.")
    registry, read = installed(), None
    if real is not None:
        path = Path(real)
        read = partial(source_of(registry.sources, path, source).read, path, episode=episode)
    roots = [Path(each) for each in ([farms] if isinstance(farms, str | PathLike) else farms)]
    return compare_farms(roots, read, n, Path(out), registry.renderers["raster"], progress or (lambda _: None))

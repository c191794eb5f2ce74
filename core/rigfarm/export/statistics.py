"""Exact statistics over every frame, in LeRobot's terms. Averaging those of episodes would misplace the quantiles."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from rigfarm.model import Array

Statistics = dict[str, Array]

QUANTILES = {"q01": 0.01, "q10": 0.1, "q50": 0.5, "q90": 0.9, "q99": 0.99}


def of_rows(rows: Array) -> Statistics:
    """Of each column of frames x channels."""
    rows = rows.astype(np.float64)
    moments = {"min": rows.min(axis=0), "max": rows.max(axis=0), "mean": rows.mean(axis=0), "std": rows.std(axis=0)}
    quantiles = dict(zip(QUANTILES, np.quantile(rows, list(QUANTILES.values()), axis=0), strict=True))
    return moments | {"count": np.array([len(rows)])} | quantiles


def of_pixels(histogram: Array, frames: int) -> Statistics:
    """Of red, green and blue from 0 to 1, given 3 x 256 counts. Each has the shape 3 x 1 x 1."""
    levels = np.arange(256) / 255
    shares = histogram / histogram.sum(axis=1, keepdims=True)
    mean = shares @ levels
    std = np.sqrt((shares * (levels - mean[:, None]) ** 2).sum(axis=1))
    values = {"mean": mean, "std": std}
    for name, share in ({"min": 0.0, "max": 1.0} | QUANTILES).items():
        values[name] = np.array([_quantile(counts, share) / 255 for counts in histogram])
    return {name: value.reshape(3, 1, 1) for name, value in values.items()} | {"count": np.array([frames])}


def _quantile(counts: Array, share: float) -> float:
    """What `np.quantile` gives for the values that were counted."""
    ends = np.cumsum(counts)
    rank = share * (ends[-1] - 1)
    below, above = np.searchsorted(ends, [np.floor(rank), np.ceil(rank)], side="right")
    return float(below + (above - below) * (rank % 1))


class _Spool:
    """Rows that are kept on disk, a file for each channel, so that only one channel is ever in memory."""

    def __init__(self, stem: Path, channels: int) -> None:
        self._paths = [stem.with_name(f"{stem.name}-{channel}") for channel in range(channels)]

    def add(self, rows: Array) -> None:
        """Append frames x channels."""
        for path, column in zip(self._paths, rows.T, strict=True):
            with path.open("ab") as file:
                file.write(column.astype(np.float64).tobytes())

    def statistics(self) -> Statistics:
        """Of all that was added."""
        channels = [of_rows(np.fromfile(path)[:, None]) for path in self._paths]
        joined = {name: np.concatenate([each[name] for each in channels]) for name in channels[0]}
        return joined | {"count": channels[0]["count"]}


class Totals:
    """The statistics of a whole dataset, as its episodes go by. `scratch` is a folder to keep rows in."""

    def __init__(self, scratch: Path) -> None:
        self._scratch, self._frames = scratch, 0
        self._spools: dict[str, _Spool] = {}
        self._histograms: dict[str, Array] = {}

    def add(self, columns: Mapping[str, Array], histograms: Mapping[str, Array]) -> dict[str, Statistics]:
        """Count an episode's features in, and return its own statistics."""
        length = len(next(iter(columns.values())))
        self._frames += length
        for key, rows in columns.items():
            self._spools.setdefault(key, _Spool(self._scratch / str(len(self._spools)), rows.shape[1])).add(rows)
        for key, counts in histograms.items():
            self._histograms[key] = self._histograms.get(key, 0) + counts.astype(np.int64)
        pixels = {key: of_pixels(counts, length) for key, counts in histograms.items()}
        return {key: of_rows(rows) for key, rows in columns.items()} | pixels

    def write(self, path: Path) -> dict[str, Statistics]:
        """Write and return those of all that was added."""
        stats = {key: spool.statistics() for key, spool in self._spools.items()}
        stats |= {key: of_pixels(counts, self._frames) for key, counts in self._histograms.items()}
        path.write_text(json.dumps(stats, indent=2, default=np.ndarray.tolist))
        return stats

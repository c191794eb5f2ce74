"""The drawn robots' edges in one camera, and the picture's edges near each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rigfarm.ground.fixed.figure import Figure, Posed
from rigfarm.ground.fixed.marks import Marks
from rigfarm.ground.fixed.sight import BARE_EDGE, Placement, Sight
from rigfarm.model import Array, Floats

REACH = 7
"""Pixels to each side of a drawn edge in which the picture's are looked for."""
PATCH = 0.2
"""The side of a patch of edges that err as one, as a share of the robots' size in the picture."""


@dataclass(frozen=True)
class Matches(Marks):
    """Arrays have a row for each drawn edge."""

    size: float
    """Of the robots in the picture."""
    offsets: Floats
    """Pixels outwards to each of the picture's edges, less the margin."""
    worths: Floats

    @cached_property
    def patches(self) -> Array:
        """A number for each edge's patch. Neighbours err together, and so does what stands still."""
        cells = (self.edges[:, :2] / (PATCH * self.size)).astype(int)
        facing = (self.edges[:, 3] > 0) + 2 * (self.edges[:, 4] > 0)
        return np.asarray((cells[:, 0] * (cells[:, 1].max() + 1) + cells[:, 1]) * 4 + facing)

    @cached_property
    def shares(self) -> Floats:
        """One over the edges in the same patch."""
        return np.asarray(1 / np.maximum(np.bincount(self.patches)[self.patches], 4))

    def agreement(self, within: float, rows: Array | slice = slice(None)) -> float:
        """The share of the picture's edges near these drawn ones that lie on them, by worth: about 0.25 by chance."""
        worths = self.worths[rows] ** 2
        return float(
            (worths * (np.abs(self.offsets[rows]) < within)).max(axis=1, initial=0).sum()
            / (worths.max(axis=1, initial=0).sum() + 1)
        )

    def support(self, within: float) -> Floats:
        """For each edge: the worth of the picture's edge on it, less that of those which are by chance nearby."""
        near = np.exp(-0.5 * (self.offsets / within) ** 2)
        chance = (
            (self.worths * (np.abs(self.offsets) > 2 * within)).sum(axis=1) * 2.5 * within / (2 * REACH - 4 * within)
        )
        return np.asarray((self.worths * near).max(axis=1) - chance)


def match(
    figure: Figure, posed: Posed, sight: Sight, placement: Placement, frames: Sequence[int], most: int
) -> Matches | None:
    """Up to `most` edges in each frame; None where next to nothing is in view."""
    from rigfarm.ground.fixed.lines import OUTLINE, PAINT, cross, trace

    camera, rows = placement.lens(sight.camera), []
    for frame in frames:
        depth, parts = figure.draw(posed.world_from_part[frame], camera, placement.world_from_camera)
        edges = trace(depth, parts, figure.tones, sight.inner, camera.K[0][0], most)
        if sight.masked:
            edges = edges[edges[:, 6] == OUTLINE]
        floor = -0.8 if sight.masked else BARE_EDGE
        found = cross(edges, sight.images[frame], sight.room, sight.robot[frame], REACH, floor)
        rows.append((np.full(len(edges), frame), edges, *found))
    if sum(len(row[0]) for row in rows) < 20:
        return None
    which, edges, offsets, worths = (np.concatenate(column) for column in zip(*rows, strict=True))
    margins = placement.margin * camera.width * (edges[:, 6:] != PAINT)
    return Matches(sight.camera, placement, which, edges, sight.size, offsets - margins, worths)

"""The table's top as a grid of spots, in which cameras and moments can be compared."""

import numpy as np

from rigfarm.model import Array, Floats, Table, invert
from rigfarm.optics.lanes import kernel

SPOT, MOST_SPOTS = 0.01, 250
"""Metres a side, unless the table would be more spots long than this."""
RIM = 0.03
"""Metres of the table's edge that are not judged."""


class Plan:
    """Spots are numbered row by row. A border of one spot lies round the table, so 0 stands for none."""

    def __init__(self, table: Table) -> None:
        self.spot = max(SPOT, max(table.size) / MOST_SPOTS)
        self.shape = (int(table.size[0] / self.spot) + 3, int(table.size[1] / self.spot) + 3)
        self.plan_from_world = invert(table.link().pose.matrix)
        """Into a frame whose unit is a spot, and in which the top is at z = 0."""
        self.plan_from_world[:2, 3] += np.divide(table.size, 2) + self.spot
        self.plan_from_world[:3] /= self.spot
        self._ends = (np.divide(table.size, self.spot) + 1).astype(np.float32)
        self.xy = (np.indices(self.shape).reshape(2, -1).T - 0.5) * self.spot
        """By spot: metres from the table's corner."""
        self.inner = np.asarray(((self.xy > RIM) & (self.xy < np.subtract(table.size, RIM))).all(axis=1))
        """By spot: whether it is away from the edge."""

    def locate(self, rays: Array, world_from_camera: Floats, wanted: Array, out: Array) -> float:
        """Give the wanted pixels their spots, and the others 0. The result is the metres to a typical one."""
        matrix = (self.plan_from_world @ world_from_camera).astype(np.float32)
        return _locate(rays, matrix, self._ends, self.shape[1], wanted.ravel(), out.ravel())


@kernel
def _locate(rays: Array, matrix: Array, ends: Array, columns: int, wanted: Array, out: Array) -> float:
    f32 = np.float32
    (xx, xy, xz, x0), (yx, yy, yz, y0), (zx, zy, zz, z0) = matrix[0], matrix[1], matrix[2]
    across, down, length, width = rays[0], rays[1], ends[0], ends[1]
    for k in range(len(out)):
        depth = z0 / max(-(zx * across[k] + zy * down[k] + zz), f32(1e-6))
        x, y = x0 + depth * (xx * across[k] + xy * down[k] + xz), y0 + depth * (yx * across[k] + yy * down[k] + yz)
        on = wanted[k] & (depth > 0) & (x > 1) & (x < length) & (y > 1) & (y < width)
        out[k] = np.int32(x) * np.int32(columns) + np.int32(y) if on else np.int32(0)
    nearness, count = 0.0, 0
    for k in range(0, len(out), 37):
        if out[k]:
            nearness, count = nearness - (zx * across[k] + zy * down[k] + zz) / z0, count + 1
    return count / nearness if count else 1.0

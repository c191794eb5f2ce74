"""A hose as a tube that hangs between its dock and its object."""

from functools import partial

import numpy as np

from rigfarm.model import Array, Hose, Item, Mesh, Rollout, matrices
from rigfarm.model.fittings import DOCK
from rigfarm.optics.morphs.morph import Morph, bounds_of, unit

RINGS, SIDES = 32, 12
SAG = 0.1
"""How far its middle hangs, as a share of the level distance between its ends."""
SHORTEST = 0.001
"""Metres below which nothing of it is seen."""


def hose_morph(rollout: Rollout, item: Item, hose: Hose) -> Morph:
    """An object's hose."""
    dock = rollout.model.item(hose.to).parts[DOCK]
    docks = matrices(rollout.poses(dock.link)[: rollout.steps]) @ dock.pose.matrix
    heads = matrices(rollout.poses(item.name)[: rollout.steps])
    paths = np.array([hose.path(*ends, RINGS) for ends in zip(docks, heads, strict=True)])
    spans = np.linalg.norm(paths[:, -1, :2] - paths[:, 0, :2], axis=1)
    paths[..., 2] -= SAG * np.outer(spans, np.sin(np.linspace(0, np.pi, RINGS)) ** 2)
    paths = (paths - heads[:, None, :3, 3]) @ heads[:, :3, :3]
    return Morph(
        link=rollout.link_index[item.name],
        material=hose.material,
        pattern=_tube(hose.radius, np.linspace((0, 0, -1), (0, 0, 0), RINGS)),
        bounds=bounds_of(paths, hose.radius),
        states=paths,
        shape=partial(_tube, hose.radius),
    )


def _tube(radius: float, path: Array) -> Mesh:
    """Open at both ends, which are inside the dock and the object."""
    along = unit(np.gradient(path, axis=0))
    # Each ring is turned as little as can be from the one after it, so that the tube does not twist.
    across, side = np.zeros_like(path), np.eye(3)[np.abs(along[-1]).argmin()]
    for ring in reversed(range(RINGS)):
        across[ring] = side = unit(side - (side @ along[ring]) * along[ring])
    turn = np.linspace(0, 2 * np.pi, SIDES, endpoint=False)[:, None]
    normals = across[:, None] * np.cos(turn) + np.cross(along, across)[:, None] * np.sin(turn)
    seen = np.linalg.norm(path[-1] - path[0]) >= SHORTEST
    a = np.arange((RINGS - 1) * SIDES if seen else 0).reshape(-1, SIDES)
    b = np.roll(a, -1, axis=1)
    faces = np.stack([a, b, b + SIDES, a, b + SIDES, a + SIDES], axis=-1).reshape(-1, 3)
    return Mesh((path[:, None] + radius * normals).reshape(-1, 3), faces, normals.reshape(-1, 3))

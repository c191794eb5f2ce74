"""How well a camera's pose is pinned down by the outlines that it was fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rigfarm.ground.refine import Aligner
from rigfarm.model import Floats

PATCH = 0.5
"""The side of a patch of outline that errs as one, as a share of the mask's size."""


@dataclass(frozen=True)
class Uncertainty:
    """One standard deviation along the least certain direction."""

    metres: float
    radians: float
    distance: float
    """Metres from the camera to the robot."""


def uncertainty_of(aligner: Aligner, world_from_camera: Floats, frames: Sequence[int]) -> Uncertainty | None:
    """The spread if each patch of the picture were shifted by the noise; None without outlines to go by.

    Neighbouring edges err together, and so does a part that stands still, however many frames show it.
    """
    edges = aligner.edges(world_from_camera, frames)
    if edges is None:
        return None
    K, pivot = np.array(aligner.evidence.camera.K), edges.points.mean(axis=0)
    jacobian, (weights, noise) = edges.jacobian(K, pivot), edges.weights(-float(np.median(edges.misses)))
    cells = np.floor(K[0, 0] * edges.points[:, :2] / edges.points[:, 2:] / (PATCH * aligner.evidence.size))
    patches = np.unique(cells, axis=0, return_inverse=True)[1].ravel()
    pulls = np.zeros((patches.max() + 1, 2, 7))
    np.add.at(pulls, patches, edges.normals[:, :, None] * (weights[:, None] * jacobian)[:, None])
    # Damping would hide a direction that nothing determines.
    stiffness = aligner.stiffness(jacobian, weights)
    stiffness[:6, :6] = (jacobian[:, :6].T * weights) @ jacobian[:, :6] + 1e-9 * np.eye(6)
    moves = noise * np.linalg.solve(stiffness, pulls.reshape(-1, 7).T).T
    shifts = np.cross(moves[:, :3], pivot) - moves[:, 3:6] * pivot[2]
    return Uncertainty(
        metres=float(np.linalg.norm(shifts, 2)),
        radians=float(np.linalg.norm(moves[:, :3], 2)),
        distance=float(np.linalg.norm(pivot)),
    )

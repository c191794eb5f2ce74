"""Move a camera until the drawn robot's outline lies on the masks', heeding least the edges that disagree most."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rigfarm.ground.evidence import Evidence, overlap
from rigfarm.ground.figure import Figure
from rigfarm.ground.search import moved
from rigfarm.model import Array, Floats, invert

MIN_EDGES = 20
MIN_NOISE = 0.5
"""Pixels. Outlines are whole pixels, so none is known better."""
SETTLED = 0.03
MARGIN_STIFFNESS = 0.02
DAMPING = 1e-4
MAX_STEP = 0.2


@dataclass(frozen=True)
class Edges:
    """Pairs of a drawn edge and a mask's edge."""

    points: Floats
    """On the drawn robot, in the camera's frame."""
    normals: Floats
    misses: Floats
    """Pixels by which the drawn edge lies outside the mask's."""
    gaps: Floats
    """Pixels between the two, which is more than the miss where they are not the same edge."""

    def weights(self, margin: float) -> tuple[Floats, float]:
        """Cauchy's weights, and the noise in pixels that they assume."""
        noise = max(1.48 * float(np.median(np.abs(self.misses + margin))), MIN_NOISE)
        squares = (self.misses + margin) ** 2 + 0.25 * np.maximum(self.gaps**2 - self.misses**2, 0)
        return 1 / (1 + squares / (2 * noise) ** 2), noise

    def jacobian(self, K: Floats, pivot: Floats) -> Floats:
        """The misses' rates of change with a move about the pivot, and with the masks' margin."""
        flat = self.normals * np.diag(K)[:2] / self.points[:, 2:]
        push = np.column_stack([flat, -(flat * self.points[:, :2]).sum(axis=1) / self.points[:, 2]])
        return np.column_stack([np.cross(self.points - pivot, push), push * pivot[2], np.ones(len(push))])


@dataclass(frozen=True)
class Aligner:
    """Compares the robot in each frame with that frame's mask."""

    figure: Figure
    poses: Floats
    """`world_from_part` for each mask."""
    evidence: Evidence

    def overlaps(self, world_from_camera: Floats, frames: Sequence[int]) -> Floats:
        """Each frame's intersection over union."""
        return np.array([overlap(self._draw(world_from_camera, i)[1], self.evidence.masks[i]) for i in frames])

    def refine(self, world_from_camera: Floats, frames: Sequence[int], steps: int) -> Floats:
        """A better pose nearby. Masks may be a little fat or thin all round, which is not taken for distance."""
        K, margin = np.array(self.evidence.camera.K), 0.0
        for _ in range(steps):
            edges = self.edges(world_from_camera, frames)
            if edges is None:
                break
            pivot = edges.points.mean(axis=0)
            jacobian, (weights, _) = edges.jacobian(K, pivot), edges.weights(margin)
            hessian, gradient = self.stiffness(jacobian, weights), jacobian.T @ (weights * (edges.misses + margin))
            gradient[6] += MARGIN_STIFFNESS * weights.sum() * margin
            step: Array = -np.linalg.solve(hessian, gradient)
            step *= MAX_STEP / max(float(np.linalg.norm(step[:6])), MAX_STEP)
            world_from_camera = world_from_camera @ invert(moved(step[None, :6], pivot[None])[0])
            margin = float(np.clip(margin + step[6], -0.03 * self.evidence.size, 0.03 * self.evidence.size))
            if np.abs(jacobian[:, :6] @ step[:6]).mean() < SETTLED:
                break
        return world_from_camera

    def stiffness(self, jacobian: Floats, weights: Floats) -> Floats:
        """The normal equations' matrix, which can be inverted whatever the edges leave open."""
        priors = np.diag([DAMPING * self.evidence.size**2] * 6 + [MARGIN_STIFFNESS])
        return (jacobian.T * weights) @ jacobian + weights.sum() * priors

    def edges(self, world_from_camera: Floats, frames: Sequence[int]) -> Edges | None:
        """Each outline paired with the other, both ways; None where too little is in view."""
        rows, K = [], np.array(self.evidence.camera.K)
        for frame in frames:
            depth, silhouette = self._draw(world_from_camera, frame)
            drawn, real = self.evidence.outline(silhouette), self.evidence.outlines[frame]
            if len(drawn.pixels) and len(real.pixels):
                some_drawn, some_real = drawn.sample(), real.sample()
                ours = np.concatenate([some_drawn, drawn.nearest(real, some_real)])
                theirs = np.concatenate([real.nearest(drawn, some_drawn), some_real])
                pixels, normals = drawn.pixels[ours], drawn.normals[ours] + real.normals[theirs]
                offsets = pixels - real.pixels[theirs]
                rows.append(np.column_stack([pixels, depth[pixels[:, 1], pixels[:, 0]], normals, offsets]))
        if sum(map(len, rows)) < MIN_EDGES:
            return None
        pixels, depths, normals, offsets = np.split(np.concatenate(rows), [2, 3, 5], axis=1)
        # Edges that face apart get a short normal, and so little say.
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1.5)
        points = np.column_stack([(pixels - K[:2, 2]) / np.diag(K)[:2] * depths, depths])
        return Edges(points, normals, (offsets * normals).sum(axis=1), np.hypot(*offsets.T))

    def _draw(self, world_from_camera: Floats, frame: int) -> tuple[Array, Array]:
        depth, parts = self.figure.draw(self.poses[frame], self.evidence.camera, world_from_camera)
        return depth, (parts >= 0) & self.evidence.known

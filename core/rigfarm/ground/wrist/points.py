"""Still points of the world, from their sightings by cameras whose poses are given."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from rigfarm.ground.tracks import Tracks
from rigfarm.ground.wrist.eye import FIGURES, LENS, PLACE, POSE, Eye
from rigfarm.ground.wrist.search import FARTHEST, NEAREST
from rigfarm.model import Array, Floats

LEAST_PARALLAX = np.radians(1.0)
"""The spread of a point's lines of sight, below which its distance is a guess."""


@dataclass(frozen=True)
class Cloud:
    """Tracks, each with the point that fits it best."""

    tracks: Tracks
    eye: Eye
    world_from_camera: Floats
    """For each shot."""
    xyz: Floats
    parallax: Floats

    @classmethod
    def of(cls, tracks: Tracks, eye: Eye, world_from_camera: Floats) -> "Cloud":
        """Each point is nearest to its lines of sight, and then moved to suit its pixels."""
        poses = world_from_camera[tracks.frames]
        rays = np.einsum("nij,nj->ni", poses[:, :3, :3], eye.rays(tracks.pixels))
        across = np.eye(3) - rays[:, :, None] * rays[:, None] / (rays**2).sum(axis=1)[:, None, None]
        normal = _sums(tracks.ids, across) + 1e-9 * np.eye(3)
        parallax = np.sqrt(np.abs(np.linalg.eigvalsh(normal)[:, 0]) / tracks.lengths)
        xyz: Array = np.linalg.solve(normal, _sums(tracks.ids, across @ poses[:, :3, 3:]))[..., 0]
        for _ in range(2):
            cloud = cls(tracks, eye, world_from_camera, xyz, parallax)
            by_point = cloud.slopes()[1]
            pull = _sums(tracks.ids, np.einsum("nki,nk->ni", by_point, cloud.errors()))
            xyz = xyz - np.linalg.solve(cloud.information(by_point), pull[..., None])[..., 0]
        return cls(tracks, eye, world_from_camera, xyz, parallax)

    def seen(self) -> Floats:
        """The point of each sighting, in the camera's frame."""
        poses = self.world_from_camera[self.tracks.frames]
        return np.einsum("nji,nj->ni", poses[:, :3, :3], self.xyz[self.tracks.ids] - poses[:, :3, 3])

    def errors(self) -> Floats:
        """From each sighting to where its point is drawn, in pixels."""
        return self.eye.project(self.seen()) - self.tracks.pixels

    def slopes(self) -> tuple[Floats, Floats]:
        """How each error follows a change of the eye, and a shift of its point."""
        by_eye = self.eye.slopes(self.seen())
        return by_eye, -by_eye[..., PLACE] @ self.world_from_camera[self.tracks.frames, :3, :3].transpose(0, 2, 1)

    def information(self, by_point: Floats) -> Floats:
        """Each point's normal matrix."""
        return _sums(self.tracks.ids, by_point.transpose(0, 2, 1) @ by_point) + 1e-3 * np.eye(3)

    def misfits(self) -> Floats:
        """Each point's error in pixels, allowing for what its place absorbs."""
        return np.sqrt(np.bincount(self.tracks.ids, (self.errors() ** 2).sum(axis=1)) / (2 * self.tracks.lengths - 3))

    def real(self) -> Array:
        """Which points are before the camera, and seen from far enough apart to have a place."""
        depth = self.seen()[:, 2]
        impossible = np.bincount(self.tracks.ids, (depth < NEAREST) | (depth > FARTHEST))
        return (impossible == 0) & (self.parallax > LEAST_PARALLAX)

    def reduced(self, weights: Floats) -> tuple[Floats, Floats]:
        """The normal equations with the points eliminated: over six figures for each shot, and then the lens's."""
        root, tracks = np.sqrt(weights)[self.tracks.ids, None], self.tracks
        by_eye, by_point = (each * root[..., None] for each in self.slopes())
        whiten = np.linalg.inv(np.linalg.cholesky(self.information(by_point)))
        by_point = by_point @ whiten[tracks.ids].transpose(0, 2, 1)
        size = 6 * len(self.world_from_camera) + LENS.stop - LENS.start
        columns = np.tile(np.arange(FIGURES) + size - FIGURES, (len(root), 1))
        columns[:, POSE] = 6 * tracks.frames[:, None] + np.arange(6)
        cameras = _rows(by_eye, columns, size)
        points = _rows(by_point, 3 * tracks.ids[:, None] + np.arange(3), 3 * len(self.xyz))
        coupling, errors = cameras.T @ points, (self.errors() * root).ravel()
        normal = (cameras.T @ cameras - coupling @ coupling.T).toarray()
        return normal, cameras.T @ errors - coupling @ (points.T @ errors)


def _rows(slopes: Floats, columns: Array, size: int) -> sparse.csr_array:
    starts = np.arange(0, slopes.size + 1, slopes.shape[2])
    return sparse.csr_array((slopes.ravel(), np.repeat(columns, 2, axis=0).ravel(), starts), (2 * len(slopes), size))


def _sums(ids: Array, rows: Floats) -> Floats:
    return np.add.reduceat(rows, np.flatnonzero(np.diff(ids, prepend=-1)))

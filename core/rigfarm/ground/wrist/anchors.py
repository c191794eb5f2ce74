"""Tracks that do not drift, once the camera's poses and the plane that it looks at are roughly known.

Each point is sought as it looked when it was first seen, warped to the present view. That also finds faint texture
again after steps that are too long to follow, and loses what rides along: the gripper, its load and its shadow.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from rigfarm.ground.tracks import MARGIN, Tracks, corners_of, flow, texture_of
from rigfarm.ground.wrist.eye import Eye
from rigfarm.model import Array, Floats, invert

POINTS, EVERY, LIFE = 200, 4, 12
"""So many points are anchored at every fourth shot, and sought in the next twelve."""
MOST_ZOOM = 1.7
FLAT = 0.006
"""Metres within which a point counts as lying in a plane."""
LEAST_LIKENESS = 0.6
PATCH = np.dstack(np.meshgrid(*[np.arange(-7, 8, 2)] * 2)).reshape(-1, 2).astype(np.float32)


@dataclass
class _Anchor:
    """A picture, and those of its points that are still followed."""

    shot: int
    texture: Array
    ids: Array
    pixels: Array
    beside: Array
    """How far each was last found from where the plane would have it."""


def main_plane(points: Floats) -> Floats:
    """The plane that most points lie in: p is in it where `plane @ (*p, 1)` is 0."""
    a, b, c = points[np.random.default_rng(0).integers(len(points), size=(3, 200))]
    normals = np.cross(b - a, c - a)
    gaps = np.abs(normals @ points.T - (normals * a).sum(axis=1, keepdims=True))
    within = gaps < FLAT * np.linalg.norm(normals, axis=1, keepdims=True)
    flat = points[within[np.argmax(within.sum(axis=1))]] if within.any() else points
    normal = np.linalg.eigh(np.cov(flat.T))[1][:, 0]
    return np.append(normal, -normal @ flat.mean(axis=0))


@dataclass(frozen=True)
class Anchored:
    """A tracker."""

    eye: Eye
    world_from_camera: Floats
    plane: Floats

    def __call__(self, pictures: Iterable[Array], shots: Sequence[int]) -> Tracks:
        anchors: list[_Anchor] = []
        seen = []
        for index, (shot, picture) in enumerate(zip(shots, pictures, strict=True)):
            now = texture_of(picture)
            anchors = [anchor for anchor in anchors if shot - anchor.shot <= LIFE and len(anchor.ids)]
            for anchor in anchors:
                found = self._sought(anchor, now, shot)
                seen.append((anchor.ids, np.full(len(found), shot), found))
            if index % EVERY == 0:
                fresh = corners_of(now, np.zeros((0, 2)), POINTS)
                anchors.append(_Anchor(shot, now, index * POINTS + np.arange(len(fresh)), fresh, np.zeros_like(fresh)))
                seen.append((anchors[-1].ids, np.full(len(fresh), shot), fresh))
        ids, frames, pixels = (np.concatenate(column) for column in zip(*seen, strict=True))
        return Tracks.of(ids, frames, pixels.astype(float))

    def _sought(self, anchor: _Anchor, now: Array, shot: int) -> Array:
        """Where an anchor's points are. Those that are lost are taken from it."""
        warp = self._homography(anchor.shot, shot)
        mapped = np.column_stack([anchor.pixels, np.ones(len(anchor.pixels))]) @ warp.T
        depth = np.maximum(mapped[:, 2], 1e-6)
        found, area = (mapped[:, :2] / depth[:, None]).astype(np.float32), np.linalg.det(warp) / depth**3
        kept = ((found >= MARGIN) & (found < np.subtract(now.shape[::-1], MARGIN))).all(axis=1)
        kept &= (area < MOST_ZOOM**2) & (area > MOST_ZOOM**-2)
        if kept.any():
            warped, expected = cv2.warpPerspective(anchor.texture, warp, now.shape[::-1]), found[kept]
            found[kept], sure = flow(warped, now, expected, 1, anchor.beside[kept])
            anchor.beside[kept] = found[kept] - expected
            kept[kept] = sure & (_likeness(warped, expected, now, found[kept]) > LEAST_LIKENESS)
        anchor.ids, anchor.pixels, anchor.beside = anchor.ids[kept], anchor.pixels[kept], anchor.beside[kept]
        return found[kept]

    def _homography(self, first: int, second: int) -> Floats:
        world_from_first = self.world_from_camera[first]
        step, plane = invert(self.world_from_camera[second]) @ world_from_first, self.plane @ world_from_first
        K = np.eye(3)
        K[(0, 1), (0, 1)], K[:2, 2] = self.eye.focals, self.eye.lens[2:4]
        return K @ (step[:3, :3] - np.outer(step[:3, 3], plane[:3] / (plane[3] or 1e-9))) @ np.linalg.inv(K)


def _likeness(first: Array, here: Array, second: Array, there: Array) -> Floats:
    """The correlation of the patches about pixels of two pictures."""
    patches = []
    for texture, pixels in ((first, here), (second, there)):
        places = pixels[:, None] + PATCH
        patch = cv2.remap(texture, places[..., 0], places[..., 1], cv2.INTER_LINEAR).astype(float)
        patches.append((patch - patch.mean(axis=1, keepdims=True)) / (patch.std(axis=1, keepdims=True) + 1e-9))
    return (patches[0] * patches[1]).mean(axis=1)

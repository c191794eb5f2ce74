"""A few balls that fill a robot's silhouette from every side."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from rigfarm.model import Array, Camera, Floats, Link, apply, invert, look_at, triangulate
from rigfarm.optics import Shapes

SIDE = 96
DISTANCE = 6.0
"""From a link to the cameras that look at it, in radii of the link."""
CANDIDATES = 3000
DIRECTIONS = [np.divide(each, np.linalg.norm(each)) for each in product((-1, 0, 1), repeat=3) if each > (0, 0, 0)]


@dataclass(frozen=True)
class Balls:
    """Each is carried by one part."""

    parts: Array
    centres: Floats
    radii: Floats

    def placed(self, world_from_part: Floats) -> Floats:
        """The centres in the world, for poses of frames x parts x 4 x 4."""
        poses = world_from_part[:, self.parts]
        return np.einsum("fbij,bj->fbi", poses[..., :3, :3], self.centres) + poses[..., :3, 3]


def inner_balls(parts: Sequence[Link], shapes: Shapes, count: int) -> Balls:
    """Up to `count` balls: each next one is the thickest and the farthest from those on its link so far."""
    names = [part.name for part in parts]
    firsts = [names.index(name) for name in dict.fromkeys(names)]
    found = [_candidates(parts, shapes, names[first]) for first in firsts]
    owners = np.repeat(firsts, [len(radii) for _, radii in found])
    centres, radii = (np.concatenate(column) for column in zip(*found, strict=True))
    gaps = np.repeat([4 * each.max() for _, each in found], [len(each) for _, each in found])
    chosen: list[int] = []
    while len(chosen) < count and (worth := radii * gaps).max() > 0:
        chosen.append(best := int(worth.argmax()))
        same = owners == owners[best]
        gaps[same] = np.minimum(gaps[same], np.linalg.norm(centres[same] - centres[best], axis=1) - radii[best] / 2)
    return Balls(owners[chosen], centres[chosen], radii[chosen])


def _candidates(parts: Sequence[Link], shapes: Shapes, link: str) -> tuple[Floats, Floats]:
    """Points about a link, and the ball that fits at each. Silhouettes need no mesh to be closed."""
    visuals = [visual for part in parts if part.name == link for visual in part.visuals]
    vertices = np.concatenate([apply(each.pose.matrix, triangulate(each.geometry).vertices) for each in visuals])
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    middle, reach = (low + high) / 2, max(float(np.linalg.norm(high - low)) / 2, 0.002)
    focal, centre = 0.47 * SIDE * DISTANCE, (SIDE - 1) / 2
    camera = Camera(
        width=SIDE, height=SIDE, K=((focal, 0, centre), (0, focal, centre), (0, 0, 1)), parent_from_camera=np.eye(4)
    )
    points, radii = np.random.default_rng(0).uniform(low, high, (CANDIDATES, 3)), np.full(CANDIDATES, np.inf)
    poses = np.tile(np.eye(4), (len(parts), 1, 1))
    for direction in DIRECTIONS:
        link_from_camera = look_at(middle + DISTANCE * reach * direction, middle, (0.3, 0.5, 0.8))
        poses[[part.name != link for part in parts], :3, 3] = 1e4 * direction
        drawn = shapes.draw(poses, camera, link_from_camera)[1] >= 0
        inset = cv2.distanceTransform(drawn.astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        seen = apply(invert(link_from_camera), points)
        x, y = np.rint(focal * seen[:, :2] / seen[:, 2:] + centre).astype(int).clip(0, SIDE - 1).T
        radii = np.minimum(radii, inset[y, x] * seen[:, 2] / focal)
    return points, radii

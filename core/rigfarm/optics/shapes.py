"""Masks and depth of links, as a pinhole camera sees them."""

from collections.abc import Container, Sequence
from functools import lru_cache

import numpy as np

from rigfarm.model import Array, Camera, Floats, Link, Mesh, Visual, transform, triangulate
from rigfarm.optics.detail import levels_of
from rigfarm.optics.layout import DRAWN, Packets, Tiles, aligned, make_tiles, pinhole
from rigfarm.optics.morphs import Morph

PIXEL_ERROR = 0.6
"""Pixels by which the level of detail that is chosen for a view may differ from the shape."""


class Shapes:
    """The links' visuals, packed once to be drawn many times. One thread at a time may draw them.

    `detail` is the tolerated error in metres. Given several, in rising order, each part is drawn at the coarsest that
    stays within `PIXEL_ERROR` in that view, or else at the finest. The `exact` links are never simplified.
    The `morphs` are the last parts, and are not seen until `reshape` has given them a step's triangles.
    """

    def __init__(
        self,
        links: Sequence[Link],
        detail: float | Sequence[float] | None = None,
        exact: Container[int] = (),
        morphs: Sequence[Morph] = (),
    ) -> None:
        errors = tuple(float(error) for error in np.atleast_1d(detail or 0.0))
        owners = [index for index, link in enumerate(links) for visual in link.visuals if _has_faces(visual)]
        self.visuals = [visual for link in links for visual in link.visuals if _has_faces(visual)]
        """One for each part."""
        levels = [_levels(each, errors, link in exact) for each, link in zip(self.visuals, owners, strict=True)]
        self.meshes = list(dict.fromkeys(mesh for each in levels for mesh in each))
        """In the order of the packets. Each is padded to a multiple of 16 triangles. Room for each morph follows."""
        self.packets = _pack(self.meshes, levels, self.visuals, owners, errors, morphs)
        self._morph_parts = {morph: len(owners) + index for index, morph in enumerate(morphs)}
        self.visuals += [morph.visual for morph in morphs]
        self._link_count = len(links)
        self._everything = np.full(len(self.visuals), DRAWN, np.uint8)
        self._tiles: Tiles | None = None

    def reshape(self, morph: Morph, mesh: Mesh) -> int:
        """Give a morph other triangles. The result is the place of the first among all triangles."""
        if len(mesh.faces) > len(morph.pattern.faces):
            raise ValueError(f"expected at most the pattern's {len(morph.pattern.faces)} faces, not {len(mesh.faces)}")
        spans, corners = self.packets.spans[self._morph_parts[morph]], _packets(mesh, morph.bounds.mean(axis=0))
        start = int(spans[0, 0])
        self.packets.corners[start : start + len(corners)], spans[:, 1] = corners, start + len(corners)
        return 16 * start

    def draw(self, world_from_link: Floats, camera: Camera, world_from_camera: Floats) -> tuple[Array, Array]:
        """Depth along z (float32, inf where empty) and link index (int16, -1 where empty), without distortion.

        Triangles are seen from outside only, and nothing within 5 mm of the camera is drawn.
        """
        from rigfarm.optics.scan import untile

        width, height = camera.width, camera.height
        if self._tiles is None or self._tiles[:2] != (width, height):
            self._tiles = make_tiles(width, height)
        focal = max(camera.K[0][0], camera.K[1][1])
        self.rasterize(self._tiles, world_from_link, pinhole(camera, np.asarray(world_from_camera)), 1 / focal)
        padded = (height + -height % 4, width + -width % 4)
        depth, links = np.empty(padded, np.float32), np.empty(padded, np.int32)
        untile(self._tiles, depth, links)
        return np.ascontiguousarray(depth[:height, :width]), links[:height, :width].astype(np.int16)

    def rasterize(
        self, tiles: Tiles, world_from_link: Floats, projection: Floats, pixel_size: float, roles: Array | None = None
    ) -> int:
        """Fill tiles for a renderer to shade, and count their records. `pixel_size` is in metres, where w is 1."""
        from rigfarm.optics.scan import rasterize

        poses = np.ascontiguousarray(world_from_link, dtype=np.float64)
        roles = self._everything if roles is None else roles
        if poses.shape != (self._link_count, 4, 4) or roles.shape != self._everything.shape:
            raise ValueError(f"expected {self._link_count} x 4 x 4 poses and a role a part, got poses of {poses.shape}")
        return rasterize(self.packets, roles, poses, projection, PIXEL_ERROR * pixel_size, tiles)

    def release(self, tiles: Tiles, world_from_link: Floats, projection: Floats, parts: Array) -> None:
        """Stop keeping the tiles that the parts of these indices may reach."""
        from rigfarm.optics.scan import release

        release(self.packets, parts, world_from_link, projection, tiles)

    def disturbed(self, tiles: Tiles, world_from_link: Floats, projection: Floats, margin: float) -> Array:
        """For each part, whether a tile that is not kept lies within a margin of it, in pixels."""
        from rigfarm.optics.scan import find_disturbed

        found = np.empty(len(self.visuals), np.bool_)
        find_disturbed(self.packets, world_from_link, projection, tiles, margin, found)
        return found


def _has_faces(visual: Visual) -> bool:
    return len(triangulate(visual.geometry).faces) > 0


def _levels(visual: Visual, errors: tuple[float, ...], exact: bool) -> Sequence[Mesh]:
    mesh = triangulate(visual.geometry)
    # Simplifying would tear a texture.
    textured = mesh.uv is not None and visual.material.texture is not None
    return [mesh] * len(errors) if textured or exact else levels_of(mesh, errors)


@lru_cache(maxsize=2048)
def _box(mesh: Mesh) -> tuple[Floats, Floats]:
    axes = mesh.vertices.T.astype(float, order="C")
    low, high = axes.min(axis=1), axes.max(axis=1)
    return (low + high) / 2, (high - low) / 2


@lru_cache(maxsize=1024)
def _corners(mesh: Mesh) -> Array:
    """A simplified mesh has the original's vertices, and so the same middle."""
    return _packets(mesh, _box(mesh)[0])


def _packets(mesh: Mesh, middle: Floats) -> Array:
    faces = np.pad(mesh.faces, ((0, -len(mesh.faces) % 16), (0, 0)))
    corners = (mesh.vertices.take(faces, axis=0) - middle).astype(np.float32)
    # Rounding could give the padding an area; what is not a number is never drawn.
    corners[len(mesh.faces) :] = np.nan
    return corners.reshape(-1, 16, 3, 3).transpose(0, 2, 3, 1).copy()


def _pack(
    meshes: list[Mesh],
    levels: list[Sequence[Mesh]],
    visuals: list[Visual],
    owners: list[int],
    errors: Sequence[float],
    morphs: Sequence[Morph],
) -> Packets:
    boxes = [_box(triangulate(visual.geometry)) for visual in visuals]
    starts = np.cumsum([0] + [-(-len(mesh.faces) // 16) for mesh in (*meshes, *(each.pattern for each in morphs))])
    spans = {mesh: starts[index : index + 2] for index, mesh in enumerate(meshes)}
    corners = aligned((starts[-1], 3, 3, 16))
    for mesh, (start, stop) in spans.items():
        corners[start:stop] = _corners(mesh)
    poses = [visual.pose.matrix @ transform(centre) for visual, (centre, _) in zip(visuals, boxes, strict=True)]
    poses += [transform(morph.bounds.mean(axis=0)) for morph in morphs]
    halves = [half for _, half in boxes] + [np.ptp(morph.bounds, axis=0) / 2 for morph in morphs]
    filled = [[spans[mesh] for mesh in each] for each in levels]
    empty = [[np.array([start, start])] * len(errors) for start in starts[len(meshes) : -1]]
    return Packets(
        corners=corners,
        spans=np.array(filled + empty, np.int64).reshape(-1, len(errors), 2),
        errors=np.array(errors, np.float64),
        links=np.array(owners + [morph.link for morph in morphs], np.int64),
        link_from_part=np.array(poses, np.float64).reshape(-1, 4, 4),
        half_sizes=np.array(halves, np.float64).reshape(-1, 3),
    )

"""One camera of an episode: it draws a step, and then is that step's `Picture`."""

from collections.abc import Iterator
from functools import cached_property

import cv2
import numpy as np

from rigfarm.model import Array, Camera, Floats
from rigfarm.optics import (
    DETAIL,
    SOFTNESS,
    Grade,
    Lens,
    Retouch,
    Shapes,
    aligned,
    backdrop,
    pinhole,
    rigid_links,
    to_yuv,
)
from rigfarm_renderers.raster.inputs import SAMPLES, Eye, Lamps, floats
from rigfarm_renderers.raster.lighting import graded, make_lamps, make_top
from rigfarm_renderers.raster.resolve import ONLY_PHOTOGRAPH, add_photograph, fill_bare, resolve
from rigfarm_renderers.raster.scenery import FRAME, ROOM, TOP
from rigfarm_renderers.raster.shadows import Shadows
from rigfarm_renderers.raster.smooth import shade_smooth
from rigfarm_renderers.raster.stage import FIRST_LINK, Stage, changes
from rigfarm_renderers.raster.tabletop import SHADE, release_reshaded, survey
from rigfarm_renderers.raster.textures import packed

VIGNETTE = 0.1
"""The share of sRGB that is lost in the corners. A photograph has its own."""
COARSENESS, COARSENESS_IN_PHOTOGRAPH = 1.65, 0.8
"""How many times a mask's error the meshes for colour may have: a pixel at their worst point, or half of one."""
NO_LAYER = np.zeros((0, 0, 16), np.int32)


class View:
    """A fixed camera draws the table and the room once, as a still layer, and then only shadows it.

    A camera that has not moved keeps the tiles of its last picture in which nothing has changed.
    """

    def __init__(self, stage: Stage, shadows: Shadows, name: str) -> None:
        appearance = stage.appearance
        self._stage, self._shadows, self._camera = stage, shadows, appearance.cameras[name]
        self._lens = Lens(self._camera)
        self._pinhole = self._lens.pinhole
        self._focal = max(self._pinhole.K[0][0], self._pinhole.K[1][1])
        self._path = stage.table_from_camera(self._camera)
        self._projections = pinhole(self._pinhole, self._path)
        self._resting = ~changes(self._path)
        self._tiles = stage.tiles(self._pinhole.width, self._pinhole.height)
        rows, columns = self._tiles.touched.shape
        self._canvas = aligned((4 * rows, 4 * columns), np.int32)
        self._pixels = self._canvas
        grade = appearance.grades.get(name, Grade())
        self._lamps, self._top = make_lamps(stage, shadows, grade), make_top(stage, self._tiles, grade)
        self._materials, self._retouch = stage.materials, Retouch(stage.rollout, appearance, name)
        if name in appearance.grades:
            backwards = -self._path[0, :3, 2]
            self._materials = graded(stage, self._lamps, grade, backwards)
        table = stage.rollout.model.rig.table
        self._photograph = _padded(packed(backdrop(table, appearance, name))) if name in appearance.plates else None
        self._pixel_size = (COARSENESS if self._photograph is None else COARSENESS_IN_PHOTOGRAPH) / self._focal
        centre = np.array([self._pinhole.width - 1, self._pinhole.height - 1]) / 2
        vignette = floats(centre, 0 if name in appearance.plates or appearance.top else VIGNETTE / (centre @ centre))
        self._eyes = [Eye(*each, np.float32(self._focal), vignette) for each in _eyes(self._pinhole, self._path)]
        self._still = self._still_layer() if self._camera.fixed else NO_LAYER
        self._roles = stage.roles(FRAME if self._camera.fixed else ROOM, model=True)
        self._step = 0
        self._geometry: tuple[Array, Array] | None = None

    def _still_layer(self) -> Array:
        rows, columns = self._tiles.touched.shape
        if self._photograph is not None:
            return np.full((rows, columns, 16), ONLY_PHOTOGRAPH, np.int32)
        unshadowed = self._lamps._replace(blockers=np.zeros((2, 2), np.int32), shade=np.full((2, 2), 0xFFFF, np.uint16))
        roles = self._stage.roles(ROOM, model=False)
        # It is drawn only once, so it can be the mean of several drawings, each moved by part of a pixel.
        total = np.zeros((4 * rows, 4 * columns, 4), np.uint16)
        for shift in SAMPLES:
            K = np.add(self._pinhole.K, np.outer((*shift, 0), (0, 0, 1)))
            moved = self._pinhole.model_copy(update={"K": K})
            eye = Eye(*next(_eyes(moved, self._path[:1])), *self._eyes[0][3:])
            self._paint(0, eye, pinhole(moved, self._path[0]), roles, unshadowed, NO_LAYER)
            total += self._canvas.view(np.uint8).reshape(total.shape)
        words = ((total + len(SAMPLES) // 2) // len(SAMPLES)).astype(np.uint8).view(np.int32)
        return words.reshape(rows, 4, columns, 4).transpose(0, 2, 1, 3).reshape(rows, columns, 16).copy()

    def _paint(self, step: int, eye: Eye, projection: Floats, roles: Array, lamps: Lamps, still: Array) -> None:
        stage, tiles = self._stage, self._tiles
        shades = self._top.survey[SHADE].copy() if self._resting[step] else None
        survey(tiles, eye, lamps, self._top, len(still) > 0 or shades is not None)
        if shades is None:
            tiles.kept[:] = 0
        else:
            self._keep_unchanged(step, shades)
        records = stage.shapes.rasterize(tiles, stage.poses[step], projection, self._pixel_size, roles)
        fill_bare(tiles, eye, lamps, self._top, still, self._canvas)
        # Records are in the order of their parts, and the scenery's parts come first, in that of their links.
        parts = np.searchsorted(stage.owners, FRAME if len(still) else TOP, side="right")
        backs = int(np.searchsorted(tiles.sources[:records, 0], np.int32(parts)))
        surfaces = stage.surfaces(step, self._materials, records)
        if not self._camera.fixed:
            # Only a carried camera comes close enough for the search to pay.
            shade_smooth(tiles, surfaces, eye, lamps, backs, self._canvas)
        resolve(tiles, surfaces, eye, lamps, self._top, still, backs, self._canvas)

    def _keep_unchanged(self, step: int, shades_before: Array) -> None:
        stage, tiles = self._stage, self._tiles
        changed = (stage.moved[step] | self._shadows.relit) & (stage.owners >= FIRST_LINK)
        stage.keep_undisturbed(tiles, step, self._projections[step], changed)
        release_reshaded(tiles.kept, self._top.survey[SHADE], shades_before)
        if not self._camera.fixed:
            # Shadows fall on the room too.
            tiles.kept[:] &= tiles.hidden

    def draw(self, step: int) -> None:
        """Draw a step whose shadows have been cast. Steps come in order, from the first."""
        self._step, self._geometry = step, None
        self._paint(step, self._eyes[step], self._projections[step], self._roles, self._lamps, self._still)
        self._pixels = self._lens.bend(self._canvas.view(np.uint8).reshape(*self._canvas.shape, 4), smooth=True)
        if self._photograph is not None:
            words = _padded(cv2.GaussianBlur(self._pixels, (3, 3), SOFTNESS).view(np.int32)[..., 0])
            add_photograph(words, self._photograph)
            self._pixels = words.view(np.uint8)[: self._pixels.size].reshape(self._pixels.shape)
        else:
            self._pixels = self._retouch.apply(self._pixels, step, self.mask)

    def rgb(self) -> Array:
        return self._pixels[..., :3]

    def yuv(self) -> Array:
        return to_yuv(self._pixels)

    def depth(self) -> Array:
        return self._depth_and_mask()[0]

    def mask(self) -> Array:
        return self._depth_and_mask()[1]

    @cached_property
    def _model(self) -> Shapes:
        return Shapes(rigid_links(self._stage.rollout.model), DETAIL, morphs=self._stage.morphs)

    def _depth_and_mask(self) -> tuple[Array, Array]:
        """Drawn when asked for, since colour has no sample at a pixel's centre."""
        if self._geometry is None:
            for morph in self._stage.morphs:
                self._model.reshape(morph, morph.at(self._step))
            poses = self._stage.poses[self._step, FIRST_LINK:]
            depth, mask = self._model.draw(poses, self._pinhole, self._path[self._step])
            self._geometry = self._lens.bend(depth, smooth=False), self._lens.bend(mask, smooth=False)
        return self._geometry


def _eyes(camera: Camera, path: Floats) -> Iterator[tuple[Array, Array, Array]]:
    """`Eye.position`, `Eye.rays` and `Eye.table` at each step."""
    positions, rays = path[:, :3, 3], path[:, :3, :3] @ np.linalg.inv(camera.K)
    above = positions[:, 2] > 1e-4
    nearness = -rays[:, 2:] / np.where(above, positions[:, 2], 1)[:, None, None]
    tables = np.concatenate([rays[:, :2] + positions[:, :2, None] * nearness, nearness], axis=1)
    # From below, every pixel misses the table.
    tables[~above] = ((0, 0, 1), (0, 0, 1), (0, 0, 0))
    return zip(positions.astype(np.float32), rays.astype(np.float32), tables.astype(np.float32), strict=True)


def _padded(words: Array) -> Array:
    flat = words.ravel()
    return np.pad(flat, (0, -len(flat) % 16)) if len(flat) % 16 else flat

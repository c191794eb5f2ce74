"""One episode, ready to draw: its triangles, materials and poses, all in the table's frame."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from rigfarm.model import WORLD, Array, Camera, Floats, Link, Rollout, Visual, invert, matrices, triangulate
from rigfarm.optics import (
    DETAIL,
    DRAWN,
    SCENERY,
    SKIPPED,
    Appearance,
    Light,
    Shapes,
    Tiles,
    make_tiles,
    morphs_of,
    rigid_links,
    to_linear,
)
from rigfarm_renderers.raster import inputs
from rigfarm_renderers.raster.corners import cached_corner_table, corner_table
from rigfarm_renderers.raster.inputs import SAMPLES, VARNISH, WHITE, Surfaces
from rigfarm_renderers.raster.scenery import ROOM, build_scenery
from rigfarm_renderers.raster.textures import atlas, stored_size, top_texture

FEW_FACES = 3000
FIRST_LINK = ROOM + 1
"""Where the model's links start."""
STRAY = 1.5
"""Metres beyond the table up to which things cast shadows."""
AT_REST = np.tile((5e-5, 5e-5, 5e-5, 2e-5), (4, 1))
"""A link is drawn where it last was until its matrix has changed by this: radians and metres that no pixel shows."""


class Stage:
    """The scenery's links, then the model's."""

    def __init__(self, rollout: Rollout, appearance: Appearance) -> None:
        model = rollout.model
        self.rollout, self.appearance = rollout, appearance
        self.table_index = len(model.rig.links)
        self.half_size = np.multiply(model.rig.table.size, 0.5)
        self._table_from_world = invert(model.rig.table.link().pose.matrix)
        scenery, openness = build_scenery(model.rig.table, appearance)
        links = [link.but(visuals=()) if k == self.table_index else link for k, link in enumerate(rigid_links(model))]
        self.morphs = morphs_of(rollout)
        self._morphs = [replace(morph, link=FIRST_LINK + morph.link) for morph in self.morphs]
        # Cameras come close to objects, whose own normals are better than those of a simplified mesh.
        exact = [FIRST_LINK + k for k, link in enumerate(links) if k > self.table_index and _faces(link) <= FEW_FACES]
        self.shapes = Shapes([*scenery, *links], DETAIL, exact={*range(FIRST_LINK), *exact}, morphs=self._morphs)
        self.owners = self.shapes.packets.links
        """The link of each part."""
        self.casters = np.where(self.owners >= FIRST_LINK, DRAWN, SKIPPED).astype(np.uint8)
        self.take_poses(rollout)
        hollow = {triangulate(each.geometry) for item in model.objects for link in item.links for each in link.visuals}
        self._corners = np.concatenate(
            [
                corner_table(mesh, openness[mesh]) if mesh in openness else cached_corner_table(mesh, mesh in hollow)
                for mesh in self.shapes.meshes
            ]
            + [corner_table(morph.pattern) for morph in self.morphs]
        )
        visuals = self.shapes.visuals
        self.materials = np.array([_material(visual) for visual in visuals], np.float32)
        for part, morph in enumerate(self._morphs, -len(self._morphs)):
            self.moved[:, part] |= morph.changes
            if morph.glows:
                self.materials[part, inputs.DIFFUSE : inputs.DIFFUSE + 3] = 0
                self.materials[part, inputs.GLOW : inputs.GLOW + 3] = to_linear(morph.material.color)
        self._textures, self._texels = atlas([each.material.texture if _textured(each) else None for each in visuals])
        if appearance.surroundings:
            self.materials[self.owners == ROOM, inputs.DIFFUSE : inputs.DIFFUSE + 3] = 1
            self.materials[self.owners == ROOM, inputs.MIRROR : inputs.MIRROR + 3] = 0
        self.top = top_texture(model.rig.table, appearance)
        self.level_light = appearance.lighting.level
        spans = self.shapes.packets.spans
        self._records = 16 * int((spans[..., 1] - spans[..., 0]).max(axis=1).sum())
        self._records += sum(len(morph.pattern.faces) for morph in self.morphs)
        self._planes, self._ready = np.empty((self._records, 7, 3), np.float32), np.zeros(self._records, np.uint8)
        self._rotations = np.zeros((len(visuals), 3, 3), np.float32)
        self._tiles: dict[tuple[int, int], Tiles] = {}

    def take_poses(self, rollout: Rollout) -> None:
        """Move as in a rollout of the same model. Morphs stay those of the first."""
        self.rollout, self._turned = rollout, -1
        self.poses = self._poses()
        self.moved = changes(self.poses)[:, self.owners]
        """Steps x parts: whether it has moved or changed shape since the step before."""

    def _poses(self) -> Floats:
        moving = self._table_from_world @ matrices(self.rollout.trace.link_poses[: self.rollout.steps])
        for before, now in pairwise(moving):
            resting = (np.abs(now - before) < AT_REST).all(axis=(1, 2))
            now[resting] = before[resting]
        return np.concatenate([np.tile(np.eye(4), (len(moving), FIRST_LINK, 1, 1)), moving], axis=1)

    def reshape(self, step: int) -> None:
        """Give the morphs a step's shapes. Steps come in order, from the first."""
        for morph in self._morphs:
            if morph.changes[step]:
                mesh = morph.at(step)
                start, table = self.shapes.reshape(morph, mesh), corner_table(mesh)
                self._corners[start : start + len(table)] = table

    def direction(self, light: Light) -> Floats:
        """The way to a lamp."""
        return self._table_from_world[:3, :3] @ light.direction

    def table_from_camera(self, camera: Camera) -> Floats:
        """Where a camera is at each step."""
        if camera.parent == WORLD:
            return np.tile(self._table_from_world @ camera.parent_from_camera, (len(self.poses), 1, 1))
        return self.poses[:, FIRST_LINK + self.rollout.link_index[camera.parent]] @ camera.parent_from_camera

    def footprint(self, slope: Floats) -> tuple[Floats, Floats]:
        """Bounds on the table's plane of every shadow of the episode, for light that moves `slope` as it rises."""
        packets, cast = self.shapes.packets, self.casters != SKIPPED
        if not cast.any():
            return np.zeros(2), np.zeros(2)
        shadow_from_part = np.column_stack([np.eye(2), -slope, (0, 0)]) @ self.poses[:, self.owners[cast]]
        shadow_from_part = shadow_from_part @ packets.link_from_part[cast]
        centres = shadow_from_part[..., 3]
        reach = (np.abs(shadow_from_part[..., :3]) * packets.half_sizes[cast, None]).sum(axis=-1)
        limit = self.half_size + STRAY
        low, high = np.clip([(centres - reach).min(axis=(0, 1)), (centres + reach).max(axis=(0, 1))], -limit, limit)
        return low, high

    def roles(self, last_scenery: int, model: bool) -> Array:
        """Roles that draw the scenery's links up to one of them, and the model or not."""
        roles = np.where(self.owners <= last_scenery, SCENERY, self.casters if model else SKIPPED)
        return roles.astype(np.uint8)

    def tiles(self, width: int, height: int) -> Tiles:
        """Working space, which cameras of one size share so that it stays in the processor's cache."""
        if (width, height) not in self._tiles:
            self._tiles[width, height] = make_tiles(width, height, SAMPLES, self._records)
        return self._tiles[width, height]

    def keep_undisturbed(self, tiles: Tiles, step: int, projection: Floats, changed: Array) -> None:
        """Keep the tiles that the changed parts reach neither at this step nor at the one before."""
        tiles.kept[:], parts = 1, np.flatnonzero(changed)
        for poses in self.poses[step - 1 : step + 1]:
            self.shapes.release(tiles, poses, projection, parts)

    def surfaces(self, step: int, materials: Array, records: int) -> Surfaces:
        """What the kernels read, for a drawing that has just left so many records."""
        self._ready[:records] = 0
        if step != self._turned:
            turns = self.poses[step, self.owners, :3, :3] @ self.shapes.packets.link_from_part[:, :3, :3]
            self._turned, self._rotations[:] = step, turns
        rest = self._textures, self._texels, self._rotations, self._planes, self._ready
        return Surfaces(self._corners, materials, *rest)


def changes(poses: Floats) -> Array:
    """Whether each matrix differs from the one a step before. The first step's do."""
    return np.asarray(np.diff(poses, axis=0, prepend=np.nan).any(axis=(-2, -1)))


def _faces(link: Link) -> int:
    return sum(len(triangulate(visual.geometry).faces) for visual in link.visuals)


def _textured(visual: Visual) -> bool:
    return visual.material.texture is not None and triangulate(visual.geometry).uv is not None


def _material(visual: Visual) -> Floats:
    material, row = visual.material, np.zeros(inputs.MATERIAL_SIZE)
    # Metal is drawn partly matt, since there is no detailed room for it to mirror.
    color, metallic = to_linear(material.color), 0.7 * min(max(material.metallic, 0), 1)
    row[inputs.DIFFUSE : inputs.DIFFUSE + 3] = color * (1 - metallic) * WHITE
    row[inputs.MIRROR : inputs.MIRROR + 3] = color * metallic + VARNISH * (1 - metallic)
    row[inputs.ROUGHNESS] = min(max(material.roughness, 0.1), 0.98)
    row[inputs.DENSITY] = _density(visual) if _textured(visual) else 0
    return row


def _density(visual: Visual) -> float:
    """Texels a metre, along the way in which they are densest."""
    mesh, texture = triangulate(visual.geometry), visual.material.texture
    assert mesh.uv is not None and texture is not None
    ends = mesh.faces, np.roll(mesh.faces, 1, axis=1)
    texels = np.linalg.norm((mesh.uv[ends[0]] - mesh.uv[ends[1]]) * stored_size(texture), axis=-1)
    metres = np.linalg.norm(mesh.vertices[ends[0]] - mesh.vertices[ends[1]], axis=-1) + 1e-9
    return max(float(np.quantile(texels / metres, 0.85, weights=metres, method="inverted_cdf")), 1e-3)

"""One episode as loose triangles on moving links, which is all that an engine needs to be told."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

import numpy as np

from rigfarm.model import Array, Floats, Material, Mesh, Rollout, Visual, matrices, triangulate, vertices_of
from rigfarm.optics import Appearance, Grade, Morph, Scenery, levels_of, morphs_of, rigid_links, to_linear
from rigfarm_renderers.raster.corners import corner_normals
from rigfarm_renderers.raster.inputs import SHEEN, VARNISH, WHITE

POINT, NORMAL, UV = slice(0, 3), slice(3, 6), slice(6, 8)
"""The last axis of an array of triangles, which is faces x 3 corners x 8."""
FEW_FACES = 3000
"""A mesh with no more is never simplified, since its own normals are better than any that are worked out."""
NUDGE = 1e-5
"""Metres by which shapes are moved apart. Where two faces lie in one plane, each would shadow the other."""

Role = Literal["model", "table", "room"]


@dataclass(frozen=True, kw_only=True, eq=False)
class Prop:
    """Triangles of one material, in the frame of one link. The room moves with the table's link."""

    role: Role
    link: int
    material: Material
    triangles: Array
    """Those of a morph are its pattern's, and no step has more."""
    morph: Morph | None = None
    glows: bool = False
    """Whether it gives off its paint, and takes no light: a display, or a photograph of the surroundings."""

    @property
    def label(self) -> int:
        """What masks show of it."""
        return -1 if self.role == "room" else self.link


class Props:
    """The model, then the table, then its legs and the room, unless `room` is false.

    `detail` is the metres by which a large mesh may be simplified.
    """

    def __init__(self, rollout: Rollout, appearance: Appearance, detail: float, room: bool = True) -> None:
        self.appearance, self.table = appearance, rollout.model.rig.table
        self.table_link = len(rollout.model.rig.links)
        self.take_poses(rollout)
        self.all = [*self._model(rollout, detail), *self._scenery(room)]

    def take_poses(self, rollout: Rollout) -> None:
        """Move as in a rollout of the same model. Morphs stay those of the first."""
        self.rollout = rollout
        self.world_from_link = matrices(rollout.trace.link_poses[: rollout.steps])
        """Steps x links x 4 x 4."""

    def _model(self, rollout: Rollout, detail: float) -> Iterator[Prop]:
        for index, link in enumerate(rigid_links(rollout.model)):
            if index != self.table_link:
                yield from _merged("model", index, link.visuals, detail)
        for morph in morphs_of(rollout):
            material = morph.material if morph.pattern.uv is not None else morph.material.but(texture=None)
            triangles = triangles_of(morph.pattern)
            yield Prop(
                role="model", link=morph.link, material=material, triangles=triangles, morph=morph, glows=morph.glows
            )

    def _scenery(self, room: bool) -> Iterator[Prop]:
        scenery = Scenery(self.table, self.appearance)
        underside = vertices_of(self.table.link().visuals)[:, 2].min() - 1e-4
        slab = [each for each in scenery.frame if vertices_of([each])[:, 2].min() > underside]
        legs = [each for each in scenery.frame if each not in slab]
        yield from _merged("table", self.table_link, [scenery.top, *slab], 0)
        yield from _merged("room", self.table_link, legs, 0)
        for prop in _merged("room", self.table_link, scenery.room if room else (), 0):
            yield replace(prop, glows=self.appearance.surroundings is not None)

    def reshaped(self, step: int) -> dict[int, Array]:
        """The triangles of the props, by index, whose shape is not what it was a step before."""
        morphs = {index: prop.morph for index, prop in enumerate(self.all) if prop.morph}
        return {index: triangles_of(morph.at(step)) for index, morph in morphs.items() if morph.changes[step]}

    def world_from_camera(self, name: str, step: int) -> Floats:
        """Where a camera is, in OpenCV's axes."""
        camera = self.appearance.cameras[name]
        carrier = np.eye(4) if camera.fixed else self.world_from_link[step, self.rollout.link_index[camera.parent]]
        return carrier @ camera.parent_from_camera

    def paints(self, camera: str, seen_light: float) -> Floats:
        """Props x 4 under a camera's grade: linear RGB that multiplies the texture, and the share of gloss left.

        `seen_light` is the engine's mean light on the sides of a robot that the camera sees.
        """
        grade = self.appearance.grades.get(camera)
        return np.array([self._paint(prop, grade, max(seen_light, 1e-3)) for prop in self.all])

    def _paint(self, prop: Prop, grade: Grade | None, light: float) -> Floats:
        color, lighting = to_linear(prop.material.color), self.appearance.lighting
        if prop.role != "model":
            shine = lighting.tint * lighting.level if prop.glows else 1
            return np.append(color * shine * (grade.scenery if grade else 1), 1)
        if prop.glows or grade is None:
            return np.append(color * (1 if prop.glows else WHITE), 1)
        # A recording's black level includes the sheen of its black parts.
        sheen = SHEEN * VARNISH * light
        gloss = float(np.clip((min(grade.black) + 0.003) / sheen, 0, 1))
        return np.append((color * grade.gain + np.maximum(np.subtract(grade.black, gloss * sheen), 0)) / light, gloss)

    def reach(self) -> tuple[Floats, float]:
        """The centre and the radius of a ball that holds the model at every step."""
        boxes = [
            (prop.link, prop.morph.bounds if prop.morph else prop.triangles[..., POINT].reshape(-1, 3))
            for prop in self.all
            if prop.role == "model"
        ]
        if not boxes:
            return self.world_from_link[0, self.table_link, :3, 3], 1.0
        middles = np.array([(*(points.min(axis=0) + points.max(axis=0)) / 2, 1) for _, points in boxes])
        radii = np.array([np.linalg.norm(np.ptp(points, axis=0)) / 2 for _, points in boxes])
        paths = (self.world_from_link[:, [link for link, _ in boxes]] @ middles[..., None])[..., :3, 0]
        centre = (paths.min(axis=(0, 1)) + paths.max(axis=(0, 1))) / 2
        return centre, float((np.linalg.norm(paths - centre, axis=-1) + radii).max())


def triangles_of(mesh: Mesh) -> Array:
    """Faces x 3 corners x 8, float32. Texture places run down the rows."""
    triangles = np.zeros((len(mesh.faces), 3, 8), np.float32)
    if len(triangles):
        triangles[..., POINT], triangles[..., NORMAL] = mesh.vertices[mesh.faces], corner_normals(mesh)
        triangles[..., UV] = 0 if mesh.uv is None else mesh.uv[mesh.faces]
    return triangles


@lru_cache(maxsize=256)
def _simplified(mesh: Mesh, detail: float) -> Array:
    return triangles_of(levels_of(mesh, (detail,))[0] if len(mesh.faces) > FEW_FACES else mesh)


def _merged(role: Role, link: int, visuals: Iterable[Visual], detail: float) -> Iterator[Prop]:
    """One prop for each material, since engines pay for each thing that they draw."""
    groups = defaultdict(list)
    nudges = np.random.default_rng(link)
    for visual in visuals:
        mesh = triangulate(visual.geometry)
        if not len(mesh.faces):
            continue
        material = visual.material if mesh.uv is not None else visual.material.but(texture=None)
        # Simplifying would tear a texture.
        triangles = _simplified(mesh, 0.0 if material.texture else detail).copy()
        turn, shift = visual.pose.matrix[:3, :3], visual.pose.matrix[:3, 3]
        nudge = 0 if role == "table" else nudges.uniform(-NUDGE, NUDGE, 3)
        triangles[..., POINT] = triangles[..., POINT] @ turn.T + shift + nudge
        triangles[..., NORMAL] = triangles[..., NORMAL] @ turn.T
        groups[material].append(triangles)
    for material, parts in groups.items():
        yield Prop(role=role, link=link, material=material, triangles=np.concatenate(parts))

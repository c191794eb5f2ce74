"""One episode in MuJoCo's renderer. Its scene is written directly, with no kinematics."""

import sys
from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np

from rigfarm.model import Array, Camera, Floats, Rollout
from rigfarm.optics import Lens
from rigfarm_renderers.common.props import Props
from rigfarm_renderers.mujoco.lamps import Lamp
from rigfarm_renderers.mujoco.model import build_model, fill_mesh
from rigfarm_renderers.mujoco.opengl import new_context

NEAR, FAR = 0.005, 40.0 if sys.platform == "darwin" else 2500.0
"""Metres from a camera between which things are drawn.

MuJoCo's shadows are biased by a share of `FAR`, which is the only way to keep speckles out of hollows. This gives
0.6 mm. Apple's OpenGL gets a larger share.
"""
WIDEST_SHADOW = 2.5
"""Metres from the middle of the action beyond which nothing casts a shadow, so that the map stays fine."""


class Stage:
    """Geom i of the scene is prop i."""

    def __init__(self, props: Props, samples: int, shadow_size: int) -> None:
        self.props, self.samples = props, samples
        self._centre, radius = props.reach()
        self._model = model = build_model(props.all)
        sizes = [(lens.pinhole.width, lens.pinhole.height) for lens in map(Lens, props.appearance.cameras.values())]
        model.vis.global_.offwidth, model.vis.global_.offheight = np.max([(16, 16), *sizes], axis=0)
        model.vis.quality.offsamples, model.vis.quality.shadowsize = samples if samples > 1 else 0, shadow_size
        model.stat.extent, model.vis.map.shadowclip = 1.0, min(radius, WIDEST_SHADOW)
        self._scene = mujoco.MjvScene(model, len(props.all))
        self._geoms = self._add_geoms()
        self._opengl = new_context()
        with self._opengl.as_current():
            self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
            mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._context.readDepthMap = mujoco.mjtDepthMap.mjDEPTH_ZEROFAR

    def _add_geoms(self) -> list[Any]:
        scene = self._scene
        scene.ngeom, scene.flags[:] = len(self.props.all), 0
        scene.flags[mujoco.mjtRndFlag.mjRND_CULL_FACE] = 1
        geoms = list(scene.geoms)
        for index, (geom, prop) in enumerate(zip(geoms, self.props.all, strict=True)):
            mujoco.mjv_initGeom(
                geom, mujoco.mjtGeom.mjGEOM_MESH, np.ones(3), np.zeros(3), np.eye(3).ravel(), np.ones(4)
            )
            # Odd numbers are the meshes' convex hulls.
            geom.dataid, geom.texcoord, geom.segid = 2 * index, 1, prop.label
            geom.category, geom.castshadow = mujoco.mjtCatBit.mjCAT_DYNAMIC, prop.role == "model" and not prop.glows
            geom.shininess = np.clip(1 - prop.material.roughness, 0.1, 1) ** 2
        return geoms

    def close(self) -> None:
        """Free what OpenGL holds."""
        with self._opengl.as_current():
            self._context.free()
        self._opengl.free()

    def take_poses(self, rollout: Rollout) -> None:
        """Move as in another rollout of the same model, with the shadow map round that one."""
        self.props.take_poses(rollout)
        self._centre, radius = self.props.reach()
        self._context.shadowClip = min(radius, WIDEST_SHADOW)

    def pose(self, step: int) -> None:
        """Move everything to a step. Steps come in order, from the first."""
        for geom, prop in zip(self._geoms, self.props.all, strict=True):
            world_from_link = self.props.world_from_link[step, prop.link]
            geom.pos, geom.mat = world_from_link[:3, 3], world_from_link[:3, :3]
        with self._opengl.as_current():
            for index, triangles in self.props.reshaped(step).items():
                fill_mesh(self._model, index, triangles)
                mujoco.mjr_uploadMesh(self._model, self._context, index)

    def dress(self, paints: Floats, lamps: Sequence[Lamp], textured: bool = True) -> None:
        """Draw only the first props, with a row each of sRGB, highlight and glow."""
        self._scene.ngeom, self._scene.nlight = len(paints), len(lamps)
        for index, (geom, (*color, highlight, glow)) in enumerate(zip(self._geoms, paints.tolist(), strict=False)):
            geom.rgba, geom.specular, geom.emission = (*color, 1), highlight, glow
            geom.matid = self._model.geom_matid[index] if textured else -1
            geom.texid = (
                self._model.mat_texid[geom.matid, mujoco.mjtTextureRole.mjTEXROLE_RGB] if geom.matid >= 0 else -1
            )
        for index, (light, lamp) in enumerate(zip(self._scene.lights, lamps, strict=False)):
            light.type, light.castshadow = mujoco.mjtLightType.mjLIGHT_DIRECTIONAL, index == 0
            light.pos, light.dir = self._centre + 2 * WIDEST_SHADOW * lamp.direction, -lamp.direction
            light.diffuse, light.ambient, light.specular = lamp.diffuse, lamp.ambient, lamp.specular

    def aim(self, camera: Camera, world_from_camera: Floats) -> None:
        """Look through a pinhole."""
        (fx, _, cx), (_, fy, cy), _ = camera.K
        for eye in self._scene.camera:
            eye.pos, eye.forward, eye.up = world_from_camera[:3, 3], world_from_camera[:3, 2], -world_from_camera[:3, 1]
            eye.frustum_near, eye.frustum_far = NEAR, FAR
            eye.frustum_center = NEAR * ((camera.width - 1) / 2 - cx) / fx
            eye.frustum_width = NEAR * camera.width / 2 / fx
            eye.frustum_top, eye.frustum_bottom = NEAR * (cy + 0.5) / fy, NEAR * (cy + 0.5 - camera.height) / fy
        self._size = camera.height, camera.width

    def colors(self) -> Array:
        """H x W x 3 bytes, over black."""
        return self._draw(labels=False, depth=None)

    def depth_and_mask(self) -> tuple[Array, Array]:
        """As a `Picture` gives them."""
        nearness = np.empty(self._size, np.float32)
        labels = self._draw(labels=True, depth=nearness).astype(np.int16)
        mask = labels[..., 0] + 256 * labels[..., 1] - 1
        depth = NEAR * FAR / (NEAR + nearness[::-1] * (FAR - NEAR))
        return np.where(mask >= 0, depth, np.float32(np.inf)), mask

    def _draw(self, labels: bool, depth: Array | None) -> Array:
        flags, flag = self._scene.flags, mujoco.mjtRndFlag
        flags[flag.mjRND_SEGMENT] = flags[flag.mjRND_IDCOLOR] = labels
        flags[flag.mjRND_SHADOW] = not labels
        pixels, frame = np.empty((*self._size, 3), np.uint8), mujoco.MjrRect(0, 0, *self._size[::-1])
        with self._opengl.as_current():
            mujoco.mjr_render(frame, self._scene, self._context)
            mujoco.mjr_readPixels(pixels, depth, frame, self._context)
        return pixels[::-1].copy()

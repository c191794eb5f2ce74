"""Pictures of a cell from MuJoCo's own renderer, spoilt as a cheap camera spoils them."""

import cv2
import mujoco
import numpy as np

from rigfarm.model import TABLE, WORLD, Pose, forward_kinematics, triangulate
from rigfarm.optics.detail import levels_of

OPENCV_FROM_OPENGL = np.diag([1.0, -1.0, -1.0, 1.0])
MESH_ERROR = 0.0004
TEXELS = 1024
FLOOR = -0.75


class Studio:
    """Each link is a body that is put where it was recorded, so no kinematics of ours are repeated here."""

    def __init__(self, cell, rng):
        # By name, since MUJOCO_GL is read only when mujoco is first imported.
        from mujoco.egl import GLContext

        self._rng, self._spec = rng, mujoco.MjSpec()
        rig, world = cell.rig, self._spec.worldbody
        bodies = {WORLD: world}
        for link in cell.rollout.model.links:
            bodies[link.name] = world.add_body(mocap=True)
            for visual in link.visuals if link.name != TABLE else ():
                self._add_visual(bodies[link.name], visual, np.eye(4))
        for item in cell.clutter:
            world_from = forward_kinematics(item.links, {})
            for link in item.links:
                for visual in link.visuals:
                    self._add_visual(world, visual, world_from[link.name])
        for name, camera in rig.cameras.items():
            self._add_camera(bodies[camera.parent], name, camera)
        self._add_furniture(rig)
        self._add_lights(rig)
        self._model = self._spec.compile()
        self._data = mujoco.MjData(self._model)
        camera = next(iter(rig.cameras.values()))
        self._view = mujoco.MjrRect(0, 0, camera.width, camera.height)
        self._gl = GLContext(camera.width, camera.height)
        self._gl.make_current()
        self._context, self._scene = mujoco.MjrContext(self._model, 100), mujoco.MjvScene(self._model, 2000)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)

    def pose(self, link_poses):
        """Rows of xyz and wxyz, in the order of the model's links."""
        self._data.mocap_pos[:], self._data.mocap_quat[:] = link_poses[:, :3], link_poses[:, 3:]
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_camlight(self._model, self._data)

    def picture(self, camera):
        eye, pixels = mujoco.MjvCamera(), np.empty((self._view.height, self._view.width, 3), np.uint8)
        eye.type, eye.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, self._model.camera(camera).id
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(self._model, self._data, mujoco.MjvOption(), None, eye, everything, self._scene)
        mujoco.mjr_render(self._view, self._scene, self._context)
        mujoco.mjr_readPixels(pixels, None, self._view, self._context)
        return cv2.flip(pixels, 0)

    def close(self):
        self._context.free()
        self._gl.free()

    def _material(self, color, pixels=None, shine=0.2):
        material = self._spec.add_material(name=f"m{len(self._spec.materials)}", rgba=(*color, 1), specular=shine)
        if pixels is not None:
            height, width, _ = pixels.shape
            flat = mujoco.mjtTexture.mjTEXTURE_2D
            texture = self._spec.add_texture(name=material.name, type=flat, width=width, height=height, nchannel=3)
            texture.data = pixels.tobytes()
            material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = material.name
        return material.name

    def _geom(self, body, kind, pose, material, **shape):
        kind = getattr(mujoco.mjtGeom, f"mjGEOM_{kind}")
        body.add_geom(type=kind, pos=pose.xyz, quat=pose.wxyz, material=material, contype=0, conaffinity=0, **shape)

    def _box(self, xyz, size, color, pixels=None, yaw=0.0):
        pose, material = Pose.at(xyz, (0, 0, yaw)), self._material(color, pixels, shine=0.05)
        self._geom(self._spec.worldbody, "BOX", pose, material, size=np.divide(size, 2))

    def _add_visual(self, body, visual, body_from_link):
        mesh, look = triangulate(visual.geometry), visual.material
        textured = mesh.uv is not None and look.texture is not None
        if not textured:
            mesh = levels_of(mesh, (MESH_ERROR,))[0]
        used, faces = np.unique(mesh.faces, return_inverse=True)
        if len(used) < 4:
            return
        added = self._spec.add_mesh(name=f"s{len(self._spec.meshes)}", uservert=mesh.vertices[used].ravel())
        added.userface, added.inertia = faces.ravel(), mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
        if textured:
            added.usertexcoord = mesh.uv[used].ravel()
        material = self._material(look.color, look.texture.pixels if textured else None, 0.6 * (1 - look.roughness))
        self._geom(body, "MESH", Pose.of(body_from_link @ visual.pose.matrix), material, meshname=added.name)

    def _add_camera(self, body, name, camera):
        parent_from_camera = np.array(camera.parent_from_camera)
        pose = Pose.of(parent_from_camera @ OPENCV_FROM_OPENGL)
        fovy = np.degrees(2 * np.arctan(camera.height / 2 / camera.K[1][1]))
        body.add_camera(name=name, pos=pose.xyz, quat=pose.wxyz, fovy=fovy)
        if not camera.fixed:
            # Its housing and its bracket, which the rig knows nothing of.
            housing = Pose.of(parent_from_camera @ Pose(xyz=(0, 0, -0.012)).matrix)
            plastic = self._material((0.12, 0.12, 0.13))
            self._geom(body, "BOX", housing, plastic, size=(0.021, 0.019, 0.011))
            self._geom(body, "CAPSULE", Pose(), plastic, size=(0.005, 0, 0), fromto=(0, 0, 0, *housing.xyz))

    def _add_furniture(self, rig):
        rng, table = self._rng, rig.table
        top = (*table.centre, table.height - 0.02)
        self._box(top, (*table.size, 0.04), (1, 1, 1), _table_top(rng), table.yaw)
        self._box((0, 0, FLOOR), (6, 6, 0.02), (1, 1, 1), _mottled(rng, rng.uniform(0.2, 0.5) * np.ones(3), 0.25, 256))
        world_from = forward_kinematics(rig.links, {})
        for arm in rig.arms if table.height < 0 else ():
            x, y, _ = world_from[arm.base][:3, 3]
            self._box((x, y, table.height / 2), (0.14, 0.14, -table.height), (0.55, 0.56, 0.58))
        for angle in np.linspace(0, 2 * np.pi, 14, endpoint=False) + rng.uniform(0, 0.4, 14):
            size = rng.uniform((0.3, 0.5, 0.4), (0.6, 1.1, 2.0))
            xy = table.centre + rng.uniform(1.9, 2.3) * np.array([np.cos(angle), np.sin(angle)])
            color = rng.uniform(0.25, 0.8) * rng.uniform(0.7, 1.1, 3)
            self._box((*xy, FLOOR + size[2] / 2), size, color.clip(0, 1), yaw=angle)

    def _add_lights(self, rig):
        rng, visual = self._rng, self._spec.visual
        middle = np.array([*rig.table.centre, rig.table.height])
        tint = rng.uniform(0.92, 1.05, 3)
        direction = np.array([*rng.uniform(-0.6, 0.6, 2), -1])
        kind = mujoco.mjtLightType.mjLIGHT_DIRECTIONAL
        key = {"diffuse": tint * rng.uniform(0.35, 0.55), "specular": (0.3, 0.3, 0.3), "castshadow": True}
        self._spec.worldbody.add_light(type=kind, pos=middle - 1.2 * direction, dir=direction, **key)
        visual.headlight.ambient, visual.headlight.diffuse = tint * rng.uniform(0.33, 0.45), (0.15, 0.15, 0.15)
        visual.headlight.specular = (0, 0, 0)
        visual.quality.offsamples, visual.quality.shadowsize = 0, 512
        visual.map.znear, visual.map.zfar, visual.map.shadowclip = 0.01, 8, 0.85
        self._spec.stat.extent, self._spec.stat.center = 1.0, middle


def _noise(rng, cells, size=TEXELS):
    return cv2.resize(rng.normal(size=cells).astype("f4"), (size, size), interpolation=cv2.INTER_CUBIC)


def _mottled(rng, color, contrast, size=TEXELS, pattern=0.0):
    shade = sum(_noise(rng, (cells, cells), size) for cells in (size // 64, size // 16, size // 6, size // 3)) / 2
    return (255 * np.multiply.outer(1 + contrast * shade / 2 + pattern, color)).clip(0, 255).astype(np.uint8)


def _table_top(rng):
    """Wood, speckled stone, a checked cloth, or scuffed laminate with little to hold on to."""
    kind, rows = rng.integers(4), np.linspace(0, 1, TEXELS)
    if kind == 0:
        grain = np.sin(260 * rows[:, None] + 3 * _noise(rng, (14, 4))) * 0.05 + 0.05 * _noise(rng, (300, 24))
        return _mottled(rng, rng.uniform(0.7, 1.1) * np.array([0.72, 0.54, 0.35]), 0.07, pattern=grain)
    if kind == 1:
        return _mottled(rng, rng.uniform(0.35, 0.75) * rng.uniform(0.9, 1.05, 3), 0.2)
    if kind == 2:
        stripes = np.sign(np.sin(rows * rng.uniform(70, 130))) * 0.08
        return _mottled(rng, rng.uniform(0.35, 0.75, 3), 0.08, pattern=np.add.outer(stripes, stripes))
    marks = np.zeros((TEXELS, TEXELS), "f4")
    for start in rng.integers(TEXELS, size=(500, 2)):
        cv2.line(marks, start.tolist(), (start + rng.integers(-7, 8, 2)).tolist(), -rng.uniform(0.04, 0.2))
    return _mottled(rng, rng.uniform(0.75, 0.9) * np.ones(3), 0.025, pattern=marks)


class Sensor:
    """A soft lens that darkens towards its corners, an exposure that drifts, and noise."""

    def __init__(self, camera, rng):
        self._rng, self._blur, self._exposure = rng, rng.uniform(0.6, 1.1), 0.0
        x, y = np.meshgrid(np.linspace(-1, 1, camera.width), np.linspace(-0.75, 0.75, camera.height))
        falloff = 1 - rng.uniform(0.03, 0.15) * (x**2 + y**2)
        self._gain = np.multiply.outer(falloff, rng.uniform(0.95, 1.15) * rng.uniform(0.95, 1.05, 3)).astype("f4")
        # Twice the picture's size, so that each frame takes another piece.
        self._grain = rng.normal(0, rng.uniform(1.5, 4), (2 * camera.height, 2 * camera.width, 3)).astype("f4")

    def __call__(self, picture):
        height, width, _ = picture.shape
        self._exposure = 0.95 * self._exposure + self._rng.normal(0, 0.004)
        y, x = self._rng.integers((height, width))
        lit = cv2.multiply(cv2.GaussianBlur(picture, (0, 0), self._blur), self._gain, dtype=cv2.CV_32F)
        grain = self._grain[y : y + height, x : x + width]
        return cv2.addWeighted(lit, 1 + self._exposure, grain, 1, 0, dtype=cv2.CV_8U)

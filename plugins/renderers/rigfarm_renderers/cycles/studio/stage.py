"""One episode in Blender. It is built once, and each picture changes only what has changed."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from . import engine, lights
from .shading import make_image, make_material
from .wire import Message

NEAR, FAR = 0.005, 100.0
"""Metres from a camera between which things are drawn."""
SENSOR = 36.0
OPENCV_FROM_BLENDER = np.diag([1.0, -1.0, -1.0, 1.0])


class Stage:
    """Each public method answers one kind of request."""

    def __init__(self, folder: Path) -> None:
        self._picture = folder / "picture.exr"
        self._objects: list[Any] = []
        self._props: list[Message] = []
        self._last: dict[tuple[int, str], Any] = {}

    def describe(self, request: Message) -> Message:
        """What this Blender can do."""
        return {
            "version": list(bpy.app.version),
            "gpu": engine.find_gpu(),
            "denoiser": engine.has_denoiser(),
            "hdris": sorted(path.stem for path in lights.hdri_folder().glob("*.exr")),
        }

    def measure(self, request: Message) -> Message:
        """The height and width of an HDRI, which are zero if it cannot be read."""
        return {"shape": lights.read_hdri(request, self._picture.parent).shape[:2]}

    def build(self, request: Message) -> Message:
        """Put an episode in the place of the last."""
        scene, data = bpy.context.scene, bpy.data
        # This frees what Cycles has kept of the last episode.
        scene.render.use_persistent_data = False
        kinds = data.objects, data.meshes, data.materials, data.images, data.lights, data.cameras, data.worlds
        data.batch_remove([block for kind in kinds for block in kind])
        engine.configure(scene, request, self._picture)
        lights.add_key(scene, request)
        lights.add_world(scene, request, self._picture.parent)
        scene.camera = _linked(data.cameras.new("camera"))
        names = {prop["texture"] for prop in request["props"]} - {None}
        textures = {name: make_image(name, request[name][::-1] / np.float32(255), linear=False) for name in names}
        self._props, self._last = request["props"], {}
        self._objects = [
            _add_prop(prop, request[f"triangles{index}"], textures.get(prop["texture"]))
            for index, prop in enumerate(self._props)
        ]
        return {}

    def draw(self, request: Message) -> Message:
        """Write one picture."""
        scene = bpy.context.scene
        for index, (prop, thing) in enumerate(zip(self._props, self._objects, strict=True)):
            if f"triangles{index}" in request:
                _fill(thing.data, request[f"triangles{index}"])
            self._change(index, "matrix_world", Matrix(request["world_from_link"][prop["link"]]))
            self._change(index, "color", tuple(request["paints"][index]))
            # All of the scenery is in the photograph already: only what the model does to its light is wanted.
            self._change(index, "is_shadow_catcher", request["over_plate"] and prop["role"] != "model")
            self._change(index, "visible_camera", not (request["over_plate"] and prop["role"] == "room"))
        scene.render.film_transparent = scene.view_layers[0].cycles.use_pass_shadow_catcher = request["over_plate"]
        scene.render.threads_mode, scene.render.threads = "FIXED", request["threads"]
        _aim(scene, request)
        bpy.ops.render.render(write_still=True)
        return {"picture": str(self._picture)}

    def _change(self, index: int, name: str, value: Any) -> None:
        """Setting a property makes Cycles load the object again, even if the value is the same."""
        if self._last.get((index, name)) != value:
            setattr(self._objects[index], name, value)
            self._last[index, name] = value


def _linked(content: Any) -> Any:
    thing = bpy.data.objects.new(content.name, content)
    bpy.context.scene.collection.objects.link(thing)
    return thing


def _add_prop(prop: Message, triangles: Any, texture: Any) -> Any:
    mesh = bpy.data.meshes.new("prop")
    _fill(mesh, triangles)
    mesh.materials.append(make_material(prop, texture))
    thing = _linked(mesh)
    thing.pass_index = prop["label"] + 1
    # The lamps are meant to reach the table wherever the furniture stands, and the HDRI to shine through the walls.
    thing.visible_shadow = prop["role"] != "room"
    thing.visible_diffuse = thing.visible_glossy = not prop["encloses"]
    return thing


def _fill(mesh: Any, triangles: Any) -> None:
    """From faces x 3 corners x 8: a point, a normal, and a place in a texture whose rows run down."""
    corners = triangles.reshape(-1, 8)
    mesh.clear_geometry()
    if not len(corners):
        return
    mesh.from_pydata(corners[:, :3].tolist(), [], np.arange(len(corners)).reshape(-1, 3).tolist())
    mesh.polygons.foreach_set("use_smooth", np.ones(len(triangles), bool))
    mesh.uv_layers.new().data.foreach_set("uv", (corners[:, 6:] * (1, -1) + (0, 1)).astype(np.float32).ravel())
    engine.set_known(mesh, use_auto_smooth=True)
    mesh.normals_split_custom_set_from_vertices(corners[:, 3:6].tolist())


def _aim(scene: Any, request: Message) -> None:
    (fx, _, cx), (_, fy, cy), _ = request["K"]
    width, height = request["size"]
    render, lens = scene.render, scene.camera.data
    render.resolution_x, render.resolution_y, render.resolution_percentage = width, height, 100
    render.pixel_aspect_x, render.pixel_aspect_y = max(fy / fx, 1), max(fx / fy, 1)
    lens.sensor_fit, lens.sensor_width, lens.lens = "HORIZONTAL", SENSOR, SENSOR * fx / width
    lens.shift_x, lens.shift_y = ((width - 1) / 2 - cx) / width, (cy - (height - 1) / 2) * fx / fy / width
    lens.clip_start, lens.clip_end = NEAR, FAR
    scene.camera.matrix_world = Matrix(request["world_from_camera"] @ OPENCV_FROM_BLENDER)

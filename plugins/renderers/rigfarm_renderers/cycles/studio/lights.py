"""A soft box for the key light, and an HDRI for the rest.

The fill light is painted into the HDRI, whose peaks are cut off. What is left is smooth enough to be found by
bouncing alone, so every sample that asks for a lamp gets the key light, and few samples give little noise.
"""

from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from .shading import add_node, emptied, make_image
from .wire import Message

DISTANCE = 2.2
"""Metres from the middle of the action to the soft box."""
PEAK = 7.0
"""How many times its mean the HDRI may be in any direction."""
EVEN = 0.15
"""The share of the room's light that comes from all sides alike, so that no side of anything is black."""
LOW = 0.4
"""The share of its light that the HDRI keeps at the horizon and below: a workroom is lit from its ceiling."""
WALLS = 0.3
"""The brightness at which cameras see the lighter parts of the HDRI's horizon, against a white table's."""
WIDTH = 256
"""Of the HDRI as a light."""
FOCUS = 6
"""The power of the cosine by which the fill light fades from its middle."""
LUMA = np.array([0.2126, 0.7152, 0.0722])


def hdri_folder() -> Path:
    """Where Blender keeps the eight that it ships."""
    return Path(bpy.utils.system_resource("DATAFILES", path="studiolights/world"))


def add_key(scene: Any, request: Message) -> None:
    """A white surface in the middle of the action that faces it is as bright as its strength says."""
    key, tint = request["key"], np.array(request["tint"])
    lamp = bpy.data.lights.new("key", "AREA")
    lamp.shape, lamp.size = "DISK", 2 * DISTANCE * np.tan(np.clip(key["softness"], 0.01, 0.7))
    lamp.color = tint / tint.max()
    lamp.energy = key["strength"] * tint.max() * np.pi**2 * (DISTANCE**2 + lamp.size**2 / 4)
    holder = bpy.data.objects.new("key", lamp)
    holder.location = np.array(request["centre"]) + DISTANCE * np.array(key["direction"])
    holder.rotation_euler = Vector(key["direction"]).to_track_quat("Z", "Y").to_euler()
    holder.visible_camera = False
    scene.collection.objects.link(holder)


def add_world(scene: Any, request: Message, folder: Path) -> None:
    """The HDRI gives level white the ambient light, in the lamps' colour. Cameras see it with its own colours."""
    hdri = read_hdri(request, folder)
    hdri = np.roll(hdri, round(request["hdri_turn"] * hdri.shape[1]), axis=1)
    ways, areas = _directions(WIDTH)
    level = np.maximum(ways[..., 2], 0) * areas / np.pi
    small = _shrunk(hdri, WIDTH)
    room = _tamed(small * (LOW + (1 - LOW) * np.maximum(ways[..., 2:], 0)), level)
    fill = np.maximum(ways @ request["fill"]["direction"], 0) ** FOCUS * (FOCUS + 2) / 2
    light = request["ambient"] * (EVEN + (1 - EVEN) * room) + request["fill"]["strength"] * fill[..., None]
    scene.world = bpy.data.worlds.new("room")
    scene.world.cycles.sampling_method = "NONE"
    tree = emptied(scene.world)
    shader = _background(tree, light * request["tint"])
    if request["hdri_seen"]:
        walls = np.quantile((small @ LUMA)[np.abs(ways[..., 2] + 0.2) < 0.5], 0.75) + 1e-6
        view = _background(tree, hdri * (WALLS * request["level"] / walls) * request["tint"])
        shader = add_node(
            tree, "MixShader", add_node(tree, "LightPath").outputs["Is Camera Ray"], shader, view
        ).outputs[0]
    add_node(tree, "OutputWorld", shader)


def _background(tree: Any, pixels: Any) -> Any:
    texture = add_node(tree, "TexEnvironment", image=make_image("room", pixels, linear=True), interpolation="Cubic")
    return add_node(tree, "Background", texture.outputs[0]).outputs[0]


def read_hdri(request: Message, folder: Path) -> Any:
    """Linear RGB, bottom row first: one of Blender's own by its file's name, or the file that came with the request."""
    path = hdri_folder() / request["hdri"]
    if "panorama" in request:
        path = folder / f"panorama{path.suffix}"
        path.write_bytes(request["panorama"].tobytes())
    image = bpy.data.images.load(str(path))
    width, height = image.size
    pixels = np.empty((height, width, 4), np.float32)
    if pixels.size:
        image.pixels.foreach_get(pixels.ravel())
    bpy.data.images.remove(image)
    return np.nan_to_num(pixels[..., :3]).clip(0, 1e6)


def _shrunk(pixels: Any, width: int) -> Any:
    for axis, size in enumerate((width // 2, width)):
        starts = np.arange(size) * pixels.shape[axis] // size
        counts = np.maximum(np.diff(starts, append=pixels.shape[axis]), 1)
        pixels = np.add.reduceat(pixels, starts, axis=axis) / np.expand_dims(counts, (1 - axis, 2))
    return pixels


def _directions(width: int) -> tuple[Any, Any]:
    """Where each pixel of a panorama looks, and the solid angle that it covers."""
    azimuth = np.pi - 2 * np.pi * (np.arange(width) + 0.5) / width
    elevation = (np.pi * (np.arange(width // 2) + 0.5) / (width // 2) - np.pi / 2)[:, None]
    out = np.cos(elevation)
    ways = np.stack(np.broadcast_arrays(out * np.cos(azimuth), out * np.sin(azimuth), np.sin(elevation)), axis=-1)
    return ways, out * (2 * np.pi / width) ** 2


def _tamed(pixels: Any, level: Any) -> Any:
    """Without its peaks, and balanced so that it lights level white to (1, 1, 1)."""
    pixels = pixels + 1e-6
    for _ in range(4):
        luma = pixels @ LUMA
        pixels = pixels * np.minimum(PEAK * (luma * level).sum() / luma, 1)[..., None]
    return pixels / (pixels * level[..., None]).sum(axis=(0, 1))

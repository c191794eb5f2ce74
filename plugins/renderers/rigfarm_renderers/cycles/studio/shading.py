"""Materials. Colour comes from each object, so that one can change from camera to camera at no cost."""

from typing import Any

import bpy
import numpy as np

from .engine import set_known
from .wire import Message

MATT = 0.88
"""The roughness from which the room's surfaces are drawn with no gloss at all, which is quicker."""


def make_image(name: str, pixels: Any, linear: bool) -> Any:
    """From H x W x 3 floats, bottom row first. Unless they are linear they are sRGB, and are kept as bytes."""
    height, width = pixels.shape[:2]
    image = bpy.data.images.new(name, width, height, float_buffer=linear)
    image.pixels.foreach_set(np.dstack([pixels, np.ones((height, width))]).astype(np.float32).ravel())
    return image


def add_node(tree: Any, kind: str, *inputs: Any, **properties: Any) -> Any:
    """A node whose first inputs are these sockets or values."""
    node = tree.nodes.new(f"ShaderNode{kind}")
    for name, value in properties.items():
        setattr(node, name, value)
    for socket, value in zip(node.inputs, inputs, strict=False):
        feed(tree, socket, value)
    return node


def feed(tree: Any, socket: Any, value: Any) -> None:
    """Give an input another node's output, or a constant."""
    if isinstance(value, bpy.types.NodeSocket):
        tree.links.new(value, socket)
    else:
        socket.default_value = value


def emptied(owner: Any) -> Any:
    """The node tree of a material or a world, without the nodes that Blender starts it with."""
    if owner.node_tree is None:
        owner.use_nodes = True
    owner.node_tree.nodes.clear()
    return owner.node_tree


def make_material(prop: Message, texture: Any) -> Any:
    """The material of a prop, with an image or with None."""
    material = bpy.data.materials.new("prop")
    tree = emptied(material)
    paint = add_node(tree, "ObjectInfo").outputs
    color = paint["Color"]
    if texture is not None:
        pixels = add_node(tree, "TexImage", image=texture).outputs["Color"]
        color = add_node(tree, "VectorMath", color, pixels, operation="MULTIPLY").outputs[0]
    if prop["glows"]:
        surface = add_node(tree, "Emission", color).outputs[0]
        # A display lights nothing that matters, and would take half of the samples from the lamp.
        set_known(material.cycles, emission_sampling="NONE", sample_as_light=False)
    elif prop["role"] == "room" and prop["roughness"] >= MATT:
        surface = add_node(tree, "BsdfDiffuse", color).outputs[0]
    else:
        surface = _principled(tree, prop, color, paint["Alpha"])
    add_node(tree, "OutputMaterial", _one_sided(tree, surface) if prop["role"] == "model" else surface)
    for settings in (material, material.cycles):
        set_known(settings, use_transparent_shadow=False)
    return material


def _principled(tree: Any, prop: Message, color: Any, gloss: Any) -> Any:
    node = add_node(tree, "BsdfPrincipled", color, distribution="GGX")
    node.inputs["Roughness"].default_value = min(max(prop["roughness"], 0.05), 1)
    node.inputs["Metallic"].default_value = min(max(prop["metallic"], 0), 1)
    specular = node.inputs.get("Specular IOR Level") or node.inputs["Specular"]
    feed(tree, specular, add_node(tree, "Math", gloss, 0.5, operation="MULTIPLY").outputs[0])
    if prop["woven"]:
        (node.inputs.get("Sheen Weight") or node.inputs["Sheen"]).default_value = 0.15
    return node.outputs[0]


def _one_sided(tree: Any, surface: Any) -> Any:
    """Hidden from behind, as in the other renderers: a camera often sits inside the mesh of its own housing."""
    behind = add_node(tree, "NewGeometry").outputs["Backfacing"]
    seen = add_node(tree, "LightPath").outputs["Is Camera Ray"]
    hidden = add_node(tree, "Math", behind, seen, operation="MULTIPLY").outputs[0]
    return add_node(tree, "MixShader", hidden, surface, add_node(tree, "BsdfTransparent").outputs[0]).outputs[0]

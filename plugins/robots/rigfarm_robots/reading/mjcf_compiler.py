"""Compiling MJCF with MuJoCo itself, which alone knows its defaults. It is given no file to open and no plugin."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any
from xml.etree.ElementTree import Element, tostring

import mujoco
import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import Image, Mesh
from rigfarm_robots.description import MAX_LINKS, Description
from rigfarm_robots.reading.files import Files
from rigfarm_robots.reading.mesh_file import Meshes, joined, read_texture
from rigfarm_robots.reading.xml_file import LARGEST_NUMBER, read_xml

MAX_INCLUDES = 100
SECTIONS = {"compiler", "default", "asset", "worldbody", "contact", "equality", "tendon", "actuator"}
IGNORED = {"light", "camera", "texture", "layer", "skin", "pair"}
PLACEMENTS = {"pos", "quat", "euler", "axis", "size", "scale", "range", "ref", "anchor", "polycoef", "mass"}
REFUSED = {"plugin", "attach", "model", "replicate", "composite", "flexcomp", "hfield"}


@dataclass(frozen=True)
class Compiled:
    """MuJoCo's model, with what was kept from it."""

    model: Any
    meshes: dict[str, Mesh]
    """By name, scaled, in the frame that geoms place them by."""
    textures: dict[str, Image]
    """By the name of the material."""
    keyframes: dict[str, str]
    """The text of each `qpos`, by name."""


def compile_mjcf(root: Element, files: Files, description: Description) -> Compiled:
    """Compile a `<mujoco>` element without its lights, cameras, sensors and solver options."""
    _include(root, files, ".", [])
    settings = {key: value for element in root.iterfind("compiler") for key, value in element.attrib.items()}
    textures = _textures(root, files, settings.get("texturedir", settings.get("assetdir", ".")))
    keyframes = {key.get("name", ""): key.attrib["qpos"] for key in root.iterfind("keyframe/key[@qpos]")}
    _strip(root)
    loader, folder = Meshes(files), settings.get("meshdir", settings.get("assetdir", "."))
    try:
        spec = mujoco.MjSpec.from_string(tostring(root, encoding="unicode"))
        meshes = {mesh.name: _fill(mesh, loader, folder) for mesh in spec.meshes if mesh.file}
        if "angle" not in settings and _in_radians(spec):
            spec.compiler.degree = False
            description.note("The file names no unit for its angles, and they are too small for degrees: radians.")
        spec.compiler.fusestatic = spec.compiler.discardvisual = False
        # What MuJoCo would refuse is let through here, so that it is repaired with a note as in any other format.
        spec.compiler.boundmass, spec.compiler.boundinertia = max(spec.compiler.boundmass, 1e-9), 1e-14
        spec.compiler.balanceinertia = True
        model = spec.compile()
    except ValueError as error:
        raise InputError(f"MuJoCo refuses it: {' '.join(str(error).removeprefix('Error: ').split())}") from error
    loader.add_notes(description, own_colours=False)
    return Compiled(model, meshes, textures, keyframes)


def _in_radians(spec: Any) -> bool:
    """Parts that are meant to be merged into another file leave the unit to it."""
    limits = [joint.range for joint in spec.joints if joint.type == mujoco.mjtJoint.mjJNT_HINGE]
    return bool(0 < np.abs(limits).max(initial=0) < 2.01 * np.pi)


def _include(parent: Element, files: Files, folder: str, seen: list[Path]) -> None:
    children: list[Element] = []
    for child in parent:
        if child.tag != "include":
            _include(child, files, folder, seen)
            children.append(child)
            continue
        path = files.require(child.get("file", ""), folder)
        if path.resolve() in seen or len(seen) == MAX_INCLUDES:
            raise InputError(f"{path.name} is included twice, or there are over {MAX_INCLUDES} includes.")
        seen.append(path.resolve())
        try:
            included = read_xml(path)
        except InputError as error:
            raise InputError(f"{path.name}: {error}") from error
        _include(included, files, files.folder_of(path), seen)
        children += included
    parent[:] = children


def _textures(root: Element, files: Files, folder: str) -> dict[str, Image]:
    flat = root.iterfind("asset/texture[@file][@type='2d']")
    paths = {each.get("name", _stem(each.attrib["file"])): each.attrib["file"] for each in flat}
    textures = {}
    for material in root.iterfind("asset/material[@name]"):
        layer = material.find("layer[@role='rgb']")
        name = (material if layer is None else layer).get("texture", "")
        if name in paths and (image := read_texture(paths[name], files, folder)):
            textures[material.attrib["name"]] = image
    return textures


def _strip(root: Element) -> None:
    root[:] = [section for section in root if section.tag in SECTIONS]
    if sum(1 for _ in root.iter("body")) > MAX_LINKS:
        raise InputError(f"more than the limit of {MAX_LINKS} bodies.")
    for element in root.iter():
        if element.tag in REFUSED or "builtin" in element.attrib:
            raise InputError(f"<{element.tag}> is not read. Give the robot by itself, in plain bodies and mesh files.")
        element[:] = [child for child in element if child.tag not in IGNORED]
        for key, text in element.attrib.items():
            if key in PLACEMENTS and not all(abs(value) < LARGEST_NUMBER for value in values_in(text)):
                raise InputError(f'<{element.tag} {key}="{text:.80}">: expected ordinary numbers.')
        if element.tag == "material":
            element.attrib.pop("texture", None)
        if element.tag == "mesh" and "file" in element.attrib:
            element.attrib.setdefault("name", _stem(element.attrib["file"]))


def values_in(text: str) -> list[float]:
    """An attribute's numbers, or one NaN if it holds anything else."""
    try:
        return [float(word) for word in text.split()]
    except ValueError:
        return [np.nan]


def _stem(reference: str) -> str:
    return PurePosixPath(reference.replace("\\", "/")).stem


def _fill(element: Any, loader: Meshes, folder: str) -> Mesh:
    """Put a file's triangles in the place of its name."""
    mesh = joined([part.mesh for part in loader.load(element.file, element.scale, folder)])
    if np.any(element.refpos) or element.refquat[0] != 1:
        rotation = np.empty(9)
        mujoco.mju_quat2Mat(rotation, element.refquat / np.linalg.norm(element.refquat))
        vertices = (mesh.vertices / element.scale - element.refpos) @ rotation.reshape(3, 3) * element.scale
        mesh = Mesh(vertices=vertices, faces=mesh.faces, uv=mesh.uv)
    element.file, element.content_type = "", ""
    element.scale, element.refpos, element.refquat = (1, 1, 1), (0, 0, 0), (1, 0, 0, 0)
    element.uservert, element.userface = mesh.vertices.ravel().tolist(), mesh.faces.ravel().tolist()
    # MuJoCo's own hull is not used, and a small one is quick to make.
    element.maxhullvert = 16
    return mesh

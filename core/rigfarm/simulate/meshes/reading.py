"""A mesh file as coloured triangles."""

import io
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
import trimesh

from rigfarm.errors import InputError, suggest
from rigfarm.model import Array, Material, Mesh, apply, check_triangles, least_triangles, texture_of
from rigfarm.model.objects.meshes import Patch

log = logging.getLogger(__name__)

FORMATS = ("obj", "stl", "ply", "glb")
MAX_BYTES = 64 << 20
MAX_TRIANGLES = 500_000
PALETTE = 24
"""Colours that those of a file's vertices or faces are rounded to."""
CUT_OFF = "it is cut off or damaged. Copy or export it again"


def read_within(folder: Path, path: Path) -> bytes:
    """A file of a task's folder. A task stands alone, so none that is outside it is read."""
    try:
        if not path.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{path} is outside the task's folder. Copy it in.")
        if not path.is_file():
            near = [each.name for each in path.parent.glob("*") if each.suffix.lower()[1:] in FORMATS]
            raise InputError(f"there is no file {path}. {suggest(path.name, near) if near else ''}".strip())
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path.name} is larger than the limit of {MAX_BYTES >> 20} MiB. Simplify it.")
        return path.read_bytes()
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"{path} cannot be read: {error}.") from error


def read_patches(folder: Path, path: Path) -> list[Patch]:
    """The triangles of each colour or texture, in the file's own unit and axes."""
    kind = path.suffix.lower()[1:]
    if kind not in FORMATS:
        raise InputError(f"{path.name} is in no mesh format that can be read. Formats: {', '.join(FORMATS)}.")
    content = read_within(folder, path)
    if not content.strip():
        raise InputError(f"{path.name} is empty.")
    if content.startswith(b"version https://git-lfs"):
        raise InputError(f"{path.name} is a Git LFS pointer. Run `git lfs pull` in its repository.")
    content = content.removeprefix(b"\xef\xbb\xbf")
    try:
        if _short(kind, content):
            raise EOFError
        check_triangles(least_triangles(kind, content), MAX_TRIANGLES)
        beside = _Beside(folder, path.parent)
        scene = trimesh.load_scene(io.BytesIO(content), file_type=kind, resolver=beside, process=False)
        placed = [(scene.graph[node][0], scene.geometry[scene.graph[node][1]]) for node in scene.graph.nodes_geometry]
        shapes = [(pose, shape) for pose, shape in placed if isinstance(shape, trimesh.Trimesh) and len(shape.faces)]
        check_triangles(sum(len(shape.faces) for _, shape in shapes), MAX_TRIANGLES)
        patches = [patch for each in shapes for patch in _patches(*each, kind)]
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error
    except Exception as error:
        # trimesh raises whatever its parsers happen to meet.
        raise InputError(f"{path.name} cannot be read as {kind.upper()}: {CUT_OFF}.") from error
    if not patches:
        raise InputError(f"{path.name} holds no triangles: it is only points or lines, or {CUT_OFF}.")
    if not all(np.isfinite(patch.mesh.vertices).all() for patch in patches):
        raise InputError(f"{path.name} has coordinates that are not numbers: {CUT_OFF}.")
    # An OBJ states no length. One that stops in the middle of a line and has holes has lost its end.
    if kind == "obj" and not content.endswith((b"\n", b"\r")) and not welded(patches).is_watertight:
        raise InputError(f"{path.name} ends in the middle of a line: {CUT_OFF}, or end it with a line break.")
    return patches


def welded(patches: list[Patch]) -> Any:
    """All the triangles as one `Trimesh`, with the vertices that coincide merged."""
    corners = np.concatenate([patch.mesh.vertices[patch.mesh.faces] for patch in patches]).reshape(-1, 3)
    return trimesh.Trimesh(corners, np.arange(len(corners)).reshape(-1, 3), validate=True)


def _short(kind: str, content: bytes) -> bool:
    """Whether a file holds less than it says, where trimesh would read the rest in silence."""
    if kind == "stl":
        binary = len(content) == 84 + 50 * int.from_bytes(content[80:84], "little")
        return not binary and b"endsolid" not in content[-1000:].lower()
    header, _, body = content.partition(b"end_header")
    if kind == "ply" and b"format ascii" in header:
        rows = sum(int(line.split()[2]) for line in header.splitlines() if line.startswith(b"element"))
        return len(body.strip().splitlines()) < rows
    return kind == "glb" and len(content) < int.from_bytes(content[8:12], "little")


def _patches(pose: Array, shape: Any, kind: str) -> Iterator[Patch]:
    vertices, visual = apply(pose, shape.vertices), shape.visual
    faces = np.asarray(shape.faces)[:, :: 1 if np.linalg.det(pose) > 0 else -1]
    painted = visual.vertex_attributes.get("color") if visual.kind == "texture" else None
    if kind != "stl" and (visual.kind in ("vertex", "face") or painted is not None):
        colors = visual.face_colors if painted is None else trimesh.visual.to_rgba(painted)[faces].mean(axis=1)
        yield from _by_color(vertices, faces, np.asarray(colors)[:, :3])
        return
    material, uv = _material(visual, linear=kind == "glb") if visual.kind == "texture" else (None, None)
    yield _patch(vertices, faces, material, uv)


def _patch(vertices: Array, faces: Array, material: Material | None, uv: Array | None = None) -> Patch:
    """With the vertices that these faces use, each once."""
    rows = vertices if uv is None else np.hstack([vertices, uv])
    used, merged = np.unique(rows[faces.ravel()].astype(np.float32), axis=0, return_inverse=True)
    mesh = Mesh(used[:, :3], merged.reshape(-1, 3), uv=None if uv is None else used[:, 3:])
    return Patch(mesh=mesh, material=material)


def _by_color(vertices: Array, faces: Array, colors: Array) -> Iterator[Patch]:
    labels = np.asarray(PIL.Image.fromarray(colors.astype(np.uint8)[None]).quantize(PALETTE))[0]
    for label in np.unique(labels):
        color = (colors[labels == label].mean(axis=0) / 255).round(4).tolist()
        yield _patch(vertices, faces[labels == label], Material(color=color))


def _material(visual: Any, linear: bool) -> tuple[Material | None, Array | None]:
    source = visual.material
    picture = getattr(source, "baseColorTexture", None) or getattr(source, "image", None)
    factor = getattr(source, "baseColorFactor", None) if linear else source.main_color
    color = np.ones(3) if factor is None else (np.asarray(factor)[:3] / 255) ** (1 / 2.2 if linear else 1)
    if picture is None or visual.uv is None:
        return Material(color=color.round(4).tolist()), None
    # trimesh gives a plain 2x2 picture to a mesh that has coordinates and no material.
    if not linear and max(picture.size) <= 2:
        return None, None
    tint = color.round(4).tolist() if linear else (1, 1, 1)
    return Material(color=tint, texture=texture_of(picture)), np.asarray(visual.uv)[:, :2] * (1, -1) + (0, 1)


class _Beside(trimesh.resolvers.Resolver):  # type: ignore[misc]
    """Gives trimesh the materials and textures that a mesh names."""

    def __init__(self, task: Path, folder: Path) -> None:
        self._task, self._folder = task, folder

    def get(self, key: str) -> bytes:
        try:
            return read_within(self._task, self._folder / key.strip().replace("\\", "/"))
        except InputError as error:
            log.warning("A mesh goes without some of its colours: %s", error)
            raise FileNotFoundError(key) from error

    def keys(self) -> list[str]:
        return []

    def namespaced(self, namespace: str) -> "_Beside":
        return _Beside(self._task, self._folder / namespace)

    def write(self, name: str, data: bytes) -> None:
        raise PermissionError("a task's folder is only read")

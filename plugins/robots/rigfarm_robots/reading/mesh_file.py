"""Mesh files as coloured triangles."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from rigfarm.errors import InputError
from rigfarm.model import (
    Array,
    Floats,
    Image,
    Material,
    Mesh,
    Pose,
    Surface,
    Visual,
    apply,
    check_triangles,
    least_triangles,
    texture_of,
)
from rigfarm_robots.description import Description
from rigfarm_robots.reading.files import Files, read_bytes

SUFFIXES = ("stl", "dae", "obj", "ply", "glb", "gltf", "off")
MAX_TRIANGLES = 2_000_000
LARGEST_PART = 4.0
"""Metres. A mesh that is larger was drawn in millimetres."""
SMALLEST_SCALED_PART = 0.001


@dataclass(frozen=True)
class Part:
    """The triangles of one material. A file without colours has none."""

    mesh: Mesh
    material: Material | None

    def visual(self, pose: Pose, material: Material) -> Visual:
        """The part as a link's shape. It keeps a texture only if it has coordinates, and the other way round."""
        mesh = self.mesh
        if mesh.uv is None:
            material = material.but(texture=None)
        elif material.texture is None:
            mesh = joined([Mesh(vertices=mesh.vertices, faces=mesh.faces)])
        return Visual(geometry=Surface(mesh=mesh), pose=pose, material=material)


class Meshes:
    """The meshes of one description, each read once."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._parts: dict[Path, list[Part]] = {}
        self._rescaled: list[str] = []
        self._unscaled: list[str] = []

    def load(self, reference: str, scale: Sequence[float], folder: str = ".") -> list[Part]:
        """A mesh's parts, in metres."""
        path = self._files.require(reference, folder)
        if path not in self._parts:
            self._parts[path] = read_parts(path, self._files)
        parts, factors = self._parts[path], np.array(scale, dtype=float)
        if not factors.all():
            raise InputError(f"{path.name} has a scale of zero.")
        size = (np.ptp(np.concatenate([part.mesh.vertices for part in parts]), axis=0) * np.abs(factors)).max()
        if size > LARGEST_PART:
            factors /= 1000
            self._rescaled.append(path.name)
        elif size < SMALLEST_SCALED_PART and np.allclose(np.abs(factors), 0.001):
            factors *= 1000
            self._unscaled.append(path.name)
        return [replace(part, mesh=moved(part.mesh, np.diag([*factors, 1]))) for part in parts]

    def add_notes(self, description: Description, own_colours: bool = True) -> None:
        """Say what had to be repaired. Without `own_colours`, the description colours the meshes itself."""
        description.note("Meshes that would be metres across were read as millimetres: {}.", self._rescaled)
        description.note("A scale of 0.001 was dropped from meshes that are in metres already: {}.", self._unscaled)
        description.note("Files that are not where their paths say were found by name: {}.", self._files.strays)
        absent = [Path(lookup.reference).name for lookup in self._files.lookups.values() if lookup.sha256 is None]
        absent = [name for name in absent if own_colours or not name.lower().endswith(".mtl")]
        description.note("These files are missing, and were done without: {}.", absent)


def moved(mesh: Mesh, matrix: Floats) -> Mesh:
    """A mesh under a 4x4 matrix that may scale or mirror it."""
    faces = mesh.faces if np.linalg.det(matrix[:3, :3]) > 0 else mesh.faces[:, ::-1]
    return Mesh(vertices=apply(matrix, mesh.vertices), faces=faces, uv=mesh.uv)


def joined(meshes: Sequence[Mesh]) -> Mesh:
    """Several meshes as one, with the vertices that coincide merged."""
    textured = all(mesh.uv is not None for mesh in meshes)
    rows = np.concatenate(
        [np.hstack([m.vertices, m.uv]) if textured and m.uv is not None else m.vertices for m in meshes]
    )
    starts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes])
    faces = np.concatenate([mesh.faces + start for mesh, start in zip(meshes, starts, strict=False)])
    # Adding zero turns -0.0 into 0.0, so that equal rows have equal bytes.
    keys = np.ascontiguousarray(rows + np.float32(0)).view(f"V{rows.shape[1] * 4}").ravel()
    _, first, merged = np.unique(keys, return_index=True, return_inverse=True)
    faces = merged[faces]
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    return Mesh(vertices=rows[first, :3], faces=faces, uv=rows[first, 3:] if textured else None)


def read_parts(path: Path, files: Files) -> list[Part]:
    """A file's triangles, a part for each material, in the file's own unit unless it states one."""
    kind, content = path.suffix.lower().lstrip("."), read_bytes(path)
    if kind not in SUFFIXES:
        raise InputError(f"{path.name} is in no mesh format that can be read. Formats: {', '.join(SUFFIXES)}.")
    if content.startswith(b"version https://git-lfs"):
        raise InputError(f"{path.name} is a Git LFS pointer. Run `git lfs pull` in its repository.")
    if kind == "dae" and b"<!ENTITY" in content.replace(b"\0", b""):
        raise InputError(f"{path.name} declares an XML entity. Export it again without.")
    try:
        check_triangles(least_triangles(kind, content), MAX_TRIANGLES)
        resolver = _Beside(files, files.folder_of(path))
        scene = trimesh.load_scene(io.BytesIO(content), file_type=kind, resolver=resolver, process=False)
        groups = _by_material(scene, coloured=kind != "stl")
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error
    except Exception as error:
        raise InputError(f"{path.name} cannot be read as {kind.upper()}: {error!s:.200}.") from error
    parts = [Part(mesh, material) for material, meshes in groups.items() if len((mesh := joined(meshes)).faces)]
    if not parts or not all(np.isfinite(part.mesh.vertices).all() for part in parts):
        raise InputError(f"{path.name} holds no triangles, or is damaged.")
    return parts


def _by_material(scene: Any, coloured: bool) -> dict[Material | None, list[Mesh]]:
    groups: dict[Material | None, list[Mesh]] = {}
    count = 0
    for node in scene.graph.nodes_geometry:
        matrix, name = scene.graph[node]
        shape = scene.geometry[name]
        if not isinstance(shape, trimesh.Trimesh) or not len(shape.faces):
            continue
        check_triangles(count := count + len(shape.faces), MAX_TRIANGLES)
        factor, times, _ = str(shape.metadata.get("units")).partition(" * meters")
        unit = float(factor) if times else 1.0
        material, uv = _appearance(shape.visual) if coloured else (None, None)
        mesh = moved(Mesh(vertices=shape.vertices, faces=shape.faces, uv=uv), np.diag([unit, unit, unit, 1]) @ matrix)
        groups.setdefault(material, []).append(mesh)
    return groups


def _appearance(visual: Any) -> tuple[Material | None, Array | None]:
    if visual.kind in ("vertex", "face"):
        return Material(color=(visual.main_color[:3] / 255).tolist()), None
    if visual.kind != "texture":
        return None, None
    uv = None if visual.uv is None else np.asarray(visual.uv)[:, :2] * (1, -1) + (0, 1)
    picture = getattr(visual.material, "baseColorTexture", None) or getattr(visual.material, "image", None)
    # trimesh gives a mesh with coordinates and no material a plain 2x2 picture.
    if picture is not None and max(picture.size) <= 2:
        return None, uv
    if picture is not None and uv is not None:
        return Material(color=(1, 1, 1), texture=texture_of(picture)), uv
    return Material(color=(np.asarray(visual.material.main_color)[:3] / 255).tolist()), None


def read_texture(reference: str, files: Files, folder: str = ".") -> Image | None:
    """A picture that a material names, or None if it is missing."""
    import PIL.Image

    if not (path := files.find(reference, folder)):
        return None
    content = read_bytes(path)
    try:
        return texture_of(PIL.Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "BMP", "TGA", "TIFF")))
    except (InputError, PIL.Image.DecompressionBombError) as error:
        raise InputError(f"{path.name} is larger than the limit of 8192x8192 pixels.") from error
    except (OSError, ValueError) as error:
        raise InputError(f"{path.name} cannot be read as a picture.") from error


class _Beside(trimesh.resolvers.Resolver):  # type: ignore[misc]
    """Gives trimesh the materials and textures that a mesh names."""

    def __init__(self, files: Files, folder: str) -> None:
        self._files, self._folder = files, folder

    def get(self, key: str) -> bytes:
        if path := self._files.find(key, self._folder):
            return read_bytes(path)
        raise FileNotFoundError(key)

    def keys(self) -> list[str]:
        return []

    def namespaced(self, namespace: str) -> "_Beside":
        return _Beside(self._files, f"{self._folder}/{namespace}")

    def write(self, name: str, data: bytes) -> None:
        raise PermissionError("descriptions are only read")

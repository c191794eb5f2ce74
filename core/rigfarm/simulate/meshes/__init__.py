"""Putting the content of mesh files in the place of their paths, as a task is loaded."""

from pathlib import Path
from typing import Any

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import Mesh, validate
from rigfarm.model.objects.meshes import Form, UserMesh

SMALLEST, LARGEST, THINNEST = 0.005, 1.0, 0.0005
"""Metres: the longest edge of the box around a mesh, and its thickness."""
Z_FROM_Y = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])


def with_meshes(content: Any, origin: Path, field: str = "") -> Any:
    """What was read from `task.yaml`, with each object of the kind `mesh` loaded, wherever it stands."""
    if not isinstance(content, dict):
        return content
    if content.get("kind") != "mesh":
        return {key: with_meshes(value, origin, f"{field}.{key}".lstrip(".")) for key, value in content.items()}
    spec = validate(UserMesh, content, f"{origin}: {field}")
    try:
        return _loaded(spec, origin.parent)
    except InputError as error:
        raise InputError(f"{origin}: {field}.file: {error}") from error


def _loaded(spec: UserMesh, folder: Path) -> UserMesh:
    # Only a task with a mesh waits for trimesh to be imported.
    from rigfarm.simulate.meshes.reading import read_patches, welded
    from rigfarm.simulate.meshes.solids import convex_pieces, hollow_of

    path = folder / spec.file.replace("\\", "/")
    patches = read_patches(folder, path)
    up = spec.up or ("y" if path.suffix.lower() == ".glb" else "z")
    turn = Z_FROM_Y if up == "y" else np.eye(3)
    points = np.concatenate([patch.mesh.vertices for patch in patches]) @ turn.T
    low, high = points.min(axis=0), points.max(axis=0)
    longest, foot = float((high - low).max()), (*(low + high)[:2] / 2, low[2])
    size = _size(spec, path.name, longest)
    if np.ptp(points @ np.linalg.eigh(np.cov(points.T))[1][:, 0]) <= THINNEST * longest / size:
        raise InputError(f"{path.name} is flat, and a solid must be at least {THINNEST * 1000:g} mm thick.")
    patches = [
        each.but(mesh=Mesh((each.mesh.vertices @ turn.T - foot) / longest, each.mesh.faces, uv=each.mesh.uv))
        for each in patches
    ]
    surface = welded(patches)
    if not len(surface.faces) or not (pieces := convex_pieces(surface)):
        raise InputError(f"{path.name} is too thin to be made a solid. Give its walls a thickness.")
    form = Form(patches=tuple(patches), pieces=pieces, hollow=hollow_of(surface))
    return spec.but(file=path.name, scale=None, size=round(size, 7), up=up, form=form)


def _size(spec: UserMesh, name: str, longest: float) -> float:
    size = spec.size or longest * (spec.scale or 1)
    if SMALLEST <= size <= LARGEST:
        return size
    advice = "Give `size`, its longest edge in metres, or `scale`, the metres in one of its units."
    if not spec.size and SMALLEST <= longest / 1000 <= LARGEST:
        advice = "If it was drawn in millimetres, give `scale: 0.001`; or give `size`, its longest edge in metres."
    raise InputError(f"{name} would be {size:.4g} m long, and the limits are {SMALLEST:g} and {LARGEST:g} m. {advice}")

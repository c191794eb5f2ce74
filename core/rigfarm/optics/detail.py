"""Simplified copies of meshes, each within a stated distance of the original."""

import hashlib
import io
from contextlib import suppress
from functools import lru_cache
from zipfile import BadZipFile

import numpy as np

from rigfarm.model import Array, Mesh, cache_folder, write_atomically

DETAIL = (0.0001, 0.0003, 0.0006, 0.001, 0.0015, 0.0025, 0.004)
"""Metres by which each level may differ from the shape. All who ask for these share their simplified meshes."""
FEW_FACES = 32
WORTHWHILE = 0.8
"""A level is kept only if it has at most this share of the faces of the one before."""
METHOD = 3
"""Part of the cache's keys. Raise it whenever simplification gives other triangles."""


@lru_cache(maxsize=512)
def levels_of(mesh: Mesh, errors: tuple[float, ...]) -> tuple[Mesh, ...]:
    """For each error (metres, rising), a mesh that passes that close to the original's vertices and faces' middles."""
    if len(mesh.faces) <= FEW_FACES or not any(errors):
        return (mesh,) * len(errors)
    levels = [mesh]
    for faces in _cached_faces(mesh, errors):
        worthwhile = 0 < len(faces) <= WORTHWHILE * len(levels[-1].faces)
        levels.append(Mesh(vertices=mesh.vertices, faces=faces) if worthwhile else levels[-1])
    return tuple(levels[1:])


def _cached_faces(mesh: Mesh, errors: tuple[float, ...]) -> list[Array]:
    key = hashlib.sha256(f"{METHOD} {mesh.digest} {errors}".encode()).hexdigest()[:32]
    path = cache_folder() / "detail" / f"{key}.npz"
    with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile), np.load(path, allow_pickle=False) as stored:
        return [stored[f"arr_{level}"] for level in range(len(errors))]
    from rigfarm.optics.collapse import simplify

    levels, content = simplify(mesh, errors), io.BytesIO()
    np.savez(content, *levels, allow_pickle=False)
    # A cache that cannot be written costs time only.
    with suppress(OSError):
        write_atomically(path, content.getvalue())
    return levels

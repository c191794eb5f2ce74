"""Soft links, pressed in at each recorded contact by its recorded depth."""

from functools import lru_cache, partial

import numpy as np

from rigfarm.model import Array, Floats, Link, Mesh, Rollout, Visual, apply, matrices, triangulate
from rigfarm.optics.morphs.morph import Morph, bounds_of, unit
from rigfarm.optics.morphs.refining import refined

FLOOR, SLOPE = 0.005, 0.011
"""Metres from a contact's normal within which the surface sinks by the whole depth, and then rises again."""
SKIN = 0.005
"""Metres along the normal within which the surface sinks with the floor, and then over which it ceases to."""
LONGEST_SIDE, MOST_FACES = 1.5 * FLOOR, 16_000


def is_soft(link: Link) -> bool:
    """Whether its visuals are drawn as morphs."""
    return any(collider.softness for collider in link.colliders)


def dent_morphs(rollout: Rollout, link: Link) -> list[Morph]:
    """Each visual of a soft link."""
    index = rollout.link_index[link.name]
    dents = _dents(rollout, index)
    deepest = float(np.linalg.norm(dents[..., 3:], axis=-1).max(initial=0))
    meshes = [(visual, _pliable(visual)) for visual in link.visuals if len(triangulate(visual.geometry).faces)]
    return [
        Morph(
            link=index,
            material=visual.material,
            pattern=mesh,
            bounds=bounds_of(mesh.vertices, deepest),
            states=dents,
            shape=partial(_dented, mesh),
        )
        for visual, mesh in meshes
    ]


def _dents(rollout: Rollout, link: int) -> Floats:
    """Steps x contacts x 6, in the link's frame: where each is, and the vector by which the surface sinks there."""
    rows = rollout.trace.contacts
    rows = rows[(rows["links"] == link).any(axis=1) & (rows["depth"] > 0) & (rows["step"] < rollout.steps)]
    others, slots = np.unique(rows["links"].sum(axis=1), return_inverse=True)
    world_from_link = matrices(rollout.trace.link_poses[rows["step"], link])
    sinking = rows["normal"] * np.where(rows["links"][:, 0] == link, -rows["depth"], rows["depth"])[:, None]
    vectors = np.stack([rows["point"] - world_from_link[:, :3, 3], sinking], axis=1) @ world_from_link[:, :3, :3]
    dents = np.zeros((rollout.steps, len(others), 6))
    dents[rows["step"], slots] = vectors.reshape(-1, 6)
    return dents


@lru_cache(maxsize=32)
def _pliable(visual: Visual) -> Mesh:
    """In its link's frame, and fine enough to show a dent."""
    mesh, link_from_mesh = triangulate(visual.geometry), visual.pose.matrix
    faces, finer = refined(mesh, LONGEST_SIDE, MOST_FACES)
    normals = None if mesh.normals is None else unit(finer @ mesh.normals) @ link_from_mesh[:3, :3].T
    uv = None if mesh.uv is None else finer @ mesh.uv
    return Mesh(apply(link_from_mesh, finer @ mesh.vertices), faces, normals, uv)


def _dented(mesh: Mesh, dents: Array) -> Mesh:
    """Where dents overlap, the deeper holds."""
    vertices, sunk = mesh.vertices.copy(), np.zeros(len(mesh.vertices))
    normals = None if mesh.normals is None else mesh.normals.copy()
    for point, sinking in dents[dents[:, 3:].any(axis=1)].reshape(-1, 2, 3):
        depth, inwards = np.linalg.norm(sinking), unit(sinking)
        beneath = (mesh.vertices - point) @ inwards
        aside = mesh.vertices - point - np.outer(beneath, inwards)
        radii = np.linalg.norm(aside, axis=1)
        # A visual may stand back from its collider. The floor always reaches its nearest vertex.
        nearest = np.hypot(radii, beneath).min()
        out = ((radii - max(FLOOR, nearest)) / SLOPE).clip(0, 1)
        reached = depth * _fade((np.abs(beneath) - max(depth, nearest)) / SKIN - 1)
        sinks = reached * _fade(out)
        here = np.flatnonzero(sinks > sunk)
        sunk[here], vertices[here] = sinks[here], mesh.vertices[here] + np.outer(sinks[here], inwards)
        if normals is not None and mesh.normals is not None:
            slope = (reached * 6 * out * (1 - out))[here] / SLOPE * (mesh.normals[here] @ inwards)
            normals[here] = unit(mesh.normals[here] + slope[:, None] * unit(aside[here]))
    return Mesh(vertices, mesh.faces, normals, mesh.uv)


def _fade(share: Floats) -> Floats:
    """Smoothly from 1 at zero to 0 at one."""
    share = share.clip(0, 1)
    return 1 - share * share * (3 - 2 * share)

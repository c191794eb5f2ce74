"""Props as a MuJoCo model that is only ever drawn."""

from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import Array, Image
from rigfarm_renderers.common.props import NORMAL, POINT, UV, Prop

MOST_TEXTURED = 990
"""MuJoCo's context has room for 1000 materials."""
_TETRAHEDRON = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)], np.float32)
_SIDES = np.array([(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)])


def build_model(props: Sequence[Prop]) -> Any:
    """Geom i and mesh i stand for prop i."""
    spec = mujoco.MjSpec()
    textures = list(dict.fromkeys(prop.material.texture for prop in props if prop.material.texture))
    if len(textures) > MOST_TEXTURED:
        problem = f"The episode has {len(textures)} textures, and the mujoco renderer takes {MOST_TEXTURED}"
        raise InputError(f"{problem}. Use --renderer raster.")
    for texture in textures:
        _add_texture(spec, texture)
    for index, prop in enumerate(props):
        _add_blank_mesh(spec, f"mesh{index}", len(prop.triangles))
        geom = spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=f"mesh{index}")
        geom.contype = geom.conaffinity = 0
        geom.material = prop.material.texture.digest if prop.material.texture else ""
    model = spec.compile()
    for index, prop in enumerate(props):
        fill_mesh(model, index, prop.triangles)
    return model


def fill_mesh(model: Any, index: int, triangles: Array) -> None:
    """Give a mesh triangles, no more than it was built with."""
    corners, count = triangles.reshape(-1, 8), len(triangles)
    first = model.mesh_faceadr[index]
    model.mesh_facenum[index] = count
    for faces in (model.mesh_face, model.mesh_facenormal, model.mesh_facetexcoord):
        faces[first : first + count] = np.arange(3 * count).reshape(-1, 3)
    model.mesh_vert[model.mesh_vertadr[index] :][: 3 * count] = corners[:, POINT]
    model.mesh_normal[model.mesh_normaladr[index] :][: 3 * count] = corners[:, NORMAL]
    model.mesh_texcoord[model.mesh_texcoordadr[index] :][: 3 * count] = corners[:, UV]


def _add_texture(spec: Any, image: Image) -> None:
    height, width = image.pixels.shape[:2]
    # MuJoCo lights sRGB values as they are, so they must not be decoded first.
    texture = spec.add_texture(name=image.digest, type=mujoco.mjtTexture.mjTEXTURE_2D, width=width, height=height)
    texture.nchannel, texture.colorspace = 3, mujoco.mjtColorSpace.mjCOLORSPACE_LINEAR
    texture.data = image.pixels.tobytes()
    spec.add_material(name=image.digest).textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = image.digest


def _add_blank_mesh(spec: Any, name: str, faces: int) -> None:
    """Room for loose triangles. The compiler would move a real mesh to its centre of mass, and refuse a flat one."""
    faces = max(faces, len(_SIDES))
    points = np.resize(_TETRAHEDRON, (3 * faces, 3)).ravel()
    corners = np.resize(_SIDES, (faces, 3)).ravel()
    mesh = spec.add_mesh(name=name, inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL)
    mesh.uservert, mesh.usernormal, mesh.usertexcoord = points, points + 1, np.zeros(6 * faces)
    mesh.userface = mesh.userfacenormal = mesh.userfacetexcoord = corners

"""Smaller triangles on the same surface."""

import numpy as np
from scipy import sparse

from rigfarm.model import Array, Mesh


def sides_of(faces: Array) -> Array:
    """The two vertices of each side of each face, in the face's own order."""
    return np.dstack([faces, np.roll(faces, -1, axis=1)]).reshape(-1, 2)


def refined(mesh: Mesh, longest: float, most_faces: int) -> tuple[Array, sparse.csr_array]:
    """Faces, quartered until no side is longer or there would be too many, and their vertices from the mesh's."""
    faces, weights = mesh.faces, sparse.eye_array(len(mesh.vertices), format="csr")
    length = np.linalg.norm(np.diff(mesh.vertices[sides_of(faces)], axis=1), axis=-1).max()
    while length > longest and 4 * len(faces) <= most_faces:
        edges, which = np.unique(np.sort(sides_of(faces), axis=1), axis=0, return_inverse=True)
        (a, b, c), (ab, bc, ca) = faces.T, weights.shape[0] + which.reshape(-1, 3).T
        faces = np.array([(a, ab, ca), (ab, b, bc), (ca, bc, c), (ab, bc, ca)]).transpose(2, 0, 1).reshape(-1, 3)
        weights = sparse.vstack([weights, (weights[edges[:, 0]] + weights[edges[:, 1]]) / 2], format="csr")
        length /= 2
    return faces, weights

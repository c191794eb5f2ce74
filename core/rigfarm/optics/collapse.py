"""Mesh simplification with a guarantee, by moving one end of an edge onto the other.

The middle of every original face, and every vertex that has been removed, stays behind as a witness on the face that
is nearest to it. A collapse is refused if it would leave any witness further from the surface than the tolerated error.
Vertices alone would not do: a wall could slide off along the floor that it stands on, and leave them all on that floor.
This needs no manifold, which makers' meshes seldom are, and it holds open borders in place, so parts in different
colours do not come apart.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rigfarm.model import Array, Mesh, Vec3
from rigfarm.optics.lanes import inline, kernel

MOST_NEIGHBOURS = 256
LEAST_COSINE = 0.5
"""A face that would turn further than this in one collapse is folding over."""


class _Surface(NamedTuple):
    points: Array
    """The vertices, then the middles of the original faces, then one of working space."""
    faces: Array
    """A face that has been removed starts with -1."""
    first_corner: Array
    """With `next_corner`, a linked list of the corners (3 * face + k) at each vertex."""
    next_corner: Array
    first_witness: Array
    """With `next_witness`, a linked list of the witnesses on each face."""
    next_witness: Array
    home: Array
    """The face that each witness moves to if the collapse under trial is made."""
    changed: Array
    fan: Array
    ends: Array


def simplify(mesh: Mesh, errors: Sequence[float]) -> list[Array]:
    """The faces that are left at each error. They index the mesh's own vertices."""
    points, originals, welded = np.unique(mesh.vertices, axis=0, return_index=True, return_inverse=True)
    faces = welded.reshape(-1)[mesh.faces]
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    places = np.concatenate([points, points[faces].mean(axis=1, dtype=np.float64), np.zeros((1, 3))])
    sizes = (len(points), faces.size, len(faces), len(places), len(places), len(points), *[MOST_NEIGHBOURS] * 2)
    surface = _Surface(places, faces.astype(np.int64), *(np.full(n, -1, np.int64) for n in sizes))
    surface.first_witness[:] = len(points) + np.arange(len(faces))
    # In a mesh's own order, one vertex would swallow its neighbours one after the other.
    order, levels = np.random.default_rng(0).permutation(len(points)), []
    for before, error in zip([0.0, *errors], errors, strict=False):
        for share in (0.25, 0.5, 1.0):
            if share * error > before:
                _collapse_all(surface, order, share * error)
        levels.append(originals[surface.faces[surface.faces[:, 0] >= 0]].astype(np.int32))
    return levels


@inline
def _between(s: _Surface, start: int, end: int) -> Vec3:
    p = s.points
    return p[end, 0] - p[start, 0], p[end, 1] - p[start, 1], p[end, 2] - p[start, 2]


@inline
def _dot(a: Vec3, b: Vec3) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def _cross(a: Vec3, b: Vec3) -> Vec3:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inline
def _squared_distance(s: _Surface, point: int, corners: tuple[int, int, int], enough: float) -> float:
    """From a point to a triangle; or any value from `enough` on, if it is that far."""
    normal = _cross(_between(s, corners[0], corners[1]), _between(s, corners[0], corners[2]))
    to_plane = _dot(normal, _between(s, corners[0], point)) ** 2 / _dot(normal, normal)
    if to_plane >= enough:
        return to_plane
    to_edge = np.inf
    for k in range(3):
        edge, offset = _between(s, corners[k], corners[(k + 1) % 3]), _between(s, corners[k], point)
        if _dot(_cross(edge, offset), normal) < 0:
            along = min(max(_dot(edge, offset) / _dot(edge, edge), 0.0), 1.0)
            to_edge = min(to_edge, _dot(offset, offset) - along * (2 * _dot(edge, offset) - along * _dot(edge, edge)))
    return to_plane if to_edge == np.inf else to_edge


@inline
def _others(s: _Surface, corner: int) -> tuple[int, int]:
    return s.faces[corner // 3, (corner + 1) % 3], s.faces[corner // 3, (corner + 2) % 3]


@kernel
def _rehouse(s: _Surface, witness: int, target: int, count: int, error: float) -> bool:
    """Find the nearest face of the fan, as it would be after the collapse, if one is within the error."""
    best, s.home[witness] = error * error, -1
    for k in range(count):
        b, c = _others(s, s.fan[k])
        if target != b and target != c:
            distance = _squared_distance(s, witness, (target, b, c), best)
            if distance < best:
                best, s.home[witness] = distance, s.fan[k] // 3
    return bool(s.home[witness] >= 0)


@kernel
def _bridges(s: _Surface, vertex: int, target: int, count: int, error: float) -> bool:
    """Whether the middle of a new edge would be far from the old faces, as over a hole, where no witness is."""
    middle = len(s.points) - 1
    for k in range(count):
        for end in _others(s, s.fan[k]):
            for axis in range(3):
                s.points[middle, axis] = (s.points[target, axis] + s.points[end, axis]) / 2
            for other in range(k, k + count):
                b, c = _others(s, s.fan[other % count])
                if _squared_distance(s, middle, (vertex, b, c), error * error) < error * error:
                    break
            else:
                return True
    return False


@inline
def _allowed(s: _Surface, vertex: int, target: int, count: int, error: float) -> bool:
    for k in range(count):
        b, c = _others(s, s.fan[k])
        if target != b and target != c:
            old = _cross(_between(s, vertex, b), _between(s, vertex, c))
            new = _cross(_between(s, target, b), _between(s, target, c))
            if _dot(new, new) == 0 or _dot(old, new) < LEAST_COSINE * np.sqrt(_dot(old, old) * _dot(new, new)):
                return False
    if not _rehouse(s, vertex, target, count, error):
        return False
    for k in range(count):
        witness = s.first_witness[s.fan[k] // 3]
        while witness >= 0:
            if not _rehouse(s, witness, target, count, error):
                return False
            witness = s.next_witness[witness]
    return not _bridges(s, vertex, target, count, error)


@inline
def _collapse(s: _Surface, vertex: int, target: int, count: int) -> None:
    homeless, s.next_witness[vertex], s.first_corner[vertex] = vertex, -1, -1
    for k in range(count):
        corner, face = s.fan[k], s.fan[k] // 3
        while s.first_witness[face] >= 0:
            witness = s.first_witness[face]
            s.first_witness[face], s.next_witness[witness] = s.next_witness[witness], homeless
            homeless = witness
        b, c = _others(s, corner)
        s.changed[b] = s.changed[c] = 1
        if target in (b, c):
            s.faces[face, 0] = -1
        else:
            s.faces[face, corner % 3] = target
            s.next_corner[corner], s.first_corner[target] = s.first_corner[target], corner
    while homeless >= 0:
        witness, homeless = homeless, s.next_witness[homeless]
        s.next_witness[witness], s.first_witness[s.home[witness]] = s.first_witness[s.home[witness]], witness


@inline
def _try_vertex(s: _Surface, vertex: int, error: float) -> bool:
    """Remove a vertex along the shortest of its edges that allows it."""
    count, corner = 0, s.first_corner[vertex]
    while corner >= 0:
        if s.faces[corner // 3, 0] >= 0:
            if count == MOST_NEIGHBOURS:
                return False
            s.fan[count], s.ends[count] = corner, _others(s, corner)[0]
            count += 1
        corner = s.next_corner[corner]
    for _ in range(count):
        shortest, chosen = np.inf, 0
        for k in range(count):
            if s.ends[k] >= 0:
                edge = _between(s, vertex, s.ends[k])
                if _dot(edge, edge) < shortest:
                    shortest, chosen = _dot(edge, edge), k
        target, s.ends[chosen] = s.ends[chosen], -1
        if target >= 0 and _allowed(s, vertex, target, count, error):
            _collapse(s, vertex, target, count)
            return True
    return False


@kernel
def _collapse_all(s: _Surface, order: Array, error: float) -> None:
    for vertex in range(len(s.changed)):
        s.first_corner[vertex], s.changed[vertex] = -1, 1
    for corner in range(s.faces.size):
        if s.faces[corner // 3, 0] >= 0:
            vertex = s.faces[corner // 3, corner % 3]
            s.next_corner[corner], s.first_corner[vertex] = s.first_corner[vertex], corner
    progress = True
    while progress:
        progress = False
        for vertex in order:
            if s.changed[vertex]:
                s.changed[vertex] = 0
                progress |= _try_vertex(s, vertex, error)

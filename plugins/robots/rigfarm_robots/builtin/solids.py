"""The solids that built-in robots are modelled from. Lengths are in millimetres, as on a drawing.

A solid along one axis gives its sections in the other two, in the order x, y, z.
"""

from typing import Literal

import numpy as np
from scipy.spatial.transform import Rotation

from rigfarm.model import Array, Box, Capsule, Collider, Data, Floats, Hull, Mesh, Pose, Vec2, Vec3, hull_mesh, lathe

MM = 1e-3
VISUAL_ARC_STEPS = 6
"""Segments in a quarter circle."""
COLLIDER_ARC_STEPS = 3


class Solid(Data):
    """What all solids share."""

    axis: Literal["x", "y", "z"] = "z"
    mirror: Literal["x", "y", "z"] | None = None
    """Adds a second solid, reflected along this axis."""
    material: str = ""
    friction: float = 0.5

    def _along_z(self, steps: int) -> Mesh:
        raise NotImplementedError

    def meshes(self, steps: int = VISUAL_ARC_STEPS) -> list[Mesh]:
        """The solid and its reflection, in metres in the link's frame."""
        mesh = self._along_z(steps)
        return [_mapped(mesh, matrix) for matrix in self._placements()]

    def colliders(self) -> list[Collider]:
        """The convex hulls of the solid and of its reflection."""
        hulls = [
            hull_mesh(np.unique(mesh.vertices.astype(float).round(6), axis=0))
            for mesh in self.meshes(COLLIDER_ARC_STEPS)
        ]
        return [self._collider(hull.vertices.astype(float).round(6)) for hull in hulls]

    def _collider(self, points: Floats) -> Collider:
        low, high = points.min(axis=0), points.max(axis=0)
        if ((points == low) | (points == high)).all() and len(points) == 8:
            box = Box(size=(high - low).tolist())
            return Collider(geometry=box, pose=Pose(xyz=((low + high) / 2).tolist()), friction=self.friction)
        return Collider(geometry=Hull(points=points.tolist()), friction=self.friction)

    def _placements(self) -> list[Floats]:
        link_from_solid = np.eye(3)[{"x": [2, 0, 1], "y": [0, 2, 1], "z": [0, 1, 2]}[self.axis]]
        if self.mirror is None:
            return [link_from_solid]
        return [link_from_solid, np.diag([-1 if name == self.mirror else 1 for name in "xyz"]) @ link_from_solid]


class Lathe(Solid):
    """A profile turned about the axis."""

    lathe: tuple[Vec2, ...]
    """(position along the axis, radius), rising. Both ends are closed."""
    at: Vec2 = (0.0, 0.0)
    smooth: bool = False
    """Doubles the sides, for a large part."""

    def _along_z(self, steps: int) -> Mesh:
        profile = [(0.0, self.lathe[0][0]), *((radius, z) for z, radius in self.lathe), (0.0, self.lathe[-1][0])]
        mesh = lathe(profile, sides=4 * steps * (2 if self.smooth else 1))
        return Mesh(vertices=mesh.vertices + np.array([*self.at, 0]), faces=mesh.faces, normals=mesh.normals)


class Loft(Solid):
    """A skin over rounded rectangles."""

    loft: tuple[tuple[float, float, float, float, float, float], ...]
    """(position along the axis, from and to in the first direction, from and to in the second, corner radius)."""
    smooth: bool = False
    """Whether the skin curves through the sections, as a moulded shell does."""

    def _along_z(self, steps: int) -> Mesh:
        sections = np.array(self.loft)
        if self.smooth:
            return _moulded(sections, steps)
        return _skinned(_rings(sections, _corner_angles(steps // 2 + 2 if sections[:, 5].any() else 1)))


class Plate(Solid):
    """The convex outline round some discs, drawn out along the axis."""

    plate: tuple[Vec3, ...]
    """Each disc's centre and radius. A radius of zero is a sharp corner."""
    span: Vec2
    bevel: float = 0.0

    def _along_z(self, steps: int) -> Mesh:
        low, high = self.span
        levels = [(low, self.bevel), (low + self.bevel, 0), (high - self.bevel, 0), (high, self.bevel)]
        points = []
        for x, y, radius in self.plate:
            angles = np.linspace(0, 2 * np.pi, 4 * (steps if radius > 10 else steps // 2), endpoint=False)
            for z, inset in levels:
                reach = max(radius - inset, 0)
                points += [(x + reach * np.cos(angle), y + reach * np.sin(angle), z) for angle in angles]
        return hull_mesh(np.unique(points, axis=0))


class Rod(Data):
    """A capsule, which is the cheapest shape to collide."""

    rod: tuple[Vec3, Vec3]
    """The centres of its round ends."""
    radius: float
    friction: float = 0.5

    def colliders(self) -> list[Collider]:
        """The capsule, in metres in the link's frame."""
        start, end = np.array(self.rod) * MM
        wxyz = Rotation.align_vectors(end - start, (0, 0, 1))[0].as_quat(scalar_first=True)
        capsule = Capsule(radius=self.radius * MM, length=float(np.linalg.norm(end - start)))
        pose = Pose(xyz=((start + end) / 2).tolist(), wxyz=wxyz.tolist())
        return [Collider(geometry=capsule, pose=pose, friction=self.friction)]


def _corner_angles(points: int) -> Floats:
    return (np.arange(4)[:, None] + np.linspace(0, 1, points)) * np.pi / 2


def _rings(sections: Floats, angles: Floats) -> Floats:
    rings = []
    for z, left, right, low, high, radius in sections:
        inset = radius * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
        centres = np.array([(right, high), (left, high), (left, low), (right, low)]) + inset
        ring = (centres[:, None] + radius * np.stack([np.cos(angles), np.sin(angles)], axis=-1)).reshape(-1, 2)
        rings.append(np.column_stack([ring, np.full(len(ring), z)]))
    return np.array(rings)


def _moulded(sections: Floats, steps: int) -> Mesh:
    """A skin with a ring between each two sections, and with the normals of the curved surface."""
    from scipy.interpolate import PchipInterpolator

    curve, angles = PchipInterpolator(sections[:, 0], sections), _corner_angles(steps + 1)
    places = np.sort(np.concatenate([sections[:, 0], (sections[1:, 0] + sections[:-1, 0]) / 2]))
    rings, slopes = _rings(curve(places), angles), _rings(curve(places, 1), angles)
    normals = np.cross(np.column_stack([-np.sin(angles.ravel()), np.cos(angles.ravel()), 0 * angles.ravel()]), slopes)
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    # Each end has its ring twice, so that its edge stays sharp.
    up = np.broadcast_to((0.0, 0.0, 1.0), rings[:1].shape)
    rings, normals = np.concatenate([rings[:1], rings, rings[-1:]]), np.concatenate([-up, normals, up])
    vertices, faces = rings.reshape(-1, 3), _faces(*rings.shape[:2])
    a, b, c = vertices[faces].transpose(1, 0, 2)
    has_area = np.linalg.norm(np.cross(b - a, c - a), axis=1) > 1e-6
    return Mesh(vertices=vertices, faces=faces[has_area], normals=normals.reshape(-1, 3))


def _faces(count: int, size: int) -> Array:
    here = np.arange((count - 1) * size)
    beside = here - here % size + (here + 1) % size
    fan = np.column_stack([np.zeros(size - 2, int), np.arange(1, size - 1), np.arange(2, size)])
    walls = [np.column_stack([here, beside, beside + size]), np.column_stack([here, beside + size, here + size])]
    return np.concatenate([*walls, fan[:, ::-1], fan + (count - 1) * size])


def _skinned(rings: Floats) -> Mesh:
    """Close a stack of convex, counter-clockwise rings (R x N x 3) that rises along z."""
    # Where a section is a full circle, neighbouring corners meet.
    vertices, merged = np.unique(rings.reshape(-1, 3).round(6), axis=0, return_inverse=True)
    faces = merged.reshape(-1)[_faces(*rings.shape[:2])]
    return Mesh(vertices=vertices, faces=faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)])


def _mapped(mesh: Mesh, matrix: Floats) -> Mesh:
    return Mesh(
        vertices=mesh.vertices @ matrix.T * MM,
        faces=mesh.faces if np.linalg.det(matrix) > 0 else mesh.faces[:, ::-1],
        normals=None if mesh.normals is None else mesh.normals @ matrix.T,
    )

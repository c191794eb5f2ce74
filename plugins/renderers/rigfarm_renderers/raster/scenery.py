"""The table and the room as meshes in the table's frame, darker where they crowd each other."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from rigfarm.model import Array, Floats, Image, Link, Material, Mesh, Surface, Table, Visual, vertices_of
from rigfarm.optics import Appearance, Block, Finish
from rigfarm.optics.lanes import kernel
from rigfarm_renderers.raster.patterns import draw_pattern

TOP, FRAME, ROOM = 0, 1, 2
"""The links of the scenery, which come before the model's."""
CELL = 0.22
"""Metres between the vertices of a patterned block."""
PROBES = (0.06, 0.2, 0.55)
"""Metres out from a surface at which the free room is measured."""
TEXTURE_SIDE = 512
UPWARDS = (2, 1)


def build_scenery(table: Table, appearance: Appearance) -> tuple[list[Link], dict[Mesh, Array]]:
    """The table's surface, the rest of the table, and the room; and the openness of each mesh's vertices."""
    corners = vertices_of(table.link().visuals)
    low, high, finish = corners.min(axis=0), corners.max(axis=0), appearance.table
    edge = Finish(color=tuple(mean_color(finish)), roughness=finish.roughness)
    slab = Block(centre=tuple((low + high) / 2), size=tuple(high - low), finish=edge)
    blocks = [slab, *appearance.legs, *appearance.room]
    centres, halves = np.array([block.centre for block in blocks]), np.array([block.size for block in blocks]) / 2
    sides = [(axis, sign) for axis in range(3) for sign in (-1, 1)]
    # Nothing sees the outside of the room.
    bounds = {-1: -(centres - halves).min(axis=0), 1: (centres + halves).max(axis=0)}
    groups = [
        [(slab, [UPWARDS])],
        [(slab, [side for side in sides if side != UPWARDS]), *((leg, sides) for leg in appearance.legs)],
        [
            (
                block,
                [(k, sign) for k, sign in sides if sign * block.centre[k] + block.size[k] / 2 < bounds[sign][k] - 1e-6]
                or sides,
            )
            for block in appearance.room
        ],
    ]
    links, openness = [], {}
    for name, group in zip(("top", "frame", "room"), groups, strict=True):
        visuals = []
        for block, shown in group:
            mesh = _mesh(block, shown, whole=name == "top")
            assert mesh.normals is not None
            openness[mesh] = np.empty(len(mesh.vertices))
            _measure_openness(mesh.vertices, mesh.normals, centres, halves, openness[mesh])
            visuals.append(Visual(geometry=Surface(mesh=mesh), material=_material(block.finish)))
        links.append(Link(name=name, visuals=tuple(visuals)))
    return links, openness


def mean_color(finish: Finish) -> Floats:
    """About what a finish's sRGB comes to from far away."""
    share = 0.0 if finish.pattern == "plain" else 0.4
    return np.multiply(finish.color, 1 - share) + np.multiply(finish.accent, share)


@lru_cache(maxsize=4)
def _textured(finish: Finish) -> Material:
    ramp = (np.linspace(finish.color, finish.accent, 256) * 255).clip(0, 255).round().astype(np.uint8)
    texture = Image(ramp[draw_pattern(finish.pattern, finish.seed, TEXTURE_SIDE)])
    return Material(color=(1, 1, 1), roughness=finish.roughness, texture=texture)


def _material(finish: Finish) -> Material:
    return Material(color=finish.color, roughness=finish.roughness) if finish.pattern == "plain" else _textured(finish)


@lru_cache(maxsize=256)
def _grid(across: int, down: int) -> tuple[Array, Array]:
    """Points over a square from -1 to 1, and its triangles."""
    points = np.stack(np.meshgrid(np.linspace(-1, 1, across + 1), np.linspace(-1, 1, down + 1)), axis=-1)
    first = (np.arange(down)[:, None] * (across + 1) + np.arange(across)).reshape(-1, 1, 1)
    return points.reshape(-1, 2), (first + np.array([[0, 1, across + 2], [0, across + 2, across + 1]])).reshape(-1, 3)


@lru_cache(maxsize=256)
def _cube(cells: tuple[int, ...], sides: tuple[tuple[int, int], ...]) -> tuple[Array, Array, Array, Array]:
    """Some sides of a cube from -1 to 1: points, triangles, normals, and the two axes along each point's side."""
    vertices, faces, normals, planes, count = [], [], [], [], 0
    for axis, sign in sides:
        plane = [(axis + 1) % 3, (axis + 2) % 3][::sign]
        square, triangles = _grid(cells[plane[0]], cells[plane[1]])
        normal = np.zeros((len(square), 3))
        normal[:, axis] = sign
        points = normal.copy()
        points[:, plane] = square
        vertices.append(points)
        faces.append(triangles + count)
        normals.append(normal)
        planes.append(np.tile(plane, (len(square), 1)))
        count += len(square)
    return np.concatenate(vertices), np.concatenate(faces), np.concatenate(normals), np.concatenate(planes)


def _mesh(block: Block, sides: Sequence[tuple[int, int]], whole: bool) -> Mesh:
    finish = block.finish
    most = 1 if whole else 3 if finish.pattern == "plain" else 32
    points, faces, normals, planes = _cube(
        tuple(min(max(round(side / CELL), 1), most) for side in block.size), (*sides,)
    )
    vertices = points * np.multiply(block.size, 0.5) + block.centre
    cos, sin = np.cos(finish.angle) / finish.period, np.sin(finish.angle) / finish.period
    return Mesh(vertices, faces, normals, np.take_along_axis(vertices, planes, axis=1) @ ((cos, -sin), (sin, cos)))


@kernel
def _measure_openness(vertices: Array, normals: Array, centres: Floats, halves: Floats, openness: Array) -> None:
    """How far probes off the surface are from every block, against how far they would be in the open.

    Even that is less than 1, since the table is the best lit place in the room.
    """
    for vertex in range(len(vertices)):
        openness[vertex] = 0.3
        for reach in PROBES:
            nearest = reach * reach
            for block in range(len(centres)):
                squared = 0.0
                for axis in range(3):
                    along = vertices[vertex, axis] + reach * normals[vertex, axis]
                    squared += max(abs(along - centres[block, axis]) - halves[block, axis], 0.0) ** 2
                nearest = min(nearest, squared)
            openness[vertex] += 0.55 / len(PROBES) * np.sqrt(nearest) / reach

"""The table and the room as ordinary visuals, in the frame of the table's link."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from rigfarm.model import Array, Floats, Material, Mesh, Surface, Table, Visual, vertices_of
from rigfarm.optics.appearance import Appearance, Block, Finish
from rigfarm.optics.baking import bake, bake_top
from rigfarm.optics.surroundings import box_of

CELL = 0.22
"""Metres between the vertices of a patterned block, so that light can be kept at them."""
Side = tuple[int, int]
"""An axis, and the sign of a side's normal along it."""
SIDES = [(axis, sign) for axis in range(3) for sign in (-1, 1)]
UPWARDS = (2, 1)


class Scenery:
    """What a look adds to a rollout. Every mesh has normals and uv. Textures are baked when first asked for."""

    def __init__(self, table: Table, appearance: Appearance) -> None:
        self._table, self._appearance, finish = table, appearance, appearance.table
        corners = vertices_of(table.link().visuals)
        low, high = corners.min(axis=0), corners.max(axis=0)
        edge = Finish(color=tuple(finish.mean_color), roughness=finish.roughness)
        self.slab = Block(centre=tuple((low + high) / 2), size=tuple(high - low), finish=edge)
        """The table's top as a solid."""

    @cached_property
    def bare_top(self) -> Visual:
        """The table's surface in its mean colour: a rectangle, over which uv runs as `bake_top` does."""
        corners = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
        uv = corners[:, :2] * (0.5, -0.5) + 0.5
        faces, normals = np.array([(0, 1, 2), (0, 2, 3)]), np.tile((0, 0, 1), (4, 1))
        mesh = Mesh(corners * (*self._table.size, 0) / 2, faces, normals, uv)
        return Visual(geometry=Surface(mesh=mesh), material=_material(self.slab.finish))

    @cached_property
    def top(self) -> Visual:
        """The table's surface, with its texture."""
        texture = bake_top(self._table, self._appearance)
        return self.bare_top.but(material=self.bare_top.material.but(color=(1, 1, 1), texture=texture))

    @cached_property
    def frame(self) -> tuple[Visual, ...]:
        """The rest of the table."""
        rim = _visual(self.slab, [side for side in SIDES if side != UPWARDS])
        return rim, *(_visual(leg, SIDES) for leg in self._appearance.legs)

    @cached_property
    def room(self) -> tuple[Visual, ...]:
        """Floor, walls and furniture, or else the photographed surroundings. Nothing sees a room from outside."""
        if self._appearance.surroundings:
            return (box_of(self._appearance.surroundings),)
        blocks = self._appearance.room
        centres, halves = np.array(
            [(block.centre, np.divide(block.size, 2)) for block in (self.slab, *blocks)]
        ).swapaxes(0, 1)
        bounds = {-1: -(centres - halves).min(axis=0), 1: (centres + halves).max(axis=0)}
        return tuple(_visual(block, _inner_sides(block, bounds) or SIDES) for block in blocks)


def _inner_sides(block: Block, bounds: dict[int, Floats]) -> list[Side]:
    return [(k, sign) for k, sign in SIDES if sign * block.centre[k] + block.size[k] / 2 < bounds[sign][k] - 1e-6]


def _visual(block: Block, sides: Sequence[Side]) -> Visual:
    return Visual(geometry=Surface(mesh=_mesh(block, sides)), material=_material(block.finish))


def _flat(finish: Finish) -> bool:
    return finish.pattern == "plain" and not finish.motif


def _material(finish: Finish) -> Material:
    if _flat(finish):
        return Material(color=finish.color, roughness=finish.roughness)
    return Material(color=(1, 1, 1), roughness=finish.roughness, texture=bake(finish))


@lru_cache(maxsize=256)
def _grid(across: int, down: int) -> tuple[Array, Array]:
    """Points over a square from -1 to 1, and its triangles."""
    points = np.stack(np.meshgrid(np.linspace(-1, 1, across + 1), np.linspace(-1, 1, down + 1)), axis=-1)
    first = (np.arange(down)[:, None] * (across + 1) + np.arange(across)).reshape(-1, 1, 1)
    return points.reshape(-1, 2), (first + np.array([[0, 1, across + 2], [0, across + 2, across + 1]])).reshape(-1, 3)


@lru_cache(maxsize=256)
def _cube(cells: tuple[int, ...], sides: tuple[Side, ...]) -> tuple[Array, Array, Array, Array]:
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


def _mesh(block: Block, sides: Sequence[Side]) -> Mesh:
    finish = block.finish
    most = 3 if _flat(finish) else 32
    points, faces, normals, planes = _cube(
        tuple(min(max(round(side / CELL), 1), most) for side in block.size), (*sides,)
    )
    vertices = points * np.multiply(block.size, 0.5) + block.centre
    cos, sin = np.cos(finish.angle) / finish.period, np.sin(finish.angle) / finish.period
    return Mesh(vertices, faces, normals, np.take_along_axis(vertices, planes, axis=1) @ ((cos, -sin), (sin, cos)))

"""Where the table ends."""

from collections.abc import Iterator, Mapping, Sequence

import cv2
import numpy as np

from rigfarm.ground.imaging import grown, opened
from rigfarm.ground.tabletop.finding import Room
from rigfarm.ground.tabletop.surface import Surface
from rigfarm.model import (
    Arm,
    Floats,
    Provenance,
    Rig,
    SceneTable,
    apply,
    forward_kinematics,
    rotation_about,
    vertices_of,
)

FARTHEST = 1.3
"""Times the arms' reach: more of a table than this matters to no task."""
LEAST_EDGE, STRAIGHT, PARALLEL = 0.15, 3.0, np.radians(7)
"""Metres that an edge is long, pixels that it may bend by, and the angle that it may be off the table's axes."""
AT_THE_END = 0.06
SIDES = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
BASE_ROOM, WIDEST_FOOT = 0.01, 0.14
"""Metres: what a table that is higher than a robot's base keeps clear of it, and how far that base may reach."""


def with_extent(table: SceneTable, surfaces: Sequence[Surface], room: Room) -> SceneTable:
    """An assumed table, cut to the edges that fixed cameras see, and carried on as far as they see it go."""
    outlines = [_outline(surface) for surface in surfaces]
    edges = [edge for pair in zip(surfaces, outlines, strict=True) for edge in _edges(*pair, room)]
    if not outlines:
        return table
    yaw = _direction(edges, table.yaw)
    turn = rotation_about((0, 0, 1), yaw)[:2, :2]
    normals, corners = SIDES @ turn.T, [*(SIDES + np.roll(SIDES, 1, axis=0)) * np.divide(table.size, 2)]
    assumed = apply(table.link().pose.matrix, np.pad(corners, ((0, 0), (0, 1))))[:, :2]
    seen = np.concatenate(
        [each.view.on_plane(line, room.height)[:, :2] for each, line in zip(surfaces, outlines, strict=True)]
    )
    limits = (room.bases[:, :2] @ normals.T).max(axis=0) + FARTHEST * room.reach
    ends = np.minimum((np.concatenate([seen, assumed]) @ normals.T).max(axis=0), limits)
    found = [_end(edges, normal) for normal in normals]
    ends = np.array([end if edge is None else edge for end, edge in zip(ends, found, strict=True)])
    if (ends[:2] + ends[2:]).min() < LEAST_EDGE:
        return table
    count = sum(edge is not None for edge in found)
    doubt = max(2 * each.view.doubt for each in surfaces) + 0.01
    note = f"{count} of its 4 edges are in view. The rest are put past what the cameras see and the arms reach."
    extent = Provenance(label="assumed", note=note)
    if count == 4:
        extent = Provenance(label="fitted", note="To its edges.", uncertainty={"m": round(doubt, 4)})
    origins = {"centre": extent, "size": extent}
    if edges:
        error = round(doubt / max(np.linalg.norm(edge[1] - edge[0]) for edge in edges), 4)
        origins["yaw"] = Provenance(label="fitted", note="To its edges.", uncertainty={"rad": error})
    return _bounded(table, yaw, ends).but(provenance={**table.provenance, **origins})


def clear_of(table: SceneTable, rig: Rig, towards: Floats) -> SceneTable:
    """A table that ends short of the bases that are lower than it, on their side `towards` the work."""
    normals = SIDES @ rotation_about((0, 0, 1), table.yaw)[:2, :2].T
    ends = normals @ table.centre + np.tile(table.size, 2) / 2
    world_from = forward_kinematics(rig.links, rig.home())
    for arm in rig.arms:
        base = world_from[arm.base][:3, 3]
        if base[2] < table.height - 0.03:
            girth = _girth(rig, world_from, arm, table.height, normals) + BASE_ROOM
            if (normals @ base[:2] - girth < ends).all():
                side = (normals @ (base[:2] - towards)).argmax()
                ends[side] = min(ends[side], max(normals[side] @ base[:2] - girth[side], LEAST_EDGE - ends[side - 2]))
    return _bounded(table, table.yaw, ends)


def _girth(rig: Rig, world_from: Mapping[str, Floats], arm: Arm, height: float, normals: Floats) -> Floats:
    """How far an arm's foot reaches from its base against each direction, up to a table's height."""
    girth, base, turning = np.zeros(len(normals)), world_from[arm.base][:3, 3], set[str]()
    for link in rig.links:
        if link.joint or link.parent in turning:
            turning.add(link.name)
        if link.colliders:
            points = apply(world_from[link.name], vertices_of(link.colliders)) - base
            radii = np.linalg.norm(points[:, :2], axis=1)
            if points[:, 2].min() + base[2] < height + BASE_ROOM and radii.min() < WIDEST_FOOT:
                reach = radii.max() if link.name in turning else (-points[:, :2] @ normals.T).max(axis=0)
                girth = np.maximum(girth, np.minimum(reach, WIDEST_FOOT))
    return girth


def _bounded(table: SceneTable, yaw: float, ends: Floats) -> SceneTable:
    centre = rotation_about((0, 0, 1), yaw)[:2, :2] @ (ends[:2] - ends[2:]) / 2
    return table.but(yaw=round(yaw, 4), centre=centre.round(3).tolist(), size=(ends[:2] + ends[2:]).round(3).tolist())


def _outline(surface: Surface) -> Floats:
    """The corners of the top, in pixels."""
    bare = opened(surface.bare, 3)
    points = np.argwhere(bare if bare.any() else surface.bare)[:, ::-1].astype(np.int32)
    return cv2.approxPolyDP(cv2.convexHull(points), STRAIGHT, closed=True)[:, 0].astype(float)


def _edges(surface: Surface, outline: Floats, room: Room) -> Iterator[Floats]:
    """The sides of an outline along which the bare table meets something else: both ends, and a point inside."""
    view, near_bare = surface.view, grown(surface.bare, 4)
    last, middle = np.subtract(near_bare.shape[::-1], 1), outline.mean(axis=0)
    for start, end in zip(outline, np.roll(outline, 1, axis=0), strict=True):
        line = np.linspace(start, end, 30)
        columns, rows = np.rint(line).astype(int).T
        real = near_bare[rows, columns] & ((line > 6) & (line < last - 6)).all(axis=1)
        edge = view.on_plane(np.array([start, end, middle]), room.height)[:, :2]
        near = np.linalg.norm(edge[:2].mean(axis=0) - room.bases[:, :2], axis=1).min() < 1.5 * FARTHEST * room.reach
        if real.mean() > 0.6 and near and np.linalg.norm(edge[1] - edge[0]) > LEAST_EDGE:
            yield edge


def _direction(edges: Sequence[Floats], otherwise: float) -> float:
    """The yaw, within an eighth of a turn of `otherwise`, that most of the edges' length agrees with."""
    if not edges:
        return otherwise
    runs = np.array([(edge[1] - edge[0]) @ (1, 1j) for edge in edges]) * np.exp(-1j * otherwise)
    folded = runs**4 / np.abs(runs) ** 3
    agree = np.abs(np.angle(folded[:, None] / folded)) < 4 * PARALLEL
    return otherwise + float(np.angle(folded[agree[(agree @ np.abs(folded)).argmax()]].sum())) / 4


def _end(edges: Sequence[Floats], normal: Floats) -> float | None:
    """How far the table goes in a direction, if an edge that faces that way was seen."""
    facing = [
        (float(np.linalg.norm(end - start)), float((start + end) @ normal / 2))
        for start, end, inside in edges
        if abs((end - start) @ normal) < np.sin(PARALLEL) * np.linalg.norm(end - start)
        and (start - inside) @ normal > 0
    ]
    if not facing:
        return None
    lengths, ends = np.transpose(facing)
    outer = ends > ends.max() - AT_THE_END
    return float(np.average(ends[outer], weights=lengths[outer]))

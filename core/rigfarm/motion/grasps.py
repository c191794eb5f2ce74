"""Where two jaws can hold an object, from its shape and theirs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from rigfarm.model import Collider, Floats, Gripper, Link, apply, half_spaces, rotation_about, transform, vertices_of
from rigfarm.model.rig import Grip

DIRECTIONS = 12
MISALIGNMENT = np.radians(14)
"""How far a surface may face away from the jaw that presses on it. Friction holds twice as much."""
STEEPEST_WALL = math.cos(math.radians(50))
DEPTHS = (0.016, 0.01, 0.028)
"""Metres below an object's top at which it is gripped, best first: high, so that the jaws stay out of containers."""
TILTS = np.radians([0, 15, -15, 30, -30, 45, -45, 60, -60])
_LEANS = np.array([rotation_about((0, 1, 0), tilt) * flip for flip in (1, (-1, -1, 1)) for tilt in TILTS])
CLEARANCE = 0.012
"""Metres between each jaw and the object, where there is no room to open them all the way."""
LEAST_CLEARANCE = 0.003
RELEASE_CLEARANCE = 0.007


@dataclass(frozen=True)
class Pinch:
    """Two opposed surfaces of an object, in the world."""

    centre: Floats
    axis: Floats
    width: float
    cost: float


@dataclass(frozen=True)
class Grasp:
    """A way to hold an object. The fingers' states are the end of an arm's command."""

    world_from_tool: Floats
    openings: tuple[Floats, ...]
    """How the fingers may come in, best first."""
    closed: Floats
    released: Floats
    cost: float


def jaw_grasps(link: Link, world_from_link: Floats, gripper: Gripper, grip: Grip) -> Iterator[Grasp]:
    """Every pinch that the jaws span, from above and tilted, either way round. Obstacles are not considered."""
    for pinch in pinches(link, world_from_link):
        if pinch.width + 2 * LEAST_CLEARANCE > grip.opening:
            continue
        opened = min(pinch.width + 2 * CLEARANCE, grip.opening)
        openings = tuple(np.array([width]) for width in dict.fromkeys([grip.opening, opened]))
        closed = np.array([max(pinch.width - grip.squeeze, gripper.travel[0].width)])
        released = letting_go(pinch.width, grip)
        # A fixed jaw does not open, so the gripper stands off to the side until the other jaw sweeps the object in.
        aim = gripper.centre(pinch.width)
        aim[1] = gripper.centre(min(pinch.width + 2 * LEAST_CLEARANCE, opened))[1]
        down = np.cross(pinch.axis, np.cross(pinch.axis, (0, 0, 1)))
        down /= np.linalg.norm(down)
        upright = np.column_stack([np.cross(pinch.axis, down), pinch.axis, down])
        for rotation in upright @ _LEANS:
            yield Grasp(transform(pinch.centre - rotation @ aim, rotation), openings, closed, released, pinch.cost)


def letting_go(width: float, grip: Grip) -> Floats:
    """The jaws just clear of an object of this width."""
    return np.array([min(width + 2 * RELEASE_CLEARANCE, grip.opening)])


def pinches(link: Link, world_from_link: Floats) -> Iterator[Pinch]:
    """Opposed surfaces along level lines through the centre of mass: across the whole object, or across one wall."""
    corners = apply(world_from_link, vertices_of(link.colliders))
    bottom, top = corners[:, 2].min(), corners[:, 2].max()
    mass_centre = apply(world_from_link, link.inertia.centre) if link.inertia else corners.mean(axis=0)
    planes = _hull_planes(link.colliders) @ np.linalg.inv(world_from_link)
    levellest = world_from_link[:3, int(np.abs(world_from_link[2, :3]).argmin())]
    heights = dict.fromkeys(max(top - depth, (top + bottom) / 2) for depth in DEPTHS)
    for yaw in np.arctan2(levellest[1], levellest[0]) + np.arange(DIRECTIONS) * np.pi / DIRECTIONS:
        direction = np.array([np.cos(yaw), np.sin(yaw), 0])
        for rank, height in enumerate(heights):
            origin = np.array([*mass_centre[:2], height])
            walls = _crossings(planes, origin, direction)
            if not walls:
                continue
            # Fingers that come from above also pass whatever overhangs the line.
            above = (corners[corners[:, 2] >= height] - origin) @ direction
            whole = _Span(walls[0].start, walls[-1].stop, walls[0].entering, walls[-1].leaving)
            for span in [whole, *walls] if len(walls) > 1 else [whole]:
                axis = (span.leaving - span.entering) / np.linalg.norm(span.leaving - span.entering)
                if span is whole:
                    error = math.acos(np.min([axis @ span.leaving, axis @ direction, 1.0]))
                    width = max(span.stop - span.start, np.ptp(above))
                else:
                    # A wall may lean, as a bowl's does, and the jaws lean with it.
                    error = (
                        math.acos(min(float(axis @ span.leaving), 1)) if axis @ direction > STEEPEST_WALL else math.inf
                    )
                    width = (span.stop - span.start) * (axis @ direction)
                middle = (span.start + span.stop) / 2
                if error < MISALIGNMENT:
                    yield Pinch(origin + middle * direction, axis, width, cost=0.3 * rank + 25 * abs(middle) + error)


@dataclass(frozen=True)
class _Span:
    """Where a line is inside an object, and the outward normals at both ends."""

    start: float
    stop: float
    entering: Floats
    leaving: Floats


@lru_cache(maxsize=256)
def _hull_planes(colliders: tuple[Collider, ...]) -> Floats:
    pieces = [half_spaces(vertices_of([collider])) for collider in colliders]
    return np.array([np.resize(piece, (max(map(len, pieces)), 4)) for piece in pieces])


def _crossings(planes: Floats, origin: Floats, direction: Floats) -> list[_Span]:
    """The stretches of a line that are inside convex pieces (pieces x planes x 4), in order, joined where they meet."""
    slope, height = planes[..., :3] @ direction, planes[..., :3] @ origin + planes[..., 3]
    along = -height / np.where(np.abs(slope) < 1e-9, 1e-9, slope)
    entries, exits = np.where(slope <= -1e-9, along, -np.inf), np.where(slope > -1e-9, along, np.inf)
    spans: list[_Span] = []
    for piece in np.argsort(entries.max(axis=1)):
        first, last = entries[piece].argmax(), exits[piece].argmin()
        span = _Span(entries[piece, first], exits[piece, last], planes[piece, first, :3], planes[piece, last, :3])
        if span.start >= span.stop:
            continue
        if not spans or span.start > spans[-1].stop + 1e-4:
            spans.append(span)
        elif span.stop > spans[-1].stop:
            spans[-1] = _Span(spans[-1].start, span.stop, spans[-1].entering, span.leaving)
    return spans

"""Opposed surfaces of an object, between which jaws or fingers can hold it."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from rigfarm.expert.skills.carrying import Seed
from rigfarm.model import Collider, Floats, Link, apply, half_spaces, rotation_about, vertices_of

DIRECTIONS = 12
MISALIGNMENT = np.radians(14)
"""How far a surface may face away from the jaw that presses on it. Friction holds twice as much."""
STEEPEST_WALL = math.cos(math.radians(50))
DEPTHS = (0.016, 0.01, 0.028)
"""Metres below an object's top at which it is gripped, best first: high, so that the jaws stay out of containers."""
TILTS = np.radians([0, 15, -15, 30, -30, 45, -45, 60, -60])
SEED_COST = -1.0


@dataclass(frozen=True)
class Pinch:
    """Two opposed surfaces, in the frame that the object's pose was given in."""

    centre: Floats
    axis: Floats
    width: float
    cost: float
    seeded: Floats | None = None
    """The approach that a seed asks for."""

    def rotations(self, tilts: Floats = TILTS) -> Floats:
        """Frames with y along the axis and z along an approach: from above and tilted, or as seeded."""
        wanted = np.array([0, 0, -1.0]) if self.seeded is None else self.seeded
        approach = wanted - (wanted @ self.axis) * self.axis
        approach /= np.linalg.norm(approach)
        upright = np.column_stack([np.cross(self.axis, approach), self.axis, approach])
        return upright @ _leans(tuple(tilts if self.seeded is None else tilts[:3]))


@lru_cache
def _leans(tilts: tuple[float, ...]) -> Floats:
    return np.array([rotation_about((0, 1, 0), tilt) * flip for flip in (1, (-1, -1, 1)) for tilt in tilts])


def seeded_pinch(link: Link, world_from_link: Floats, seed: Seed) -> Pinch | None:
    """The surfaces nearest to a seed's fingertips, along the line from its fingers to its thumb."""
    thumb, *others = apply(world_from_link, seed.tips)
    origin, direction = (thumb + np.mean(others, axis=0)) / 2, thumb - np.mean(others, axis=0)
    direction /= max(float(np.linalg.norm(direction)), 1e-9)
    approach = world_from_link[:3, :3] @ seed.approach
    walls = _crossings(_hull_planes(link.colliders) @ np.linalg.inv(world_from_link), origin, direction)
    reach = float(np.linalg.norm(thumb - origin)) + 0.01
    walls = [wall for wall in walls if wall.start < reach and wall.stop > -reach]
    if not walls:
        return None
    axis = walls[-1].leaving - walls[0].entering
    axis /= np.linalg.norm(axis)
    if np.linalg.norm(np.cross(axis, approach)) < 0.1:
        return None
    centre = origin + direction * (walls[0].start + walls[-1].stop) / 2
    return Pinch(centre, axis, (walls[-1].stop - walls[0].start) * float(axis @ direction), SEED_COST, approach)


def pinches(link: Link, world_from_link: Floats) -> list[Pinch]:
    """Opposed surfaces along level lines through the centre of mass: across the whole object, or across one wall."""
    corners = apply(world_from_link, vertices_of(link.colliders))
    bottom, top = corners[:, 2].min(), corners[:, 2].max()
    middle = (top + bottom) / 2
    high = list(
        _pinches_at(link, world_from_link, corners, dict.fromkeys(max(top - depth, middle) for depth in DEPTHS))
    )
    # A large, round thing has opposed surfaces only at its waist.
    return high or list(_pinches_at(link, world_from_link, corners, [middle]))


def _pinches_at(link: Link, world_from_link: Floats, corners: Floats, heights: Collection[float]) -> Iterator[Pinch]:
    mass_centre = apply(world_from_link, link.inertia.centre) if link.inertia else corners.mean(axis=0)
    planes = _hull_planes(link.colliders) @ np.linalg.inv(world_from_link)
    levellest = world_from_link[:3, int(np.abs(world_from_link[2, :3]).argmin())]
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

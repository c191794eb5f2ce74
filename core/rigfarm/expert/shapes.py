"""What an object's builder imports. Metres and kilograms; z is up, and the origin is amid the object's underside."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TypedDict, Unpack

import numpy as np

from rigfarm.model import Box, Cylinder, Hull, Pose, Sphere, Vec2, Vec3
from rigfarm.model.objects.blueprints import Blueprint, Mover
from rigfarm.model.objects.joinery import open_box
from rigfarm.model.objects.pieces import Bent, Finish, Piece, Turned, between
from rigfarm.model.objects.spec import Color

__all__ = ["ball", "bent", "box", "hinged", "hull", "ring", "rod", "sliding", "thing", "tray", "turned"]

ORIGIN, UP = (0.0, 0.0, 0.0), (0.0, 0.0, 1.0)
HOLDING = 1.3
"""A joint's friction over what its part's weight asks of it."""
Pieces = Piece | Iterable["Pieces"]


class Look(TypedDict, total=False):
    """What every piece takes."""

    color: Color
    finish: Finish
    decal: bool


def box(size: Vec3, at: Vec3, rpy: Vec3 = ORIGIN, **look: Unpack[Look]) -> Piece:
    """A box with these whole edges, whose middle is `at`, turned by roll, pitch and yaw."""
    return Piece(shape=Box(size=size), pose=Pose.at(at, rpy), **look)


def rod(start: Vec3, end: Vec3, radius: float, **look: Unpack[Look]) -> Piece:
    """A cylinder between the middles of its two flat ends: a post, a bar, a disc."""
    return Piece(shape=Cylinder(radius=radius, length=math.dist(start, end)), pose=between(start, end), **look)


def ball(radius: float, at: Vec3, **look: Unpack[Look]) -> Piece:
    """A sphere."""
    return Piece(shape=Sphere(radius=radius), pose=Pose(xyz=at), **look)


def hull(points: Sequence[Vec3], **look: Unpack[Look]) -> Piece:
    """The convex hull of points: a wedge, a prism, a pyramid."""
    return Piece(shape=Hull(points=points), **look)


def bent(path: Sequence[Vec3], radius: float, **look: Unpack[Look]) -> Piece:
    """A round rod with round ends along points: a mug's handle, a hook, a wire."""
    return Piece(shape=Bent(path=path, radius=radius), **look)


def turned(outline: Sequence[Vec2], at: Vec3 = ORIGIN, rpy: Vec3 = ORIGIN, **look: Unpack[Look]) -> Piece:
    """A closed outline of (radius, z) points, turned about z. It may be hollow: a cup, a cone, a funnel."""
    # Heights that differ only by rounding would make slivers.
    return Piece(shape=Turned(outline=np.round(outline, 5).tolist()), pose=Pose.at(at, rpy), **look)


def ring(inner: float, outer: float, height: float, at: Vec3 = ORIGIN, **look: Unpack[Look]) -> Piece:
    """A ring or an upright tube with these radii and bevelled edges. `at` is the middle of its underside."""
    if not 0 < inner < outer:
        raise ValueError("a ring's `inner` radius must be above 0 and below its `outer`")
    edge = min(0.002, (outer - inner) / 4, height / 4)
    half = [(inner, edge), (inner + edge, 0), (outer - edge, 0), (outer, edge)]
    return turned([*half, *((radius, height - z) for radius, z in reversed(half))], at, **look)


def tray(size: Vec3, wall: float, at: Vec3 = ORIGIN, **look: Unpack[Look]) -> list[Piece]:
    """A floor and four walls, with these outer edges. `at` is the middle of its underside."""
    (x, y, z), (depth, width, height) = at, size
    boards = np.array(open_box(((x - depth / 2, y - width / 2, z), (x + depth / 2, y + width / 2, z + height)), wall))
    return [box((high - low).tolist(), ((low + high) / 2).tolist(), **look) for low, high in boards]


def sliding(
    name: str,
    pieces: Pieces,
    *,
    direction: Vec3,
    travel: float,
    mass: float,
    handle: Piece | None = None,
    side: Vec3 = UP,
    hollow: Piece | None = None,
) -> Mover:
    """A part that opens `travel` metres along `direction`, for `pull` and `push`. With no handle it is for `press`."""
    axis = _unit(direction, "direction")
    resistance = max(HOLDING * 9.81 * mass * abs(axis[2]), 1.0 if handle else 3.0)
    body = {"pieces": _flat(pieces), "mass": mass, "hollow": hollow, "handle": handle, "side": _unit(side, "side")}
    return Mover(name=name, slides=True, axis=axis, pivot=ORIGIN, travel=travel, resistance=resistance, **body)


def hinged(
    name: str,
    pieces: Pieces,
    *,
    pivot: Vec3,
    axis: Vec3,
    angle: float,
    mass: float,
    handle: Piece,
    side: Vec3 = UP,
    hollow: Piece | None = None,
) -> Mover:
    """A part that opens by `angle` radians about `axis` through `pivot`, by the right-hand rule, for `turn`."""
    axis, own = _unit(axis, "axis"), _flat(pieces)
    levers = [np.cross(axis, piece.corners - pivot) for piece in (*own, handle)]
    lever = max(float(np.linalg.norm(each.mean(axis=0))) for each in levers[:-1])
    weight = 9.81 * mass * (0.9 * lever + 0.1 * float(np.linalg.norm(levers[-1].mean(axis=0))))
    resistance = max(HOLDING * weight * math.hypot(*axis[:2]), 0.02)
    body = {"pieces": own, "mass": mass, "hollow": hollow, "handle": handle, "side": _unit(side, "side")}
    return Mover(name=name, slides=False, axis=axis, pivot=pivot, travel=angle, resistance=resistance, **body)


def thing(
    pieces: Pieces,
    *,
    mass: float,
    hollow: Piece | None = None,
    parts: Mapping[str, Vec3 | tuple[Vec3, Vec3]] | None = None,
    moving: Iterable[Mover] = (),
    bolted: bool = False,
) -> Blueprint:
    """The object. `parts` are named points, or (point, direction) pairs. One that is `bolted` never shifts."""
    places = [(name, _place(np.array(place, dtype=float))) for name, place in (parts or {}).items()]
    return Blueprint(pieces=_flat(pieces), mass=mass, hollow=hollow, parts=places, movers=moving, bolted=bolted)


def _flat(pieces: Pieces) -> list[Piece]:
    if isinstance(pieces, Piece):
        return [pieces]
    if isinstance(pieces, Mover | str) or not isinstance(pieces, Iterable):
        raise TypeError(f"a {type(pieces).__name__} is no piece. Parts that slide or swing go in `moving`")
    return [piece for each in pieces for piece in _flat(each)]


def _unit(vector: Vec3, name: str) -> Vec3:
    if len(vector) != 3 or not (length := math.hypot(*vector)):
        raise ValueError(f"`{name}` must be three numbers, not all zero")
    return vector[0] / length, vector[1] / length, vector[2] / length


def _place(given: np.ndarray) -> Pose:
    if given.ndim == 1:
        return Pose(xyz=given.tolist())
    return between(ORIGIN, _unit(given[1].tolist(), "direction")).but(xyz=given[0].tolist())

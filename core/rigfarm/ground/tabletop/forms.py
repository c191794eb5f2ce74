"""The convex forms that objects are fitted with, and the library's objects that have each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from rigfarm.model import Floats, Vec2, Vec3
from rigfarm.model.likeness import LIBRARY, extent_of

SIDES = 16
SCALE_DOUBT, SHAPE_DOUBT = 0.4, 0.22
"""Standard deviations of the logs of a real object's size and proportions about its library object's."""
STRANGER = 3.5
"""Nats that it costs a form to be like none of its library objects."""


@dataclass(frozen=True, eq=False)
class Form:
    """A convex shape that stands on the origin and fills a unit box."""

    points: Floats
    kinds: tuple[str, ...]
    """Empty for a flat mark, which is no object."""
    round: bool = False

    def unlikeness(self, sizes: Floats) -> Floats:
        """For each of `kinds` and each size (N x 3): nats by which that object would be a surprise at that size."""
        logs = np.log(np.column_stack([sizes[:, :2].max(axis=1), sizes[:, :2].min(axis=1), sizes[:, 2]]))
        off = logs - np.log([usual_size(kind) for kind in self.kinds])[:, None]
        scale = off.mean(axis=2, keepdims=True)
        return (scale[..., 0] ** 2 / SCALE_DOUBT**2 + ((off - scale) ** 2).sum(axis=2) / SHAPE_DOUBT**2) / 2

    def surprise(self, sizes: Floats) -> Floats:
        """The least of those, where a strange size is unlikely but possible."""
        if not self.kinds:
            return np.full(len(sizes), STRANGER)
        least = self.unlikeness(sizes).min(axis=0)
        return np.minimum(least, STRANGER * 0.7 + 0.3 * np.sqrt(least))


@cache
def usual_size(kind: str) -> Vec3:
    """A library object's length, width and height."""
    if kind == "button":
        return 0.08, 0.08, 0.04
    x, y, z = extent_of(LIBRARY[kind]())
    return max(x, y), min(x, y), max(z, 0.006)


def _turned(profile: Sequence[Vec2]) -> Floats:
    """Rings of (diameter, height). They are a little wider, so that a polygon has its circle's area."""
    angles = np.arange(SIDES) * 2 * np.pi / SIDES
    return np.array([(0.506 * d * np.cos(a), 0.506 * d * np.sin(a), z) for d, z in profile for a in angles])


def _ball() -> Floats:
    steps = np.arange(72) + 0.5
    z, angles = 1 - steps / 36, steps * np.pi * (3 - np.sqrt(5))
    return 0.512 * np.column_stack([np.sqrt(1 - z**2) * np.cos(angles), np.sqrt(1 - z**2) * np.sin(angles), z]) + (
        0,
        0,
        0.5,
    )


_CORNERS = np.array(list(product((-0.5, 0.5), (-0.5, 0.5), (0, 1))))
FORMS = (
    Form(_CORNERS, ("block", "box", "towel")),
    Form(_turned([(1, 0), (1, 1)]), ("jar", "peg", "drum"), round=True),
    Form(_turned([(1, 0), (0.95, 0.6), (0.7, 1)]), ("button",), round=True),
    Form(_turned([(0.7, 0), (1, 1)]), ("cup",), round=True),
    Form(_turned([(0.56, 0), (0.85, 0.5), (1, 1)]), ("bowl", "plate"), round=True),
    Form(_turned([(1, 0), (1, 0.62), (0.48, 1)]), ("bottle",), round=True),
    Form(_ball(), ("orange", "apple", "bun"), round=True),
    Form(_ball(), ("lemon", "roll")),
)
MARKS = (Form(_CORNERS[::2], ()), Form(_turned([(1, 0)]), ()))
"""Tape, stains and things that are let into the table."""

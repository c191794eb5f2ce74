"""Cutting the outline of a turned shape into convex pieces."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy.spatial import ConvexHull

from rigfarm.model.data import Floats, Vec2

BULGE = 0.0003
"""Metres by which a piece may be thicker, on average, than the outline that it stands for."""


def area(outline: Sequence[Vec2] | Floats) -> float:
    """Of a polygon of (radius, z) points: positive if it runs outwards along its bottom."""
    radius, z = np.asarray(outline).T
    return float(radius @ np.roll(z, -1) - z @ np.roll(radius, -1)) / 2


def crosses_itself(outline: Sequence[Vec2]) -> bool:
    """Whether some of a polygon is enclosed twice or the wrong way round."""
    layers = [area(each) for each in _layers(outline)]
    return not layers or abs(sum(layers) - abs(area(outline))) > 1e-3 * sum(layers)


def convex_sections(outline: Sequence[Vec2]) -> list[Floats]:
    """Polygons that make up an outline. Turned about z, one that has a core is convex, and any other is a ring."""
    sections: list[tuple[Floats, float]] = []
    for layer in _layers(outline):
        for index, (below, filled) in enumerate(sections):
            hull, both = ConvexHull(np.concatenate([below, layer])), filled + area(layer)
            alike = has_core(below) == has_core(layer) and below[:, 1].max() == layer[:, 1].min()
            if alike and hull.volume - both <= BULGE * np.ptp(hull.points[:, 1]):
                sections[index] = hull.points[hull.vertices], both
                break
        else:
            sections.append((layer, area(layer)))
    return [section for section, _ in sections]


def has_core(section: Floats) -> bool:
    """Whether one of its edges is the axis."""
    return bool(np.unique(section[section[:, 0] == 0, 1]).size > 1)


def _layers(outline: Sequence[Vec2]) -> Iterator[Floats]:
    """The trapezoids between the heights of its corners, from the bottom up."""
    edges = [sorted(edge, key=lambda end: end[1]) for edge in pairwise([*outline, outline[0]])]
    for low, high in pairwise(sorted({z for _, z in outline})):
        cuts = [np.interp((low, high), (a[1], b[1]), (a[0], b[0])) for a, b in edges if a[1] <= low and high <= b[1]]
        cuts.sort(key=sum)
        for inner, outer in zip(cuts[::2], cuts[1::2], strict=True):
            layer = np.array([(inner[0], low), (outer[0], low), (outer[1], high), (inner[1], high)])
            if area(layer) > 1e-12:
                yield layer

"""A display as a backlight and seven-segment figures, both absent while it is dark."""

from functools import partial
from itertools import pairwise

import numpy as np

from rigfarm.model import Array, Display, Floats, Item, Material, Mesh, Rollout, apply
from rigfarm.optics.morphs.morph import Morph, bounds_of, unit

SEGMENTS = {
    "a": ((0, 2), (1, 2)),
    "b": ((1, 2), (1, 1)),
    "c": ((1, 1), (1, 0)),
    "d": ((0, 0), (1, 0)),
    "e": ((0, 1), (0, 0)),
    "f": ((0, 2), (0, 1)),
    "g": ((0, 1), (1, 1)),
}
"""By their usual names, on a grid of one cell across and two up."""
DIGITS = ("abcdef", "bc", "abdeg", "abcdg", "bcfg", "acdfg", "acdefg", "abc", "abcdefg", "abcdfg")
CHARACTERS = {str(digit): [SEGMENTS[name] for name in names] for digit, names in enumerate(DIGITS)} | {
    "-": [SEGMENTS["g"]],
    "g": [*pairwise([(1, 0.8), (0, 0.8), (0, 2), (1, 2), (1, 0), (0, 0)])],
    "k": [((0, 0), (0, 2)), ((0, 0.8), (1, 1.5)), ((0, 0.8), (1, 0))],
    "l": [((0.5, 0), (0.5, 2))],
    "m": [*pairwise([(0, 0), (0, 1.3), (1, 1.3), (1, 0)]), ((0.5, 0), (0.5, 1.3))],
    "N": [*pairwise([(0, 0), (0, 2), (1, 0), (1, 2)])],
}
"""The strokes of each. Any other character is left blank."""
PLACES = 4
"""The least number of digits for which there is room."""
PITCH, STROKE, GAP, SLANT = 1.6, 0.28, 0.03, 0.08
"""In cells."""
UNIT_SIZE = 0.55
LIFT = 0.0002
"""Metres by which the figures stand before the backlight."""


def display_morphs(rollout: Rollout, item: Item, display: Display) -> list[Morph]:
    """An object's backlight, and its figures."""
    readings = rollout.signals[item.name][: rollout.steps].round()
    places = max(PLACES, *(len(str(int(each))) for each in (readings.min(), readings.max())))
    light, figures = partial(_backlight, display), partial(_figures, display, places)
    layers = (display.light, light, (readings != 0).astype(float)), (display.ink, figures, readings)
    return [
        Morph(
            link=rollout.link_index[display.face.link],
            material=Material(color=color, roughness=0.6),
            glows=True,
            pattern=shape(np.array(int("8" * places))),
            bounds=bounds_of(light(np.array(1)).vertices, LIFT),
            states=states,
            shape=shape,
        )
        for color, shape, states in layers
    ]


def _backlight(display: Display, reading: Array) -> Mesh:
    outline = np.multiply([(-1, -1), (1, -1), (1, 1), (-1, 1)], display.size) / 2
    return _on_face(display, outline[None][: int(reading != 0)], 0.0)


def _figures(display: Display, places: int, reading: Array) -> Mesh:
    digits, suffix = (str(int(reading)).rjust(places), display.unit) if reading else ("", "")
    bars = [_bars(each) + np.array([PITCH * place, 0]) for place, each in enumerate(digits)]
    bars += [
        UNIT_SIZE * (_bars(each) + np.array([PITCH * k, 0])) + (PITCH * places, 0) for k, each in enumerate(suffix)
    ]
    extent = np.array([PITCH * (places + UNIT_SIZE * len(suffix)) - UNIT_SIZE * (PITCH - 1), 2])
    outlines = (np.concatenate([_bars(" "), *bars]) - extent / 2) @ np.array([(1, 0), (SLANT, 1)])
    return _on_face(display, outlines * (display.size / (extent + 0.9)).min(), LIFT)


def _bars(character: str) -> Floats:
    """The outline of each stroke: strokes x 6 x 2, pointed at both ends."""
    start, end = np.array(CHARACTERS.get(character, []), float).reshape(-1, 2, 2).transpose(1, 0, 2)
    along = unit(end - start)
    ahead, left = along * STROKE / 2, along[:, ::-1] * (-1, 1) * STROKE / 2
    # A letter's strokes are joined, where a digit's segments are apart.
    gap = along * (GAP if character.isdigit() else -STROKE / 2)
    start, end = start + gap, end - gap
    return np.stack([start, start + ahead - left, end - ahead - left, end, end - ahead + left, start + ahead + left], 1)


def _on_face(display: Display, outlines: Floats, lift: float) -> Mesh:
    """Convex outlines, counter-clockwise, as fans of triangles."""
    count, corners, _ = outlines.shape
    fan = np.array([(0, k, k + 1) for k in range(1, corners - 1)])
    link_from_face = display.face.pose.matrix
    vertices = apply(link_from_face, np.insert(outlines.reshape(-1, 2), 2, lift, axis=1))
    faces = (corners * np.arange(count)[:, None, None] + fan).reshape(-1, 3)
    return Mesh(vertices, faces, np.broadcast_to(link_from_face[:3, 2], vertices.shape))

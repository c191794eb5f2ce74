"""Does anything come or go? Where the Rollout has nothing move, the video must stay as it usually is."""

from collections.abc import Iterator

import numpy as np

from rigfarm.model import Array
from rigfarm.verify.pixels.cast import ROOM, TABLE, VEIL
from rigfarm.verify.pixels.findings import Finding
from rigfarm.verify.pixels.light import MOST_REFERENCES, SHADED, find_usual, mark_changed
from rigfarm.verify.pixels.patches import LEAST_PIXELS, invented, largest_thing
from rigfarm.verify.pixels.shots import Shot

SHORTEST_REST = 6
"""Samples."""


def changes(shot: Shot) -> Iterator[Finding]:
    """Patches of the room, the table or an object at rest that have other colours for a time."""
    view, strange = shot.view, np.zeros(shot.view.labels.shape, np.uint8)
    for label in np.flatnonzero(view.areas.any(axis=0)).tolist():
        piece = view.cast.pieces.get(label)
        # A robot gleams as its neighbours move, and a display changes by itself.
        if label == VEIL or (piece and (piece.robot or piece.lit is not None)):
            continue
        for rest in view.rests(label):
            if len(rest) >= SHORTEST_REST:
                _mark_changes(shot, label, slice(rest.start, rest.stop), strange)
    things = [largest_thing(shot.still(sample), mask) for sample, mask in enumerate(strange)]
    yield from invented(view, things, "appearing", "something comes or goes where the rollout has nothing move")


def _mark_changes(shot: Shot, label: int, rest: slice, marks: Array) -> None:
    count = rest.stop - rest.start
    lights = (shot.lights[rest] * (shot.view.labels[rest] == label)).reshape(count, -1)
    if piece := label not in (ROOM, TABLE):
        # A face that leans from the room's light can lose more to a shadow than the table does.
        lights[lights > 0] = SHADED
    totals = (lights > 0).sum(axis=0, dtype=np.int32)
    totals[totals < SHORTEST_REST] = 0
    if np.count_nonzero(totals) < LEAST_PIXELS:
        return
    pixels, picks = shot.samples[rest].reshape(count, -1, 3), np.zeros((len(totals), 1 + MOST_REFERENCES), np.int32)
    usual, usual_lights = np.zeros_like(pixels[0]), np.zeros_like(lights[0])
    find_usual(pixels, lights, totals, picks, usual, usual_lights)
    for colors, light, out in zip(pixels, lights, marks[rest].reshape(count, -1), strict=True):
        mark_changed(colors, light, usual, usual_lights, 1.15 if piece else 1.0, not piece, out)

"""A first guess at what a hole hides, which carries straight edges across it."""

import cv2
import numpy as np

from rigfarm.model import Array

DIRECTIONS = 90
TOLERANCE = 5.0
"""Levels of 255 by which the ends of a line may differ for free."""
OPEN_END = 80.0
"""A line that leaves the picture counts as one whose ends differ by this much."""
BUNDLE = 2.5
"""Lines are judged together with their neighbours within about this many pixels."""


def bridge(picture: Array, hole: Array) -> Array:
    """Each pixel of the hole from the ends of lines through it: those that are short, or join an edge to its like."""
    height, width = hole.shape
    side, known = int(np.hypot(height, width)) + 2, (~hole).astype(np.float32)
    layers, places = np.dstack([picture, known]), np.vstack([*np.nonzero(hole)[::-1], np.ones(hole.sum())])
    total, weight, notes = np.zeros((hole.sum(), 3)), np.zeros(hole.sum()), np.zeros_like(layers)
    for degrees in np.linspace(0, 180, DIRECTIONS, endpoint=False):
        turn = np.array(cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1))
        turn[:, 2] += (side - width) / 2, (side - height) / 2
        columns, rows = np.rint(turn @ places).astype(int).clip(1, side - 2)
        colors, notes[hole] = _along_rows(cv2.warpAffine(layers, turn, (side, side)), rows, columns)
        mismatch, edge, length, usable = cv2.GaussianBlur(notes, (0, 0), BUNDLE)[hole].T.astype(np.float64) + 1e-9
        merit = (TOLERANCE**2 * usable + edge) / (TOLERANCE**2 * usable + mismatch) / (length / usable + 2) ** 1.5
        trust = notes[hole, 3] * (100 * merit) ** 4
        total += trust[:, None] * colors
        weight += trust
    filled = picture.copy()
    filled[hole] = (total + 1e-40 * 128) / (weight[:, None] + 1e-40)
    return filled


def _along_rows(layers: Array, rows: Array, columns: Array) -> tuple[Array, Array]:
    """For some pixels: the blend of the nearest known ones to the left and right, and notes on that line.

    The notes are how much its ends differ, the edge that both lie on, its length, and whether it has an end at all.
    """
    known = cv2.erode((layers[..., 3] > 0.99).view(np.uint8), np.ones((3, 1), np.uint8)) > 0
    width, places = known.shape[1], np.arange(known.shape[1], dtype=np.int16)
    left = np.maximum.accumulate(np.where(known, places, -1), axis=1)[rows, columns]
    right = np.minimum.accumulate(np.where(known, places, width)[:, ::-1], axis=1)[:, ::-1][rows, columns]

    def end(at: Array, outwards: int) -> tuple[Array, Array, Array]:
        """Its colour, the slope across the line there, and how much the colour changes farther out."""
        at, farther = at.clip(0, width - 1), (at + 5 * outwards).clip(0, width - 1)
        color, beyond = layers[rows, at, :3], layers[rows, np.where(known[rows, farther], farther, at), :3]
        return color, layers[rows + 1, at, :3] - layers[rows - 1, at, :3], ((color - beyond) ** 2).mean(axis=1)

    (a, slope_a, change_a), (b, slope_b, change_b) = end(left, -1), end(right, 1)
    has_left, has_right = left >= 0, right < width
    both = has_left & has_right
    share = np.where(both, (columns - left) / np.maximum(right - left, 1), has_right)
    length = np.where(both, right - left, 2 * np.where(has_left, columns - left, right - columns))
    mismatch = (
        np.where(both, ((a - b) ** 2).mean(axis=1), OPEN_END**2) + (has_left * change_a + has_right * change_b) / 2
    )
    edge = both * np.maximum((slope_a * slope_b).mean(axis=1), 0) * 4
    notes = np.column_stack([mismatch, edge, length, np.ones_like(edge)]) * (has_left | has_right)[:, None]
    return a + share[:, None] * (b - a), notes

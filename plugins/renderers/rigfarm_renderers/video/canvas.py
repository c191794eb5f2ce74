"""Several cameras' pictures as one, so that a model draws them in the same light and with the same things in them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import Array, Camera, Floats
from rigfarm_renderers.video.settings import Settings

FIXED_WEIGHT = 2.5
"""How many times a carried camera's area a fixed one should have: things are small in its view."""
WIDEST = 16 / 9
"""Models have seen few videos that are wider, or taller."""
Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Panel:
    """One camera's part of a canvas, in pixels."""

    left: int
    top: int
    width: int
    height: int

    def of(self, canvases: Array) -> Array:
        """Its part of an array that ends in H x W x channels."""
        return canvases[..., self.top : self.top + self.height, self.left : self.left + self.width, :]


@dataclass(frozen=True)
class Canvas:
    """Rows of panels, which leave no pixel over."""

    width: int
    height: int
    panels: Mapping[str, Panel]

    def join(self, pictures: Mapping[str, Array]) -> Array:
        """H x W x 3, from a picture of any size for each panel."""
        canvas = np.empty((self.height, self.width, 3), np.uint8)
        for name, panel in self.panels.items():
            panel.of(canvas)[:] = resized(pictures[name], panel.width, panel.height)
        return canvas

    def rule(self, edges: Array) -> None:
        """Draw light lines where panels meet. Without them, two views of one table read as one view."""
        for panel in self.panels.values():
            if panel.top:
                edges[..., panel.top - 1 : panel.top + 1, :, :] = 255
            if panel.left:
                edges[..., panel.top : panel.top + panel.height, panel.left - 1 : panel.left + 1, :] = 255


def resized(pixels: Array, width: int, height: int) -> Array:
    """A picture stretched as `Camera.resized` stretches its camera."""
    shrinks = width * height < pixels.shape[0] * pixels.shape[1]
    return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC)


def canvases_for(cameras: Mapping[str, Camera], settings: Settings) -> list[Canvas]:
    """One for all the cameras, or one for each. Raises `InputError` where they do not fit."""
    groups = [cameras] if settings.canvas == "one" else [{name: camera} for name, camera in cameras.items()]
    return [_lay_out(group, settings) for group in groups]


def _lay_out(cameras: Mapping[str, Camera], settings: Settings) -> Canvas:
    grid = settings.grid
    cells = settings.pixels // grid**2
    names = sorted(cameras, key=lambda name: not cameras[name].fixed)
    fitting = [rows for rows in _arrangements(names) if len(rows) * max(map(len, rows)) <= cells]
    if not fitting:
        problem = f"{settings.size} has no room for {len(cameras)} cameras on a grid of {grid}"
        raise InputError(f"--set: size: {problem}. Give a larger one, or --set canvas=each.")
    rows = min(fitting, key=lambda rows: _awkwardness(rows, cameras))
    heights = _heights(rows, cameras)
    across = min(max(round(math.sqrt(cells / heights.sum())), *map(len, rows)), cells // len(rows))
    down = min(max(round(across * heights.sum()), len(rows)), cells // across)
    panels, top = {}, 0
    for row, height in zip(rows, _shares(heights, down), strict=True):
        left = 0
        for name, width in zip(row, _shares(_aspects(row, cameras), across), strict=True):
            panels[name] = Panel(left * grid, top * grid, width * grid, height * grid)
            left += width
        top += height
    return Canvas(across * grid, down * grid, panels)


def _arrangements(names: Sequence[str]) -> Iterator[Rows]:
    """A first row of any length, and then rows of one length."""
    for first in range(1, len(names) + 1):
        for length in range(1, max(len(names) - first, 1) + 1):
            yield [names[:first], *(names[start : start + length] for start in range(first, len(names), length))]


def _aspects(row: Sequence[str], cameras: Mapping[str, Camera]) -> Floats:
    return np.array([cameras[name].width / cameras[name].height for name in row])


def _heights(rows: Rows, cameras: Mapping[str, Camera]) -> Floats:
    """Of rows that are all one wide."""
    return np.array([1 / _aspects(row, cameras).sum() for row in rows])


def _awkwardness(rows: Rows, cameras: Mapping[str, Camera]) -> float:
    """How far the canvas is from a video's shape, and its panels from their due."""
    heights = _heights(rows, cameras)
    areas = np.concatenate([_aspects(row, cameras) * height**2 for row, height in zip(rows, heights, strict=True)])
    due = np.array([FIXED_WEIGHT if cameras[name].fixed else 1 for row in rows for name in row])
    unfair = np.log(due / due.sum() / (areas / areas.sum())).max()
    return float(unfair + 2 * max(abs(math.log(heights.sum())) - math.log(WIDEST), 0))


def _shares(weights: Floats, total: int) -> list[int]:
    """Whole numbers, each at least one, that come to `total` about as the weights do."""
    shares = np.ones(len(weights), int)
    for _ in range(total - len(weights)):
        shares[np.argmax(weights / (shares + 0.5))] += 1
    return shares.tolist()

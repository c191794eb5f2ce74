"""What a plate shows where the table should be: the table's colour and grain, and what the robots are bolted to."""

import colorsys
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rigfarm.model import Array, Camera, Floats, Image, Table, Vec2, apply, invert
from rigfarm.optics.appearance import Finish, Pattern, rounded

CELLS = 256
"""Along the table's longer side."""
FOOT, LARGEST_MOUNT = 0.08, 0.4
"""Metres from a robot's base that it covers itself, and that a plate under it may reach."""
FURTHER_BLUR, DRAWN_BLUR, LEAST_EDGE = 1.5, 0.8, 30.0
"""`DRAWN_BLUR` is what smoothed edges and the Sobel filter come to by themselves, in pixels."""
WOOD_HUES, WOOD_SATURATIONS = (0.02, 0.14), (0.14, 0.8)


class PhotographedTable(NamedTuple):
    """A table, as one plate shows it."""

    finish: Finish
    pixels: int
    """About how many of the plate's pixels show it."""
    mounts: tuple[tuple[Vec2, ...], ...]
    """The outlines, in the table's frame, of plates and breadboards under the robots."""


def resembles(colors: Array, color: Array, tolerance: float = 1.0) -> Array:
    """Whether sRGB colours (up to 255) could be one colour under somewhat more or less light."""
    ratios = np.log((colors + 8.0) / (color + 8.0))
    brightness = ratios.mean(axis=-1)
    hue = np.abs(ratios - brightness[..., None]).max(axis=-1)
    return (np.abs(brightness) < 0.2 * tolerance) & (hue < 0.05 * tolerance)


def commonest(samples: Array) -> Array:
    """The colour that most of some hundreds of sRGB colours resemble."""
    votes = resembles(samples, samples[:, None])
    return np.median(samples[votes[votes.sum(axis=1).argmax()]], axis=0)


@lru_cache(maxsize=16)
def blur_of(image: Image) -> float:
    """The deviation, in pixels, of the blur that would make a drawn edge as soft as an image's stronger ones.

    The sharper an edge, the more of its slope a further blur takes away.
    """
    import cv2

    grey = cv2.cvtColor(image.pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    before, after = (
        cv2.magnitude(cv2.Sobel(each, -1, 1, 0), cv2.Sobel(each, -1, 0, 1))
        for each in (grey, cv2.GaussianBlur(grey, (0, 0), FURTHER_BLUR))
    )
    edges = (before >= cv2.dilate(before, np.ones((3, 3)))) & (after > max(0.3 * float(after.max()), LEAST_EDGE))
    if edges.sum() < 20:
        return 0.0
    ratio = max(float(np.median(before[edges] / after[edges])), 1.01)
    return float(np.sqrt(max(FURTHER_BLUR**2 / (ratio**2 - 1) - DRAWN_BLUR**2, 0)))


def colors_at(image: Image, camera: Camera, points: Floats) -> tuple[Array, Floats]:
    """A camera's image at a grid of points in its frame, and its pixels a square metre there: zero out of view."""
    import cv2

    camera = camera.resized(*image.pixels.shape[1::-1])
    flat = points.reshape(-1, 3).copy()
    # Distortion's polynomial folds back far outside the image.
    seen = camera.sees(flat, margin=-0.15).astype(bool)
    flat[~seen] = 0, 0, 1
    K, pixels = np.array(camera.K), flat[:, :2] / flat[:, 2:]
    pixels = pixels @ K[:2, :2].T + K[:2, 2]
    if any(camera.distortion) and seen.any():
        bent = cv2.projectPoints(flat[seen], np.zeros(3), np.zeros(3), K, np.array(camera.distortion))[0]
        pixels[seen] = bent[:, 0]
    seen &= ((pixels >= -0.5) & (pixels <= (camera.width - 0.5, camera.height - 0.5))).all(axis=1)
    places = pixels.reshape(*points.shape[:2], 2).astype(np.float32)
    colors = cv2.remap(image.pixels, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return colors.astype(np.float32), (seen * K[0, 0] * K[1, 1] / flat[:, 2] ** 2).reshape(points.shape[:2])


@lru_cache(maxsize=8)
def read_table(plate: Image, camera: Camera, table: Table, feet: tuple[Vec2, ...]) -> PhotographedTable | None:
    """The commonest surface on the table's plane, if the camera sees that. `feet` are the bases that stand on it."""
    cell = max(table.size) / CELLS
    places = np.dstack(np.meshgrid(*(np.arange(cell / 2, side, cell) - side / 2 for side in table.size)))
    colors, areas = _from_above(plate, camera, table, places)
    from_feet = [np.linalg.norm(places - foot, axis=-1) for foot in feet]
    weights = areas * np.all([areas > 0, *(distance > 2 * FOOT for distance in from_feet)], axis=0)
    if not weights.any():
        return None
    # Cells count by their pixels, since the far end of an assumed table is the likeliest to lie over something else.
    samples = np.random.default_rng(0).choice(colors.reshape(-1, 3), 600, p=weights.ravel() / weights.sum())
    color = commonest(samples)
    surface = resembles(colors, color) & (areas > 0)
    mounts = (_mount(surface, areas > 0, places, distance) for distance in from_feet)
    pixels = round(areas[surface].sum() * cell**2)
    return PhotographedTable(_finish(colors, surface, color / 255), pixels, tuple(each for each in mounts if each))


def _from_above(plate: Image, camera: Camera, table: Table, places: Floats) -> tuple[Array, Floats]:
    """The plate's colours at places on the table, and its pixels for each square metre there: zero out of view."""
    table_from_camera = invert(table.link().pose.matrix) @ camera.parent_from_camera
    points = apply(invert(table_from_camera), np.pad(places.reshape(-1, 2), ((0, 0), (0, 1))))
    points = points.reshape(*places.shape[:2], 3)
    colors, density = colors_at(plate, camera, points)
    return colors, density * max(table_from_camera[2, 3], 0) / np.maximum(points[..., 2], 1e-9)


def _finish(colors: Array, surface: Array, color: Floats) -> Finish:
    """Wood where the colour is wood's, with the contrast of the fine detail and the way in which it runs."""
    import cv2

    grey = np.log(colors.mean(axis=-1) + 8)
    detail = grey - cv2.GaussianBlur(grey, (0, 0), 3)
    inner = cv2.erode(surface.astype(np.uint8), np.ones((13, 13), np.uint8)) > 0
    contrast, angle = 0.0, 0.0
    if inner.any():
        down, across = (np.abs(slope[inner]).mean() for slope in np.gradient(detail))
        contrast, angle = 1.5 * float(np.median(np.abs(detail[inner]))), 0.0 if down >= across else np.pi / 2
    hue, saturation, _ = colorsys.rgb_to_hsv(*color)
    wooden = WOOD_HUES[0] < hue < WOOD_HUES[1] and WOOD_SATURATIONS[0] < saturation < WOOD_SATURATIONS[1]
    pattern: Pattern = "wood" if wooden else "stone" if contrast > 0.02 else "laminate"
    # A pattern's mean is about 0.4, and its deviation 0.1. A camera that comes closer sees more than the plate shows.
    span = float(np.clip(20 * contrast, 0.14, 0.45)) * color * ((0.85, 1, 1.15) if wooden else 1)
    lightest, darkest = rounded((color + 0.4 * span).clip(0, 1)), rounded(color - 0.6 * span)
    return Finish(pattern=pattern, color=lightest, accent=darkest, period=0.8, angle=round(angle, 4), roughness=0.7)


def _mount(surface: Array, seen: Array, places: Floats, from_foot: Floats) -> tuple[Vec2, ...]:
    """The outline of what lies under a base, if that is not the table and the table bounds it."""
    import cv2

    other = cv2.morphologyEx((seen & ~surface).astype(np.uint8), cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    labels = cv2.connectedComponents(other, connectivity=4)[1]
    under = labels[seen & (from_foot < FOOT)]
    if not len(under) or not (label := np.bincount(under).argmax()) or from_foot[labels == label].max() > LARGEST_MOUNT:
        return ()
    hull = cv2.convexHull(places[labels == label].astype(np.float32))[:, 0]
    return tuple((round(x, 4), round(y, 4)) for x, y in hull.tolist())

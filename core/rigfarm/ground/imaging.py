"""Small operations on pictures and masks."""

import cv2
import numpy as np

from rigfarm.model import Array

TRUST = 0.03
"""The share of a neighbourhood that must be known to count as much as the next wider one."""


def blurred(picture: Array, sigma: float) -> Array:
    """In float32."""
    return cv2.GaussianBlur(picture.astype(np.float32), (0, 0), sigma)


def resized(picture: Array, size: tuple[int, ...]) -> Array:
    """To a width and a height, by area where it shrinks."""
    if picture.shape[1::-1] == size:
        return picture
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA if size[0] < picture.shape[1] else cv2.INTER_LINEAR)


def scaled(picture: Array, shape: tuple[int, ...]) -> Array:
    """A picture or a mask with another number of rows and columns."""
    if picture.shape[:2] == shape[:2]:
        return picture
    if picture.dtype == bool:
        return scaled(picture.astype(np.float32), shape) > 0.3
    return resized(picture, (shape[1], shape[0]))


def spread_out(picture: Array, known: Array, sigma: float) -> Array:
    """The local mean of what is known of a picture (H x W x 3), carried on smoothly to where nothing is."""
    weights = known.astype(np.float32)[..., None]
    return _filled(np.concatenate([picture.astype(np.float32) * weights, weights], axis=2), sigma)


def _filled(weighted: Array, sigma: float) -> Array:
    height, width = weighted.shape[:2]
    if max(height, width) <= 4:
        total = weighted.sum(axis=(0, 1))
        return np.tile(total[:3] / max(total[3], 1e-12), (height, width, 1))
    wider = scaled(_filled(cv2.pyrDown(weighted), max(sigma / 2, 1)), weighted.shape)
    if sigma > 3:
        return wider
    near = blurred(weighted, sigma)
    return (near[..., :3] + TRUST * wider) / (near[..., 3:] + TRUST)


def distance_to(mask: Array) -> Array:
    """Pixels from the nearest true one."""
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_3).clip(0, 1e4)


def grown(mask: Array, pixels: float) -> Array:
    """With a margin."""
    return distance_to(mask) <= pixels


def opened(mask: Array, side: int) -> Array:
    """Without what is thinner than `side` pixels."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, disc) > 0


def touching(mask: Array, seeds: Array) -> Array:
    """The blobs of a mask that hold a seed."""
    count, labels = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)
    kept = np.bincount(labels[seeds & mask], minlength=count) > 0
    return np.asarray(kept[np.asarray(labels)])


def hull_of(pixels: Array, shape: tuple[int, ...]) -> Array:
    """The convex hull of points (N x 2, as x and y), as a mask."""
    mask = np.zeros(shape[:2], np.uint8)
    if len(pixels):
        cv2.fillConvexPoly(mask, cv2.convexHull(np.rint(pixels).clip(-1e5, 1e5).astype(np.int32)), (1,))
    return mask > 0


def lit_color(colors: Array) -> Array:
    """The usual one of the better lit half of some colours (N x 3)."""
    brightness = colors.sum(axis=1)
    return np.asarray(np.median(colors[brightness >= np.median(brightness)], axis=0))

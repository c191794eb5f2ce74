"""Lens distortion: pictures are drawn through a pinhole that sees all that the lens does, and then bent."""

from functools import lru_cache

import numpy as np

from rigfarm.model import Array, Camera, Mat3

MARGIN = 0.5
"""The share of its size by which the pinhole's image may reach beyond each side of the camera's."""


@lru_cache(maxsize=8)
def _undistorted(K: Mat3, distortion: tuple[float, ...], width: int, height: int) -> Array:
    """For each pixel, where a pinhole with the same K would show it."""
    import cv2

    pixels = np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=-1).astype(np.float32)
    criteria = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 0.01)
    matrix = np.array(K)
    # OpenCV 5 merged the two functions.
    undistort = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)
    places = undistort(pixels.reshape(-1, 1, 2), matrix, np.array(distortion), R=None, P=matrix, criteria=criteria)
    size = np.array([width, height])
    return np.nan_to_num(places.reshape(height, width, 2)).clip(-MARGIN * size, (1 + MARGIN) * size).astype(np.float32)


class Lens:
    """A camera's distortion, which may be none."""

    def __init__(self, camera: Camera) -> None:
        self.pinhole = camera
        """What is drawn. Its image may be larger than the camera's."""
        self._size = camera.width, camera.height
        self._places: Array | None = None
        if any(camera.distortion):
            places = _undistorted(camera.K, camera.distortion, *self._size)
            low, high = np.floor(places.min(axis=(0, 1))), np.ceil(places.max(axis=(0, 1)))
            K = np.array(camera.K)
            K[:2, 2] -= low
            width, height = (high - low + 1).astype(int).tolist()
            self.pinhole = camera.model_copy(update={"width": width, "height": height, "K": K, "distortion": ()})
            self._places = places - low

    def places(self) -> Array:
        """H x W x 2: where in the pinhole's image each of the camera's pixels is."""
        if self._places is not None:
            return self._places
        return np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in self._size)))

    def bend(self, image: Array, smooth: bool) -> Array:
        """The camera's image from the pinhole's, which may be padded. Masks and depth are not `smooth`."""
        import cv2

        if self._places is None:
            return image[: self._size[1], : self._size[0]]
        return cv2.remap(
            image,
            self._places,
            None,
            cv2.INTER_LINEAR if smooth else cv2.INTER_NEAREST,
            borderMode=cv2.BORDER_REPLICATE,
        )

"""A real camera's pixels, and those of the ideal pinhole that masks are fitted in."""

import cv2
import numpy as np

from rigfarm.model import Array, Camera, Floats

MAX_OVERSCAN = 0.4
"""Of the image's side, on each side. What a very wide lens sees beyond it is not used."""
EXACTLY = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-6)
MAP_STEP = 4


class Lens:
    """Takes pictures from a camera to a pinhole of the same focal length that sees all of them, and back."""

    def __init__(self, camera: Camera) -> None:
        self.camera = camera
        self.pinhole = camera
        self.known: Array = np.ones((camera.height, camera.width), bool)
        """The pinhole's pixels that the camera has."""
        if not any(camera.distortion):
            return
        K, size = np.array(camera.K), np.array([camera.width, camera.height])
        ideal = _undistorted_pixels(camera)
        low = np.floor(np.maximum(ideal.min(axis=(0, 1)), -MAX_OVERSCAN * size))
        high = np.ceil(np.minimum(ideal.max(axis=(0, 1)), (1 + MAX_OVERSCAN) * size))
        shifted = K - np.outer([*low, 0], [0, 0, 1])
        width, height = (int(side) for side in np.clip(high - low + 1, 16, 4096))
        self.pinhole = camera.but(width=width, height=height, K=shifted.tolist(), distortion=())
        self._to_pinhole = cv2.initUndistortRectifyMap(
            K, np.array(camera.distortion), np.eye(3), shifted, (width, height), cv2.CV_32FC1
        )
        places = (ideal - low).astype(np.float32)
        self._to_camera = places[..., 0].copy(), places[..., 1].copy()
        # Far from the middle the lens's polynomial folds back into the picture.
        back = cv2.remap(places, *self._to_pinhole, cv2.INTER_LINEAR, borderValue=(-1e6, -1e6))
        self.known = np.abs(back - np.dstack(np.meshgrid(np.arange(width), np.arange(height)))).max(axis=2) < 1

    def straighten(self, picture: Array) -> Array:
        """One of the camera's pictures or masks as the pinhole sees it."""
        if self.pinhole is self.camera:
            return picture
        if picture.dtype == bool:
            return (self.straighten(picture * np.uint8(255)) > 127) & self.known
        return cv2.remap(picture, *self._to_pinhole, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    def bend(self, labels: Array) -> Array:
        """One of the pinhole's images of labels as the camera sees it, with -1 for none."""
        if self.pinhole is self.camera:
            return labels
        return cv2.remap(labels, *self._to_camera, cv2.INTER_NEAREST, borderValue=(-1,))


def _undistorted_pixels(camera: Camera) -> Floats:
    """Where the pinhole sees each pixel. The lens is smooth, so a coarse grid is solved and stretched."""
    columns, rows = -(-camera.width // MAP_STEP) + 2, -(-camera.height // MAP_STEP) + 2
    grid = (np.dstack(np.meshgrid(np.arange(columns), np.arange(rows))) - 0.5) * MAP_STEP - 0.5
    K, distortion = np.array(camera.K), np.array(camera.distortion)
    # OpenCV 5 merged the two functions.
    undistort = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)
    points = undistort(grid.reshape(-1, 1, 2), K, distortion, R=np.eye(3), P=K, criteria=EXACTLY)
    stretched = cv2.resize(np.nan_to_num(points).reshape(rows, columns, 2), (columns * MAP_STEP, rows * MAP_STEP))
    return np.asarray(stretched[MAP_STEP:, MAP_STEP:][: camera.height, : camera.width], np.float64)

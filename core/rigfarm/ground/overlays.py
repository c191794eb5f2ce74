"""Pictures that let a person check a fit at a glance."""

import cv2
import numpy as np

from rigfarm.model import Array, Camera, Floats, Table, apply, invert

DRAWN, MISSED, EXTRA, TABLE = (0, 230, 120), (255, 170, 0), (240, 40, 160), (70, 170, 255)
TABLE_LINES, LINE_POINTS = 6, 120


def overlay(image: Array, mask: Array, drawn: Array) -> Array:
    """The drawn robot outlined on a frame, and tinted wherever it and the mask disagree."""
    picture = image.copy()
    for region, color in ((mask & ~drawn, MISSED), (drawn & ~mask, EXTRA)):
        picture[region] = 0.4 * picture[region] + np.multiply(0.6, color)
    outline = cv2.findContours(drawn.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    return cv2.drawContours(picture, outline, -1, DRAWN, _thickness(picture), cv2.LINE_AA)


def with_table(plate: Array, camera: Camera, table: Table) -> Array:
    """A plate with the table's top drawn on it as a grid."""
    picture, camera_from_table = plate.copy(), invert(np.array(camera.parent_from_camera)) @ table.link().pose.matrix
    along = np.linspace(-0.5, 0.5, LINE_POINTS)
    for across in np.linspace(-0.5, 0.5, TABLE_LINES):
        line = np.column_stack([along, np.full_like(along, across), np.zeros_like(along)])
        for points in (line, line[:, [1, 0, 2]]):
            seen = apply(camera_from_table, points * (*table.size, 0))
            if len(seen := seen[camera.sees(seen, margin=-0.1).astype(bool)]):
                cv2.polylines(picture, [_pixels(camera, seen)], False, TABLE, _thickness(picture), cv2.LINE_AA, 4)
    return picture


def _pixels(camera: Camera, points: Floats) -> Array:
    """In sixteenths."""
    distortion = np.array(camera.distortion or [0.0] * 4)
    return (16 * cv2.projectPoints(points, np.zeros(3), np.zeros(3), np.array(camera.K), distortion)[0]).astype("i4")


def _thickness(picture: Array) -> int:
    return max(round(max(picture.shape) / 700), 1)

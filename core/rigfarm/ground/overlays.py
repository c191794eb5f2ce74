"""Pictures that let a person check a fit at a glance."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from rigfarm.ground.moments import Moment, length_of
from rigfarm.ground.scene_file import write_png
from rigfarm.ground.workcell import Workcell
from rigfarm.model import Array, Camera, Floats, Table, apply, invert

DRAWN, MISSED, EXTRA, TABLE = (0, 230, 120), (255, 170, 0), (240, 40, 160), (70, 170, 255)
TABLE_LINES, LINE_POINTS = 6, 120
FURTHER = 3


class Overlay(NamedTuple):
    """One picture in the scene's folder."""

    label: str
    stage: str
    """`start`, `middle`, `end` or nothing."""
    file: str


def write_overlays(cell: Workcell, varied: Sequence[Moment], folder: Path) -> dict[str, list[Overlay]]:
    """For each camera: the start, middle and end of the first episode, and some of the `varied` moments."""
    recording, written = cell.recordings[0], dict[str, list[Overlay]]()
    last = length_of(recording) - 1
    stages = {last // 2: "middle", last: "end", 0: "start"}
    others = [frame for episode, frame in varied if episode == 0 and frame not in stages]
    frames = sorted({*stages, *(others[:FURTHER] if recording.fps else others)})
    for name in cell.cameras:
        recorded, written[name] = recording.cameras[name], []
        masks = recorded.masks.read(frames) if recorded.masks else [None] * len(frames)
        for frame, image, mask in zip(frames, recorded.images.read(frames), masks, strict=True):
            each = Overlay(recorded.images.label(frame), stages.get(frame, ""), f"overlays/{name}/{frame:06d}.png")
            write_png(folder / each.file, overlay(image, mask, cell.robot_mask(name, frame)))
            written[name].append(each)
    return written


def overlay(image: Array, mask: Array | None, drawn: Array) -> Array:
    """The drawn robot outlined on a frame, and tinted wherever it and a mask disagree."""
    picture = image.copy()
    for region, color in () if mask is None else ((mask & ~drawn, MISSED), (drawn & ~mask, EXTRA)):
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

"""The edges that stay put in a wrist camera's picture while the world slides by: the gripper's, at each opening."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from rigfarm.ground.imaging import blurred
from rigfarm.ground.wrist.footage import Footage
from rigfarm.ground.wrist.ride import Ride, distances
from rigfarm.model import Array, Floats

OPENINGS, PICTURES = 4, 12
ALIKE, DISTINCT = 0.0005, 0.006
"""Metres within which two widths show the same outline, and by which they must differ to tell something new."""
STEADY = 0.1
"""Seconds for which the jaws must stand before and after a picture, since their readings come late or early."""
CLEAR_EDGE = 3.0
"""Grey levels a pixel at which an edge has half of its full strength."""


@dataclass(frozen=True)
class Opening:
    """The picture's lasting edges while the gripper had one width."""

    width: float | None
    field: Array
    """H x W x 2: the mean of `doubled` gradients, each at most 1 long."""


def doubled(vectors: Array) -> Floats:
    """Unit vectors at twice the angle, so that an edge from dark to light adds to one from light to dark."""
    x, y = vectors[..., 0], vectors[..., 1]
    return np.stack([x * x - y * y, 2 * x * y], axis=-1) / (x * x + y * y + 1e-9)[..., None]


def gradient_of(picture: Array, blur: float) -> Array:
    """H x W x 2, of one channel."""
    soft = blurred(picture, blur)
    return np.dstack([cv2.Sobel(soft, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1))])


def openings(ride: Ride, footage: Footage, lag: float) -> list[Opening]:
    """At the few widths that the gripper kept before the most varied backgrounds."""
    episode = int(np.bincount(ride.episodes).argmax())
    chosen = list(_chosen(ride, episode, lag))
    owner = {frame: index for index, (_, frames) in enumerate(chosen) for frame in frames}
    fields = np.zeros((len(chosen), *footage.size[::-1], 2), np.float32)
    for frame, picture in zip(sorted(owner), footage.pictures(episode, sorted(owner)), strict=True):
        fields[owner[frame]] += _edges(picture)
    return [Opening(width, field / len(frames)) for (width, frames), field in zip(chosen, fields, strict=True)]


def _chosen(ride: Ride, episode: int, lag: float) -> Iterator[tuple[float | None, list[int]]]:
    recorded = ride.recordings[episode].arms[ride.arm.name]
    frames = np.arange(len(recorded.joints))
    poses = ride.at(episode, frames).poses(lag)
    if recorded.gripper is None:
        yield None, _varied(poses, frames)
        return
    before, widths, after = (
        np.interp(frames + (shift - lag) * ride.fps, frames, recorded.gripper) for shift in (-STEADY, 0, STEADY)
    )
    free = np.maximum(np.abs(before - widths), np.abs(after - widths)) < ALIKE
    way = np.append(distances(poses[:-1], poses[1:]), 0) + 1e-6
    bins = np.round((widths - widths.min()) / ALIKE).astype(int)
    for _ in range(OPENINGS):
        if not free.any():
            return
        own = free & (np.abs(bins - np.bincount(bins, way * free).argmax()) <= 1)
        width = float(np.median(widths[own]))
        yield width, _varied(poses, frames[own])
        free &= np.abs(widths - width) > DISTINCT


def _varied(poses: Floats, frames: Array) -> list[int]:
    """Each next frame is the one whose pose is farthest from those before it."""
    kept, nearest = [int(frames[0])], np.full(len(frames), np.inf)
    for _ in range(PICTURES - 1):
        nearest = np.minimum(nearest, distances(poses[frames], poses[kept[-1]]))
        if nearest.max() < DISTINCT:
            break
        kept.append(int(frames[nearest.argmax()]))
    return kept


def _edges(picture: Array) -> Floats:
    gradient = gradient_of(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), 1)
    strength = np.hypot(gradient[..., :1], gradient[..., 1:])
    return doubled(gradient) * (strength / (strength + CLEAR_EDGE))

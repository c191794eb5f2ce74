"""A first eye from nothing: the one under which tracked points move as still things would."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from rigfarm.ground.tracks import STILL, Tracks
from rigfarm.ground.wrist.eye import FIGURES, FOCAL, POSE, Eye
from rigfarm.ground.wrist.footage import Footage
from rigfarm.ground.wrist.ride import Ride, distances
from rigfarm.model import Array, Floats, apply, transform

NEAREST, FARTHEST = 0.03, 4.0
"""Metres between which things are looked for."""
ORIENTATIONS, FOCALS, STARTS = 700, (0.5, 0.9), 6
PAIRS, FEWEST_PAIRS = 900, 60
LONGEST_LAG = 0.5
NEAR_THE_HAND, NEAR_THE_ARM = 0.08, 1.0
"""Metres within which a riding camera and a fixed one are expected."""
AGREEMENT = 0.06
"""The share of its own length by which a point's step may miss what a still thing would do, and be explained."""


@dataclass(frozen=True)
class Guess:
    """An eye to start from."""

    eye: Eye
    lag: float
    explained: float
    """The share of the moving points' steps that agree with it."""


class Steps:
    """A sample of points' steps between two shots, spread evenly over the ride.

    With `watching`, the world and the link change parts: the camera stands, and the points ride.
    """

    def __init__(self, ride: Ride, tracks: Tracks, watching: bool) -> None:
        self._watching, self.near, self.leeway = watching, apply(ride.link_from_tool, (0, 0, -0.1)), NEAR_THE_HAND
        if watching:
            self.near, self.leeway = ride.poses()[:, :3, 3].mean(axis=0), NEAR_THE_ARM
        first, second = np.hstack([tracks.steps(gap) for gap in (1, 3)])
        moving = np.linalg.norm(tracks.pixels[second] - tracks.pixels[first], axis=1) > 4 * STILL
        first, second, shots = first[moving], second[moving], tracks.frames[first[moving]]
        chance = np.random.default_rng(0).random(len(first)) * np.sqrt(np.bincount(shots)[shots])
        kept = np.argsort(chance)[:PAIRS]
        self.ride, self.count = ride, len(kept)
        self._shots = tracks.frames[first[kept]], tracks.frames[second[kept]]
        self.start, self.end = tracks.pixels[first[kept]], tracks.pixels[second[kept]]
        self._lengths = np.linalg.norm(self.end - self.start, axis=1) + 10 * STILL
        self._motions: dict[float, Floats] = {}

    def misses(self, eye: Eye, lag: float, count: int = PAIRS) -> Floats:
        """From where each step ends to the nearest that a still point's could, as a share of its length: N x 2.

        Eyes may be stacked along first axes of `link_from_camera`.
        """
        motion, pose = self._later_from_earlier(lag)[:count], eye.link_from_camera
        rotation, place = pose[..., :3, :3], pose[..., None, :3, 3]
        ray = eye.rays(self.start[:count]) @ np.swapaxes(rotation, -1, -2)
        turned = np.einsum("nij,...nj->...ni", motion[:, :3, :3], ray) @ rotation
        shift = (np.einsum("nij,...nj->...ni", motion[:, :3, :3], place) + motion[:, :3, 3] - place) @ rotation
        target = eye.rays(self.end[:count])[:, :2]
        # The point is at turned + shift * its inverse depth.
        base, slope = (each[..., :2] - target * each[..., 2:] for each in (turned, shift))
        inverse = -(base * slope).sum(axis=-1) / ((slope**2).sum(axis=-1) + 1e-12)
        point = turned + shift * inverse.clip(1 / FARTHEST, 1 / NEAREST)[..., None]
        return (eye.project(point) - self.end[:count]) / self._lengths[:count, None]

    def _later_from_earlier(self, lag: float) -> Floats:
        if lag not in self._motions:
            poses = np.linalg.inv(self.ride.poses(lag)) if self._watching else self.ride.poses(lag)
            self._motions = {lag: np.linalg.inv(poses)[self._shots[1]] @ poses[self._shots[0]]}
        return self._motions[lag]


def search(ride: Ride, tracks: Tracks, footage: Footage, watching: bool = False) -> Guess | None:
    """The best of eyes that look every way from behind the grasp point. None if too few points move."""
    steps = Steps(ride, tracks, watching)
    if steps.count < FEWEST_PAIRS:
        return None
    rotations = Rotation.random(ORIENTATIONS, np.random.default_rng(0)).as_matrix()
    poses = np.array([transform(steps.near, rotation) for rotation in rotations])
    starts = []
    for lag in dict.fromkeys((0.0, _lag(ride, tracks))):
        for K in [footage.pinhole(focal) for focal in (FOCALS if footage.K is None else FOCALS[:1])]:
            costs = _cost(steps.misses(Eye.of(poses, K), lag, 200), 0.3)
            starts += [(costs[best], Eye.of(poses[best], K), lag) for best in np.argsort(costs)[:STARTS]]
    starts.sort(key=lambda start: start[0])
    free = footage.K is None
    rough = [_polished(steps, eye, lag, free, 0.1, 300) for _, eye, lag in starts[:STARTS]]
    eye, lag = min(rough, key=lambda each: float(_cost(steps.misses(*each), AGREEMENT)))
    for scale in (0.04, 0.015):
        eye, lag = _polished(steps, eye, lag, free, scale, PAIRS)
    return Guess(eye, lag, float(np.mean(np.linalg.norm(steps.misses(eye, lag), axis=1) < AGREEMENT)))


def _cost(misses: Floats, scale: float) -> Floats:
    squares = (misses**2).sum(axis=-1)
    return np.mean(squares / (squares + scale**2), axis=-1)


def _polished(steps: Steps, start: Eye, lag: float, free_focal: bool, scale: float, count: int) -> tuple[Eye, float]:
    def eye_at(figures: Floats) -> Eye:
        change = np.zeros(FIGURES)
        change[POSE], change[FOCAL] = figures[POSE], figures[FOCAL] * free_focal
        return start.moved(change)

    def residuals(figures: Floats) -> Floats:
        eye = eye_at(figures)
        misses = steps.misses(eye, lag + figures[-1], count) / scale
        bounded = misses / np.sqrt(1 + (misses**2).sum(axis=1, keepdims=True))
        priors = [*(eye.link_from_camera[:3, 3] - steps.near) / steps.leeway, figures[FOCAL] / 0.4, figures[-1] / 0.1]
        return np.append(bounded, priors)

    found = least_squares(residuals, np.zeros(8), x_scale=[0.3] * 3 + [1] * 5, max_nfev=15, ftol=1e-3).x
    return eye_at(found), lag + float(found[-1])


def _flow_by_shot(ride: Ride, tracks: Tracks) -> Floats:
    """How far the faster points go from each shot to the next, in pixels; nan where none was followed."""
    first, second = tracks.steps()
    lengths, shots = np.linalg.norm(tracks.pixels[second] - tracks.pixels[first], axis=1), tracks.frames[first]
    own = (lengths[shots == shot] for shot in range(len(ride) - 1))
    return np.array([np.quantile(each, 0.7) if len(each) else np.nan for each in own])


def _likeness(ride: Ride, flow: Floats, lag: float) -> float:
    """The correlation between the picture's speed and the link's."""
    poses, seconds = ride.poses(lag), np.maximum(np.diff(ride.frames), 1) / ride.fps
    known: Array = np.isfinite(flow)
    speeds = np.sqrt(np.array([flow, distances(poses[:-1], poses[1:])]) / seconds)[:, known]
    return float(np.corrcoef(speeds)[0, 1]) if known.sum() > 2 and speeds.std(axis=1).all() else 0.0


def _lag(ride: Ride, tracks: Tracks) -> float:
    flow = _flow_by_shot(ride, tracks)
    return max(np.linspace(-LONGEST_LAG, LONGEST_LAG, 21).round(3).tolist(), key=lambda lag: _likeness(ride, flow, lag))

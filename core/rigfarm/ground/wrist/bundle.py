"""Bundle adjustment of a camera whose poses are an arm's.

No arm is where its readings say. So beside the eye, the video's lag and the joints' zeros are fitted, and each shot
gets some *slack*, whose usual size is estimated too. What a sloppy arm cannot show then stays uncertain, however many
points are tracked.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve, lapack

from rigfarm.ground.tracks import Tracks
from rigfarm.ground.wrist.eye import FIGURES, FOCAL, LENS, POSE, Belief, Eye, motions
from rigfarm.ground.wrist.points import Cloud
from rigfarm.ground.wrist.ride import Ride
from rigfarm.model import Floats

LAG = FIGURES
"""The unknowns are the eye's figures, the lag, an offset for each joint, and the slack of each shot."""
SLACK = (3, 3, 1)
"""A shot's slack is a shift, a turn, and a lag of its own: metres, radians and seconds."""
LAG_SPREAD = 0.2
ZERO_SPREAD, GUESSED_ZERO_SPREAD = 0.015, 0.2
FIRST_SLACK, LEAST_SLACK = (0.001, 0.004, 0.005), (0.0001, 0.0003, 0.0005)
LEAST_NOISE = 0.1
SHARED_ERROR = 2.0
"""Errors of neighbouring points and of one point's sightings go together, so they count as this much larger."""
MOST_POINTS, FEWEST_POINTS = 1200, 30
SETTLED = 3e-4


class Lost(Exception):
    """Too few points behave as still things."""


@dataclass(frozen=True)
class Bundle:
    """The state of an adjustment."""

    ride: Ride
    eye: Eye
    lag: float
    offsets: Floats
    slack: Floats
    slack_spread: tuple[float, ...] = FIRST_SLACK
    noise: float = 1.0
    """Pixels by which a good point usually misses."""

    @classmethod
    def start(cls, ride: Ride, eye: Eye, lag: float) -> "Bundle":
        """With the arm as it was recorded."""
        return cls(ride, eye, lag, np.zeros(len(ride.joints)), np.zeros((len(ride), sum(SLACK))))

    def on(self, ride: Ride) -> "Bundle":
        """The same, for the same shots, after the readings were corrected for a lag and for offsets."""
        before, lags = self.ride.readings(self.lag) + self.offsets, self.lag + np.linspace(-1, 1, 401)
        lag = min(lags.tolist(), key=lambda lag: (before - ride.readings(lag)).var(axis=0).sum())
        offsets = (before - ride.readings(lag)).mean(axis=0)
        # The last joint's zero is part of the eye, and the first's of the world.
        axis = next(link.joint for link in reversed(ride.chain) if link.joint)
        eye = replace(self.eye, link_from_camera=axis.motion(offsets[-1]) @ self.eye.link_from_camera)
        offsets[[0, -1]] = 0
        return replace(self, ride=ride, eye=eye, lag=lag, offsets=offsets)

    def world_from_camera(self) -> Floats:
        """At each shot."""
        return self._kinematics()[0] @ self.eye.link_from_camera @ motions(self.slack[:, POSE])

    def cloud(self, tracks: Tracks) -> Cloud:
        """The tracks' points."""
        return Cloud.of(tracks, self.eye, self.world_from_camera())

    def moved(self, change: Floats) -> "Bundle":
        """After a change of the unknowns."""
        offsets, slack = np.split(change[LAG + 1 :], [len(self.offsets)])
        return replace(
            self,
            eye=self.eye.moved(change[:FIGURES]),
            lag=self.lag + float(change[LAG]),
            offsets=self.offsets + offsets,
            slack=self.slack + slack.reshape(self.slack.shape),
        )

    def levers(self) -> sparse.csr_array:
        """How each shot's pose, and then the lens, follow the unknowns."""
        world_from_link, twists = self._kinematics()
        poses = world_from_link @ self.eye.link_from_camera
        speeds = twists[:, :3] + np.cross(twists[:, 3:], poses[:, :3, 3:], axis=1)
        to_camera = poses[:, :3, :3].transpose(0, 2, 1)
        by_joint = np.concatenate([to_camera @ speeds, to_camera @ twists[:, 3:]], axis=1)
        by_lag = -by_joint @ self.ride.readings(self.lag, 1)[..., None]
        by_eye = np.broadcast_to(np.eye(FIGURES)[POSE], (len(poses), 6, FIGURES))
        shots = np.concatenate([by_eye, by_lag, by_joint], axis=2).reshape(6 * len(poses), -1)
        slack = sparse.block_diag(list(np.concatenate([by_eye[..., POSE], by_lag], axis=2)))
        return sparse.block_array([[shots, slack], [np.eye(shots.shape[1])[LENS], None]], format="csr")

    def _kinematics(self) -> tuple[Floats, Floats]:
        return self.ride.kinematics(self.ride.readings(self.lag + self.slack[:, -1]) + self.offsets)


def adjust(bundle: Bundle, tracks: Tracks, prior: Belief, rounds: int) -> Bundle:
    """Fit a bundle to those tracks that are of still things. Raises `Lost` if there are too few of them."""
    for _ in range(rounds):
        bundle, kept = still_tracks(bundle, tracks)
        before, bundle = bundle, _round(bundle, kept, prior)
        change = np.abs(bundle.eye.since(before.eye))[: FOCAL + 1].max()
        if change < SETTLED and np.allclose(bundle.slack_spread, before.slack_spread, rtol=0.15):
            break
    return bundle


def still_tracks(bundle: Bundle, tracks: Tracks) -> tuple[Bundle, Tracks]:
    """The bundle with its `noise` measured, and the tracks that fit it; of many, a sample of the longer ones."""
    if len(tracks.lengths) < FEWEST_POINTS:
        raise Lost
    cloud = bundle.cloud(tracks)
    misfits, real = cloud.misfits(), cloud.real()
    if real.sum() < FEWEST_POINTS:
        raise Lost
    # Most points may be bad, so the better ones say what good is.
    noise = max(1.3 * float(np.quantile(misfits[real], 0.3)), LEAST_NOISE)
    kept = real & (misfits < 5 * noise)
    chance = np.random.default_rng(0).random(len(kept)) / tracks.lengths
    kept[np.argsort(np.where(kept, chance, np.inf))[MOST_POINTS:]] = False
    return replace(bundle, noise=noise), tracks.points(kept)


def covariance_of(bundle: Bundle, tracks: Tracks, prior: Belief) -> Floats:
    """Of the unknowns but the slack.

    An arm's errors in neighbouring poses are alike, and do not average out. So all shots together count as if they
    had the slack of one.
    """
    bundle, kept = still_tracks(bundle, tracks)
    shift, turn, lag = bundle.slack_spread
    shared = np.sqrt(len(np.unique(kept.frames)))
    information = _prior(replace(bundle, slack_spread=(shared * shift, shared * turn, lag)), prior)[0]
    count = len(information) - bundle.slack.size
    factor = cho_factor(_equations(bundle, bundle.cloud(kept))[0] + information)
    return cho_solve(factor, np.eye(len(information), count))[:count]


def _equations(bundle: Bundle, cloud: Cloud) -> tuple[Floats, Floats]:
    weights = 1 / (1 + (cloud.misfits() / bundle.noise / 2) ** 2) ** 2 / (SHARED_ERROR * bundle.noise) ** 2
    (normal, pull), levers = cloud.reduced(weights), bundle.levers()
    return levers.T @ (levers.T @ normal).T, levers.T @ pull


def _round(bundle: Bundle, tracks: Tracks, prior: Belief) -> Bundle:
    """One step of Gauss and Newton, shortened until it helps; then the slack's spread is estimated anew."""
    cloud = bundle.cloud(tracks)
    (normal, pull), (information, away) = _equations(bundle, cloud), _prior(bundle, prior)
    factor = cho_factor(normal + information, check_finite=False)
    step = -cho_solve(factor, pull + information @ away)
    before = _cost(bundle, cloud, prior)
    for share in (1, 0.4, 0.1):
        moved = bundle.moved(share * step)
        if _cost(moved, moved.cloud(tracks), prior) < before:
            bundle = moved
            break
    variances = (lapack.dtrtri(np.triu(factor[0]))[0] ** 2).sum(axis=1)
    return _with_spread(bundle, variances[-bundle.slack.size :])


def _prior(bundle: Bundle, prior: Belief) -> tuple[Floats, Floats]:
    """The information about the unknowns before any picture is seen, and how far they are from what was expected."""
    guessed = bundle.ride.recordings[0].arms[bundle.ride.arm.name].guessed
    zeros = np.full(len(bundle.offsets), GUESSED_ZERO_SPREAD if guessed else ZERO_SPREAD)
    # The first joint's zero turns the whole world, and the last one's only the eye.
    zeros[[0, -1]] = 1e-6
    slack = np.tile(np.repeat(bundle.slack_spread, SLACK), len(bundle.slack))
    information = np.diag(np.concatenate([np.ones(FIGURES), [LAG_SPREAD], zeros, slack]) ** -2)
    information[:FIGURES, :FIGURES] = np.linalg.inv(prior.covariance)
    return information, np.concatenate([bundle.eye.since(prior.eye), [bundle.lag], bundle.offsets, bundle.slack.flat])


def _cost(bundle: Bundle, cloud: Cloud, prior: Belief) -> float:
    information, away = _prior(bundle, prior)
    bounded = 4 - 4 / (1 + (cloud.misfits() / bundle.noise / 2) ** 2)
    return float((2 * cloud.tracks.lengths - 3) @ bounded / SHARED_ERROR**2 + away @ information @ away)


def _with_spread(bundle: Bundle, variances: Floats) -> Bundle:
    """MacKay's estimate: the slack's squares, shared among as many figures as the pictures determined."""
    kinds = np.tile(np.repeat(range(len(SLACK)), SLACK), len(bundle.slack))
    determined = np.bincount(kinds, 1 - variances / np.square(bundle.slack_spread)[kinds])
    spread = np.sqrt(np.bincount(kinds, bundle.slack.ravel() ** 2) / np.maximum(determined, 1))
    spread = np.maximum(spread, np.maximum(LEAST_SLACK, np.divide(bundle.slack_spread, 2)))
    return replace(bundle, slack_spread=tuple(spread.tolist()))

"""What the world's passing by says of a camera on an arm, and of that arm."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rigfarm.ground.tracks import Tracks
from rigfarm.ground.wrist.anchors import LIFE, Anchored, main_plane
from rigfarm.ground.wrist.bundle import LAG, Bundle, Lost, adjust, covariance_of, still_tracks
from rigfarm.ground.wrist.eye import FIGURES, LENS, TURN, Belief, Eye
from rigfarm.ground.wrist.footage import Footage
from rigfarm.ground.wrist.ride import Ride
from rigfarm.ground.wrist.search import Guess, search
from rigfarm.model import Floats, Recording, Rig

FEWEST_SHOTS = 8
LEAST_EXPLAINED = 0.2
ASTRAY = (0.012, np.radians(3))
"""Metres and radians of slack beyond which the pictures are not of this arm's motion."""
AIMLESS = np.radians(8)
"""A deviation of the aim at which a fit is no better than a rig's guess."""
PINNED = 1e-5
ANYWHERE = (0.2, 1.0)
"""Metres and radians: wide enough to say nothing, and narrow enough to keep the equations solvable."""
SIGNIFICANT = 3.0
"""Standard deviations by which a lens must differ from a centred pinhole with square pixels, to be taken so."""
ROUNDS = 6


@dataclass(frozen=True)
class Motion:
    """A bundle that was fitted."""

    bundle: Bundle
    tracks: Tracks
    prior: Belief

    @property
    def belief(self) -> Belief:
        """Of the eye."""
        return Belief(self.bundle.eye, self._covariance[:FIGURES, :FIGURES])

    @property
    def lag(self) -> float:
        """Seconds by which the pictures trail the joints."""
        return self.bundle.lag

    @property
    def lag_deviation(self) -> float:
        """Its standard deviation."""
        return float(np.sqrt(self._covariance[LAG, LAG]))

    @property
    def joints(self) -> list[str]:
        """Those whose zeros a camera on the arm can tell: all but the first and the last."""
        return self.bundle.ride.joints[1:-1]

    @property
    def offsets(self) -> Floats:
        """The position of each of `joints`, less its reading."""
        return self.bundle.offsets[1:-1]

    @property
    def offsets_covariance(self) -> Floats:
        """How well those are known. It includes a prior of `ZERO_SPREAD`."""
        return self._covariance[LAG + 2 : -1, LAG + 2 : -1]

    def on(self, rig: Rig, recordings: Sequence[Recording]) -> "Motion | None":
        """Fitted again, with the same tracks, to a corrected rig and corrected readings."""
        ride = self.bundle.ride
        bundle = self.bundle.on(replace(ride, rig=rig, arm=rig.arm(ride.arm.name), recordings=recordings))
        try:
            return replace(self, bundle=adjust(bundle, self.tracks, self.prior, 3))
        except Lost:
            return None

    @cached_property
    def _covariance(self) -> Floats:
        return covariance_of(self.bundle, self.tracks, self.prior)


def follow_wrist(rig: Rig, recordings: Sequence[Recording], name: str, arm: str) -> Motion | None:
    """Fit the camera `name` on an arm. None if the arm stands, or if the pictures do not follow it."""
    if not (recordings := filmed(recordings, name, arm)):
        return None
    ride, footage = Ride.of(rig, rig.arm(arm), recordings), Footage(recordings, name)
    if len(ride) < FEWEST_SHOTS:
        return None
    tracks = footage.tracks(ride)
    ride, guess = _carrying_link(ride, tracks, footage)
    if guess is None or guess.explained < LEAST_EXPLAINED:
        return None
    try:
        motion = _adjusted(ride, guess, tracks, footage)
        return _with_lens(motion, footage) if motion.belief.worst(TURN)[0] < AIMLESS else None
    except Lost:
        return None


def filmed(recordings: Sequence[Recording], name: str, arm: str) -> list[Recording]:
    """Those that are videos, with this camera and this arm."""
    return [each for each in recordings if each.fps and name in each.cameras and arm in each.arms]


def _carrying_link(ride: Ride, tracks: Tracks, footage: Footage) -> tuple[Ride, Guess | None]:
    """The arm's last link, unless the one before explains the pictures clearly better."""
    guess, moving = search(ride, tracks, footage), [link.name for link in ride.chain if link.joint]
    if guess and guess.explained < 0.8 and len(moving) > 2:
        forearm = replace(ride, link=moving[-2])
        if (other := search(forearm, tracks, footage)) and other.explained > 1.15 * guess.explained:
            return forearm, other
    return ride, guess


def _useful(tracks: Tracks) -> Tracks:
    return tracks.points((tracks.lengths > 2) & (tracks.travel > 5))


def _adjusted(ride: Ride, guess: Guess, tracks: Tracks, footage: Footage) -> Motion:
    """With the tracks as they came, and then with anchored ones for as long as those tell more."""
    focal = 0.5 if footage.K is None else PINNED
    prior, tracks = Belief.about(guess.eye, *ANYWHERE, [focal, *[PINNED] * 4]), _useful(tracks.cut(LIFE))
    motion = Motion(adjust(Bundle.start(ride, guess.eye, guess.lag), tracks, prior, ROUNDS), tracks, prior)
    for _ in range(3):
        if np.greater(motion.bundle.slack_spread[:2], ASTRAY).any():
            raise Lost
        bundle, still = still_tracks(motion.bundle, motion.tracks)
        plane = main_plane(bundle.cloud(still).xyz)
        tracks = _useful(footage.tracks(ride, Anchored(bundle.eye, bundle.world_from_camera(), plane)))
        if len(tracks.ids) < len(still.ids) / 8:
            break
        before, motion = motion, Motion(adjust(bundle, tracks, prior, ROUNDS), tracks, prior)
        if np.linalg.norm(motion.bundle.eye.since(before.bundle.eye)[:3]) < max(motion.belief.deviations[:3]):
            break
    return motion


def _with_lens(motion: Motion, footage: Footage) -> Motion:
    """With the aspect, the principal point and the bend of the lens, each where the pictures clearly show one."""
    if footage.K is not None:
        return motion
    plain = motion.prior.eye
    spreads = np.array([0.5, 0.15, *np.multiply(0.02, footage.size), 0.15])
    prior = Belief.about(plain, *ANYWHERE, spreads)
    free = Motion(adjust(motion.bundle, motion.tracks, prior, ROUNDS), motion.tracks, prior)
    shown = np.abs(free.bundle.eye.lens - plain.lens) > SIGNIFICANT * free.belief.deviations[LENS]
    if not shown[1:].any():
        return motion
    shown[0] = True
    prior = Belief.about(plain, *ANYWHERE, np.where(shown, spreads, PINNED))
    eye = Eye(free.bundle.eye.link_from_camera, np.where(shown, free.bundle.eye.lens, plain.lens))
    return Motion(adjust(replace(free.bundle, eye=eye), motion.tracks, prior, ROUNDS), motion.tracks, prior)

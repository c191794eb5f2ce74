"""The still points that a wrist camera saw: mostly the table's top, and some on objects."""

from dataclasses import dataclass, replace

import numpy as np

from rigfarm.ground.wrist.bundle import adjust, still_tracks
from rigfarm.ground.wrist.eye import PLACE, Belief
from rigfarm.ground.wrist.motion import PINNED, Motion
from rigfarm.model import Array, Floats


@dataclass(frozen=True)
class Landmarks:
    """Points of the world."""

    xyz: Floats
    sd: Floats
    """Each point's own standard deviation in metres, along its worst direction."""
    episode: Array
    """The index of the recording that shows it."""
    shared_sd: float
    """Metres by which all may be off together, since the camera's place is not exactly known."""


def landmarks_of(motion: Motion, belief: Belief) -> Landmarks:
    """As the eye of `belief` sees them."""
    held = Belief.about(belief.eye, PINNED, PINNED, PINNED)
    bundle = adjust(replace(motion.bundle, eye=belief.eye), motion.tracks, held, 3)
    bundle, tracks = still_tracks(bundle, motion.tracks)
    cloud = bundle.cloud(tracks)
    weakest = np.linalg.eigvalsh(cloud.information(cloud.slopes()[1]))[:, 0]
    sd, good = np.maximum(cloud.misfits(), bundle.noise) / np.sqrt(weakest), cloud.misfits() < 3 * bundle.noise
    episodes = bundle.ride.episodes[tracks.frames[np.cumsum(tracks.lengths) - 1]]
    return Landmarks(cloud.xyz[good], sd[good], episodes[good], belief.worst(PLACE)[0])

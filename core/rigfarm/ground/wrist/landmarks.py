"""The still points that a wrist camera saw: mostly the table's top, and some on objects."""

from dataclasses import replace

from rigfarm.ground.wrist.bundle import Lost, adjust, still_tracks
from rigfarm.ground.wrist.eye import Belief, Eye
from rigfarm.ground.wrist.motion import PINNED, Motion
from rigfarm.model import Floats


def landmarks_of(motion: Motion, eye: Eye) -> Floats | None:
    """Points of the world as this eye sees them, N x 3. None if too few of them stand still for it."""
    held = Belief.about(eye, PINNED, PINNED, PINNED)
    try:
        bundle, tracks = still_tracks(adjust(replace(motion.bundle, eye=eye), motion.tracks, held, 3), motion.tracks)
    except Lost:
        return None
    cloud = bundle.cloud(tracks)
    return cloud.xyz[cloud.misfits() < 3 * bundle.noise]

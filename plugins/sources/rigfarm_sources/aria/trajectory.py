"""Where the glasses were, from MPS's trajectory."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from rigfarm.errors import InputError
from rigfarm.model import Array, Floats, matrices, poses_at, transform
from rigfarm_sources.aria.columns import Columns, check_quaternions, pose_names, rising_seconds

LONGEST_STEP = 0.2
"""Seconds between two poses, beyond which the glasses count as lost."""
SLACK = 0.005
"""Seconds for which a pose holds beyond a track's end. The sensors' clocks differ by less."""


@dataclass(frozen=True)
class Trajectory:
    """One unbroken stretch, on the device's clock."""

    times: Floats
    rows: Floats
    """The file's own poses, as xyz and wxyz."""
    world_from_stored: Floats
    """Turns gravity to -z."""

    def covers(self, times: Floats) -> Array:
        """Whether it has a pose for each time."""
        return (times >= self.times[0] - SLACK) & (times <= self.times[-1] + SLACK)

    def world_from_device(self, times: Floats) -> Floats:
        """Times x 4 x 4."""
        after = np.searchsorted(self.times, times)
        near = np.unique(np.clip([after - 1, after], 0, len(self.times) - 1))
        return self.world_from_stored @ poses_at(times, self.times[near], matrices(self.rows[near]))


def read_trajectories(path: Path) -> list[Trajectory]:
    """A closed-loop or open-loop file, cut wherever tracking was lost or went on in another map."""
    table = Columns(path)
    frame, key = ("odometry", "session_uid") if "tx_odometry_device" in table.names else ("world", "graph_uid")
    names = ["tracking_timestamp_us", *pose_names(f"{frame}_device"), *(f"gravity_{axis}_{frame}" for axis in "xyz")]
    values = table.numbers(names)
    times, rows, gravity = rising_seconds(path, values[:, 0]), values[:, 1:8], values[:, 8:]
    check_quaternions(path, rows, f"{frame}_device")
    broken = (np.diff(times) > LONGEST_STEP + 1e-3) | (key in table.names and table.changes(key))
    pieces = []
    for start, stop in pairwise([0, *np.flatnonzero(broken) + 1, len(times)]):
        down = np.median(gravity[start:stop], axis=0)
        if np.linalg.norm(down) < 0.5:
            raise InputError(f"{path}: row {start + 1}: the columns gravity_*_{frame} are zero, so up is not known.")
        levelling = Rotation.align_vectors([0, 0, -1], down / np.linalg.norm(down))[0].as_matrix()
        pieces.append(Trajectory(times[start:stop], rows[start:stop], transform(rotation=levelling)))
    return pieces

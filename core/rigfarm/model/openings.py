"""Where containers open."""

import numpy as np

from rigfarm.model.data import Floats
from rigfarm.model.item import Cavity


def rim_of(cavity: Cavity) -> Floats:
    """The points round a cavity's opening (N x 3), in its link's frame."""
    points = np.array(cavity.points)
    return points[points[:, 2] > points[:, 2].max() - 1e-4]


def mouth_of(cavity: Cavity) -> Floats:
    """The middle of that opening."""
    rim = rim_of(cavity)
    return (rim.min(axis=0) + rim.max(axis=0)) / 2

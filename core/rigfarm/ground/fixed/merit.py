"""How well a guess explains what a camera saw."""

from collections.abc import Sequence

import numpy as np

from rigfarm.ground.fixed.figure import Figure
from rigfarm.ground.fixed.sight import HIDDEN, Placement, Sight
from rigfarm.model import Array, Floats


def silhouettes(figure: Figure, values: Floats, sight: Sight, placement: Placement, frames: Sequence[int]) -> Array:
    """Frames x H x W: where the robots are drawn."""
    poses, camera = figure.posed(values).world_from_part, placement.lens(sight.camera)
    return np.array([figure.draw(poses[i], camera, placement.world_from_camera)[1] >= 0 for i in frames]) & sight.known


def explained(figure: Figure, values: Floats, sight: Sight, placement: Placement, count: int) -> float:
    """The share of what changes in the first frames that the robots account for; below 0 if they do harm."""
    from rigfarm.ground.fixed.lines import unexplained

    accounts = sight.accounts[:, :count]
    drawn = silhouettes(figure, values, sight, placement, range(accounts.shape[1])).reshape(accounts.shape[1:])
    hidden = 1000 if sight.masked else HIDDEN
    return float(1 - unexplained(drawn, accounts, hidden) / (unexplained(np.zeros_like(drawn), accounts, hidden) + 1))

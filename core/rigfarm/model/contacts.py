"""Contacts as a Rollout keeps them: one row for each pair of links and each action."""

import numpy as np

from rigfarm.model.data import Array

CONTACT = np.dtype(
    [
        ("step", "<i4"),
        ("links", "<i4", 2),
        ("point", "<f4", 3),
        ("normal", "<f4", 3),
        ("depth", "<f4"),
        ("force", "<f4"),
    ]
)
"""Two links that touched during the action that led to row `step`. `links` index the model's links, lower first; the
normal points from the first to the second; `depth` is the deepest and `force` the largest normal force of any physics
step in that action."""


def merge_contacts(points: Array) -> Array:
    """An action's rows, from an engine's contact points with the physics step of each in `step`, in any order of links.

    A pair's force is the sum over its points. Its point and normal are those of the point that pressed hardest.
    """
    if not len(points):
        return points
    low, high = points["links"].min(axis=1), points["links"].max(axis=1)
    pairs, pair = np.unique(low.astype(np.int64) << 32 | high, return_inverse=True)
    order = np.lexsort((-points["force"], pair))
    starts = np.searchsorted(pair[order], np.arange(len(pairs)))
    hardest = order[starts]
    steps = int(points["step"].max()) + 1
    totals = np.bincount(pair * steps + points["step"], points["force"], len(pairs) * steps)
    merged = points[hardest]
    merged["normal"] *= np.where(merged["links"][:, :1] == low[hardest, None], 1, -1)
    merged["links"] = np.column_stack([low[hardest], high[hardest]])
    merged["depth"] = np.maximum.reduceat(points["depth"][order], starts)
    merged["force"] = totals.reshape(len(pairs), steps).max(axis=1)
    merged["step"] = 0
    return merged

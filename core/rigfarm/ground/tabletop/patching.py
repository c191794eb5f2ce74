"""Fill holes in a picture of a table from elsewhere on it, so that grain and seams run on."""

import cv2
import numpy as np

from rigfarm.ground.imaging import grown, scaled, spread_out
from rigfarm.model import Array

RING, DETAIL = 0.012, 0.012
"""Shares of the picture's side: the border by which a patch is chosen, and the largest detail that it brings."""
MOST_HOLES, SEARCH_SIDE = 24, 320


def patched(picture: Array, holes: Array, top: Array) -> tuple[Array, Array]:
    """A float picture with those holes filled that lie within the table's `top`, and the holes that are left."""
    side, known = max(holes.shape), top & ~holes
    count, labels, stats, _ = cv2.connectedComponentsWithStats(holes.view(np.uint8))
    within = np.bincount(labels[~top], minlength=count) == 0
    chosen = [label for label in np.argsort(-stats[:, cv2.CC_STAT_AREA]) if label and within[label]][:MOST_HOLES]
    if not chosen or not known.any():
        return picture, holes
    detail = (picture - spread_out(picture, known, DETAIL * side)) * known[..., None]
    filled, margin = picture.copy(), round(RING * side) + 1
    for label in chosen:
        x, y, width, height = stats[label, :4]
        box = np.s_[max(y - margin, 0) : y + height + margin, max(x - margin, 0) : x + width + margin]
        hole = labels[box] == label
        ring = grown(hole, margin) & known[box]
        if ring.any():
            brought = _best_patch(detail, known, box, hole, ring)
            filled[box][hole] = (brought + spread_out(picture[box] - brought, ring, 1.5))[hole]
            holes = holes & (labels != label)
    return filled, holes


def _best_patch(detail: Array, known: Array, box: tuple[slice, slice], hole: Array, ring: Array) -> Array:
    """The detail of a known place whose ring is like this one's: with no blemish, and near, above all in its rows."""
    zoom = min(SEARCH_SIDE / max(known.shape), 1)

    def small(layer: Array) -> Array:
        return scaled(layer.astype(np.float32), tuple(max(int(each * zoom), 1) for each in layer.shape))

    def sums(layer: Array, weights: Array) -> Array:
        return cv2.matchTemplate(layer, weights, cv2.TM_CCORR) / max(float(weights.sum()), 1e-6)

    grey, own, border, inside = small(detail[..., 1]), small(detail[box][..., 1]), small(ring), small(hole)
    usual = float((own**2 * border).sum() / max(border.sum(), 1e-6)) + 0.3
    mismatch = (
        sums(grey**2, border)
        + usual
        - 2 * cv2.matchTemplate(grey, own * border, cv2.TM_CCORR) / max(border.sum(), 1e-6)
    )
    rows, columns = np.indices(mismatch.shape) / zoom
    remoteness = np.hypot(2 * (rows - box[0].start), columns - box[1].start) / max(known.shape)
    blemish = np.abs(sums(grey**2, inside) - usual)
    costs = (mismatch + blemish) / usual + 40 * sums(small(~known), inside) + remoteness
    y, x = np.minimum(
        np.rint(np.divide(np.unravel_index(costs.argmin(), costs.shape), zoom)).astype(int),
        np.subtract(known.shape, hole.shape),
    )
    return detail[y : y + hole.shape[0], x : x + hole.shape[1]]

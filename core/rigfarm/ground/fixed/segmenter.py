"""SAM 2, prompted with where a fit draws the robots."""

import cv2
import numpy as np

from rigfarm.ground.moments import farthest_first
from rigfarm.ground.sam import SIDE, Sam
from rigfarm.model import Array

POINTS, PIECES = 4, 4
LEAST_PIECE = 0.002 * SIDE**2


class Segmenter(Sam):
    """Masks for a fixed camera that was not found without them."""

    def mask(self, image: Array, drawn: Array, changed: Array) -> Array:
        """The robots in a picture, at its size. Each piece of the drawing is asked about where it is on a change."""
        import torch

        drawn, changed = (cv2.resize(each.view(np.uint8), (SIDE, SIDE)) for each in (drawn, changed))
        _, labels, stats, _ = cv2.connectedComponentsWithStats(drawn)
        pieces = [i for i in np.argsort(-stats[:, 4]) if i and stats[i, 4] > LEAST_PIECE][:PIECES]
        logits = np.full((SIDE // 4,) * 2, -10, np.float32)
        with torch.inference_mode():
            if pieces:
                seen = self._embedded(image)
            for index in pieces:
                points = _points(labels == index, changed > 0)
                found = self._model(
                    image_embeddings=seen,
                    input_points=torch.tensor(points[None, None]).float(),
                    input_labels=torch.ones(1, 1, len(points), dtype=torch.int),
                )
                logits = np.maximum(logits, _likest(found.pred_masks[0, 0].numpy(), labels == index))
        return cv2.resize(logits, image.shape[1::-1], interpolation=cv2.INTER_CUBIC) > 0


def _points(piece: Array, changed: Array) -> Array:
    """Deep inside the piece, and far from each other."""
    both = piece & changed
    depth = cv2.distanceTransform((both if both.sum() > 0.2 * piece.sum() else piece).view(np.uint8), cv2.DIST_L2, 3)
    ridge = np.argwhere((depth >= 0.3 * depth.max()) & (depth >= cv2.dilate(depth, np.ones((7, 7), np.uint8))))[:, ::-1]
    return ridge[farthest_first(ridge, POINTS)]


def _likest(options: Array, piece: Array) -> Array:
    """Of the model's answers, which are a part, a whole and so on, the one that overlaps the piece most."""
    small = piece[2::4, 2::4]
    return np.asarray(max(options, key=lambda each: ((each > 0) & small).sum() / (((each > 0) | small).sum() + 1)))

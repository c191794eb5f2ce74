"""SAM 2, prompted with where a fit draws the robots."""

import importlib.util
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from rigfarm.ground.fixed.moments import farthest_first
from rigfarm.model import Array

MODEL = "facebook/sam2.1-hiera-tiny"
SIDE = 512
"""Half the side that it was trained on, which takes a sixth of the time."""
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
POINTS, PIECES = 4, 4
LEAST_PIECE = 0.002 * SIDE**2


class Segmenter:
    """Loads the model when it is first needed."""

    def __init__(self, wanted: bool) -> None:
        self._wanted, self._failure = wanted, ""

    @property
    def lacking(self) -> str:
        """Why there is no model, with the way out; empty if there is one."""
        if not self._wanted:
            return "it was switched off"
        if not all(importlib.util.find_spec(name) for name in ("torch", "transformers")):
            return "the vision extra is not installed (pip install 'rigfarm[vision]')"
        return "" if self._model else self._failure

    def mask(self, image: Array, drawn: Array, changed: Array) -> Array:
        """The robots in a picture, at its size. Each piece of the drawing is asked about where it is on a change."""
        import torch

        pixels = (cv2.resize(image, (SIDE, SIDE), interpolation=cv2.INTER_AREA) / 255 - MEAN) / DEVIATION
        drawn, changed = (cv2.resize(each.view(np.uint8), (SIDE, SIDE)) for each in (drawn, changed))
        _, labels, stats, _ = cv2.connectedComponentsWithStats(drawn)
        pieces = [i for i in np.argsort(-stats[:, 4]) if i and stats[i, 4] > LEAST_PIECE][:PIECES]
        logits = np.full((SIDE // 4,) * 2, -10, np.float32)
        with torch.inference_mode():
            if pieces:
                seen = self._model.get_image_embeddings(torch.tensor(pixels.transpose(2, 0, 1)[None]).float())
            for index in pieces:
                points = _points(labels == index, changed > 0)
                found = self._model(
                    image_embeddings=seen,
                    input_points=torch.tensor(points[None, None]).float(),
                    input_labels=torch.ones(1, 1, len(points), dtype=torch.int),
                )
                logits = np.maximum(logits, _likest(found.pred_masks[0, 0].numpy(), labels == index))
        return cv2.resize(logits, image.shape[1::-1], interpolation=cv2.INTER_CUBIC) > 0

    @cached_property
    def _model(self) -> Any:
        from transformers import Sam2Config, Sam2Model, logging

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        for offline in (True, False):
            try:
                config = Sam2Config.from_pretrained(MODEL, local_files_only=offline)
                config.prompt_encoder_config.image_size = SIDE
                config.vision_config.backbone_feature_sizes = [[SIDE // stride] * 2 for stride in (4, 8, 16)]
                return Sam2Model.from_pretrained(MODEL, config=config, local_files_only=offline, use_safetensors=True)
            except OSError:
                self._failure = f"{MODEL} could not be downloaded"
        return None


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

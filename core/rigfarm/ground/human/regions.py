"""The regions that a point of a picture may belong to: a part, a whole, or more."""

from collections.abc import Callable
from typing import Protocol

import cv2
import numpy as np

from rigfarm.ground.sam import SIDE, Sam
from rigfarm.model import Array, Floats

Answer = tuple[Array, float]
"""A mask of the picture's size, and how sure it is, from 0 to 1."""
Asker = Callable[[Floats], list[list[Answer]]]
"""From prompts (N x points x 2 pixels, each of one thing) to some answers for each."""
BATCH = 16
TOLERANCES = ((14, 5), (34, 8), (70, 11))
"""Levels of lightness and of colour by which a region may differ from its point."""


class Regions(Protocol):
    """What cuts pictures up."""

    def look(self, image: Array, size: tuple[int, int]) -> Asker:
        """Take a picture in. Prompts and masks are at `size`."""


class LearnedRegions(Sam):
    """SAM 2's."""

    def look(self, image: Array, size: tuple[int, int]) -> Asker:
        """Take a picture in."""
        import torch

        seen = self._embedded(image)

        def ask(prompts: Floats) -> list[list[Answer]]:
            answers = []
            for start in range(0, len(prompts), BATCH):
                points = torch.tensor(
                    (prompts[None, start : start + BATCH] + 0.5) * SIDE / np.array(size) - 0.5
                ).float()
                with torch.inference_mode():
                    labels = torch.ones(points.shape[:3], dtype=torch.int)
                    found = self._model(image_embeddings=seen, input_points=points, input_labels=labels)
                for logits, scores in zip(found.pred_masks[0].numpy(), found.iou_scores[0].tolist(), strict=True):
                    answers.append([_answer(*each, size) for each in zip(logits, scores, strict=True)])
            return answers

        return ask


def _answer(logits: Array, score: float, size: tuple[int, int]) -> Answer:
    steadiness = share(logits > -1, logits > 1)
    return cv2.resize(logits, size, interpolation=cv2.INTER_LINEAR) > 0, (score + steadiness) / 2


class ColorRegions:
    """Patches of one colour, which is enough for plain things on a table of another."""

    def look(self, image: Array, size: tuple[int, int]) -> Asker:
        """Take a picture in."""
        lab = cv2.cvtColor(cv2.medianBlur(cv2.resize(image, size, interpolation=cv2.INTER_AREA), 3), cv2.COLOR_RGB2LAB)
        hues = _hues(lab)

        def grown(points: Floats, light: int, color: int) -> Answer:
            mask, span = np.zeros((size[1] + 2, size[0] + 2), np.uint8), (light, color, color)
            for seed in np.rint(points).clip(0, np.subtract(size, 1)).astype(int).tolist():
                cv2.floodFill(hues, mask, seed, 0, span, span, 4 | cv2.FLOODFILL_FIXED_RANGE | cv2.FLOODFILL_MASK_ONLY)
            return mask[1:-1, 1:-1] > 0, 0.9

        return lambda prompts: [[grown(points, *each) for each in TOLERANCES] for points in prompts]


def _hues(lab: Array) -> Array:
    """With colour as it would be at a middling lightness, so that a thing's shaded side has that of its top."""
    colors = (lab[..., 1:] - 128.0) * 110 / (lab[..., :1] + 40.0) + 128
    return np.dstack([lab[..., 0], colors.clip(0, 255).astype(np.uint8)])


def tidy(mask: Array) -> Array:
    """Its main pieces, without holes or whiskers."""
    opened = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    outlines = cv2.findContours(opened, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    areas = [cv2.contourArea(each) for each in outlines]
    kept = [each for each, area in zip(outlines, areas, strict=True) if area >= 0.2 * max(areas)]
    return cv2.drawContours(np.zeros_like(opened), kept, -1, 1, cv2.FILLED) > 0


def overlap(a: Array, b: Array) -> float:
    """Intersection over union."""
    return int(np.count_nonzero(a & b)) / max(int(np.count_nonzero(a | b)), 1)


def share(part: Array, within: Array) -> float:
    """How much of one mask lies in another."""
    return int(np.count_nonzero(part & within)) / max(int(np.count_nonzero(part)), 1)

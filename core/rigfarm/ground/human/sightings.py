"""Things in single views, and whether another view has them too."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

from rigfarm.ground.human.regions import overlap, share, tidy
from rigfarm.ground.human.views import MISS, PIXELS, View
from rigfarm.ground.imaging import grown
from rigfarm.model import Array, Floats

PLAY = 14
"""Pixels by which something that stood still may seem to shift between two views."""
SURE, GONE = 0.72, 0.4
"""The least sureness of a region, and the least share of its edges that the other view must lack."""
CRISP = 0.3


@dataclass(frozen=True, eq=False)
class Sighting:
    """Something in one view."""

    view: View
    mask: Array
    sureness: float = 1.0
    change: float = 0.0
    """How little of it the other view of that stop has, from 0 to 1."""

    @cached_property
    def colors(self) -> Array:
        """A smooth histogram."""
        lab = cv2.cvtColor(self.view.image, cv2.COLOR_RGB2LAB)[self.mask].astype(float)
        tones = np.column_stack([np.log(lab[:, 0] + 20) * 3, (lab[:, 1:] - 128) / (lab[:, :1] + 40) * 16])
        counts = np.histogramdd(tones.clip(-11.9, 17), (16, 24, 24), ((9, 17), (-12, 12), (-12, 12)))[0]
        return np.asarray(gaussian_filter(counts, 0.8) / max(counts.sum(), 1))

    @cached_property
    def middle(self) -> Floats:
        """Its centroid, in pixels."""
        return np.asarray(np.argwhere(self.mask).mean(axis=0)[::-1])

    def likeness(self, other: "Sighting") -> float:
        """Of their colours, from 0 to 1."""
        return float(np.sqrt(self.colors * other.colors).sum()) ** 2

    @property
    def girth(self) -> float:
        """The side of a square with its area, in pixels."""
        return float(np.sqrt(np.count_nonzero(self.mask)))


def best_shift(edges: Array, others: Array, where: Array) -> tuple[float, Array]:
    """How well the edges under a mask are found in another view at best, up to 1, and at what shift (rows first)."""
    left, top, width, height = cv2.boundingRect(where.view(np.uint8))
    if not width:
        return 1.0, np.zeros(2, int)
    weights = where[top : top + height, left : left + width].astype(np.float32)
    own = edges[top : top + height, left : left + width] * weights[..., None]
    room = np.pad(others, ((PLAY, PLAY), (PLAY, PLAY), (0, 0)))[top:, left:][: height + 2 * PLAY, : width + 2 * PLAY]
    products = sum(cv2.matchTemplate(room[..., at : at + 3], own[..., at : at + 3], cv2.TM_CCORR) for at in (0, 3))
    energies = cv2.matchTemplate((room**2).sum(axis=2), weights, cv2.TM_CCORR).clip(0)
    floor = 0.01 * weights.sum()
    likeness = (products + floor) / np.sqrt((energies + floor) * ((own**2).sum() + floor))
    return float(likeness.max()), np.array(np.unravel_index(likeness.argmax(), likeness.shape)) - PLAY


def regions_at(view: View, spots: Floats) -> list[Sighting]:
    """The distinct things that some points may lie on: not the person, nor what runs on out of the view."""
    columns, rows = np.rint(spots).astype(int).clip(0, np.subtract(view.eye.size, 1)).T
    answers = [each for options in view.ask(spots[~view.hidden[rows, columns], None]) for each in options]
    found: list[Sighting] = []
    for whole, sureness in sorted(answers, key=lambda each: -each[1]):
        if sureness > SURE and share(whole, view.hidden) < 0.3 and np.count_nonzero(whole) > 40:
            mask = tidy(whole) & ~view.hidden
            bounded = np.count_nonzero(mask) - np.count_nonzero(mask[2:-2, 2:-2]) < 0.25 * PIXELS
            if mask.any() and bounded and all(overlap(mask, each.mask) < 0.88 for each in found):
                found.append(Sighting(view, mask, sureness))
    return found


def is_crisp(sighting: Sighting) -> bool:
    """Whether its outline is sharp, as that of a shadow or a blur is not."""
    rim = grown(sighting.mask, 2) & grown(~sighting.mask, 2) & ~grown(sighting.view.hidden, 3)
    return bool(rim.any() and np.linalg.norm(sighting.view.edges[rim], axis=1).mean() > CRISP)


def is_finger(sighting: Sighting) -> bool:
    """Whether it is a part of the person that their mask missed."""
    view = sighting.view
    return share(sighting.mask, view.drawn(MISS)) > 0.8 and sighting.likeness(Sighting(view, view.person)) > 0.5


def change_of(sighting: Sighting, other: View) -> float | None:
    """How little of it another view of the same place has, from 0 to 1. None where the person hides it there."""
    known = ~grown(sighting.view.hidden | other.hidden, 3)
    if share(sighting.mask, known) < 0.25:
        return None
    return 1 - best_shift(sighting.view.edges, other.edges, grown(sighting.mask, 3) & known)[0]


def warped(sighting: Sighting, view: View, height: float) -> Array:
    """Its mask in another view, if it lies at this height."""
    warp = view.eye.from_other(sighting.view.eye, height)
    return cv2.warpPerspective(sighting.mask.view(np.uint8), warp, view.eye.size) > 0

"""One fixed camera's frames at the figure's moments, as a pinhole sees them."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from rigfarm.ground.fixed.bundle import CENTRE, FOCAL, HELD, View
from rigfarm.ground.fixed.change import balanced
from rigfarm.ground.fixed.figure import Figure
from rigfarm.ground.fixed.following import follow
from rigfarm.ground.fixed.sight import Sight
from rigfarm.ground.fixed.trails import Limbs, Trails
from rigfarm.ground.imaging import resized
from rigfarm.ground.lens import Lens
from rigfarm.ground.moments import Moment
from rigfarm.model import Array, Camera, Frames, Recording

USUAL_FOCAL = 0.9
"""In longer sides of the picture: where the search starts for a camera without intrinsics."""
FOLLOWED, FEWEST_TRAILS = 640, 10
LONGEST = 960
"""Larger pictures are shrunk to this side."""
COARSE, MEDIUM = 36, 80
"""Pictures are shrunk until the robots cover about the square of this many pixels."""


class Footage:
    """The masks if the recording has them, and else the pictures."""

    def __init__(self, recordings: Sequence[Recording], name: str, moments: Sequence[Moment]) -> None:
        self.trails: Trails | None = None
        recorded = [each.cameras[name] for each in recordings]
        height, width, _ = next(recorded[0].images.read([0])).shape
        self.name, self.lens_given = name, recorded[0].K is not None
        self._images = recorded[0].images
        self.masked = all(each.masks is not None for each in recorded)
        focal = USUAL_FOCAL * max(width, height)
        guessed = [[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]]
        K = guessed if recorded[0].K is None else recorded[0].K.tolist()
        self.camera = Camera(
            width=width, height=height, K=K, distortion=recorded[0].distortion, parent_from_camera=np.eye(4).tolist()
        )
        """Not yet placed."""
        self.lens = Lens(self.camera)
        size = self._size(LONGEST / max(self.lens.known.shape))
        frames = [each.masks if self.masked and each.masks else each.images for each in recorded]
        pictures = {
            moment: resized(self.lens.straighten(picture * np.uint8(255 if self.masked else 1)), size)
            for moment, picture in read_moments(frames, moments)
        }
        ordered = [pictures[moment] for moment in moments]
        self.pictures = np.array(ordered if self.masked else balanced(ordered))

    def sight(self, scale: float, covered: Array | None = None) -> Sight:
        """At a share of the pinhole's size. `covered` is where the robots are thought to be, at any size."""
        size = self._size(min(scale, LONGEST / max(self.lens.known.shape)))
        camera = self.lens.pinhole.resized(*size)
        known = resized(self.lens.known * np.uint8(255), size) == 255
        pictures = np.array([resized(picture, size) for picture in self.pictures])
        if self.masked:
            return Sight.of_masks(camera, known, pictures)
        if covered is not None:
            covered = np.array([resized(each * np.uint8(255), size) > 0 for each in covered])
        return Sight.of_images(camera, known, pictures, covered)

    @cached_property
    def scales(self) -> tuple[float, float]:
        """Coarse and medium."""
        side = max(self.lens.known.shape)
        glance = self.sight(200 / side)
        size = glance.size / glance.camera.width * self.lens.pinhole.width
        coarse, medium = np.clip([COARSE / size, MEDIUM / size], [140 / side, 300 / side], [280 / side, 560 / side])
        return float(coarse), float(medium)

    @cached_property
    def coarse(self) -> Sight:
        """For the search."""
        return self.sight(self.scales[0])

    @cached_property
    def medium(self) -> Sight:
        """For choosing among what the search found."""
        return self.sight(self.scales[1])

    def follow(self, paced: Sequence[Moment], figure: Figure, limbs: Limbs) -> None:
        """Find `trails`, if enough points move through those frames. The figure is at every `EVERY`th of them."""
        size = self._size(FOLLOWED / max(self.lens.known.shape))
        pictures = read_moments([self._images], paced)
        frames, pixels = follow(resized(self.lens.straighten(picture), size) for _, picture in pictures)
        camera = self.lens.pinhole.resized(*size)
        self.trails = Trails(figure, limbs, camera, frames, pixels) if len(frames) >= FEWEST_TRAILS else None

    def on(self, course: Figure) -> Self:
        """With its trails taken to be on another figure."""
        other = copy.copy(self)
        other.trails = self.trails and replace(self.trails, figure=course)
        return other

    def without_trails(self) -> Self:
        """For a fit to the edges alone."""
        other = copy.copy(self)
        other.trails = None
        return other

    def as_masks(self, masks: Array) -> Self:
        """As if masks had been recorded, for the first moments only."""
        other = copy.copy(self)
        other.masked, other.pictures = True, masks * np.uint8(255)
        other.coarse, other.medium = (other.sight(scale) for scale in self.scales)
        return other

    def view(self, sight: Sight, frames: Sequence[int], centre: bool = False) -> View:
        """For a fit in which a guessed focal length is free, and the principal point too if `centre`."""
        lens = (HELD, HELD) if self.lens_given else (FOCAL, CENTRE * centre)
        return View(sight, frames, lens, self.trails)

    def _size(self, scale: float) -> tuple[int, int]:
        width, height = (max(round(side * min(scale, 1)), 16) for side in self.lens.known.shape[::-1])
        return width, height


def read_moments(frames: Sequence[Frames], moments: Sequence[Moment]) -> Iterator[tuple[Moment, Array]]:
    """The pictures in the order of time, from each episode's frames."""
    for episode, each in enumerate(frames):
        wanted = sorted({moment for moment in moments if moment.episode == episode})
        yield from zip(wanted, each.read([moment.frame for moment in wanted]), strict=True)

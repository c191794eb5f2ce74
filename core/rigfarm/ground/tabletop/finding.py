"""The objects that stand on the table at the start of one episode."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from rigfarm.ground.imaging import grown, opened
from rigfarm.ground.tabletop.forms import FORMS, Form
from rigfarm.ground.tabletop.motions import Motion
from rigfarm.ground.tabletop.sightings import LARGEST, SMALLEST, Sighting, fills, fragment, stands
from rigfarm.ground.tabletop.silhouettes import FAINT, Witness
from rigfarm.ground.tabletop.solids import Fitter, Solid, ball
from rigfarm.model import Array, Floats

MOUNT, FARTHEST = 0.17, 1.02
"""Times the reach: how far from a base its mount may go, and how far objects are looked for."""
LEAST_PIXELS = 40
MOST_SEEDS = 20
VIEWS_A_CAMERA = 2


@dataclass(frozen=True, kw_only=True)
class Room:
    """Where objects are looked for."""

    height: float
    bases: Floats
    """Where each arm's is: arms x 3."""
    reach: float

    def holds(self, foot: Floats) -> bool:
        """Whether a place is near enough to an arm to matter, and is not its mount."""
        return bool(MOUNT < np.linalg.norm((self.bases - foot)[:, :2], axis=1).min() / self.reach < FARTHEST)

    def mounts(self) -> list[Floats]:
        """The points of a drum from the table up to each base that is raised over it."""
        angles = np.arange(12) * np.pi / 6
        ring = MOUNT * self.reach * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
        raised = self.bases[self.bases[:, 2] > self.height + 0.004]
        return [np.concatenate([ring + base, ring + np.array([*base[:2], self.height])]) for base in raised]


class Finder:
    """Explains what is not table, blob by blob from the largest, each with one solid."""

    def __init__(self, witnesses: Sequence[Witness], motion: Motion, room: Room, forms: Sequence[Form] = FORMS) -> None:
        self._witnesses, self._motion, self._room, self._forms = witnesses, motion, room, forms

    def find(self, leeway: float = 0.0, most: int = MOST_SEEDS) -> list[Sighting]:
        """`leeway` is the standard deviation of the table's height."""
        found: list[Sighting] = []
        marks: list[Solid] = []
        self._leave_out([])
        for start in self._seeds(most, checked=not leeway):
            sighting = self._fit(start, leeway, self._forms)
            if sighting is None or not self._fills(sighting):
                continue
            if stands(sighting):
                found.append(sighting)
            else:
                marks.append(sighting.mark)
            self._leave_out([*marks, *(each.solid for each in found)])
        return found if leeway else self._refitted(found)

    def _refitted(self, found: list[Sighting]) -> list[Sighting]:
        """Once more, now that the neighbours are known, and with the views that its true size calls for."""
        for index, before in enumerate(list(found)):
            self._leave_out([each.solid for each in found if each is not before])
            after = self._fit(before.solid, 0, [each.form for each in (before.solid, *before.rivals)])
            if after and self._fills(after):
                found[index] = after
        standing = [each for each in found if stands(each)]
        return [each for each in standing if not any(fragment(each.solid, other.solid) for other in standing)]

    def _fills(self, sighting: Sighting) -> bool:
        return self._room.holds(sighting.solid.foot) and fills(sighting, self._witnesses)

    def _leave_out(self, solids: Sequence[Solid]) -> None:
        for witness in self._witnesses:
            witness.leave_out([solid.points(witness.view.name) for solid in solids])

    def _fit(self, start: Solid, leeway: float, forms: Sequence[Form]) -> Sighting | None:
        witnesses = self._watching(start)
        if not witnesses:
            return None
        fitter = Fitter(start, witnesses, leeway)
        solid, *rivals = fitter.best(forms)
        return Sighting(solid=solid, rivals=rivals, mark=fitter.flattened(solid), witnesses=witnesses)

    def _watching(self, solid: Solid) -> list[Witness]:
        """Each camera's best views of an object from before a tool came to it."""
        touched, chosen = self._motion.first_touch(solid.middle, solid.size.max() / 2), []
        for name in dict.fromkeys(each.view.name for each in self._witnesses):
            own = [each for each in self._witnesses if each.view.name == name and each.view.frame < max(touched, 1)]
            shares = [float(each.view.sees(solid.points())[0].mean()) for each in own]
            seeing = [each for each, share in zip(own, shares, strict=True) if share > max(0.45, max(shares) - 0.25)]
            if seeing:
                farthest = max(seeing, key=lambda each: np.linalg.norm(each.view.eye - seeing[0].view.eye))
                chosen += list(dict.fromkeys([seeing[0], farthest]))[:VIEWS_A_CAMERA]
        return chosen

    def _seeds(self, most: int, *, checked: bool) -> Iterator[Solid]:
        """A ball for each blob that is still unexplained. Fixed cameras come first, and what is merely grey last."""
        openings = sorted(
            {each.view.name: each for each in reversed(self._witnesses)}.values(),
            key=lambda each: (not each.view.camera.fixed, -np.count_nonzero(each.surface.top), each.view.name),
        )
        rounds = [(each, False) for each in openings] * 2 + [
            (each, True) for each in openings if each.view.camera.fixed
        ]
        tried: dict[Witness, Array] = {each: np.zeros_like(each.view.hidden) for each in openings}
        for witness, grey in rounds:
            for blob in _blobs(witness, grey):
                fresh = blob & ~grown(witness.explained, 2)
                if fresh.sum() < 0.6 * blob.sum() or (tried[witness] == blob)[blob].mean() > 0.9:
                    continue
                start = self._ball(witness, blob)
                if start and most > 0 and not (checked and self._denied(start)):
                    most -= 1
                    yield start
                if not witness.explained[blob].any():
                    tried[witness] |= blob

    def _ball(self, witness: Witness, blob: Array) -> Solid | None:
        view, pixel, height = witness.view, np.argwhere(blob).mean(axis=0)[::-1], self._room.height
        diameter = 0.0
        for _ in range(3):
            middle = view.on_plane(pixel, height + diameter / 2)[0]
            diameter = float(np.sqrt(4 / np.pi * blob.sum()) * view.project(middle)[1] / view.focal)
        foot = np.array([*middle[:2], height])
        return ball(foot, diameter) if SMALLEST < diameter < LARGEST and self._room.holds(foot) else None

    def _denied(self, start: Solid) -> bool:
        """Whether a fixed camera sees nothing new at a place, which spares the fit."""
        for witness in (each for each in self._witnesses if each.view.camera.fixed):
            if witness.view.sees(start.points())[0].all():
                there, surface = witness.view.outline(start.points()), witness.surface
                fresh = ~surface.bare & ~grown(witness.explained, 4)
                if (fresh & grown(there, 6)).sum() < 0.25 * there.sum():
                    return True
        return False


def _blobs(witness: Witness, grey: bool) -> Iterator[Array]:
    """From the largest. What is mostly bounded by the robots or by the table's edge may be a part of either."""
    surface = witness.surface
    mask = opened(
        (surface.things | (grey & surface.shade & (surface.darkness > FAINT / 2))) & ~grown(witness.explained, 2),
        5 if grey else 3,
    )
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    rims = cv2.dilate(labels.astype(np.float32), np.ones((5, 5), np.uint8)).astype(int) * ~mask
    foreign = np.pad((witness.view.hidden | ~surface.top)[1:-1, 1:-1], 1, constant_values=True)
    cut = np.bincount(rims[foreign], minlength=len(stats)) / np.maximum(
        np.bincount(rims.ravel(), minlength=len(stats)), 1
    )
    for label in np.argsort(-stats[1:, cv2.CC_STAT_AREA])[: 2 * MOST_SEEDS] + 1:
        if stats[label, cv2.CC_STAT_AREA] >= LEAST_PIXELS and cut[label] < (0.02 if grey else 0.25):
            yield labels == label

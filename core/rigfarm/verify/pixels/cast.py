"""What a Rollout says is there: its robots and objects, cut into the pieces that are looked for."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

import numpy as np

from rigfarm.model import (
    WORLD,
    Array,
    Floats,
    Link,
    Material,
    Rollout,
    matrices,
    rigid_bodies,
    subtree,
    triangulate,
)
from rigfarm.optics import DETAIL, Shapes, morphs_of, rigid_links
from rigfarm.optics.morphs.spray import WATER
from rigfarm.verify.pixels.clouds import MORPH_POINTS, areas_of, points_of, vertices_of
from rigfarm.verify.pixels.plan import Plan

STRIDE = 3
"""Steps from one sample to the next. Masks are drawn for samples only."""
AT_REST = np.array([0.002, 0.002, 0.002, 0.0005])
"""Radians and metres, by column of a pose, within which a link has not moved."""
LEAST_SHARE = 0.1
"""Of a piece's surface, for a material to count among its colours."""
ROOM, TABLE, VEIL, FIRST_PIECE = 0, 1, 2, 3
"""Labels. A veil is water: too thin to be found, and it hides what is behind."""


@dataclass(frozen=True, kw_only=True)
class Piece:
    """An arm, its hand, or what of an object moves as one."""

    name: str
    """As a sentence has it."""
    thing: int
    """The same for all pieces of one robot or object."""
    robot: bool = False
    colors: Array
    """N x 3: the sRGB of its main materials, from 0 to 255."""
    lit: Array | None = None
    """For a display, whether it is lit at each step."""


class Cast:
    """The pieces by label, and their shapes and poses at the samples."""

    def __init__(self, rollout: Rollout) -> None:
        self.rollout, model = rollout, rollout.model
        self.steps = np.unique([*range(0, rollout.steps, STRIDE), rollout.steps - 1])
        self.plan = Plan(model.rig.table)
        self.pieces: dict[int, Piece] = {}
        self._things = count(FIRST_PIECE)
        self._links, self._carriers = rigid_links(model), list(range(len(model.links)))
        self._labels = [TABLE] * len(model.links)
        self.morphs = morphs_of(rollout)
        self._add_robots()
        self._add_objects()
        self._add_morphs()
        self.shapes = Shapes(self._links, DETAIL, morphs=self.morphs)
        self.world_from_link = matrices(rollout.trace.link_poses[self.steps])[:, self._carriers]
        self.labels = np.array([*self._labels, ROOM], np.uint8)
        """By link, and last for no link."""
        self.things = np.array([ROOM, TABLE, VEIL, *(piece.thing for piece in self.pieces.values())], np.int32)
        """By label."""
        self.moves = departures(self.world_from_link) @ np.equal.outer(self._labels, np.arange(len(self.things)))
        """Samples x labels: whether it has left where it last came to rest. `reshape` adds changes of shape."""
        self._morph_points = np.zeros((len(self.morphs), len(self.steps), MORPH_POINTS, 3), np.float32)

    def sample_after(self, step: int) -> int:
        """The first sample that is later than a step."""
        return int(np.searchsorted(self.steps, step + 1))

    def reshape(self, index: int, sample: int) -> None:
        """Give a morph its shape, from this sample on."""
        morph = self.morphs[index]
        mesh = morph.at(self.steps[sample])
        self.shapes.reshape(morph, mesh)
        self._morph_points[index, sample:] = vertices_of(mesh)
        self.moves[sample, self.labels[morph.link]] = True

    @cached_property
    def clouds(self) -> Array:
        """Samples x N x 3: points on all pieces, in the plan's frame. The morphs must have had all their shapes."""
        poses = (self.plan.plan_from_world @ self.world_from_link).astype(np.float32).swapaxes(0, 1)
        parts = [(k, np.float32(points_of(link))) for k, link in enumerate(self._links) if self.labels[k] != TABLE]
        parts += zip((morph.link for morph in self.morphs), self._morph_points, strict=True)
        placed = [each @ poses[k, :, :3, :3].swapaxes(1, 2) + poses[k, :, None, :3, 3] for k, each in parts]
        return np.concatenate(placed, axis=1)

    def _add_robots(self) -> None:
        rig = self.rollout.model.rig
        left = {link.name: link for link in rig.links}
        for arm in rig.arms:
            thing = next(self._things)
            hand = [left.pop(link.name) for link in subtree(rig.links, arm.flange) if link.name in left]
            own = [left.pop(name) for name in list(left) if name.startswith(f"{arm.name}/")]
            self._add(f'the arm "{arm.name}"', thing, own, robot=True)
            self._add(f'the hand of "{arm.name}"', thing, hand, robot=True)
        self._add("the robot's body", next(self._things), list(left.values()), robot=True)

    def _add_objects(self) -> None:
        for item in self.rollout.model.objects:
            thing, bodies = next(self._things), rigid_bodies(item.links)
            for body in dict.fromkeys(bodies[link.name] for link in item.links):
                links = [link for link in item.links if bodies[link.name] == body]
                self._add(f'"{item.name if body == WORLD else body}"', thing, links)

    def _add(self, name: str, thing: int, links: list[Link], robot: bool = False) -> None:
        indices, label = [self.rollout.link_index[link.name] for link in links], FIRST_PIECE + len(self.pieces)
        visuals = [visual for link in links for visual in link.visuals]
        visuals += [morph.visual for morph in self.morphs if morph.link in indices and not morph.glows]
        areas: dict[Material, float] = defaultdict(float)
        for visual in visuals:
            areas[visual.material] += areas_of(triangulate(visual.geometry))[-1]
        least = min(LEAST_SHARE * sum(areas.values()), max(areas.values(), default=0))
        colors = np.concatenate([np.zeros((0, 3)), *(_colors(each) for each, area in areas.items() if area >= least)])
        self.pieces[label] = Piece(name=name, thing=thing, robot=robot, colors=np.unique(colors.round(), axis=0))
        for index in indices:
            self._labels[index] = label

    def _add_morphs(self) -> None:
        """Water and displays get links of their own. A display is drawn lit, so that it can be found when dark."""
        morphs, screens = [], set()
        for morph in self.morphs:
            if morph.material == WATER:
                morphs.append(replace(morph, link=self._follower(morph.link, VEIL)))
            elif not morph.glows:
                morphs.append(morph)
            elif morph.link not in screens:
                screens.add(morph.link)
                owner, label = self.pieces[self._labels[morph.link]], FIRST_PIECE + len(self.pieces)
                name, colors = f"the display of {owner.name}", _colors(morph.material)
                self.pieces[label] = replace(owner, name=name, colors=colors, lit=morph.states != 0)
                morphs.append(replace(morph, link=self._follower(morph.link, label), states=np.ones_like(morph.states)))
        self.morphs = morphs

    def _follower(self, link: int, label: int) -> int:
        self._links.append(Link(name=f"follower {len(self._links)}"))
        self._carriers.append(link)
        self._labels.append(label)
        return len(self._links) - 1


def departures(poses: Floats) -> Array:
    """From samples x N x 4 x 4, whether each has left the place at which it last did so. At the first, all have."""
    left, anchors = np.ones(poses.shape[:2], np.bool_), poses[0].copy()
    for sample in range(1, len(poses)):
        left[sample] = (np.abs(poses[sample] - anchors) > AT_REST).any(axis=(1, 2))
        anchors[left[sample]] = poses[sample, left[sample]]
    return left


def _colors(material: Material) -> Array:
    """Its colour, or the commoner of its texture's."""
    if material.texture is None:
        return 255 * np.array([material.color])
    pixels = material.texture.pixels
    texels = pixels[:: max(len(pixels) // 24, 1), :: max(pixels.shape[1] // 24, 1)].reshape(-1, 3)
    _, bins, counts = np.unique(texels // 48 @ (36, 6, 1), return_inverse=True, return_counts=True)
    common = np.flatnonzero(counts >= min(0.05 * len(texels), counts.max()))
    return np.array([texels[bins == each].mean(axis=0) for each in common]) * material.color

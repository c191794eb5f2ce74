"""The search over a hand's pinches and wraps of one object, with the static screen."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from rigfarm.expert.skills.carrying import Seed
from rigfarm.model import EpisodeModel, Floats, Item, Rig, apply, transform
from rigfarm.motion.grasps import Grasp, candidate_pinches
from rigfarm.motion.hands.shaping import TIP_REACH, Shape, Shaper
from rigfarm.motion.pinches import TILTS, Pinch
from rigfarm.motion.stage import Stage

PINCH_COSTS = {2: 0.0, 1: 0.4}
"""By the number of fingers against the thumb. Three contacts keep an object from pivoting."""
WRAP_COST = 0.6
NARROWEST_WRAP = 0.03
WRAP_DEPTH = 0.015
"""Metres by which a wrapped object is deeper in the hand than a pinched one."""
WRAP_TILTS = np.radians([0, 40, -40, 80, -80])
WRAP_STEP, WRAP_SQUEEZE = 0.03, 0.08
"""Radians."""
WIDTH_STEP = 0.002
MARGIN = 0.002
LOWEST = TIP_REACH + MARGIN + 0.001

_shapers: dict[str, tuple[Shaper, Callable[[int, float], Shape | None]]] = {}
"""By the hand. Its shape across a width is the dearest part of a search, and the same for every object."""


class HandSearch:
    """For an object that stands on the table of a floating rig."""

    def __init__(self, rig: Rig, item: Item) -> None:
        self._arm, self._item = rig.arms[0], item
        if (hand := rig.digest()) not in _shapers:
            shaper = Shaper(rig)
            _shapers[hand] = shaper, cache(shaper.shape)
        self._shaper, self._shape = _shapers[hand]
        self._stage = Stage(EpisodeModel(rig=rig, objects=(item,), instruction=""))

    def families(self, seeds: Sequence[Seed], *, by_tips: bool = False) -> Iterator[list[Grasp]]:
        """Grasps that pass the screen, in groups that differ only by the object's symmetry and by a lean.

        One trial in physics speaks for a group; its first grasp is the one to try. With `by_tips`, they are those of
        the pinches that are too near the table, raised until the fingertips clear it.
        """
        assert self._arm.grip
        link, alike = self._item.links[0], dict[tuple[float, ...], list[Pinch]]()
        corners = apply(link.pose.matrix, self._item.corners)
        top = corners[corners[:, 2] > corners[:, 2].max() - 0.001]
        for index, pinch in enumerate(candidate_pinches(link, link.pose.matrix, seeds)):
            # Above the waist of something round, fingertips would squeeze it out.
            if by_tips and (pinch.centre[2] >= LOWEST or np.ptp(top @ pinch.axis) < 0.9 * pinch.width):
                continue
            pinch = replace(pinch, centre=np.r_[pinch.centre[:2], LOWEST]) if by_tips else pinch
            if pinch.width <= self._arm.grip.opening:
                place = np.round([pinch.width, pinch.centre[2], np.hypot(*pinch.centre[:2]), pinch.cost / 100], 3)
                alike.setdefault((*place, -1 if pinch.seeded is None else index), []).append(pinch)
        others = len(self._shaper.fingers) - 1
        for group in alike.values():
            width = round(group[0].width / WIDTH_STEP) * WIDTH_STEP
            for fingers, cost in PINCH_COSTS.items():
                if fingers <= others and (shape := self._shape(fingers, width)):
                    yield [grasp for pinch in group for grasp in self._screened(pinch, shape, cost, TILTS)]
            if width >= NARROWEST_WRAP and (shape := self._shape(others, width)):
                yield from self._wraps(group, shape)

    def _screened(self, pinch: Pinch, shape: Shape, cost: float, tilts: Floats) -> Iterator[Grasp]:
        """The open hand is clear of the object and the table, at the grasp and on its way in."""
        approach = shape.pinch_from_tool[2, :3]
        for rotation in pinch.rotations(tilts):
            pose = transform(pinch.centre, rotation) @ shape.pinch_from_tool
            if not any(self._hits(pose @ transform(-back * approach), shape.opened) for back in (0, 0.02)):
                yield Grasp(pose, (shape.opened,), shape.closed, shape.released, pinch.cost + cost, approach)

    def _hits(self, world_from_tool: Floats, fingers: Floats) -> bool:
        self._stage.put_hand(self._arm.name, world_from_tool, fingers)
        return bool(self._stage.hand_hit(self._arm.name, MARGIN))

    def _wraps(self, group: Sequence[Pinch], shape: Shape) -> Iterator[list[Grasp]]:
        deeper = replace(shape, pinch_from_tool=transform((0, 0, WRAP_DEPTH)) @ shape.pinch_from_tool)
        for tilt in WRAP_TILTS:
            grasps = [grasp for pinch in group for grasp in self._screened(pinch, deeper, WRAP_COST, np.array([tilt]))]
            # Turning the hand round changes which way is down for it, so the two ways are tried apart.
            for upwards in (True, False):
                if same := [grasp for grasp in grasps if (grasp.world_from_tool[2, 0] > 0) == upwards]:
                    closed = self._curled(same[0])
                    yield [replace(grasp, closed=closed, released=shape.opened) for grasp in same]

    def _curled(self, grasp: Grasp) -> Floats:
        """Curl every finger. A joint stops when a link that it carries touches, and then presses a little further."""
        stage, shaper, name = self._stage, self._shaper, self._arm.name
        assert self._arm.hand
        joints, pressing = grasp.openings[0].copy(), np.zeros(len(grasp.closed))
        moving = shaper.curls.sum(axis=0)
        carried = {
            self._arm.hand.joints.index(joint.name): [stage.index[link] for link in finger.links[place:]]
            for finger in shaper.fingers
            for place, link in enumerate(finger.links)
            if (joint := stage.model.links[stage.index[link]].joint) and finger.curls.get(joint.name)
        }
        thing, around = stage.object_links[self._item.name], stage.around(name, but=[self._item.name])
        while moving.any():
            joints = (joints + WRAP_STEP * moving).clip(shaper.lower, shaper.upper)
            stage.put_hand(name, grasp.world_from_tool, joints)
            for motor in np.flatnonzero(moving).tolist():
                if stage.colliders.first_hit(stage.poses, carried[motor], thing, 0):
                    pressing[motor], moving[motor] = moving[motor], 0
                elif stage.colliders.first_hit(stage.poses, carried[motor], around, 2 * MARGIN):
                    moving[motor] = 0
            moving[(joints <= shaper.lower) | (joints >= shaper.upper)] = 0
        return (joints + WRAP_SQUEEZE * pressing).clip(shaper.lower, shaper.upper)

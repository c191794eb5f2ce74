"""A story in the rig's world: the Scene's objects, and the semantics."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rigfarm.ground.human.naming import Likeness
from rigfarm.ground.human.shapes import Body
from rigfarm.ground.human.stops import Stop, grips_of
from rigfarm.ground.human.things import Deed, Story, Thing
from rigfarm.ground.human.views import Footage
from rigfarm.model import Floats, Pose, Provenance, SceneObject, apply, invert, transform
from rigfarm.model.semantics import Actor, HandPose, Outcome, Semantics, Subgoal, role_of, worded

APPROACH = 1.0
"""Seconds that a reach or a retreat lasts at most."""
DEPTH = 0.01
"""Metres within a thing to which a grip that missed it is moved."""


@dataclass(frozen=True)
class Teller:
    """`doubt` is the standard deviation of the table's height, which all sizes and places follow from."""

    story: Story
    footage: Footage
    stops: Sequence[Stop]
    words: Mapping[Thing, Likeness]
    rig_from_world: Floats
    doubt: float

    def objects(self) -> tuple[SceneObject, ...]:
        """As they start."""
        return tuple(map(self._object, self.story.things))

    def semantics(self, mirrored: bool) -> Semantics:
        """With an instruction that says what was seen."""
        actors, subgoals = tuple(map(self._actor, self.story.things)), tuple(map(self._subgoal, self.story.deeds))
        wrists = {
            side: tuple(
                self._pose(self.rig_from_world @ it) if np.isfinite(it).all() else None for it in hand.world_from_wrist
            )
            for side, hand in self.footage.person.hands.items()
        }
        return Semantics(
            instruction=worded(actors, subgoals),
            fps=self.footage.fps,
            frames=self.footage.count,
            mirrored=mirrored,
            objects=[each.but(role=role_of(each.name, actors, subgoals)) for each in actors],
            subgoals=subgoals,
            wrists=wrists,
        )

    @staticmethod
    def _pose(matrix: Floats) -> Pose:
        pose = Pose.of(matrix)
        return Pose(xyz=np.round(pose.xyz, 4).tolist(), wxyz=np.round(pose.wxyz, 4).tolist())

    def _yaw(self, body: Body) -> float | None:
        x, y, _ = (self.rig_from_world @ body.pose)[:3, 0]
        return None if body.form.round else round(math.remainder(math.atan2(y, x), math.pi), 3)

    def _place(self, point: Floats) -> list[float]:
        return list((apply(self.rig_from_world, point).round(4) + 0.0).tolist())

    def _object(self, thing: Thing) -> SceneObject:
        body, words, ious = thing.rests[0].body, self.words[thing], thing.ious
        way = body.foot - self.footage.eye(0).position
        scale = math.hypot(self.doubt / abs(way[2]), 0.15 * (1 - np.mean(ious)))
        note = f"To {len(ious)} silhouettes, at a mean IoU of {np.mean(ious):.2f}. It scales with the table's height."
        return SceneObject(
            name=words.name,
            kind=words.kind,
            position=self._place(body.foot),
            yaw=self._yaw(body),
            size=body.size.round(4).tolist(),
            color=words.color.round(3).tolist(),
            provenance={
                "position": Provenance(
                    label="fitted", note=note, uncertainty={"m": round(scale * np.hypot(*way[:2]), 4)}
                ),
                "size": Provenance(label="fitted", note=note, uncertainty={"m": round(scale * body.size.max(), 4)}),
                "color": Provenance(label="measured", note="Of its better lit half, with the room's palest as white."),
                "kind": Provenance(label="assumed", note="The nearest in the library, by its form and what it held."),
            },
        )

    def _actor(self, thing: Thing) -> Actor:
        start = thing.rests[0]
        changed = thing.reshaped or any(it.thing is thing and it.action == "change" for it in self.story.deeds)
        return Actor(
            name=self.words[thing].name,
            noun=self.words[thing].noun,
            type="unknown" if changed else "rigid",
            role="static",
            starts=start.relation,
            support=self.words[start.support].name if start.support else None,
            iou=round(float(np.mean(thing.ious)), 3),
        )

    def _goal(self, deed: Deed) -> Outcome:
        if deed.action != "move":
            return Outcome(type="held" if deed.action == "hold" else "changed")
        rest, target = deed.destination, deed.destination.support or deed.landmark
        outcome = Outcome(
            type=rest.relation if rest.support else "beside" if target else "at",
            target=self.words[target].name if target else None,
            position=self._place(rest.body.foot),
            yaw=self._yaw(rest.body),
            description="It is put down on another of its sides." if deed.thing.turned else "",
        )
        if deed.manner:
            return outcome.but(
                type="changed", target=None, description=deed.manner.format(f"the {self.words[deed.thing].noun}")
            )
        return outcome

    def _subgoal(self, deed: Deed) -> Subgoal:
        start, end, fps = deed.start, deed.end, self.footage.fps
        first, last = (start.slowest, end.slowest) if deed.action == "move" else (start.first, end.last)
        own = [each for each in self.stops if each.hand == start.hand]
        begins = max(start.first - APPROACH * fps, 0, *(each.last for each in own if each.last < start.first))
        ends = min(end.last + APPROACH * fps, self.footage.count - 1, *(it.first for it in own if it.first > end.last))
        seen = deed.action != "move" or bool(deed.destination.outlines)
        note = (
            "To the hand's stops, and to what changed there."
            if seen
            else "It left, and is taken to be where the hand went."
        )
        return Subgoal(
            action="change" if deed.manner else deed.action,
            hand=start.hand,
            object=self.words[deed.thing].name,
            goal=self._goal(deed),
            grasp_frame=first,
            release_frame=last,
            window=(round(begins / fps, 3), round(ends / fps, 3)),
            grasp=self._grasp(deed),
            path=[self._place(each) for each in self._path(deed, first, last)] if deed.action == "move" else (),
            provenance=Provenance(label="fitted" if seen else "assumed", note=note),
        )

    def _grasp(self, deed: Deed) -> HandPose:
        hand, frame, body = self.footage.person.hands[deed.start.hand], deed.start.slowest, deed.source.body
        pose = Pose.at(self._place(body.foot), (0, 0, self._yaw(body) or 0)).matrix
        object_from_world = invert(pose) @ self.rig_from_world
        grip, half = apply(object_from_world, grips_of(hand)[frame]), (body.size / 2 - DEPTH).clip(0)
        middle = np.array([0, 0, body.size[2] / 2])
        object_from_world = transform(middle + (grip - middle).clip(-half, half) - grip) @ object_from_world
        joints = apply(object_from_world, hand.joints[frame]).round(4).tolist() if hand.has_fingers else ()
        return HandPose(wrist=self._pose(object_from_world @ hand.world_from_wrist[frame]), joints=joints)

    def _path(self, deed: Deed, first: int, last: int) -> Floats:
        """The grip's, bent so that it begins and ends where the thing was seen. Empty across a gap in the tracking."""
        grips = grips_of(self.footage.person.hands[deed.start.hand])[first : last + 1]
        if np.isnan(grips).any():
            return grips[:0]
        return grips + np.linspace(deed.source.body.foot - grips[0], deed.destination.body.foot - grips[-1], len(grips))

"""Subgoals, one after another, with each path and place told from the objects that it concerns."""

import cmath
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
from scipy.ndimage import gaussian_filter1d

from rigfarm.expert import Seed
from rigfarm.expert.skills.imitating import Put
from rigfarm.model import Floats, SceneObject, Vec3, apply, invert, rotation_about
from rigfarm.model.human import FINGERTIPS, HAND_JOINTS
from rigfarm.model.semantics import Semantics, Subgoal
from rigfarm.motion.retargeting.trails import SHORTEST, evenly

POINTS = 8
TREMOR = 0.05
"""Seconds over which a track is smoothed."""
DEEP = 0.05
TOGETHER = 0.035
"""Metres from the forefinger's tip within which the middle finger's presses beside it."""


@dataclass(frozen=True)
class Step:
    """A hand takes a thing. With `put` it moves it, and without it steadies it."""

    subgoal: Subgoal
    grasp: Seed | None
    reach: Sequence[Vec3]
    leave: Sequence[Vec3]
    put: Put | None


@dataclass(frozen=True)
class Act:
    """The taking or the letting go of a step."""

    step: Step
    takes: bool


def acts_of(semantics: Semantics, things: Mapping[str, SceneObject], heading: float, two_arms: bool) -> list[Act]:
    """Moves go one at a time, in the order in which they ended. A hold spans the moves that it overlapped."""
    moves = sorted((each for each in semantics.subgoals if each.action == "move"), key=lambda it: it.release_frame)
    puts = _puts(semantics, moves, things, heading)
    steps = [_step(semantics, move, put, heading) for move, put in zip(moves, puts, strict=True)]
    acts = [Act(step, takes) for step in steps for takes in (True, False)]
    for hold in (each for each in semantics.subgoals if each.action == "hold" and two_arms):
        during = [index for index, act in enumerate(acts) if act.step.put and _overlap(act.step.subgoal, hold)]
        span = [act.step.subgoal for act in acts[during[0] : during[-1] + 1]] if during else []
        free = not any(_holding(acts[: during[0]], hold)) if during else False
        if free and all(each.hand != hold.hand and each.object != hold.object for each in span):
            step = _step(semantics, hold, None, heading)
            acts.insert(during[-1] + 1, Act(step, False))
            acts.insert(during[0], Act(step, True))
    return acts


def _holding(acts: Sequence[Act], hold: Subgoal) -> Iterator[bool]:
    """For each step that these leave unfinished, whether it has the hold's hand."""
    done = [act.step for act in acts if not act.takes]
    return (act.step.subgoal.hand == hold.hand for act in acts if act.step not in done)


def _overlap(first: Subgoal, second: Subgoal) -> bool:
    return first.grasp_frame <= second.release_frame and second.grasp_frame <= first.release_frame


def _puts(
    semantics: Semantics, moves: Sequence[Subgoal], things: Mapping[str, SceneObject], heading: float
) -> Iterator[Put]:
    """Each from where its target stands by then. What is put down near nothing is told from its own last place."""
    places = {name: complex(*thing.position[:2]) for name, thing in things.items()}
    yaws = {name: thing.yaw for name, thing in things.items()}
    under = {each.name: each.support for each in semantics.objects}
    for move in moves:
        name, goal = move.object, move.goal
        target, relation = goal.target or name, goal.type if goal.type in ("inside", "on") else "beside"
        end = complex(*goal.position[:2]) if goal.position else places[target]
        before, facing = yaws[name], yaws[target]
        # An outline gives a heading only to half a turn, and a person takes the shorter way.
        after = None if before is None or goal.yaw is None else before + math.remainder(goal.yaw - before, math.pi)
        turn = None if after is None or facing is None else round(math.remainder(after - facing, math.tau), 2)
        offset = (end - places[target]) * cmath.exp(-1j * (heading if relation == "beside" else facing or 0))
        fields: dict[str, object] = {"relation": relation, "target": target}
        fields["offset"] = np.round([offset.real, offset.imag], 3).tolist()
        # A hand may not fit into a container that is much deeper than the thing is high.
        if relation == "inside" and (depth := things[target].size[2] - things[name].size[2] / 2) > DEEP:
            fields["drop"] = min(round(depth + 0.01, 3), 0.3)
        along = _trail(np.array(move.path), semantics.fps, heading)
        yield Put.model_validate({"arm": move.hand, "turn": turn, "along": along, **fields})
        places |= {other: places[other] + end - places[name] for other in under if under[other] == name}
        places[name], yaws[name] = end, before if after is None else after
        under[name] = None if relation == "beside" else target


def _step(semantics: Semantics, subgoal: Subgoal, put: Put | None, heading: float) -> Step:
    grasp, wrist_to_grip = _seed(subgoal), np.zeros(3)
    if grasp and subgoal.grasp:
        wrist_to_grip = apply(invert(subgoal.grasp.wrist.matrix), _between(np.array(grasp.tips)))
    first, last = (round(seconds * semantics.fps) for seconds in subgoal.window)

    def trail(start: int, stop: int) -> list[Vec3]:
        """From the object outwards, as far as the hand is tracked without a gap."""
        way = 1 if stop >= start else -1
        wrists = semantics.wrists.get(subgoal.hand, ())[max(min(start, stop), 0) : max(start, stop) + 1][::way]
        points = [apply(wrist.matrix, wrist_to_grip) for wrist in takewhile(bool, wrists) if wrist]
        return _trail(np.array(points[::way]), semantics.fps, heading)

    return Step(subgoal, grasp, trail(subgoal.grasp_frame, first), trail(subgoal.release_frame, last), put)


def _seed(subgoal: Subgoal) -> Seed | None:
    """The thumb against the forefinger, and the middle finger if that is beside it."""
    if not subgoal.grasp or len(subgoal.grasp.joints) < len(HAND_JOINTS):
        return None
    joints = np.array(subgoal.grasp.joints)
    tips = joints[list(FINGERTIPS[:3])]
    tips = tips[: 2 + (math.dist(tips[1], tips[2]) < TOGETHER)]
    approach = _between(tips) - joints[0]
    approach /= max(float(np.linalg.norm(approach)), 1e-9)
    return Seed(tips=(tips.round(3) + 0).tolist(), approach=(approach.round(2) + 0).tolist())


def _between(tips: Floats) -> Floats:
    return (tips[0] + tips[1:].mean(axis=0)) / 2


def _trail(points: Floats, fps: float, heading: float) -> list[Vec3]:
    """A few points of a track, from its start and in the robot's axes. None of a hand that hardly moved."""
    if len(points) < 3 or np.linalg.norm(np.ptp(points, axis=0)) < SHORTEST:
        return []
    calm = gaussian_filter1d(points, TREMOR * fps, axis=0, mode="nearest")
    calm[[0, -1]] = points[[0, -1]]
    own = (evenly(calm, POINTS) - points[0]) @ rotation_about((0, 0, 1), heading)
    return [(x, y, z) for x, y, z in (own.round(3) + 0).tolist()]

"""Taking hold of a handle."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from rigfarm.model import Floats, invert, rotation_about, transform
from rigfarm.model.fittings import Handle
from rigfarm.motion.grasps import Grasp
from rigfarm.motion.paths import UP, reach
from rigfarm.motion.retreats import MARGIN, drawing_back
from rigfarm.motion.stage import Stage

TURNS = 16
MOST_TRIES = 300
"""Of grasps that the gripper has room for. The others cost little to refuse."""
NO_ROOM = "the gripper does not fit"
STRAIN = 0.5
"""Grasps with more than this of `Kinematics.strain` are kept for last: the arm has yet to move the handle."""


@dataclass(frozen=True)
class Taking:
    """A grasp, the commands that close in on it, and the command that grips."""

    grasp: Grasp
    way_in: Floats
    closed: Floats


def takings(stage: Stage, name: str, handle: Handle, refusals: Counter[str]) -> Iterator[Taking]:
    """The ways in which an arm can take a handle, the handiest first. What is wrong with the others is counted."""
    arm, trial, strained = stage.arms[name], stage.copy(), []
    for grasp in _grasps(stage, name, handle):
        if refusals.total() - refusals[NO_ROOM] > MOST_TRIES:
            break
        if isinstance(taking := _take(trial, name, grasp), str):
            refusals[taking] += 1
        elif arm.strain(taking.closed) > STRAIN:
            strained.append(taking)
        else:
            yield taking
    yield from strained


def _grasps(stage: Stage, name: str, handle: Handle) -> list[Grasp]:
    """Those of the handle lying with its side up, where a hand comes from above, taken to where it is."""
    arm, manner = stage.arms[name], stage.model.manner
    side = stage.pose_of(handle.link)[2, :3] if handle.ball else handle.side
    lying_from_link = transform(rotation=Rotation.align_vectors(UP, side)[0].as_matrix())
    found = list(stage.grasps(arm.arm, stage.model.links[stage.index[handle.link]], lying_from_link, ()))
    angles = np.arange(TURNS) * 2 * np.pi / TURNS
    turns = [rotation_about(handle.round_about, angle) for angle in angles] if handle.round_about else [np.eye(3)]
    moves = [stage.pose_of(handle.link) @ transform(rotation=turn) @ invert(lying_from_link) for turn in turns]
    grasps = [grasp.moved(move) for move in moves for grasp in found]
    whims = manner.grasp * np.random.default_rng(manner.seed).random(len(grasps))
    costs = [grasp.cost + 0.5 * arm.awkwardness(grasp.world_from_tool) for grasp in grasps] + whims
    return [grasps[index] for index in np.argsort(costs, kind="stable")]


def _take(stage: Stage, name: str, grasp: Grasp) -> Taking | str:
    """The fingers open no wider than they must, since a handle is never far from what it is on."""
    arm, fingers = stage.arms[name], grasp.openings[-1]
    stage.put_hand(name, grasp.world_from_tool, fingers)
    if stage.hand_hit(name, MARGIN):
        return NO_ROOM
    command = reach(arm, grasp.world_from_tool, np.concatenate([arm.home[: arm.size], fingers]))
    if command is None:
        return "out of reach"
    way_out = drawing_back(stage, name, command, grasp.approach)
    if way_out is None:
        return "no room to close in"
    return Taking(grasp, way_out[::-1], np.concatenate([command[: arm.size], grasp.closed]))

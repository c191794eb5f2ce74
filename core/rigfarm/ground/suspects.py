"""Wrong inputs that a wrong camera pose can nearly make up for: a focal length, or the zero of a joint."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rigfarm.ground.refine import Aligner
from rigfarm.ground.search import apart
from rigfarm.model import Floats, joints_of, transform

FOCAL_FACTORS = (0.7, 0.8, 0.9, 1.11, 1.25, 1.43)
JOINT_OFFSET = 0.12
STEPS = 4
HOPELESS = 1.1
CLEARLY = 0.8
"""A suspect is named if it leaves at most this share of the outlines' distance."""
HARMLESS_SHIFT, HARMLESS_TURN = 0.04, np.radians(2)


@dataclass(frozen=True)
class Suspect:
    """A change to the inputs that makes the masks fit clearly better, from another pose."""

    change: str
    check: str
    metres: float
    """How far it moves the camera."""


def find_suspect(
    aligner: Aligner, pose: Floats, used: Sequence[int], frames: Sequence[int], widths: Mapping[str, float]
) -> Suspect | None:
    """Try each change on the masks `used`. `frames` and `widths` are those that the aligner was posed with."""
    pose = aligner.refine(pose, used, STEPS)
    edges = aligner.edges(pose, used)
    if edges is None:
        return None
    present = _distance(aligner, pose, used)
    least, suspect = CLEARLY * present, None
    for change, check, changed, start in _changes(aligner, pose, edges.points[:, 2].mean(), frames, widths):
        other = changed.refine(start, used, STEPS // 2)
        if _distance(changed, other, used) > HOPELESS * present:
            continue
        other = changed.refine(other, used, STEPS)
        metres, radians = apart(pose, other)
        distance = _distance(changed, other, used)
        if distance < least and (metres > HARMLESS_SHIFT or radians > HARMLESS_TURN):
            least, suspect = distance, Suspect(change, check, float(metres))
    return suspect


def _changes(
    aligner: Aligner, pose: Floats, depth: float, frames: Sequence[int], widths: Mapping[str, float]
) -> Iterator[tuple[str, str, Aligner, Floats]]:
    camera, figure = aligner.evidence.camera, aligner.figure
    for factor in FOCAL_FACTORS:
        evidence = copy.copy(aligner.evidence)
        evidence.camera = camera.but(K=(np.array(camera.K) * (factor, factor, 1)).tolist())
        yield (
            f"a focal length about {abs(factor - 1):.0%} {'longer' if factor > 1 else 'shorter'}",
            "that the intrinsics are this camera's, at this picture size",
            replace(aligner, evidence=evidence),
            pose @ transform((0, 0, (1 - factor) * depth)),
        )
    joints = joints_of(figure.rig.links)
    for arm in figure.rig.arms:
        # Joints near the tool move too little to carry the camera with them, and a lone arm's first joint turns the
        # whole robot, which no mask tells from a turn of the camera.
        for name in arm.joints[len(figure.rig.arms) == 1 : 4]:
            for offset in (JOINT_OFFSET, -JOINT_OFFSET) if joints[name].kind == "revolute" else ():
                yield (
                    f"{np.degrees(offset):+.0f}° on {name}",
                    "that the recording and the rig have the same zero for that joint",
                    replace(aligner, poses=figure.posed(frames, widths, {name: offset})),
                    pose,
                )


def _distance(aligner: Aligner, pose: Floats, used: Sequence[int]) -> float:
    """The mean pixels between outlines, without the worst tenth and whatever all masks are too fat by."""
    edges = aligner.edges(pose, used)
    if edges is None:
        return np.inf
    misses = np.sort(np.abs(edges.misses - np.median(edges.misses)))
    return float(misses[: round(0.9 * len(misses))].mean())

"""One fixed camera's pose from its masks: search, refine, agree on which stills to believe, and polish."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rigfarm.ground.evidence import Evidence, overlap, size_of
from rigfarm.ground.figure import Figure
from rigfarm.ground.lens import Lens
from rigfarm.ground.refine import Aligner
from rigfarm.ground.search import apart, farthest_first, search
from rigfarm.ground.suspects import Suspect, find_suspect
from rigfarm.ground.uncertainty import Uncertainty, uncertainty_of
from rigfarm.model import Array, Floats

COARSE, MEDIUM, FINE = 36, 80, 320
"""Masks are shrunk until the robot covers about the square of this many pixels."""
MAX_SIDES = {COARSE: 400, MEDIUM: 800, FINE: 1600}
SEARCHES = ((3000, 0.9), (6000, 0.8), (12000, 0.0))
"""The starts of each search, and the overlap that makes a further one needless."""
SEARCH_FRAMES, REFINE_FRAMES = 5, 16
SHORTLIST, FINALISTS = 16, 4
CONVINCING = 0.86
AGREEING = 0.78
"""A still contradicts a pose if its overlap is under this, or more than `DROP` under that of the better stills."""
DROP = 0.12
SAME_POSE = 0.9
"""Two frames whose masks overlap by more than this show the robot in one pose."""
RIVAL_TURN, RIVAL_SHIFT = np.radians(6), 0.1


@dataclass(frozen=True, kw_only=True)
class Fit:
    """A camera's pose, and what speaks for and against it. Arrays have an entry for each mask."""

    world_from_camera: Floats
    overlaps: Floats
    shown: Array
    """Whether the mask or the drawn robot is in view at all."""
    agreeing: Array
    moves: bool
    """Whether the stills that agree show more than one pose."""
    uncertainty: Uncertainty | None
    rival: Floats | None
    """A pose far from this one that fits about as well."""
    suspect: Suspect | None
    widths: Mapping[str, float]
    """By arm, the opening that suits the masks best, where a gripper's was not recorded."""


def fit_camera(
    figure: Figure, lens: Lens, frames: Sequence[int], masks: Sequence[Array], say: Callable[[str], None]
) -> Fit:
    """Fit the masks of these frames of the recording. At least one of them shows the robot."""
    straight, poses = [lens.straighten(mask) for mask in masks], figure.posed(frames)
    coarse, medium, fine = (Aligner(figure, poses, _evidence(lens, straight, size)) for size in (COARSE, MEDIUM, FINE))
    usable = _varied(coarse)
    say("searching from every side")
    finalists = _finalists(coarse, medium, usable)
    say("refining")
    pose, believed = _consensus(medium, finalists[0], usable)
    widths = _gripper_widths(fine, frames, pose, believed[:REFINE_FRAMES])
    fine = replace(fine, poses=figure.posed(frames, widths))
    pose = fine.refine(pose, believed[:REFINE_FRAMES], 20)
    drawn = [lens.bend(figure.draw(each, lens.pinhole, pose)[1]) >= 0 for each in fine.poses]
    overlaps = np.array([overlap(ours, mask) for ours, mask in zip(drawn, masks, strict=True)])
    # The overlap of a sliver at the picture's edge says nothing.
    least = 0.03 * size_of(masks) ** 2
    shown = np.array([np.count_nonzero(ours | mask) > least for ours, mask in zip(drawn, masks, strict=True)])
    agreeing = shown & (overlaps >= _bar(overlaps[shown]))
    believed = [frame for frame in usable if agreeing[frame]][:REFINE_FRAMES] or believed
    return Fit(
        world_from_camera=pose,
        overlaps=overlaps,
        shown=shown,
        agreeing=agreeing,
        moves=any(overlap(drawn[believed[0]], drawn[frame]) < SAME_POSE for frame in believed),
        uncertainty=uncertainty_of(fine, pose, believed),
        rival=_rival(medium, pose, finalists, believed),
        suspect=find_suspect(fine, pose, believed[:SEARCH_FRAMES], frames, widths) if agreeing.any() else None,
        widths=widths,
    )


def _evidence(lens: Lens, masks: Sequence[Array], size: int) -> Evidence:
    longest = max(lens.pinhole.width, lens.pinhole.height)
    return Evidence(lens, masks, min(size / size_of(masks), MAX_SIDES[size] / longest, 1))


def _varied(aligner: Aligner) -> list[int]:
    """The frames with a mask worth fitting, in an order whose every beginning has varied poses."""
    areas = np.array([np.count_nonzero(mask) for mask in aligner.evidence.masks])
    usable = np.flatnonzero(areas >= min(0.1 * aligner.evidence.size**2, areas.max()))
    places = aligner.figure.balls.placed(aligner.poses[usable]).reshape(len(usable), -1)
    return usable[farthest_first(places, len(usable))].tolist()


def _merit(overlaps: Floats) -> float:
    """A few stills that fit closely outweigh many that fit loosely."""
    return float(np.mean(overlaps**6) ** (1 / 6))


def _bar(overlaps: Floats) -> float:
    return max(AGREEING, float(np.quantile(overlaps, 0.8)) - DROP)


def _finalists(coarse: Aligner, medium: Aligner, usable: list[int]) -> list[Floats]:
    """The best poses that the search leads to, best first."""
    rng, judges = np.random.default_rng(0), usable[: 2 * SEARCH_FRAMES]
    scored: list[tuple[float, Floats]] = []
    for attempt, (starts, enough) in enumerate(SEARCHES):
        # Other frames each time, in case the first were bad stills.
        frames = np.roll(usable, -attempt * SEARCH_FRAMES)[:SEARCH_FRAMES].tolist()
        rough = search(coarse.figure.balls, coarse.poses, coarse.evidence, frames, starts, rng)[: 4 * SHORTLIST]
        rough.sort(key=lambda pose: -_merit(coarse.overlaps(pose, frames)))
        better = [coarse.refine(pose, frames, 10) for pose in rough[:SHORTLIST]]
        better.sort(key=lambda pose: -_merit(coarse.overlaps(pose, judges)))
        distinct = [pose for i, pose in enumerate(better) if all(_far(pose, other) for other in better[:i])]
        for pose in distinct[:FINALISTS]:
            refined = medium.refine(pose, judges, 12)
            scored.append((_merit(medium.overlaps(refined, judges)), refined))
        scored.sort(key=lambda each: -each[0])
        if scored[0][0] >= enough:
            break
    return [pose for _, pose in scored]


def _consensus(aligner: Aligner, pose: Floats, usable: list[int]) -> tuple[Floats, list[int]]:
    """The pose that the stills which agree give, and those stills.

    Many bad stills pull a joint fit to a compromise, so then each still proposes a pose of its own.
    """

    def settle(pose: Floats, frames: list[int]) -> tuple[Floats, list[int]]:
        for _ in range(3):
            pose = aligner.refine(pose, frames[:REFINE_FRAMES], 12)
            overlaps = aligner.overlaps(pose, usable)
            agreeing = np.compress(overlaps >= _bar(overlaps), usable).tolist()
            if agreeing == frames or not agreeing:
                break
            frames = agreeing
        return pose, frames

    joint = settle(pose, usable)
    if len(joint[1]) > 0.75 * len(usable) and _merit(aligner.overlaps(joint[0], usable)) >= CONVINCING:
        return joint
    proposals = [(aligner.refine(pose, [frame], 25), [frame]) for frame in usable[:REFINE_FRAMES]]
    proposals.sort(key=lambda each: -_support(aligner.overlaps(each[0], usable)))
    options = [joint, *(settle(*proposal) for proposal in proposals[:FINALISTS])]
    return max(options, key=lambda each: _support(aligner.overlaps(each[0], usable)))


def _support(overlaps: Floats) -> float:
    return float(np.maximum(overlaps - AGREEING, 0).sum() + 0.01 * overlaps.mean())


def _gripper_widths(aligner: Aligner, frames: Sequence[int], pose: Floats, believed: list[int]) -> dict[str, float]:
    figure, widths = aligner.figure, dict[str, float]()
    for name, recorded in figure.recording.arms.items():
        if (gripper := figure.rig.arm(name).gripper) and recorded.gripper is None:
            tried = np.linspace(gripper.max_width, 0, 4).tolist()
            posed = (replace(aligner, poses=figure.posed(frames, widths | {name: width})) for width in tried)
            widths[name] = tried[int(np.argmax([each.overlaps(pose, believed).mean() for each in posed]))]
    return widths


def _far(a: Floats, b: Floats) -> bool:
    metres, radians = apart(a, b)
    return bool(metres > RIVAL_SHIFT or radians > RIVAL_TURN)


def _rival(aligner: Aligner, pose: Floats, finalists: Sequence[Floats], frames: list[int]) -> Floats | None:
    """Another pose is ruled out only if it leaves clearly more of the masks unexplained."""
    allowed = 1.2 * (1 - aligner.overlaps(pose, frames).mean()) + 0.005
    for other in finalists:
        if _far(pose, other) and 1 - aligner.overlaps(other, frames).mean() < 2 * allowed:
            refined = aligner.refine(other, frames, 25)
            if _far(pose, refined) and 1 - aligner.overlaps(refined, frames).mean() < allowed:
                return refined
    return None

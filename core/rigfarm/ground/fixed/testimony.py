"""What speaks for and against one camera's fit."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from rigfarm.ground.fixed.bundle import Guess, Solution
from rigfarm.ground.fixed.change import SHARP
from rigfarm.ground.fixed.consensus import FEWEST_EDGES, WITHIN, Votes, believed_edges
from rigfarm.ground.fixed.finding import Finder
from rigfarm.ground.fixed.marks import travel
from rigfarm.ground.fixed.merit import explained, silhouettes
from rigfarm.ground.fixed.search import apart
from rigfarm.ground.fixed.sight import Sight
from rigfarm.ground.fixed.together import SIGNIFICANT, Joint
from rigfarm.model import Array, Camera, Floats

SAME_POSE = 0.9
"""Two frames whose drawings overlap by more than this show the robots in one pose."""
RIVAL_SHIFT, RIVAL_MERIT = 0.05, 0.95
HARMLESS_SHIFT, HARMLESS_FOCAL = 0.03, 0.04
TRAILING = 0.25


@dataclass(frozen=True)
class Spread:
    """One standard deviation along the least certain direction, whatever the lens and the robots' unknowns are."""

    metres: float
    radians: float
    focal: float
    """As a share of it."""


@dataclass(frozen=True, kw_only=True)
class Testimony:
    """Arrays have an entry for each moment."""

    camera: Camera
    lens_given: bool
    masked: bool
    overlaps: Floats
    """With the masks, or with what changed in the pictures; not a number where the robots are out of view."""
    agreeing: Array
    agreement: float
    """Of the edges in the frames that agree, as `Matches.agreement`."""
    by_arm: Mapping[str, float]
    """The same for each arm that is well in view."""
    explained: float
    """The share of what changes in the pictures that the robots account for."""
    residual: float
    """The camera's pixels between the drawn edges and the picture's, where they agree."""
    followed: float | None
    """The share of the followed points that go where the joints take them."""
    moves: bool
    spread: Spread | None
    rival: Floats | None
    """A pose far from this one that fits about as well."""
    other_focal: tuple[float, float] | None
    """A factor on the given focal length that fits clearly better, and the metres that it moves the camera by."""
    segmenter: str | None
    """None if it was not needed; else why it was not used, or nothing."""


def testimony_of(finder: Finder, name: str, joint: Joint) -> Testimony:
    """Of a camera in a joint fit."""
    figure, footage, guess, sight = finder.figure, finder.footage[name], joint.final.guess, joint.views[name].sight
    placement, term, everything = guess.placements[name], joint.final.terms.get(name), range(len(figure.moments))
    votes, matches = Votes.on(figure, guess, footage), believed_edges(figure, guess, footage)
    believed = votes.agreeing
    arms = {arm: parts[matches.parts] for arm, parts in figure.arms.items()} if matches else {}
    drawn = silhouettes(figure, guess.values, sight, placement, everything)
    K = footage.camera.K if footage.lens_given else np.round(placement.lens(footage.camera).K, 2).tolist()
    return Testimony(
        camera=footage.camera.but(K=K, parent_from_camera=placement.world_from_camera.tolist()),
        lens_given=footage.lens_given,
        masked=footage.masked,
        overlaps=np.where(np.isnan(votes.scores), np.nan, [_overlap(drawn[i], sight, i) for i in everything]),
        agreeing=np.isin(everything, believed),
        agreement=matches.agreement(WITHIN) if matches else 0.0,
        by_arm={
            arm: matches.agreement(WITHIN, rows)
            for arm, rows in arms.items()
            if matches and rows.sum() > FEWEST_EDGES * len(np.unique(matches.frames))
        },
        explained=explained(figure, guess.values, footage.coarse, placement, len(everything)),
        residual=term.noise * footage.lens.pinhole.width / sight.camera.width if term else 0.0,
        followed=float((term.seated.weights > TRAILING).mean()) if term and term.seated else None,
        moves=any(
            (drawn[believed[0]] & drawn[i]).sum() < SAME_POSE * (drawn[believed[0]] | drawn[i]).sum() for i in believed
        ),
        spread=_spread(joint.open, guess, name),
        rival=_rival(finder, name, guess) if believed else None,
        other_focal=_other_focal(joint, name) if footage.lens_given else None,
        segmenter=finder.segmented.get(name),
    )


def _overlap(drawn: Array, sight: Sight, frame: int) -> float:
    """Without masks, only pixels that are clearly the robot's or the room's count, and none far from the robots."""
    robot, sure = sight.robot[frame], sight.robot[frame] > SHARP
    if not sight.masked:
        sure &= cv2.distanceTransform((~drawn).view(np.uint8), cv2.DIST_L2, 3) < 0.1 * sight.size
    both = np.count_nonzero(drawn & (robot >= 0))
    return int(both) / max(int(np.count_nonzero(drawn | sure)), 1)


def _spread(opened: Solution, final: Guess, name: str) -> Spread | None:
    """What taking corrections back moved the camera by counts too."""
    if name not in opened.terms or opened.terms[name].matches is None:
        return None
    covariance, moves = opened.of_camera(name), travel(opened.terms[name].pivot)
    metres, radians = apart(*(each.placements[name].world_from_camera for each in (opened.guess, final)))
    return Spread(
        metres=float(np.sqrt(np.linalg.eigvalsh(moves @ covariance @ moves.T)[-1] + (metres / 2) ** 2)),
        radians=float(np.sqrt(np.linalg.eigvalsh(covariance[:3, :3])[-1] + (radians / 2) ** 2)),
        focal=float(np.sqrt(covariance[6, 6])),
    )


def _rival(finder: Finder, name: str, guess: Guess) -> Floats | None:
    locator, pose = finder.locator(name), guess.placements[name].world_from_camera
    merit = locator.judged(guess, locator.footage.medium).merit
    for other in finder.candidates[name][1:]:
        if other.merit > merit - 0.2 * abs(merit):
            refined = locator.judged(locator.polished(locator.polished(other.guess)), locator.footage.medium)
            there = refined.guess.placements[name].world_from_camera
            if apart(pose, there)[0] > RIVAL_SHIFT and refined.merit > RIVAL_MERIT * merit:
                return there
    return None


def _other_focal(joint: Joint, name: str) -> tuple[float, float] | None:
    if not joint.doubting or name not in joint.doubting.terms:
        return None
    placement, deviation = joint.doubting.guess.placements[name], np.sqrt(joint.doubting.of_camera(name)[6, 6])
    metres = float(apart(placement.world_from_camera, joint.final.guess.placements[name].world_from_camera)[0])
    clear = abs(placement.focal) > max(SIGNIFICANT * deviation, HARMLESS_FOCAL) and metres > HARMLESS_SHIFT
    return (float(np.exp(placement.focal)), metres) if clear else None

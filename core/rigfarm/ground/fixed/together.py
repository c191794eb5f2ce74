"""The last fit, of all cameras and the robots together, and how sure it is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from rigfarm.ground.fixed.bundle import HELD, PINNED, Guess, Solution, View, adjust
from rigfarm.ground.fixed.consensus import believed
from rigfarm.ground.fixed.figure import Figure
from rigfarm.ground.fixed.footage import Footage
from rigfarm.ground.fixed.locate import Locator
from rigfarm.ground.fixed.merit import silhouettes
from rigfarm.model import Array, Floats

SIGNIFICANT = 3.0
"""A correction is kept if it is so many standard deviations from none."""
DOUBTED_FOCAL = 0.3
MEDIUM_FRAMES = 16
MISLED = 0.04
"""The merit that a camera must gain without its trails for them to be left out."""
FEWEST_POSES = 6
"""With fewer, one still that was taken a little early would pass for a joint's offset."""


@dataclass(frozen=True)
class Joint:
    """Three fits of the same cameras."""

    open: Solution
    """With every unknown free. Its covariance is the honest one."""
    final: Solution
    """With the corrections that the pictures do not clearly ask for taken back."""
    doubting: Solution | None
    """With the focal lengths that were given free too."""
    views: Mapping[str, View]


def fit_together(figure: Figure, guess: Guess, footage: Sequence[Footage], robots: bool) -> Joint:
    """Without `robots`, the figure's unknowns stay as they are."""
    free = np.full(len(guess.values), robots)
    guess = _settled(figure, guess, footage, free, 8)
    if any(each.trails for each in footage):
        guess, footage = _without_misleading_trails(figure, guess, footage, free)
    views = {each.name: _fine_view(figure, guess, each) for each in footage}
    opened = adjust(figure, guess, views, 9, free=free, edges=200, loose=0.7)
    few = len({frame for view in views.values() for frame in view.frames}) < FEWEST_POSES
    pinned = _needless(figure, opened, figure.which("offset") & few)[0]
    held = {name: _centred(view, opened, name) for name, view in views.items()}
    final = adjust(figure, opened.guess, held, 5, free=free, pinned=pinned, edges=200, loose=0)
    final = replace(final, guess=replace(final.guess, values=np.where(pinned & free, 0, final.guess.values)))
    return Joint(opened, final, _doubting(figure, opened.guess, footage, views, free), views)


def by_hints(figure: Figure) -> Joint:
    """What is known of the robots where no fixed camera has a say."""
    covariance = np.linalg.inv(figure.hinted[0] + np.diag(figure.spreads**-2))
    nothing = np.zeros(len(covariance))
    opened = Solution(Guess({}, covariance @ figure.hinted[1], nothing), {}, covariance)
    return Joint(opened, Solution(Guess({}, _needless(figure, opened, nothing > 0)[1], nothing)), None, {})


def _settled(figure: Figure, guess: Guess, footage: Sequence[Footage], free: Array, steps: int) -> Guess:
    views = {each.name: each.view(each.medium, believed(figure, guess, each)[:MEDIUM_FRAMES]) for each in footage}
    return adjust(figure, guess, views, steps, free=free, loose=0.7).guess


def _without_misleading_trails(
    figure: Figure, guess: Guess, footage: Sequence[Footage], free: Array
) -> tuple[Guess, Sequence[Footage]]:
    """Points on a cable, or on what swings in the gripper, nearly follow a limb and can hold a camera astray."""
    bare = [each.without_trails() for each in footage]
    by_edges = _settled(figure, guess, bare, free, 14)

    def gain(each: Footage) -> float:
        after, before = (Locator(figure, each).judged(one, each.medium).merit for one in (by_edges, guess))
        return after - before

    kept = [other if gain(each) > MISLED else each for each, other in zip(footage, bare, strict=True)]
    return (guess, footage) if kept == list(footage) else (_settled(figure, by_edges, kept, free, 8), kept)


def _needless(figure: Figure, opened: Solution, barred: Array) -> tuple[Array, Floats]:
    """Which corrections can go, and the values that leaves. One at a time, as two may stand in for each other."""
    count = len(figure.unknowns)
    values, pinned = opened.guess.values.copy(), np.zeros(count, bool)
    covariance = opened.covariance[len(opened.covariance) - count :, len(opened.covariance) - count :].copy()
    left = (opened.guess.expected == 0) & ~figure.which("lag", "width")
    for name, recorded in figure.recordings[0].arms.items():
        left &= ~(figure.which("offset", arm=name) & recorded.guessed)
    while left.any() and covariance.any():
        scores = np.where(left, ~barred * values**2 / np.diag(covariance).clip(1e-18), np.inf)
        if scores[index := scores.argmin()] > SIGNIFICANT**2:
            break
        gain = covariance[index] / max(covariance[index, index], 1e-18)
        values, covariance = values - gain * values[index], covariance - np.outer(gain, covariance[index])
        pinned[index], left[index] = True, False
    return pinned, np.where(pinned, 0, values)


def _fine_view(figure: Figure, guess: Guess, footage: Footage) -> View:
    """The room is now known wherever the robots ever leave it bare."""
    drawn = silhouettes(
        figure, guess.values, footage.medium, guess.placements[footage.name], range(len(figure.moments))
    )
    covered = np.array([cv2.dilate(each.view(np.uint8), np.ones((3, 3), np.uint8)) for each in drawn]) > 0
    return footage.view(footage.sight(1.0, covered), believed(figure, guess, footage), centre=True)


def _centred(view: View, opened: Solution, name: str) -> View:
    if view.lens[1] == HELD or name not in opened.terms:
        return view
    deviations = np.sqrt(np.diag(opened.of_camera(name))[7:9])
    clear = (np.abs(opened.guess.placements[name].centre) > SIGNIFICANT * deviations).any()
    return view if clear else replace(view, lens=(view.lens[0], PINNED))


def _doubting(
    figure: Figure, guess: Guess, footage: Sequence[Footage], views: Mapping[str, View], free: Array
) -> Solution | None:
    if not any(each.lens_given for each in footage):
        return None
    fine = {n: replace(v, lens=(DOUBTED_FOCAL, HELD)) if v.lens[0] == HELD else v for n, v in views.items()}
    medium = {each.name: replace(fine[each.name], sight=each.medium) for each in footage}
    return adjust(figure, adjust(figure, guess, medium, 10, free=free).guess, fine, 5, free=free, loose=0.5)

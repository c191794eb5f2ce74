"""Arms that stand far from where the rig has them, found by the trails that nothing else explains."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from rigfarm.ground.fixed.bundle import HELD, Guess, Solution, View, adjust
from rigfarm.ground.fixed.choice import places_of
from rigfarm.ground.fixed.figure import Figure
from rigfarm.model import Floats, invert, transform

EXPLAINED = 0.25
"""The weight above which a trail counts as lying on its limb."""
FEWEST = 12
HEADINGS = 6


def with_stray_arms(figure: Figure, solution: Solution, name: str, view: View, rng: np.random.Generator) -> Solution:
    """A solution that explains clearly more trails with another base for an arm, or else the one that was given."""
    free = figure.which("lag", "base")
    for arm in figure.recordings[0].arms if figure.which("base").any() else ():
        seated = solution.terms[name].seated
        assert seated and view.trails
        on_arm = figure.arms[arm][view.trails.limbs.parts[seated.limbs]]
        left = on_arm | (seated.weights < EXPLAINED)
        if left.sum() < FEWEST or (seated.weights[left] > EXPLAINED).mean() > 0.4:
            continue
        own = replace(view, trails=view.trails.of_arm(arm, left), lens=(HELD, HELD))
        tries = [adjust(figure, start, {name: own}, 10, loose=3) for start in _starts(figure, solution, name, arm, rng)]
        alone = max(tries, key=lambda each: each.terms[name].followed).guess.placements[name].world_from_camera
        other = adjust(figure, _rebased(figure, solution.guess, name, arm, alone), {name: view}, 10, free=free)
        if other.terms[name].followed > 1.15 * solution.terms[name].followed:
            solution = other
    return solution


def _starts(figure: Figure, solution: Solution, name: str, arm: str, rng: np.random.Generator) -> list[Guess]:
    """The camera, as tilted and as far as it is, facing the arm from every side."""
    placement, middle = solution.guess.placements[name], places_of(figure)[:, figure.arms[arm]].mean(axis=(0, 1))
    starts = []
    for heading in (np.arange(HEADINGS) + rng.uniform()) * 2 * np.pi / HEADINGS:
        turn = Rotation.from_euler("z", heading).as_matrix() @ placement.world_from_camera[:3, :3]
        pose = transform(middle - turn[:, 2] * solution.terms[name].pivot[2], turn)
        starts.append(solution.guess.placing(name, replace(placement, world_from_camera=pose)))
    return starts


def _rebased(figure: Figure, guess: Guess, name: str, arm: str, alone: Floats) -> Guess:
    """Given where the camera is by one arm alone, move that arm; or the camera and all others, if it is the first."""
    placement, movable = guess.placements[name], [a for a in figure.rig.arms if figure.which("base", arm=a.name).any()]
    correction = placement.world_from_camera @ invert(alone)
    if moved := [each for each in movable if each.name == arm]:
        movable = moved
    else:
        guess, correction = guess.placing(name, replace(placement, world_from_camera=alone)), invert(correction)
    links = {link.name: link for link in figure.rig.links}
    for each in movable:
        base = links[each.base]
        change = invert(base.pose.matrix) @ correction @ figure.parent_from(base, guess.values)
        which, heading = figure.which("base", arm=each.name), np.arctan2(change[1, 0], change[0, 0])
        guess = guess.expecting(which, np.array([*change[:2, 3], 0, 0, 0, heading]))
    return guess

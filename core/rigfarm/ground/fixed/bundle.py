"""Move cameras and robots together until the drawn edges lie on the pictures', heeding least what disagrees most."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from rigfarm.ground.fixed.figure import Figure
from rigfarm.ground.fixed.marks import OF_CAMERA, Marks, stepped
from rigfarm.ground.fixed.matches import REACH, Matches, match
from rigfarm.ground.fixed.sight import Placement, Sight
from rigfarm.ground.fixed.trails import Seated, Trails
from rigfarm.model import Array, Floats

FOCAL, CENTRE = 0.4, 0.012
"""How far a guessed lens may be off: in the log of its focal length, and in widths of the picture."""
MARGIN, MASK_MARGIN = 0.4, 1.5
"""Pixels."""
LEAST_MISFIT, EXACT_MISFIT = 0.12, 0.35
"""Pixels. Beyond the second, the model's shapes are not quite the robot's, and whole limbs err together."""
MOST_DEPENDENCE = 8.0
"""Then up to so many patches of edges count as one."""
LEAST_NOISE, MOST_NOISE = 0.35, 1.5
TRAIL_SLACK = 0.008
"""Widths of the picture by which trails may miss at first."""
MAX_STEP = 0.25
SETTLED = 0.02
HELD, PINNED = 0.0, 1e-7
"""The spread of what stays as it is, and of what is taken back to what was given."""


@dataclass(frozen=True)
class Guess:
    """Cameras by name, and a value for each of the figure's unknowns."""

    placements: Mapping[str, Placement]
    values: Floats
    expected: Floats
    """What the values are drawn to: zero, unless a search has shown the rig to be far off."""

    def placing(self, name: str, placement: Placement) -> "Guess":
        """With one camera elsewhere."""
        return replace(self, placements={**self.placements, name: placement})

    def expecting(self, which: Array, values: Floats) -> "Guess":
        """With some unknowns far from the rig's."""
        changed, expected = self.values.copy(), self.expected.copy()
        changed[which] = expected[which] = values
        return Guess(self.placements, changed, expected)


@dataclass(frozen=True)
class View:
    """What one camera brings to a fit."""

    sight: Sight
    frames: Sequence[int]
    """Those whose edges count."""
    lens: tuple[float, float] = (HELD, HELD)
    """How far the focal length and the principal point may be off."""
    trails: Trails | None = None


@dataclass(frozen=True)
class Solution:
    """A guess, and how firmly the pictures hold it."""

    guess: Guess
    terms: Mapping[str, "Term"] = field(default_factory=dict)
    """Of the cameras that see enough, before the last small step."""
    covariance: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    """Of the unknowns of each camera in `terms`, and then of the figure's."""

    def of_camera(self, name: str) -> Floats:
        """The covariance of one camera's unknowns."""
        start = OF_CAMERA * list(self.terms).index(name)
        return self.covariance[start : start + OF_CAMERA, start : start + OF_CAMERA]

    def deviations(self, figure: Figure) -> Floats:
        """The standard deviation of each of the figure's unknowns."""
        return (
            np.sqrt(np.diag(self.covariance)[OF_CAMERA * len(self.terms) :]) if self.covariance.size else figure.spreads
        )


class Term:
    """One camera's edges and trails, linearised in its own unknowns and then the free ones of the figure."""

    def __init__(self, matches: Matches | None, seated: Seated | None, slopes: Callable[[Marks], Floats]) -> None:
        self.matches, self.seated, self.noise = matches, seated, 1.0
        marks = matches or (seated and seated.marks)
        assert marks
        self.pivot = np.median(marks.points, axis=0)
        """The middle of what is seen, about which the camera is turned."""

        def jacobian(marks: Marks) -> Floats:
            return np.hstack([marks.camera_jacobian(self.pivot), slopes(marks)])

        self.jacobian = jacobian(marks)
        self._trailing = seated.equations(jacobian(seated.marks) if matches else self.jacobian) if seated else (0, 0)

    @property
    def followed(self) -> float:
        """About the share of the trails that lie on a limb."""
        return float(self.seated.weights.mean()) if self.seated else 0.0

    def equations(self, step: Floats, tolerance: float) -> tuple[Floats, Floats]:
        """The normal equations, with the picture's edges that lie nearest after a step."""
        hessian, gradient = map(np.asarray, self._trailing)
        if not (each := self.matches):
            return hessian, gradient
        misses = each.offsets - (self.jacobian @ step)[:, None]
        weights = each.worths / (1 + (misses / max(2 * self.noise, tolerance)) ** 2) ** 2
        best = np.arange(len(misses)), weights.argmax(axis=1)
        # Weights that fall with the miss understate it.
        spread = 1.45 * np.sqrt(weights[best] @ misses[best] ** 2 / (weights[best].sum() + 1e-9))
        self.noise = float(np.clip(spread, LEAST_NOISE, MOST_NOISE))
        weights = weights[best] * each.shares
        totals = np.bincount(each.patches, weights) + 1e-9
        # What is left of the misses in a patch's mean is how far the model is from the real robot.
        misfit = 1.45**2 * (np.bincount(each.patches, weights * misses[best]) ** 2 / totals).sum() / totals.sum()
        dependence = np.clip(misfit / EXACT_MISFIT**2, 1, MOST_DEPENDENCE)
        weighted = self.jacobian.T * (weights / (dependence * max(misfit, LEAST_MISFIT**2)))
        return hessian + weighted @ self.jacobian, gradient + weighted @ each.offsets[best]


def adjust(
    figure: Figure,
    guess: Guess,
    views: Mapping[str, View],
    steps: int,
    *,
    free: Array | None = None,
    pinned: Array | None = None,
    edges: int = 120,
    loose: float = 1.0,
) -> Solution:
    """A better guess nearby. Of the figure's unknowns only the `free` ones change.

    Free ones that are `pinned` are taken to what is expected, and the rest make way.
    The first steps heed what is far off, in proportion to `loose`. `edges` are taken from each frame.
    """
    free = np.zeros(len(guess.values), bool) if free is None else free
    allowed = figure.spreads if pinned is None else np.where(pinned, PINNED, figure.spreads)
    slopes, solution = _Slopes(guess.values, free), Solution(guess)
    for count in range(steps):
        slack = loose * max(1 - 1.5 * count / steps, 0)
        terms = dict(_terms(figure, guess, views, edges, slack, slopes))
        if not terms:
            return Solution(guess)
        priors = [_prior(views[name], guess.placements[name]) for name in terms]
        off, spreads = np.hstack([*priors, [(guess.values - guess.expected)[free], allowed[free]]])
        hessian, gradient, (stiffness, pull) = np.diag(spreads**-2), -off / spreads**2, figure.hinted
        hessian[OF_CAMERA * len(terms) :, OF_CAMERA * len(terms) :] += stiffness[np.ix_(free, free)]
        gradient[OF_CAMERA * len(terms) :] += (pull - stiffness @ guess.values)[free]
        step, inverse, move = _solve(list(terms.values()), (hessian, gradient), REACH / 2 * min(slack, 1))
        own, shared = np.split(step, [OF_CAMERA * len(terms)])
        placements, values = dict(guess.placements), guess.values.copy()
        for (name, term), each in zip(terms.items(), own.reshape(-1, OF_CAMERA), strict=True):
            placements[name] = stepped(placements[name], each, term.pivot)
        values[free] += shared
        kept = np.flatnonzero(np.concatenate([np.ones(len(own), bool), free]))
        covariance = np.zeros((len(own) + len(free),) * 2)
        covariance[np.ix_(kept, kept)] = inverse
        solution = Solution(guess := Guess(placements, values, guess.expected), terms, covariance)
        if not slack and move < SETTLED:
            break
    return solution


class _Slopes:
    """How marks move with the free unknowns. The figures' rates hardly change over a fit, and are found once."""

    def __init__(self, values: Floats, free: Array) -> None:
        self._values, self._free, self._rates = values, free, dict[Figure, Floats]()

    def of(self, figure: Figure, values: Floats, marks: Marks) -> Floats:
        if not self._free.any():
            return np.zeros((len(marks.edges), 0))
        if figure not in self._rates:
            self._rates[figure] = figure.rates(self._values, self._free)
        return marks.figure_jacobian(figure, figure.posed(values), self._rates[figure])


def _terms(
    figure: Figure, guess: Guess, views: Mapping[str, View], edges: int, slack: float, slopes: _Slopes
) -> Iterator[tuple[str, Term]]:
    for name, view in views.items():
        placement, trails = guess.placements[name], view.trails
        matches = match(figure, figure.posed(guess.values), view.sight, placement, view.frames, edges)
        seated = trails.seat(placement, guess.values, TRAIL_SLACK * slack**2) if trails else None

        def slopes_of(marks: Marks, trails: Trails | None = trails) -> Floats:
            return slopes.of(figure if isinstance(marks, Matches) or not trails else trails.figure, guess.values, marks)

        if matches or seated:
            yield name, Term(matches, seated, slopes_of)


def _prior(view: View, placement: Placement) -> Floats:
    """How far each of a camera's unknowns is from what is expected, and how far it may be."""
    margin = (MASK_MARGIN if view.sight.masked else MARGIN) / view.sight.camera.width
    focal, centre = view.lens
    off = [placement.focal * (focal > HELD), *np.multiply(placement.centre, centre > HELD), placement.margin]
    return np.array([[0.0] * 6 + off, [1.0] * 6 + [*np.maximum([focal, centre, centre], PINNED), margin]])


def _solve(terms: Sequence[Term], prior: tuple[Floats, Floats], tolerance: float) -> tuple[Floats, Floats, float]:
    """The step, its covariance, and the pixels that it moves edges by. Each round picks the picture's edges anew."""
    own, count = OF_CAMERA * len(terms), len(prior[1])
    columns = [np.r_[start : start + OF_CAMERA, own:count] for start in range(0, own, OF_CAMERA)]
    step = np.zeros(count)
    for _ in range(4 if any(term.matches for term in terms) else 1):
        hessian, gradient = prior[0].copy(), prior[1].copy()
        for term, each in zip(terms, columns, strict=True):
            stiffness, pull = term.equations(step[each], tolerance)
            hessian[np.ix_(each, each)] += stiffness
            gradient[each] += pull
        scale = np.outer(*[np.diag(hessian) ** -0.5] * 2)
        covariance = np.linalg.inv(hessian * scale) * scale
        step = covariance @ gradient
        step *= MAX_STEP / max(np.abs(step[:own]).max(), MAX_STEP)
    return step, covariance, max(np.abs(t.jacobian @ step[each]).mean() for t, each in zip(terms, columns, strict=True))

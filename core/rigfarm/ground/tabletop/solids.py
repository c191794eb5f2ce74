"""Fit one object: the form, place and size whose outline suits every view of it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rigfarm.ground.tabletop.forms import FORMS, MARKS, Form
from rigfarm.ground.tabletop.silhouettes import Witness
from rigfarm.model import Floats

WEIGHT = 45.0
"""Nats that one camera's full agreement is worth. Errors of a mask are not independent from pixel to pixel."""
EDGES = 0.3
"""What an outline that lies wholly on edges adds, where one that is filled with the object gives 1."""
POPULATION, ELITE = 40, 9
FINALISTS = 3
TETHER = 5.0
"""Times the first guess's size: how long an object may be and how far from there, together."""
X, Y, Z, YAW, LENGTH, WIDTH, HEIGHT, SHIFTS = range(8)
"""The columns of a guess. Sizes are logs. The shifts are an x and a y for each camera, which may be a little off."""


@dataclass(frozen=True, kw_only=True)
class Solid:
    """A form that stands somewhere."""

    form: Form
    guess: Floats
    cameras: tuple[str, ...] = ()
    """Those that the guess has shifts for."""
    merit: float = 0.0

    @property
    def foot(self) -> Floats:
        """The middle of its underside."""
        return self.guess[:YAW]

    @property
    def size(self) -> Floats:
        """Along its own axes."""
        return _sizes(self.form, self.guess[None])[0]

    @property
    def middle(self) -> Floats:
        """Half its height above its foot."""
        return self.foot + np.array([0, 0, self.size[2] / 2 * bool(self.form.kinds)])

    def points(self, camera: str = "") -> Floats:
        """In the world, or where a camera has them."""
        points = _points(self.form, self.guess[None])[0]
        if camera in self.cameras:
            points[:, :2] += self.guess[SHIFTS:].reshape(-1, 2)[self.cameras.index(camera)]
        return points


def ball(foot: Floats, diameter: float) -> Solid:
    """A first guess."""
    form = next(form for form in FORMS if "orange" in form.kinds)
    return Solid(form=form, guess=np.array([*foot, 0, *[np.log(diameter)] * 3]))


def _sizes(form: Form, guesses: Floats) -> Floats:
    return np.exp(guesses[:, [LENGTH, LENGTH if form.round else WIDTH, HEIGHT]].clip(-6, 0))


def _points(form: Form, guesses: Floats) -> Floats:
    cos, sin, axes = np.cos(guesses[:, YAW]), np.sin(guesses[:, YAW]), np.zeros((len(guesses), 3, 3))
    axes[:, 0, 0], axes[:, 0, 1], axes[:, 1, 0], axes[:, 1, 1], axes[:, 2, 2] = cos, sin, -sin, cos, 1
    return form.points @ (axes * _sizes(form, guesses)[..., None]) + guesses[:, None, :YAW]


class Fitter:
    """The views of one object. `leeway` is the standard deviation of the height that it stands at."""

    def __init__(self, start: Solid, witnesses: Sequence[Witness], leeway: float = 0.0) -> None:
        self._start, self._witnesses, self._leeway = start, witnesses, leeway
        self._side = float(np.prod(start.size) ** (1 / 3))
        counts = Counter(each.view.name for each in witnesses)
        doubts = {each.view.name: each.view.doubt for each in witnesses}
        self._cameras, self._doubts = tuple(counts), np.repeat([doubts[name] for name in counts], 2) / np.sqrt(2)
        self._weights = [WEIGHT / counts[each.view.name] for each in witnesses]
        depths = [each.view.project(start.middle)[1] for each in witnesses]
        self._areas = [(self._side * each.view.focal / z) ** 2 for each, z in zip(witnesses, depths, strict=True)]
        self._rng = np.random.default_rng(0)

    def best(self, forms: Sequence[Form]) -> list[Solid]:
        """The forms that came out best, in order."""
        tried = sorted((self._fit(self._first(form), 1, 12) for form in forms), key=lambda each: -each.merit)
        return sorted((self._fit(each, 0.45, 22) for each in tried[:FINALISTS]), key=lambda each: -each.merit)

    def flattened(self, solid: Solid) -> Solid:
        """The flat mark that does best in a solid's stead."""
        guess = solid.guess.copy()
        guess[LENGTH:SHIFTS] = np.log(solid.size * (1.15, 1.15, 1))
        eye = self._witnesses[0].view.eye
        guess[:Z] += (solid.foot - eye)[:2] * solid.size[2] / 2 / max(eye[2] - solid.middle[2], 0.05)
        marks = (replace(solid, form=form, guess=guess) for form in MARKS)
        return max((self._fit(mark, 0.8, 24) for mark in marks), key=lambda each: each.merit)

    def _first(self, form: Form) -> Solid:
        guess = np.concatenate([self._start.guess[:SHIFTS], np.zeros(len(self._doubts))])
        return Solid(form=form, guess=guess, cameras=self._cameras)

    def _fit(self, solid: Solid, boldness: float, rounds: int) -> Solid:
        form, step = solid.form, 0.2 * self._side
        turn, width = (0, 0) if form.round else (0.7, 0.25)
        steps = [step, step, min(self._leeway, step), turn, 0.25, width, 0.3 * bool(form.kinds), *self._doubts / 2]
        guess, merit = _climb(
            lambda rows: self._merits(form, rows), solid.guess, boldness * np.array(steps), rounds, self._rng
        )
        return replace(solid, guess=guess, merit=merit)

    def _merits(self, form: Form, guesses: Floats) -> Floats:
        points, shifts = _points(form, guesses), guesses[:, SHIFTS:]
        merits = -form.surprise(_sizes(form, guesses)) - ((shifts / self._doubts) ** 2).sum(axis=1) / 2
        # It is this blob that is to be explained, and not a larger one somewhere else.
        strayed = np.linalg.norm(guesses[:, :Z] - self._start.foot[:2], axis=1) + _sizes(form, guesses).max(axis=1)
        allowed = TETHER * self._side + 2 * self._leeway
        merits -= WEIGHT * (2 * np.maximum(strayed - allowed, 0) / self._side) ** 2
        if self._leeway:
            merits -= ((guesses[:, Z] - self._start.foot[2]) / self._leeway) ** 2 / 2
        moves = np.zeros((len(self._cameras), len(guesses), 1, 3))
        moves[:, :, 0, :2] = shifts.reshape(len(guesses), -1, 2).transpose(1, 0, 2)
        for witness, weight, area in zip(self._witnesses, self._weights, self._areas, strict=True):
            votes, edges = witness.judge(points + moves[self._cameras.index(witness.view.name)])
            merits += weight * (votes / area + EDGES * edges)
        return merits


def _climb(
    merits: Callable[[Floats], Floats], mean: Floats, steps: Floats, rounds: int, rng: np.random.Generator
) -> tuple[Floats, float]:
    """An evolution strategy that adapts its covariance, since merits have kinks and are cheap in batches."""
    ranks = np.log(ELITE + 0.5) - np.log(np.arange(1, ELITE + 1))
    ranks, covariance, best, highest = ranks / ranks.sum(), np.eye(len(mean)), mean, -np.inf
    for _ in range(rounds):
        draws = rng.normal(size=(POPULATION, len(mean))) @ np.linalg.cholesky(covariance).T
        draws[0] = 0
        found = merits(mean + draws * steps)
        order = np.argsort(-found)[:ELITE]
        if found[order[0]] > highest:
            best, highest = mean + draws[order[0]] * steps, float(found[order[0]])
        mean = mean + ranks @ draws[order] * steps
        covariance = 0.68 * covariance + 0.24 * (draws[order].T * ranks) @ draws[order]
    return best, highest

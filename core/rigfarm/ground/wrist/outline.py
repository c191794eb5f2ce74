"""An eye from the gripper's outline, which tells where a camera sits even on a wrist that never turns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from rigfarm.ground.wrist.edges import Opening, doubled, gradient_of
from rigfarm.ground.wrist.eye import FIGURES, PLACE, Belief, Eye
from rigfarm.ground.wrist.ride import Ride
from rigfarm.model import Array, Camera, Floats, forward_kinematics, invert
from rigfarm.optics import Shapes

COARSE, SLIDE = 8, 24
"""The search is on pictures shrunk so many times, and slides each drawing by up to so many of their pixels."""
TRIALS, STARTS, RETRIALS = 200, 6, 12
NARROWING = (0.015, 0.007, 0.003)
"""Metres by which the best trials are varied, round after round."""
REACHES = (28, 28, 20, 20, 14, 14, 10, 10, 8, 8)
"""Pixels within which each step of a fit looks for an edge."""
EDGE, ON_THE_EDGE = 0.25, 0.001
"""The least strength of an edge, and the metres within which the outline lies on it."""
SPACING, STRETCH = 6, 60
"""Pixels between the outline's points, and of outline whose errors are taken to be one and the same."""
SHAPE_ERROR, SEAT_ERROR = 0.0005, 0.0015
"""Metres by which a gripper's model differs from the real thing: here and there, and as a whole."""
BY_CHANCE, LEAST_SUPPORT, LEAST_LENGTH = 0.3, 0.5, 300
RIVAL = 0.85
"""A fit elsewhere that scores this share of the best one's makes that a guess."""


@dataclass(frozen=True)
class Outlined:
    """A fit to the outline."""

    belief: Belief
    support: float
    """The share of the drawn outline that lies on lasting edges."""
    length: float
    """Of the drawn outline at all openings, in pixels."""

    @property
    def score(self) -> float:
        """The pixels of outline that lie on edges, beyond what chance would give."""
        return self.length * (self.support - BY_CHANCE)


class _Hand:
    """The links past an arm's last joint, at each opening, in the frame of the link that carries the camera."""

    def __init__(self, ride: Ride, openings: Sequence[Opening], size: tuple[int, int]) -> None:
        links, self.size, self.openings = ride.rig.hand(ride.arm), size, openings
        self._shapes, self._poses = Shapes(links, (0.0001, 0.0005)), []
        for opening in openings:
            world_from = forward_kinematics(ride.rig.links, ride.arm.positions(ride.arm.home, opening.width))
            self._poses.append(invert(world_from[ride.link]) @ np.array([world_from[link.name] for link in links]))

    def depths(self, eye: Eye, camera: Camera) -> list[Array]:
        return [self._shapes.draw(poses, camera, eye.link_from_camera)[0] for poses in self._poses]


def fit_outline(ride: Ride, openings: Sequence[Opening], size: tuple[int, int], prior: Belief) -> Outlined | None:
    """Within what `prior` allows. None unless the outline lies on the picture's edges in one place alone."""
    hand = _Hand(ride, openings, size)
    loose = _with_seat(prior, SEAT_ERROR)
    fits = [fit for start in _starts(hand, loose) if (fit := _settled(hand, start, loose))]
    if not fits:
        return None
    best = max(fits, key=lambda fit: fit.score)
    apart = max(4 * best.belief.worst(PLACE)[0], 0.01)
    rivals = [fit for fit in fits if np.linalg.norm(fit.belief.eye.since(best.belief.eye)[PLACE]) > apart]
    alone = all(fit.score < RIVAL * best.score for fit in rivals)
    if not alone or best.support < LEAST_SUPPORT or best.length < LEAST_LENGTH:
        return None
    # The less of the outline fits, the less is this gripper the model's.
    loose = _with_seat(prior, SEAT_ERROR / best.support**2)
    best = _settled(hand, best.belief.eye, loose, REACHES[-3:]) or best
    gain = prior.covariance @ np.linalg.inv(loose.covariance)
    covariance = prior.covariance - gain @ prior.covariance + gain @ best.belief.covariance @ gain.T
    return replace(best, belief=Belief(prior.eye.moved(gain @ best.belief.eye.since(prior.eye)), covariance))


def _with_seat(belief: Belief, error: float) -> Belief:
    """The eye as the real gripper's outline would have it, if that is so far from the model's."""
    return Belief(belief.eye, belief.covariance + np.diag(error**2 * (np.arange(FIGURES) < PLACE.stop)))


def _starts(hand: _Hand, prior: Belief) -> list[Eye]:
    """Eyes drawn from the prior, each slid sideways to where its outline meets the most edges."""
    small = tuple(max(side // COARSE, 16) for side in hand.size)
    fields = []
    for opening in hand.openings:
        field = cv2.GaussianBlur(cv2.resize(opening.field, small, interpolation=cv2.INTER_AREA), (0, 0), 0.7)
        fields.append(np.dstack([field, np.full(small[::-1], -EDGE / 5, np.float32)]))
    rng, (doubt, _) = np.random.default_rng(0), prior.worst(PLACE)

    def tried(eye: Eye, spread: Array, count: int) -> list[tuple[float, Eye]]:
        shifts = np.pad(rng.normal(size=(count, 3)) @ spread.T, ((0, 0), (0, FIGURES - 3)))
        return [_slid(hand, eye.moved(shift), fields) for shift in shifts]

    count = int(np.clip(TRIALS * doubt / 0.04, RETRIALS, TRIALS))
    best = _apart(tried(prior.eye, np.linalg.cholesky(prior.covariance[PLACE, PLACE]), count))
    for spread in (each * np.eye(3) for each in NARROWING if each < doubt):
        best = [_apart([trial, *tried(trial[1], spread, RETRIALS)])[0] for trial in best]
    return [prior.eye, *(eye for _, eye in best)]


def _apart(trials: list[tuple[float, Eye]]) -> list[tuple[float, Eye]]:
    """The best few, no two of them near each other."""
    kept: list[tuple[float, Eye]] = []
    for score, eye in sorted(trials, key=lambda trial: -trial[0]):
        if len(kept) < STARTS and all(np.linalg.norm(eye.since(other)[PLACE]) > NARROWING[0] for _, other in kept):
            kept.append((score, eye))
    return kept


def _slid(hand: _Hand, eye: Eye, fields: Sequence[Array]) -> tuple[float, Eye]:
    height, width, _ = fields[0].shape
    K = np.array(eye.camera(hand.size, "").resized(width, height).K) + np.outer([SLIDE, SLIDE, 0], [0, 0, 1])
    wide = Eye.of(eye.link_from_camera, K).camera((width + 2 * SLIDE, height + 2 * SLIDE), "")
    scores, distances = np.zeros((2 * SLIDE + 1,) * 2), []
    for depth, field in zip(hand.depths(eye, wide), fields, strict=True):
        gradient = gradient_of(np.isfinite(depth), 0.7)
        strength = np.hypot(gradient[..., :1], gradient[..., 1:])
        drawn = np.dstack([doubled(gradient) * strength, strength]).astype(np.float32)
        scores += cv2.matchTemplate(drawn, field, cv2.TM_CCORR)
        distances += depth[np.isfinite(depth) & (strength[..., 0] > 0.2)].tolist()
    if not distances:
        return -np.inf, eye
    row, column = np.unravel_index(scores.argmax(), scores.shape)
    change = np.zeros(FIGURES)
    change[:2] = (np.array([column, row]) - SLIDE) / np.diag(K)[:2] * np.median(distances)
    return float(scores.max()), eye.moved(change)


def _settled(hand: _Hand, eye: Eye, prior: Belief, reaches: Sequence[int] = REACHES) -> Outlined | None:
    """Draw the outline, find the edge across each of its points, move the eye; and again, looking less far."""
    known = np.linalg.inv(prior.covariance)
    for reach in reaches:
        depths = hand.depths(eye, eye.camera(hand.size, ""))
        found = [_matches(eye, depth, each.field, reach) for depth, each in zip(depths, hand.openings, strict=True)]
        points, normals, gaps = (np.concatenate(column) for column in zip(*found, strict=True))
        if (met := np.isfinite(gaps)).sum() < FIGURES:
            return None
        points, gaps, total = points[met], gaps[met], len(gaps)
        slopes = np.einsum("nk,nki->ni", normals[met], eye.slopes(points))
        spread = np.hypot(1.5 * np.median(np.abs(gaps)), SHAPE_ERROR * eye.focals[0] / points[:, 2])
        weights = SPACING / STRETCH / spread**2 / (1 + (gaps / (reach / 2)) ** 2) ** 2
        covariance = np.linalg.inv(known + slopes.T * weights @ slopes)
        eye = eye.moved(covariance @ (slopes.T @ (weights * gaps) - known @ eye.since(prior.eye)))
    support = float((np.abs(gaps) < np.maximum(ON_THE_EDGE * eye.focals[0] / points[:, 2], 1.5)).sum() / total)
    return Outlined(Belief(eye, covariance), support, SPACING * total)


def _matches(eye: Eye, depth: Array, field: Array, reach: int) -> tuple[Floats, Floats, Floats]:
    """The outline's points in the camera's frame, their normals, and the pixels along each to an edge, or nan."""
    contours = cv2.findContours(np.isfinite(depth).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    loops = [np.reshape(contour, (-1, 2)) for contour in contours]
    inside = np.concatenate([np.zeros((0, 2), int), *(loop[::SPACING] for loop in loops)])
    along = np.concatenate([np.zeros((0, 2)), *((np.roll(k, -3, 0) - np.roll(k, 3, 0))[::SPACING] for k in loops)])
    kept = ((inside > 3) & (inside < np.subtract(depth.shape[::-1], 4))).all(axis=1) & along.any(axis=1)
    if not kept.any():
        return np.zeros((0, 3)), np.zeros((0, 2)), np.zeros(0)
    inside, normals = inside[kept], along[kept, ::-1] * (-1, 1) / np.hypot(*along[kept].T)[:, None]
    flat = (inside + 0.45 * normals - eye.lens[2:4]) / eye.focals
    points = np.column_stack([flat, np.ones(len(flat))]) * depth[inside[:, 1], inside[:, 0], None]
    steps = np.arange(-reach - 1, reach + 2)
    places = (eye.project(points)[:, None] + steps[:, None] * normals[:, None]).astype(np.float32)
    across = (cv2.remap(field, places[..., 0], places[..., 1], cv2.INTER_LINEAR) * doubled(normals)[:, None]).sum(-1)
    left, middle, right = across[:, :-2], across[:, 1:-1], across[:, 2:]
    peaks = (middle >= left) & (middle > right) & (middle > EDGE)
    best = np.arange(len(points)), (peaks * middle * np.exp(-((steps[1:-1] / reach) ** 2))).argmax(axis=1)
    fraction = (right - left)[best] / np.maximum(2 * (2 * middle - left - right)[best], 1e-6)
    return points, normals, np.where(peaks[best], steps[1:-1][best[1]] + fraction, np.nan)

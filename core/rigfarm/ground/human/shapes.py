"""Fit one convex shape to a thing's silhouettes, wherever it stood."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from scipy.optimize import least_squares

from rigfarm.ground.human.regions import overlap
from rigfarm.ground.human.sightings import Sighting
from rigfarm.ground.human.views import Eye
from rigfarm.ground.imaging import grown
from rigfarm.ground.tabletop.forms import FORMS, Form
from rigfarm.model import Array, Floats, apply, rotation_about, transform

SHAPES = tuple(form for form in FORMS if "button" not in form.kinds)
BOX, CYLINDER = SHAPES[:2]
_ANGLES = (np.arange(32) + 0.3) * np.pi / 16
_WAYS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])
ROUGHNESS = 0.003
"""Metres by which an outline may miss before it counts as a handle, a dent or something else in the way."""
LEAST, MOST = 0.003, 0.7
NUDGE = 1e-7
PLAINNESS = 0.006
"""The overlap that one nat of a form's strangeness at its size is worth."""


@dataclass(frozen=True, eq=False)
class Body:
    """A form of some size that stands somewhere."""

    form: Form
    size: Floats
    foot: Floats
    yaw: float = 0.0

    @cached_property
    def pose(self) -> Floats:
        """`world_from_body`."""
        return transform(self.foot, rotation_about((0, 0, 1), self.yaw))

    @cached_property
    def points(self) -> Floats:
        """In the world."""
        return apply(self.pose, self.form.points * self.size)

    @property
    def top(self) -> float:
        """The z of its highest point."""
        return float(self.foot[2] + self.size[2])

    @property
    def dished(self) -> bool:
        """Whether it is a plate, which things lie on and not in."""
        return bool(self.form.round and self.size[2] < 0.22 * self.size[0])

    @property
    def seat(self) -> float:
        """The z of what is put on it."""
        return self.top - 0.6 * float(self.size[2]) * self.dished

    @property
    def middle(self) -> Floats:
        """Half way up."""
        return self.foot + np.array([0, 0, self.size[2] / 2])

    @property
    def radius(self) -> float:
        """Of a ball round it."""
        return float(np.linalg.norm(self.points - self.middle, axis=1).max())

    @cached_property
    def footprint(self) -> Array:
        """Its outline from above, in millimetres, which OpenCV's tolerances suit."""
        return cv2.convexHull((1000 * self.points[:, :2]).astype(np.float32))

    def beyond(self, point: Floats) -> float:
        """Metres from its footprint to a point, seen from above. Negative within it."""
        return -cv2.pointPolygonTest(self.footprint, (1000 * point[:2]).tolist(), True) / 1000

    def distance(self, point: Floats) -> float:
        """Metres to a point outside the prism on its footprint."""
        return float(np.hypot(max(self.beyond(point), 0), max(self.foot[2] - point[2], point[2] - self.top, 0)))

    def gap(self, other: "Body") -> float:
        """Metres between two footprints. Negative by how far one must move to come clear."""
        a, b = self.footprint[:, 0] / 1000, other.footprint[:, 0] / 1000
        edges = np.concatenate([a - np.roll(a, 1, axis=0), b - np.roll(b, 1, axis=0)])
        normals = np.concatenate([edges, -edges])[:, ::-1].T * [[1], [-1]]
        normals /= np.linalg.norm(normals, axis=0)
        return float(((b @ normals).min(axis=0) - (a @ normals).max(axis=0)).max())

    def front(self, eye: Eye) -> Array:
        """If it is hollow, the wall that hides what is in it."""
        return eye.outline(self.points) & ~eye.outline(self.points[self.points[:, 2] > self.top - 1e-6])


@dataclass(frozen=True, eq=False)
class Outline:
    """A sighting, and what else may hide the thing there."""

    sighting: Sighting
    behind: Array | bool = False
    weight: float = 1.0

    @cached_property
    def unknown(self) -> Array:
        """Pixels that say nothing."""
        return self.sighting.view.hidden | self.behind

    @cached_property
    def extremes(self) -> tuple[Floats, Array]:
        """In each direction, how far the mask reaches, and whether the thing may go on unseen there."""
        mask = self.sighting.mask
        corners = cv2.convexHull(cv2.findNonZero(mask.view(np.uint8)))[:, 0]
        reaches, unseen = corners @ _WAYS, grown(np.pad(self.unknown[1:-1, 1:-1], 1, constant_values=True), 3)
        columns, rows = corners[reaches.argmax(axis=0)].T
        return reaches.max(axis=0) + 0.5, unseen[rows, columns]

    def misses(self, points: Floats) -> Floats:
        """Metres by which a shape's outline passes the mask's, in each direction. Points are ... x N x 3."""
        eye, (reaches, cut) = self.sighting.view.eye, self.extremes
        pixels, depths = eye.project(points)
        misses = ((pixels @ _WAYS).max(axis=-2) - reaches) * depths.mean(axis=-1, keepdims=True) / eye.K[0, 0]
        return np.asarray(self.weight * np.where(cut & (misses > 0), 0.1 * misses, misses))

    def iou(self, body: Body) -> float:
        """The overlap of a body's silhouette with the mask, among the pixels that say something."""
        return overlap(self.sighting.view.eye.outline(body.points) & ~self.unknown, self.sighting.mask & ~self.unknown)


@dataclass(frozen=True)
class Stay:
    """The outlines of a thing while it stood in one place, with its underside at one height."""

    outlines: Sequence[Outline]
    height: float

    def iou(self, body: Body) -> float:
        """The mean overlap."""
        return float(np.mean([each.iou(body) for each in self.outlines]))

    def guess(self, form: Form) -> Body:
        """As if it were half as high as it looks wide."""
        eye, mask = self.outlines[0].sighting.view.eye, self.outlines[0].sighting.mask
        corners = cv2.convexHull(cv2.findNonZero(mask.view(np.uint8)))[:, 0].astype(float)
        girth = self.outlines[0].sighting.girth * np.linalg.norm(
            eye.at_height(corners.mean(axis=0), self.height) - eye.position
        )
        height = girth / eye.K[0, 0] / 2
        places = eye.at_height(corners, self.height + height / 2)[:, :2]
        middle, sides, degrees = cv2.minAreaRect((1000 * places).astype(np.float32))
        size = np.array([*(0.0008 * np.array([min(sides)] * 2 if form.round else sides)), height]).clip(0.005, 0.5)
        return Body(form, size, np.array([middle[0] / 1000, middle[1] / 1000, self.height]), np.radians(degrees))


def fit(stays: Sequence[Stay], forms: Sequence[Form] = SHAPES) -> list[Body]:
    """The body that suits all the stays best, at each of them."""

    def merit(bodies: Sequence[Body]) -> float:
        ious = [stay.iou(body) for stay, body in zip(stays, bodies, strict=True)]
        return float(np.mean(ious) - PLAINNESS * bodies[0].form.surprise(bodies[0].size[None])[0])

    tried = []
    for form in forms:
        start = stays[0].guess(form)
        # A dish's outline hardly shows its depth, so both a plate and a bowl are tried.
        for turn, tall in [(0, 1)] + [(0, 0.2)] * ("plate" in form.kinds) + [(np.pi / 4, 1)] * (not form.round):
            first = _lengthwise(replace(start, yaw=start.yaw + turn, size=start.size * (1, 1, tall)))
            first = _refined(stays[:1], [first], sized=False)[0]
            rest = [place(stay, first) for stay in stays[1:]]
            tried.append(_refined(stays, [first, *rest], sized=False) if rest else [first])
    return [_lengthwise(body) for body in max(tried, key=merit)]


def place(stay: Stay, like: Body) -> Body:
    """A body of known shape, where some outlines put it."""
    start = replace(like, foot=stay.guess(like.form).foot)
    turns = [0.0] if like.form.round else np.arange(3) * np.pi / 3
    return max((_refined([stay], [replace(start, yaw=float(yaw))], sized=True)[0] for yaw in turns), key=stay.iou)


def _lengthwise(body: Body) -> Body:
    if body.size[1] <= body.size[0]:
        return body
    return replace(body, size=body.size[[1, 0, 2]], yaw=body.yaw + np.pi / 2)


def _refined(stays: Sequence[Stay], starts: Sequence[Body], *, sized: bool) -> list[Body]:
    form, usual = starts[0].form, np.log(starts[0].size)
    first = np.concatenate([*([*10 * body.foot[:2], body.yaw] for body in starts), [] if sized else usual])

    def unpacked(steps: Floats) -> tuple[Floats, Floats]:
        """For each row of steps from the start: the size, and x, y and yaw at each stay."""
        values = first + steps
        logs = np.tile(usual, (len(steps), 1)) if sized else values[:, [-3, -3 if form.round else -2, -1]]
        poses = values[:, : 3 * len(stays)].reshape(len(steps), -1, 3) * (0.1, 0.1, not form.round)
        return np.exp(logs.clip(np.log(LEAST), np.log(MOST))), poses

    def misses(steps: Floats) -> Floats:
        sizes, poses = unpacked(steps)
        own, rows = form.points * sizes[:, None], []
        for stay, (x, y, yaw) in zip(stays, poses.transpose(1, 2, 0)[..., None], strict=True):
            flat = (own[..., 0] + 1j * own[..., 1]) * np.exp(1j * yaw) + x + 1j * y
            points = np.stack([flat.real, flat.imag, own[..., 2] + stay.height], axis=-1)
            rows += [each.misses(points) for each in stay.outlines]
        # The slight pull settles what no outline shows, such as the height of something seen from straight above.
        return np.hstack([*rows, 0.001 * steps])

    def slopes(step: Floats) -> Floats:
        rows = misses(step + NUDGE * np.eye(len(step) + 1, len(step), -1))
        return (rows[1:] - rows[0]).T / NUDGE

    found = least_squares(
        lambda step: misses(step[None])[0], 0 * first, slopes, loss="soft_l1", f_scale=ROUGHNESS, max_nfev=30, ftol=1e-4
    )
    (size,), (poses,) = unpacked(found.x[None])
    return [
        Body(form, size, np.array([x, y, stay.height]), yaw) for stay, (x, y, yaw) in zip(stays, poses, strict=True)
    ]

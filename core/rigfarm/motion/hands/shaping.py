"""Shaping a hand like a gripper: the thumb against some fingers, across a given width.

The pinch's frame has its origin between the pads, the thumb on its -y side, and +z along the approach.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pinocchio as pin

from rigfarm.model import Array, Floats, Rig, joints_of, transform, vertices_of
from rigfarm.model.anatomy import fingers_of
from rigfarm.motion.grasps import CLEARANCE, RELEASE_CLEARANCE
from rigfarm.motion.kinematics import kinematics_of

TOLERANCE = 0.002
"""Metres by which a pad may miss its place."""
TIP_REACH = 0.009
"""Metres that fingertips may pass the pinch by, which is what a low object leaves above the table."""
FLARE = 0.8
"""The hand keeps behind a cone with this slope, so that it can lean, and reach into a bowl."""
IDLE_SETBACK = 0.025
HEADROOM = 0.035
"""Metres of the object that may stand above the pinch, inside the hand."""
TORQUE_SHARE = 0.6
POINTS_A_LINK = 14
STARTS = (0.5, 0.75)
"""Where in its range each of the thumb's joints starts the search."""


@dataclass(frozen=True)
class Shape:
    """A hand on an object of some width."""

    pinch_from_tool: Floats
    opened: Floats
    released: Floats
    closed: Floats
    """Past the surface, by as much as makes the servos press with the grip's force."""


class Shaper:
    """Finds the shapes of the hand of a floating rig, whose tool is at the origin."""

    def __init__(self, rig: Rig) -> None:
        arm = rig.arms[0]
        assert arm.hand and arm.grip
        self._force, self._kinematics = arm.grip.force, kinematics_of(rig, arm)
        self.fingers, names = fingers_of(rig.links, arm.hand), [link.name for link in rig.links]
        joints = [joints_of(rig.links)[name] for name in arm.hand.joints]
        figures = [(j.lower, j.upper, j.effort, j.servo.stiffness) for j in joints if j.servo]
        self.lower, self.upper, self._effort, self._stiffness = np.array(figures).T
        self.relaxed = np.array(arm.relaxed)
        self.curls = np.array([[finger.curls.get(j.name, 0) for j in joints] for finger in self.fingers])
        self.moves = np.array([[j.name in finger.curls for j in joints] for finger in self.fingers])
        self._tips = [names.index(tip) for tip in arm.hand.tips]
        self._pads = [np.unique(vertices_of(rig.links[tip].colliders).round(6), axis=0) for tip in self._tips]
        clouds = [_spread(vertices_of(link.colliders)) for link in rig.links]
        self._points, self._link = np.concatenate(clouds), np.repeat(np.arange(len(names)), list(map(len, clouds)))
        owner = {link: index for index, finger in enumerate(self.fingers) for link in finger.links}
        self._finger = np.array([owner.get(name, -1) for name in names])[self._link]

    def shape(self, fingers: int, width: float) -> Shape | None:
        """With the thumb against this many fingers; None if the hand cannot span the width so."""
        best = min((self._fit(fingers, width, self._start(share)) for share in STARTS), key=lambda fit: fit[0])
        _, pose, touching = best
        if self._miss(pose, touching, fingers, width) > TOLERANCE:
            return None
        opened = self._opened(pose, touching, fingers, width + 2 * CLEARANCE)
        released = touching + (opened - touching) * RELEASE_CLEARANCE / CLEARANCE
        return Shape(pose, opened, released, self._squeezed(pose, touching, fingers))

    def _start(self, share: float) -> Floats:
        curl = self.curls[1:].sum(axis=0)
        fingers = self.relaxed + 0.25 * curl * (self.upper - self.lower)
        far = np.where(self.upper >= -self.lower, share, 1 - share)
        # Of the thumb, only the joints that swing it round to face the fingers start far from straight.
        swings = self.moves[0] & (np.cumsum(self.moves[0]) == 1)
        return np.where(swings, self.lower + far * (self.upper - self.lower), fingers).clip(self.lower, self.upper)

    def _poses(self, pinch_from_tool: Floats, joints: Floats) -> Floats:
        return pinch_from_tool @ self._kinematics.link_poses(np.concatenate([[0], joints]))

    def _contacts(self, poses: Floats, fingers: int) -> Floats:
        """Where the thumb and each finger would touch a slab across y: smoothly, the point that is farthest in."""
        contacts = []
        for index in range(fingers + 1):
            pose = poses[self._tips[index]]
            points = self._pads[index] @ pose[:3, :3].T + pose[:3, 3]
            inwards = points[:, 1] * (1 if index == 0 else -1)
            weights = np.exp((inwards - inwards.max()) / 0.001)
            x, _, z = weights @ points / weights.sum()
            contacts.append((x, points[inwards.argmax(), 1], z))
        return np.array(contacts)

    def _errors(self, poses: Floats, fingers: int, width: float) -> Floats:
        thumb, *others = self._contacts(poses, fingers)
        across = np.array(others) - (0, width / 2, 0)
        return np.concatenate([thumb + np.array([0, width / 2, 0]), [across[:, 0].mean()], across[:, 1:].ravel()])

    def _miss(self, pose: Floats, joints: Floats, fingers: int, width: float) -> float:
        return float(np.abs(self._errors(self._poses(pose, joints), fingers, width)).max())

    def _intrusions(self, poses: Floats, fingers: int, width: float) -> Floats:
        """How far each point of the hand is beyond the cone, and how far inside the room kept for the object."""
        carriers = poses[self._link]
        x, y, z = (np.einsum("nij,nj->in", carriers[:, :3, :3], self._points) + carriers[:, :3, 3].T)[:3]
        idle = self._finger > fingers
        flat = np.hypot(np.maximum(np.abs(x) - 0.01 * fingers - 0.005, 0), np.maximum(np.abs(y) - width / 2 - 0.02, 0))
        beyond = z - TIP_REACH + FLARE * flat + IDLE_SETBACK * idle
        gap = np.where(np.isin(self._link, self._tips) & ~idle, -0.001, 0.004 + 0.006 * idle)
        sides = [max(width / 2, 0.02) + gap - np.abs(x), width / 2 + gap - np.abs(y), z + HEADROOM]
        return np.maximum(np.concatenate([beyond, np.min(sides, axis=0)]), 0)

    def _fit(self, fingers: int, width: float, start: Floats) -> tuple[float, Floats, Floats]:
        # Joints that spread the fingers stay near the middle, where no finger meets the next.
        stiff = np.where(self.moves[1:].any(axis=0) & ~self.curls.any(axis=0), 0.03, 0.004)

        def pose_of(values: Floats) -> Floats:
            return transform(values[:3] / 10, pin.exp3(values[3:6]))

        def residuals(values: Floats) -> Floats:
            poses = self._poses(pose_of(values), values[6:])
            normals = [poses[self._tips[i]][:3, :3] @ self.fingers[i].normal for i in range(fingers + 1)]
            facing = np.array(normals) - np.outer([1, *[-1] * fingers], (0, 1, 0))
            parts = 4 * self._errors(poses, fingers, width), 0.006 * facing.ravel(), stiff * (values[6:] - start)
            return np.concatenate([*parts, 0.4 * self._intrusions(poses, fingers, width), 0.004 * values[3:6]])

        margin = 0.04 * (self.upper - self.lower)
        bounds = np.r_[np.full(6, -np.inf), self.lower + margin], np.r_[np.full(6, np.inf), self.upper - margin]
        fit = _minimise(residuals, np.r_[np.zeros(6), start], bounds, steps=40)
        return fit.cost, pose_of(fit.x), fit.x[6:]

    def _opened(self, pose: Floats, touching: Floats, fingers: int, width: float) -> Floats:
        free = self.moves[: fingers + 1].any(axis=0)

        def joints_at(values: Floats) -> Floats:
            joints = touching.copy()
            joints[free] = values
            return joints

        def residuals(values: Floats) -> Floats:
            errors = self._errors(self._poses(pose, joints_at(values)), fingers, width)
            return np.concatenate([errors, 0.01 * (values - touching[free])])

        bounds = self.lower[free], self.upper[free]
        return joints_at(_minimise(residuals, touching[free], bounds, steps=15).x)

    def _squeezed(self, pose: Floats, touching: Floats, fingers: int) -> Floats:
        """The thumb's force is the fingers' together, so that the object is pushed neither way."""
        shares = np.array([1, *[-1 / fingers] * fingers])

        def closure(joints: Floats) -> float:
            return float(shares @ self._contacts(self._poses(pose, joints), fingers)[:, 1])

        nudges = np.eye(len(touching)) * 0.01
        torque = np.array([closure(touching + nudge) - closure(touching - nudge) for nudge in nudges]) / 0.02
        force = min(self._force, TORQUE_SHARE / float(np.abs(torque / self._effort).max()))
        return (touching + force * torque / self._stiffness).clip(self.lower, self.upper)


def _minimise(residuals: Callable[[Floats], Floats], start: Floats, bounds: tuple[Floats, Floats], steps: int) -> Any:
    # Slow to import, and not needed for a gripper or once grasps are cached.
    from scipy.optimize import least_squares

    return least_squares(residuals, start.clip(*bounds), bounds=bounds, max_nfev=steps, ftol=1e-3)


def _spread(points: Array) -> Floats:
    """A few of the points, as far apart as can be."""
    if not len(points):
        return points
    chosen = [int(np.linalg.norm(points - points.mean(axis=0), axis=1).argmax())]
    while len(chosen) < min(POINTS_A_LINK, len(points)):
        chosen.append(int(np.linalg.norm(points[:, None] - points[chosen], axis=2).min(axis=1).argmax()))
    return points[chosen]

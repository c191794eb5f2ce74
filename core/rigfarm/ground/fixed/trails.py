"""Followed points as evidence: each is fixed to some limb, near its shape, and must go where the joints take it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rigfarm.ground.fixed.figure import Figure
from rigfarm.ground.fixed.marks import Marks
from rigfarm.ground.fixed.sight import Placement
from rigfarm.model import Array, Camera, Floats, apply, invert, subtree, triangulate

LEAST_NOISE = 0.002
"""In widths of the picture."""
SLACK = 0.012
"""Metres by which a point may lie off a limb's shape: on a cable, or on a camera's bracket."""
INDEPENDENT = 30
"""Points drift together, so however many trails there are count as at most this many."""
NEAR = 0.05


@dataclass(frozen=True)
class Limbs:
    """What moves as one: all between two joints of an arm, or its whole hand. Each is a cloud in one of its parts."""

    parts: Array
    centres: Floats
    stiffness: Floats
    """The inverse of each cloud's covariance."""

    @classmethod
    def of(cls, figure: Figure) -> "Limbs":
        """Of every recorded arm."""
        rig, owners = figure.rig, dict[str, str]()
        for link in rig.links:
            if link.joint and any(link.joint.name in rig.arm(arm).joints for arm in figure.recordings[0].arms):
                owners |= dict.fromkeys((each.name for each in subtree(rig.links, link.name)), link.name)
        poses, rows = figure.posed(np.zeros(len(figure.unknowns))).world_from_part[0], []
        for owner in dict.fromkeys(owners[part.name] for part in figure.parts if part.name in owners):
            parts = [index for index, part in enumerate(figure.parts) if owners.get(part.name) == owner]
            clouds = []
            for index in parts:
                visual = figure.parts[index].visuals[0]
                vertices = triangulate(visual.geometry).vertices
                clouds.append(apply(invert(poses[parts[0]]) @ poses[index] @ visual.pose.matrix, vertices))
            # A point a cell, since meshes are densest where they are smallest.
            cloud = np.unique(np.rint(np.concatenate(clouds) / SLACK), axis=0) * SLACK
            spread = np.cov(cloud.T, bias=True) + SLACK**2 * np.eye(3)
            rows.append((parts[0], cloud.mean(axis=0), np.linalg.inv(spread)))
        return cls(*map(np.array, zip(*rows, strict=True)))


@dataclass(frozen=True)
class Seated:
    """Each trail on the limb that suits it best."""

    trails: "Trails"
    marks: Marks
    """Across and down, for each sighting of each trail."""
    misses: Floats
    """Trails x marks: pixels from the drawn point to the followed one."""
    levers: Floats
    """Trails x marks x 3: the pixels that each goes for a metre of the point in its limb."""
    limbs: Array
    costs: Floats
    """The mean squared miss over the noise's, and some for how far off its limb the point lies."""
    noise: float

    @cached_property
    def weights(self) -> Floats:
        """Near 0 for a trail that is of something else."""
        return np.asarray(1 / (1 + self.costs / 3) ** 2)

    def equations(self, jacobian: Floats) -> tuple[Floats, Floats]:
        """The normal equations for the marks' Jacobian, with each point left free to move in its limb."""
        seen = np.repeat(self.trails.frames >= 0, 2, axis=1)[..., None]
        rows, levers = jacobian.reshape(*self.misses.shape, -1) * seen / self.noise, self.levers / self.noise
        coupling = levers.transpose(0, 2, 1) @ rows
        own = levers.transpose(0, 2, 1) @ levers + self.trails.limbs.stiffness[self.limbs]
        weights = (self.weights * min(INDEPENDENT / (self.weights.sum() + 1e-9), 1) / 4)[:, None, None]
        flat, weighted = rows.reshape(-1, rows.shape[2]), (rows * weights).reshape(-1, rows.shape[2])
        freed = (coupling * weights).reshape(-1, rows.shape[2]).T @ np.linalg.solve(own, coupling).reshape(
            -1, rows.shape[2]
        )
        return weighted.T @ flat - freed, weighted.T @ self.misses.ravel() / self.noise


@dataclass(frozen=True)
class Trails:
    """One camera's followed points."""

    figure: Figure
    """At the moments that `frames` number."""
    limbs: Limbs
    camera: Camera
    frames: Array
    """Trails x sightings, with -1 past a trail's end."""
    pixels: Floats

    def of_arm(self, arm: str, kept: Array) -> "Trails":
        """Some of the trails, taken to be on one arm."""
        own = self.figure.arms[arm][self.limbs.parts]
        limbs = Limbs(self.limbs.parts[own], self.limbs.centres[own], self.limbs.stiffness[own])
        return Trails(self.figure, limbs, self.camera, self.frames[kept], self.pixels[kept])

    def seat(self, placement: Placement, values: Floats, noise: float) -> Seated:
        """Find each trail's limb and its point in it. `noise` is in widths of the picture."""
        K, noise = np.array(placement.lens(self.camera).K), max(noise, LEAST_NOISE) * self.camera.width
        poses = invert(placement.world_from_camera)[:3] @ self.figure.posed(values).world_from_part[:, self.limbs.parts]
        # Trails x limbs x sightings x 3 x 4.
        projections, seen = (K @ poses)[self.frames].transpose(0, 2, 1, 3, 4), (self.frames >= 0)[:, None, :, None]
        planes = projections[..., :2, :] - self.pixels[:, None, :, :, None] * projections[..., 2:, :]
        centres = np.pad(self.limbs.centres, ((0, 0), (0, 1)), constant_values=1)[:, :, None]
        depths = (projections[..., 2, :] @ centres).clip(NEAR)
        rows = (planes * (seen / depths / noise)[..., None]).reshape(*planes.shape[:2], -1, 4)
        levers = rows[..., :3].transpose(0, 1, 3, 2)
        shifts = -np.linalg.solve(levers @ rows[..., :3] + self.limbs.stiffness, levers @ (rows @ centres))
        points = centres + np.pad(shifts, ((0, 0), (0, 0), (0, 1), (0, 0)))
        depths = (projections[..., 2, :] @ points).clip(NEAR)
        misses = -(planes.reshape(rows.shape) @ points).reshape(planes.shape[:4]) * seen / depths
        aside = (shifts * (self.limbs.stiffness @ shifts)).sum(axis=(2, 3))
        costs = (misses**2).sum(axis=(2, 3)) / noise**2 / seen.sum(axis=(2, 3)) + np.maximum(aside - 4, 0) / 4
        limbs = costs.argmin(axis=1)
        best = np.arange(len(limbs)), limbs
        misses, depths, projections = misses[best], depths[best], projections[best]
        drawn = self.pixels - misses
        slopes = (projections[..., :2, :3] - drawn[..., None] * projections[..., 2:, :3]) * (seen[:, 0] / depths)[
            ..., None
        ]
        edges = np.full((*misses.shape, 7), 2.0)
        edges[..., :2], edges[..., 2], edges[..., 3:5] = drawn[:, :, None], depths, np.eye(2)
        edges[..., 5] = self.limbs.parts[limbs, None, None]
        marks = Marks(self.camera, placement, np.repeat(self.frames.ravel(), 2), edges.reshape(-1, 7))
        flat = len(limbs), -1
        return Seated(self, marks, misses.reshape(flat), slopes.reshape(*flat, 3), limbs, costs[best], noise)

"""Whether what a builder described could be a real thing on a table. Each fault is a sentence with a way out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linprog
from scipy.spatial import ConvexHull

from rigfarm.model import EpisodeModel, Floats, Item, Rig, apply, half_spaces, matrices, transform, vertices_of
from rigfarm.model.objects.blueprints import Blueprint, Body, Mover
from rigfarm.model.objects.joinery import loose_joint
from rigfarm.model.objects.pieces import Piece
from rigfarm.motion import floating
from rigfarm.protocols import Simulator
from rigfarm.simulate import Clock
from rigfarm.verify import audit

SMALLEST, LARGEST = 0.01, 0.8
"""Metres: the longest edge of the box around an object."""
DENSITIES = (15, 12_000)
"""Kilograms a cubic metre of material: from foam to lead."""
LEVEL, JOINED, PLAY, SHOWN, SUNK, DRIFT = 0.0005, 0.001, 0.006, 0.002, 0.003, 0.002
"""Metres: off the table, between pieces, round a mover, from visual to collider, of a mover in its body, at rest."""
LEAST_ROOM = 0.25
"""The share of a hollow that must be free of material."""
SWEEP_STEPS = 8


@dataclass(frozen=True)
class _Hull:
    points: Floats
    planes: Floats

    @classmethod
    def all_of(cls, pieces: Sequence[Piece], pose: Floats | None = None) -> list["_Hull"]:
        clouds = [vertices_of([solid]) for piece in pieces for solid in piece.solids()]
        return [cls(each, half_spaces(each)) for each in (c if pose is None else apply(pose, c) for c in clouds)]

    def beyond(self, points: Floats) -> Floats:
        """How far each point is outside it, or a little less; negative inside."""
        return (points @ self.planes[:, :3].T + self.planes[:, 3]).max(axis=1)

    def within(self, other: "_Hull", gap: float) -> bool:
        """Whether the two are nearer than a gap. A negative one is a depth."""
        low, high = (
            np.maximum(self.points.min(0), other.points.min(0)),
            np.minimum(self.points.max(0), other.points.max(0)),
        )
        if (low - high).max() > gap:
            return False
        # The least that both must grow by to have a point in common.
        planes = np.concatenate([self.planes, other.planes])
        found = linprog((0, 0, 0, 1), np.insert(planes[:, :3], 3, -1, axis=1), -planes[:, 3], bounds=(None, None))
        return bool(found.success and 2 * found.fun < gap)


def shape_faults(blueprint: Blueprint) -> list[str]:
    """What can be told without physics."""
    low, high = blueprint.corners.min(axis=0), blueprint.corners.max(axis=0)
    if not SMALLEST <= max(blueprint.size) <= LARGEST:
        return [f"It is {max(blueprint.size):.3g} m long. Make it from {SMALLEST} to {LARGEST} m: lengths are metres."]
    faults = []
    if abs(low[2]) > LEVEL:
        faults.append(f"Its lowest point is at z = {low[2]:.4f}. Shift it so that it stands on z = 0.")
    if (low[:2] > 0).any() or (high[:2] < 0).any():
        faults.append(f"Its middle is at x, y = {_said((low + high)[:2] / 2)}. Shift it so that it is over the origin.")
    for name, pose in blueprint.parts:
        if np.maximum(low - pose.xyz, pose.xyz - high).max() > PLAY:
            faults.append(f'The part "{name}" at {_said(pose.xyz)} is outside the object. Put it on or in it.')
    for body in blueprint.bodies:
        whose = f'"{body.name}"' if isinstance(body, Mover) else "the object"
        faults += [*_density(body, whose), *_joins(body, whose), *_likeness(body, whose), *_room(body)]
    for mover in blueprint.movers:
        faults += _sweep(mover, blueprint)
    return faults


def resting_faults(item: Item, rig: Rig, simulator: Simulator) -> list[str]:
    """What happens when it is left on a table for a second, far from a gripper."""
    aside = floating(rig, next((arm for arm in rig.arms if arm.grip), rig.arms[0]), transform((0, 0, 2)))
    rollout = Clock(EpisodeModel(rig=aside, objects=(item,), instruction=""), simulator).finish()
    if failures := audit(rollout):
        return [f"Left on a table it fails the audit {each.cause}: {each.detail}." for each in failures]
    for link in item.links:
        path, points = matrices(rollout.poses(link.name)), vertices_of(link.colliders)
        shift = max(float(np.linalg.norm(apply(pose, points) - apply(path[0], points), axis=1).max()) for pose in path)
        if shift > DRIFT:
            advice = "Give it a flat base under its weight, build it lying down, or make it `bolted`"
            return [f"Left on a table, {link.name} moves by {shift * 1000:.0f} mm. {advice}."]
    return []


def _said(point: Sequence[float] | Floats) -> str:
    return f"({', '.join(f'{each:.3g}' for each in np.round(point, 4) + 0)})"


def _named(piece: Piece) -> str:
    return f"the {piece.shape.kind} piece about {_said((piece.corners.min(axis=0) + piece.corners.max(axis=0)) / 2)}"


def _density(body: Body, whose: str) -> Iterator[str]:
    volume = sum(ConvexHull(hull.points).volume for hull in _Hull.all_of(body.solid_pieces))
    if not DENSITIES[0] <= body.mass / volume <= DENSITIES[1]:
        found = f"{body.mass:g} kg makes {whose} {body.mass / volume:.0f} kg/m^3, and no material is like that"
        yield f"{found}. Of wood it would weigh {600 * volume:.2g} kg, and of steel {7800 * volume:.2g} kg."


def _touch(first: Sequence[_Hull], second: Sequence[_Hull], gap: float) -> bool:
    return any(a.within(b, gap) for a in first for b in second)


def _joins(body: Body, whose: str) -> Iterator[str]:
    pieces = body.solid_pieces
    hulls, loose, reached = [_Hull.all_of([piece]) for piece in pieces], set(range(1, len(pieces))), [0]
    for index in reached:
        touching = sorted(other for other in loose if _touch(hulls[index], hulls[other], JOINED))
        loose.difference_update(touching)
        reached += touching
    if loose:
        yield f"In {whose}, {_named(pieces[min(loose)])} floats apart from the first piece. Make them touch."


def _likeness(body: Body, whose: str) -> Iterator[str]:
    hulls = _Hull.all_of(body.solid_pieces)
    for piece in body.pieces:
        points = piece.corners
        if (astray := np.min([hull.beyond(points) for hull in hulls], axis=0).max()) > SHOWN:
            found = f"In {whose}, {_named(piece)} is drawn {astray * 1000:.0f} mm outside all that collides"
            yield f"{found}. A decal must lie within {SHOWN * 1000:g} mm of a solid piece."


def _room(body: Body) -> Iterator[str]:
    if not body.hollow:
        return
    points, own = body.hollow.corners, np.concatenate([piece.corners for piece in body.solid_pieces])
    if np.maximum(own.min(axis=0) - points, points - own.max(axis=0)).max() > PLAY:
        yield "The `hollow` reaches outside the object, so a thing could be `inside` it by mistake. Make it smaller."
    samples = np.random.default_rng(0).uniform(points.min(axis=0), points.max(axis=0), (2000, 3))
    samples = samples[_Hull(points, half_spaces(points)).beyond(samples) < 0]
    free = np.min([hull.beyond(samples) for hull in _Hull.all_of(body.solid_pieces)], axis=0) > 0
    if free.sum() <= LEAST_ROOM * len(samples):
        yield "The `hollow` is mostly filled. It only marks room, and cuts nothing: build walls with tray or turned."


def _sweep(mover: Mover, blueprint: Blueprint) -> Iterator[str]:
    """Parts that share a joint pass through each other in physics, so only this keeps that from being filmed."""
    fixed = _Hull.all_of(blueprint.solid_pieces)
    if not _touch(_Hull.all_of(mover.solid_pieces), fixed, PLAY + mover.travel * mover.is_button):
        yield f'"{mover.name}" floats apart from the object. Bring it within {PLAY * 1000:g} mm.'
    joint = loose_joint(mover.name, mover.axis, mover.travel, mover.resistance, slides=mover.slides)
    for position in np.linspace(0, mover.travel, SWEEP_STEPS + 1):
        pose = transform(mover.pivot) @ joint.motion(position) @ transform(np.negative(mover.pivot))
        moved = _Hull.all_of(mover.solid_pieces, pose)
        # A button sinks into its case, whose hole nobody sees.
        through = "the object" if not mover.is_button and _touch(moved, fixed, -SUNK) else None
        if through := "the table" if min(hull.points[:, 2].min() for hull in moved) < -LEVEL else through:
            where, advice = f"{position:.3g} {'m' if mover.slides else 'rad'}", "Leave it room, or reverse its way"
            yield f'At {where}, "{mover.name}" goes through {through}. {advice}.'
            return

"""Joints that move together, reduced to one that is driven and others that mimic it."""

from collections.abc import Sequence

import numpy as np
from numpy.polynomial.polynomial import polyfit, polyval
from scipy.optimize import least_squares

from rigfarm.errors import InputError
from rigfarm.model import Floats, Mimic, Pose, apply
from rigfarm_robots.description import Description, Kinematics, listing

STEPS = 9
LOOP_WEIGHT, TIE_WEIGHT, REST_WEIGHT = 1e4, 1e3, 1e-2
LOOSEST_LOOP = 0.002
"""Metres by which a loop may fail to close."""
NOTEWORTHY = 0.02
STILL = 0.005
"""Radians of travel below which a hinge of a linkage is taken not to move."""


def coupled_groups(description: Description) -> list[list[str]]:
    """All joints, in sets that ties or loops join."""
    bonds = [{tie.follower, tie.leader} for tie in description.ties]
    bonds += [
        set(description.joints_to(a)) ^ set(description.joints_to(b)) for a, b in (p.links for p in description.pins)
    ]
    group = {name: {name} for name in description.joints}
    for bond in bonds:
        merged = {member for name in bond for member in group[name]}
        group |= dict.fromkeys(merged, merged)
    return [list(each) for each in dict.fromkeys(tuple(n for n in group if n in group[name]) for name in group)]


def reduce_group(description: Description, group: Sequence[str]) -> str:
    """Make a group's joints mimic one of them, and name it."""
    followers = {tie.follower for tie in description.ties}
    # Unless the file has closed loops, the joint that all others follow is the one whose limits can be trusted.
    driven = [name for name in group if name in description.motors and (description.pins or name not in followers)]
    leader = next(iter(driven or [name for name in group if name not in followers] or group))
    others = [name for name in group if name != leader]
    if not others:
        return leader
    positions, solved = _sweep(description, leader, others)
    offsets, multipliers = polyfit(positions, solved, 1)
    errors = np.abs(solved - offsets - np.outer(positions, multipliers)).max(axis=0)
    for name, offset, multiplier in zip(others, offsets, multipliers, strict=True):
        joint, link = description.joints[name], description.links[description.link_of(name)]
        if joint.kind == "revolute" and abs(multiplier) * np.ptp(positions) < STILL:
            description.amend(link.name, joint=None, pose=Pose.of(link.pose.matrix @ joint.motion(offset)))
        else:
            mimic = Mimic(leader=leader, multiplier=round(multiplier, 5), offset=round(offset, 5) + 0.0)
            description.amend_joint(name, mimic=mimic)
    if errors.max() > NOTEWORTHY:
        description.note(f"The linkage of {leader} is taken to move in proportion: up to {errors.max():.1g} rad off.")
    return leader


def _sweep(description: Description, leader: str, others: list[str]) -> tuple[Floats, Floats]:
    """Positions of the leader, and where the others come to rest at each with nothing between the jaws."""
    joints, kinematics, group = description.joints, Kinematics(description), {leader, *others}
    ties = [tie for tie in description.ties if tie.follower in group]
    pins = [pin for pin in description.pins if group & {j for link in pin.links for j in description.joints_to(link)}]
    stiffness, rest = np.array([description.springs.get(name, (0.0, 0.0)) for name in others]).T
    weights = np.maximum(np.sqrt(np.abs(stiffness)), REST_WEIGHT)
    # Makers often leave a follower with its leader's limits, whatever the sign.
    tied = {name for tie in ties for name in (tie.follower, tie.leader)}
    lower, upper = np.array([(-np.inf, np.inf) if n in tied else (joints[n].lower, joints[n].upper) for n in others]).T

    def misfits(values: Floats, position: float) -> Floats:
        at = {leader: position, **dict(zip(others, values, strict=True))}
        base_from = kinematics(at) if pins else {}
        gaps = [
            np.subtract(*(apply(base_from[a], p) for a, p in zip(pin.links, pin.points, strict=True))) for pin in pins
        ]
        slack = [at[tie.follower] - polyval(at[tie.leader], tie.coefficients) for tie in ties]
        return np.concatenate([LOOP_WEIGHT * np.ravel(gaps), TIE_WEIGHT * np.array(slack), weights * (values - rest)])

    positions = np.linspace(joints[leader].lower, joints[leader].upper, STEPS)
    solved: dict[float, Floats] = {}
    # Loops close at zero, so working outwards from there keeps the linkage from snapping through.
    for position in sorted(positions, key=abs):
        start = solved[min(solved, key=lambda done: abs(done - position))] if solved else np.zeros(len(others))
        fit = least_squares(
            misfits, np.clip(start, lower, upper), bounds=(lower, upper), args=(position,), method="dogbox"
        )
        if np.abs(fit.fun[: -len(others)]).max() < LOOP_WEIGHT * LOOSEST_LOOP:
            solved[position] = fit.x
    if len(solved) < 3:
        raise InputError(f"the constraints on {listing([leader, *others])} contradict each other or their limits.")
    reached = sorted(solved)
    description.amend_joint(leader, lower=reached[0], upper=reached[-1])
    return np.array(reached), np.array([solved[position] for position in reached])

"""Pairs of links whose colliders meet although the real parts cannot."""

from collections import Counter
from itertools import combinations, product

import coal
import numpy as np

from rigfarm.model import (
    WORLD,
    Collider,
    Floats,
    Hand,
    Robot,
    fingers_of,
    hull_mesh,
    rigid_bodies,
    subtree,
    vertices_of,
)
from rigfarm_robots.analysis.skeleton import Limb
from rigfarm_robots.description import Description, Kinematics, nearest_zero

POSES = 60
MARGIN = 0.004
"""Metres. A planner keeps links about this far apart, so nearer counts as meeting."""
MOSTLY, OFTEN = 0.8, 0.2
NEIGHBOUR_JOINTS = 3
CLUSTER = 0.12
"""Metres between joints within which links are parts of one wrist or shoulder."""
_OVERLAP_NOTE = "These links overlap in ordinary poses, so they never collide: {}."


def excluded_pairs(
    description: Description, limb: Limb, home: tuple[float, ...] | None, hand: Hand | None
) -> tuple[tuple[str, str], ...]:
    """The file's own exclusions, the gripper's links among themselves, and links that meet in ordinary poses.

    No single pose is trusted to be free but the file's own home: the zero pose may be a true collision.
    """
    solid = [name for name, link in description.links.items() if link.colliders]
    body = rigid_bodies(description.links.values())
    above = {name: body[link.parent] for name, link in description.links.items()}
    pairs = [
        (a, b)
        for a, b in combinations(solid, 2)
        if body[a] not in (body[b], above.get(body[b])) and body[b] != above.get(body[a])
    ]
    in_gripper = {name for name in solid if set(description.joints_to(name)) >= set(limb.joints)}
    given = {frozenset(pair) for pair in description.excluded}
    inner = [pair for pair in pairs if in_gripper.issuperset(pair)]
    excluded = [pair for pair in pairs if frozenset(pair) in given]
    excluded += [pair for pair in (_within_hand(description, hand, inner) if hand else inner) if pair not in excluded]
    rest = [dict(zip(limb.joints, home, strict=True))] if home else []
    settled = {*excluded, *inner}
    found = _overlapping(description, [pair for pair in pairs if pair not in settled], rest)
    description.note(_OVERLAP_NOTE, map(" with ".join, found))
    return (*excluded, *found)


def _within_hand(description: Description, hand: Hand, pairs: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Links of one finger, and those that meet as the thumb or the fingers close by half. The rest stay solid."""
    joints, fingers = description.joints, fingers_of(tuple(description.links.values()), hand)
    straight = {name: nearest_zero(joints[name]) for name in hand.joints}
    poses = [straight]
    for closing, share in product((fingers[:1], fingers[1:]), (0.15, 0.35, 0.55)):
        curls = {name: curl for finger in closing for name, curl in finger.curls.items() if curl}
        ends = {name: joints[name].upper if curl > 0 else joints[name].lower for name, curl in curls.items()}
        poses.append(straight | {name: straight[name] + share * (end - straight[name]) for name, end in ends.items()})
    links = list(description.links.values())
    wholes = [{link.name for link in subtree(links, finger.links[0])} for finger in fingers]
    own = [pair for pair in pairs if any(whole.issuperset(pair) for whole in wholes)]
    return own + _overlapping(description, [pair for pair in pairs if pair not in own], poses)


def torso_pairs(torso: Description, arm: Robot) -> list[tuple[str, str]]:
    """A torso's links with the arm's that turn on it, that the file excludes, or that meet it in ordinary poses."""
    both = Description(name=torso.name, links=torso.links | {link.name: link for link in arm.links})
    depths = {link.name: len(both.joints_to(link.name)) for link in arm.links if link.colliders}
    pairs = [(a, b) for a, link in torso.links.items() if link.colliders for b in depths if depths[b]]
    given = {frozenset(pair) for pair in torso.excluded}
    excluded = [pair for pair in pairs if depths[pair[1]] == 1 or frozenset(pair) in given]
    rest = [dict(zip(arm.joints, arm.home, strict=True))] if arm.home else []
    found = _overlapping(both, [pair for pair in pairs if pair not in excluded], rest)
    torso.note(_OVERLAP_NOTE, map(" with ".join, found))
    return excluded + found


def _overlapping(
    description: Description, pairs: list[tuple[str, str]], free_poses: list[dict[str, float]]
) -> list[tuple[str, str]]:
    if not pairs:
        return []
    solid = list(dict.fromkeys(name for pair in pairs for name in pair))
    chains = {name: set(description.joints_to(name)) for name in solid}
    probe = _Probe(description, solid)
    counts: Counter[tuple[str, str]] = Counter()
    free = [joint for joint in description.joints.values() if not joint.mimic]
    for shares in np.random.default_rng(0).uniform(0.25, 0.75, (POSES, len(free))):
        positions = {
            joint.name: joint.lower + share * (joint.upper - joint.lower)
            for joint, share in zip(free, shares, strict=True)
        }
        counts.update(probe.meeting(positions, pairs))
    at_rest = {pair for pose in free_poses for pair in probe.meeting(pose, pairs)}

    def overlaps(a: str, b: str) -> bool:
        origins = [probe.origins[description.link_of(joint)] for joint in chains[a] ^ chains[b]]
        close = len(origins) <= NEIGHBOUR_JOINTS and np.linalg.norm(np.ptp(origins, axis=0)) < CLUSTER
        return (a, b) in at_rest or counts[a, b] > POSES * (OFTEN if close else MOSTLY)

    return [pair for pair in pairs if overlaps(*pair)]


class _Probe:
    def __init__(self, description: Description, links: list[str]) -> None:
        self._kinematics = Kinematics(description)
        self.origins = {name: matrix[:3, 3] for name, matrix in self._kinematics({}).items() if name != WORLD}
        self._shapes = {name: [_convex(each) for each in description.links[name].colliders] for name in links}
        clouds = {name: vertices_of(description.links[name].colliders) for name in links}
        self._centres = {name: (cloud.min(axis=0) + cloud.max(axis=0)) / 2 for name, cloud in clouds.items()}
        self._radii = {name: np.linalg.norm(clouds[name] - self._centres[name], axis=1).max() for name in links}
        self._request = coal.CollisionRequest()
        self._request.security_margin, self._request.enable_contact = MARGIN, False

    def meeting(self, positions: dict[str, float], pairs: list[tuple[str, str]]) -> list[tuple[str, str]]:
        base_from: dict[str, Floats] = self._kinematics(positions)
        centres = {name: base_from[name][:3] @ (*centre, 1) for name, centre in self._centres.items()}
        placed = {name: coal.Transform3s(base_from[name][:3, :3], base_from[name][:3, 3]) for name in self._shapes}

        def meet(a: str, b: str) -> bool:
            return np.linalg.norm(centres[a] - centres[b]) < self._radii[a] + self._radii[b] + MARGIN and any(
                coal.collide(first, placed[a], second, placed[b], self._request, coal.CollisionResult())
                for first, second in product(self._shapes[a], self._shapes[b])
            )

        return [pair for pair in pairs if meet(*pair)]


def _convex(collider: Collider) -> coal.Convex:
    mesh, points, triangles = hull_mesh(vertices_of([collider])), coal.StdVec_Vec3s(), coal.StdVec_Triangle()
    points.extend(list(mesh.vertices.astype(float)))
    triangles.extend([coal.Triangle(*face) for face in mesh.faces.tolist()])
    return coal.Convex(points, triangles)

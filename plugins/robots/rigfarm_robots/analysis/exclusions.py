"""Pairs of links whose colliders meet although the real parts cannot."""

from collections import Counter
from itertools import combinations, product

import coal
import numpy as np

from rigfarm.model import WORLD, Collider, Floats, hull_mesh, rigid_bodies, vertices_of
from rigfarm_robots.analysis.skeleton import Limb
from rigfarm_robots.description import Description, Kinematics

POSES = 60
MARGIN = 0.004
"""Metres. A planner keeps links about this far apart, so nearer counts as meeting."""
MOSTLY, OFTEN = 0.8, 0.2
NEIGHBOUR_JOINTS = 3
CLUSTER = 0.12
"""Metres between joints within which links are parts of one wrist or shoulder."""


def excluded_pairs(description: Description, limb: Limb, home: tuple[float, ...] | None) -> tuple[tuple[str, str], ...]:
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
    chains = {name: set(description.joints_to(name)) for name in solid}
    in_gripper = {name for name in solid if chains[name] >= set(limb.joints)}
    given = {frozenset(pair) for pair in description.excluded}
    excluded = [pair for pair in pairs if frozenset(pair) in given or in_gripper.issuperset(pair)]
    pairs = [pair for pair in pairs if pair not in excluded]

    probe = _Probe(description, solid)
    counts: Counter[tuple[str, str]] = Counter()
    free = [joint for joint in description.joints.values() if not joint.mimic]
    for shares in np.random.default_rng(0).uniform(0.25, 0.75, (POSES, len(free))):
        positions = {
            joint.name: joint.lower + share * (joint.upper - joint.lower)
            for joint, share in zip(free, shares, strict=True)
        }
        counts.update(probe.meeting(positions, pairs))
    at_home = probe.meeting(dict(zip(limb.joints, home, strict=True)), pairs) if home else []

    def overlaps(a: str, b: str) -> bool:
        origins = [probe.origins[description.link_of(joint)] for joint in chains[a] ^ chains[b]]
        close = len(origins) <= NEIGHBOUR_JOINTS and np.linalg.norm(np.ptp(origins, axis=0)) < CLUSTER
        return (a, b) in at_home or counts[a, b] > POSES * (OFTEN if close else MOSTLY)

    found = [pair for pair in pairs if overlaps(*pair)]
    description.note(
        "Links whose colliders meet in ordinary poses never collide: {}.", [f"{a} with {b}" for a, b in found]
    )
    return (*excluded, *found)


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

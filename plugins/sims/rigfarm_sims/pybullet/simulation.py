"""Stepping one episode in PyBullet."""

import tempfile
import weakref
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pybullet
from scipy.spatial.transform import Rotation

from rigfarm.errors import RigfarmError
from rigfarm.model import (
    CONTACT,
    WORLD,
    Array,
    EpisodeModel,
    Floats,
    Observation,
    ignored_pairs,
    invert,
    joints_of,
    merge_contacts,
    subtree,
)
from rigfarm_sims.pybullet.body import Body
from rigfarm_sims.pybullet.drives import Drives
from rigfarm_sims.pybullet.friction import Friction
from rigfarm_sims.pybullet.urdf import SCALE

GRAVITY = 9.81
ENGINE = {
    "numSolverIterations": 100,
    "deterministicOverlappingPairs": 1,
    "enableFileCaching": 0,
    "contactBreakingThreshold": 0.01,
    "solverResidualThreshold": 1e-9,
}


class BulletSimulation:
    """Only torques and motors are written after the start. Its client is disconnected when it is dropped."""

    def __init__(self, episode: EpisodeModel) -> None:
        client = self._client = pybullet.connect(pybullet.DIRECT)
        if client < 0:
            raise RigfarmError("PyBullet has no room for another simulation in this process.")
        weakref.finalize(self, pybullet.disconnect, client)
        pybullet.setGravity(0, 0, -GRAVITY * SCALE, client)
        pybullet.setPhysicsEngineParameter(fixedTimeStep=episode.timestep, physicsClientId=client, **ENGINE)
        bodies = self._bodies = _load(client, episode)
        self._drives = Drives(bodies, episode.rig.home(), episode.timestep)
        self._friction = Friction(bodies, pads={link for arm in episode.rig.arms for jaw in arm.jaws for link in jaw})
        joints, theirs = joints_of(episode.links), list(self._drives.joints)
        self._joints = [theirs.index(name) for name in joints]
        self._motors = [theirs.index(name) for name, joint in joints.items() if joint.servo]
        number = {link.name: index for index, link in enumerate(episode.links)} | {WORLD: len(episode.links)}
        self._link_of = {(body.id, index): number[part.owner] for body in bodies for index, part in body.parts.items()}
        self._links = np.argsort([number[name] for body in bodies for name in body.links])[: number[WORLD]]
        frames = np.array([invert(b.parts[b.index[name]].link_from_centre) for b in bodies for name in b.links])
        self._origins, self._axes = frames[self._links, :3, 3], Rotation.from_matrix(frames[self._links, :3, :3])
        self._effort = np.zeros(len(joints))
        self._contacts: Array = np.zeros(0, CONTACT)
        pybullet.performCollisionDetection(client)
        self._touch()

    def observe(self) -> Observation:
        """The present state, with the contacts and efforts of the last `advance`."""
        centres = np.concatenate([body.centres() for body in self._bodies])[self._links]
        poses = np.full_like(centres, np.nan)
        # A state that has diverged is for the judge to refuse.
        if np.isfinite(centres).all():
            turns = Rotation.from_quat(centres[:, 3:])
            poses[:, :3] = centres[:, :3] / SCALE + turns.apply(self._origins)
            poses[:, 3:] = (turns * self._axes).as_quat(scalar_first=True)
        return Observation(
            qpos=self._drives.qpos[self._joints],
            qvel=self._drives.qvel[self._joints],
            effort=self._effort.copy(),
            link_poses=poses,
            contacts=self._contacts,
        )

    def advance(self, setpoints: Floats) -> None:
        """Take one physics step for each row."""
        rows = np.zeros((len(setpoints), len(self._joints)))
        rows[:, self._motors] = setpoints
        efforts, touches, link_of = np.empty_like(rows), [], self._link_of
        for step, row in enumerate(rows):
            efforts[step] = self._drives.step(row)
            touches += [
                (step, (link_of[p[1], p[3]], link_of[p[2], p[4]]), p[6], p[7], p[8], p[9])
                for p in self._touch()
                if p[9] > 0 or p[8] < 0
            ]
        self._effort = np.abs(efforts).max(axis=0)[self._joints]
        points = np.array(touches, CONTACT)
        # Bullet's normal points from the second link to the first, and it gives a distance.
        for field, factor in (("point", 1 / SCALE), ("normal", -1), ("depth", -1 / SCALE), ("force", 1 / SCALE)):
            points[field] *= factor
        self._contacts = merge_contacts(points)

    def _touch(self) -> tuple[Any, ...]:
        """Bullet's contact points, near misses among them, with the friction made right for the next step."""
        points = pybullet.getContactPoints(physicsClientId=self._client)
        self._friction.suit({point[1:5] for point in points})
        return points


def _load(client: int, episode: EpisodeModel) -> list[Body]:
    links, free = episode.links, {item.name for item in episode.objects if item.free}
    roots = [link.name for link in links if link.parent == WORLD]
    with tempfile.TemporaryDirectory(prefix="rigfarm-") as folder:
        try:
            bodies = [
                Body(client, subtree(links, root), Path(folder, f"{number}.urdf"), free=root in free)
                for number, root in enumerate(roots)
            ]
        except pybullet.error as error:
            raise RigfarmError(f"PyBullet cannot build the episode: {error}") from error
    parts: dict[str, list[tuple[int, int]]] = {}
    for body in bodies:
        for index, part in body.parts.items():
            parts.setdefault(part.owner, []).append((body.id, index))
    split = [(name, name) for name, each in parts.items() if len(each) > 1]
    for first, second in (*ignored_pairs(episode), *split):
        for (a, i), (b, j) in product(parts[first], parts[second]):
            pybullet.setCollisionFilterPair(a, b, i, j, 0, client)
    return bodies

"""A tree of links, loaded as one of Bullet's multibodies."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pybullet

from rigfarm.errors import RigfarmError
from rigfarm.model import WORLD, Floats, Link, joints_of
from rigfarm_sims.pybullet.urdf import SCALE, write_urdf

MOST_LINKS = 128
_FLAGS = (
    pybullet.URDF_USE_INERTIA_FROM_FILE
    | pybullet.URDF_USE_IMPLICIT_CYLINDER
    | pybullet.URDF_USE_SELF_COLLISION
    | pybullet.URDF_USE_SELF_COLLISION_INCLUDE_PARENT
    | pybullet.URDF_IGNORE_VISUAL_SHAPES
)


class Body:
    """A robot, the table or an object."""

    def __init__(self, client: int, links: Sequence[Link], path: Path, *, free: bool) -> None:
        if links[0].joint:
            # A base cannot have a joint, so the world stands in as one.
            links = [Link(name=WORLD), *links]
        root, parts = links[0], write_urdf(links, path)
        if len(parts) >= MOST_LINKS:
            raise RigfarmError(f'"{root.name}" carries {len(parts)} links, and PyBullet takes under {MOST_LINKS}.')
        self.client, self.free = client, free
        xyz, xyzw = np.multiply(root.pose.xyz, SCALE).tolist(), np.roll(root.pose.wxyz, -1).tolist()
        self.id: int = pybullet.loadURDF(
            str(path), xyz, xyzw, useFixedBase=not free, flags=_FLAGS, physicsClientId=client
        )
        numbers = [int(pybullet.getJointInfo(self.id, k, client)[12]) for k in range(len(parts) - 1)]
        self.parts = {index: parts[number] for index, number in enumerate([0, *numbers], start=-1)}
        """By Bullet's index of the link, which is -1 for the base."""
        # Bullet walks the tree depth first, so a link's first part comes before its others.
        self.index = {part.owner: index for index, part in reversed(self.parts.items())}
        """Bullet's index for each of the model's links."""
        self.joints = joints_of(sorted(links, key=lambda link: self.index[link.name]))
        """In Bullet's order."""
        self.joint_indices = sorted(self.index[link.name] for link in links if link.joint)
        self._carried = [index for index in self.index.values() if index >= 0]
        self.links = [self.parts[index].owner for index in (-1, *self._carried)]
        """The order of `centres`."""
        # By default Bullet slows everything with a drag that no model asks for.
        pybullet.changeDynamics(self.id, -1, linearDamping=0, angularDamping=0, physicsClientId=client)

    def centres(self) -> Floats:
        """For each of `links`, xyz and xyzw of its principal axes, in Bullet's units."""
        states = [pybullet.getBasePositionAndOrientation(self.id, self.client)]
        if self._carried:
            states += pybullet.getLinkStates(self.id, self._carried, 0, 1, self.client)
        return np.array([state[0] + state[1] for state in states])

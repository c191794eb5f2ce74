"""An object of an episode."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Self

import numpy as np

from rigfarm.model.cloth import Cloth
from rigfarm.model.data import Data, Floats, Vec3
from rigfarm.model.display import Display
from rigfarm.model.fittings import Handle, Hose, Magnet
from rigfarm.model.links import Frame, Joint, Link, forward_kinematics, rigid_bodies
from rigfarm.model.meshing import vertices_of
from rigfarm.model.transforms import Pose, apply


class Cavity(Data):
    """The room inside a container: the convex hull of points, in a link's frame, open towards +z."""

    link: str
    points: tuple[Vec3, ...]


class Item(Data):
    """An object. Its first link bears its name and is where it starts, with the origin amid its underside.

    Its other links and its joints are called `<its name>/<theirs>`, and its joints start at zero.
    """

    name: str
    kind: str
    links: tuple[Link, ...]
    free: bool = True
    """False for a fixture, which is bolted down."""
    cavity: Cavity | None = None
    parts: Mapping[str, Frame] = {}
    """Places that experts and goals call by name, such as a `drawer`, a `nozzle` or a `dock`."""
    cloth: Cloth | None = None
    display: Display | None = None
    magnet: Magnet | None = None
    hose: Hose | None = None
    handles: tuple[Handle, ...] = ()

    def joint_of(self, part: str) -> Joint | None:
        """The joint that moves a part."""
        return next((link.joint for link in self.links if link.name == self.parts[part].link), None)

    def handle_on(self, link: str) -> Handle | None:
        """The handle that moves as one with a link."""
        body = rigid_bodies(self.links)
        return next((handle for handle in self.handles if body[handle.link] == body[link]), None)

    @property
    def corners(self) -> Floats:
        """The vertices of its colliders or its cloth (N x 3), in its own frame."""
        if self.cloth:
            return self.cloth.mesh.vertices.astype(float)
        return _corners((self.links[0].but(pose=Pose()), *self.links[1:]))

    def at(self, pose: Pose) -> Self:
        """The same, starting somewhere else."""
        return self.but(links=(self.links[0].but(pose=pose), *self.links[1:]))


@lru_cache(maxsize=256)
def _corners(links: tuple[Link, ...]) -> Floats:
    item_from = forward_kinematics(links, {})
    return np.concatenate([apply(item_from[link.name], vertices_of(link.colliders)) for link in links])

"""Everything that is in one episode, as data: what simulators load and renderers draw."""

import math
from functools import lru_cache
from typing import Self

import numpy as np

from rigfarm.model.data import Data, Floats, Vec3
from rigfarm.model.links import Link, forward_kinematics
from rigfarm.model.meshing import vertices_of
from rigfarm.model.rig import Rig
from rigfarm.model.transforms import Pose, apply

LONGEST_PHYSICS_STEP = 0.002


class Cavity(Data):
    """The room inside a container: the convex hull of points, in a link's frame, open towards +z."""

    link: str
    points: tuple[Vec3, ...]


class Item(Data):
    """An object. Its first link bears its name and is where it starts, with the origin amid its underside."""

    name: str
    kind: str
    links: tuple[Link, ...]
    free: bool = True
    """False for a fixture, which is bolted down."""
    cavity: Cavity | None = None

    @property
    def corners(self) -> Floats:
        """The vertices of its colliders (N x 3), in its own frame."""
        return _corners((self.links[0].but(pose=Pose()), *self.links[1:]))

    def at(self, pose: Pose) -> Self:
        """The same, starting somewhere else."""
        return self.but(links=(self.links[0].but(pose=pose), *self.links[1:]))


@lru_cache(maxsize=256)
def _corners(links: tuple[Link, ...]) -> Floats:
    item_from = forward_kinematics(links, {})
    return np.concatenate([apply(item_from[link.name], vertices_of(link.colliders)) for link in links])


class EpisodeModel(Data):
    """A rig, with the Scene's cameras and table in place of its own, and one layout of a task's objects."""

    rig: Rig
    objects: tuple[Item, ...]
    instruction: str
    time_limit: float = 60.0
    """Seconds that the episode may last."""

    @property
    def links(self) -> tuple[Link, ...]:
        """Every link: the robots', the table, then the objects'. Arrays over links are in this order."""
        return (*self.rig.links, self.rig.table.link(), *(link for item in self.objects for link in item.links))

    @property
    def needs(self) -> frozenset[str]:
        """What a simulator must have among its `capabilities` to run this episode."""
        present = {
            "rigid_bodies": True,
            "coupled_joints": any(link.joint and link.joint.mimic for link in self.links),
            "jointed_objects": any(link.joint for item in self.objects for link in item.links),
        }
        return frozenset(name for name, needed in present.items() if needed)

    @property
    def substeps(self) -> int:
        """Physics steps in one action."""
        return math.ceil(1 / self.rig.rate / LONGEST_PHYSICS_STEP)

    @property
    def timestep(self) -> float:
        """Seconds in one physics step."""
        return 1 / self.rig.rate / self.substeps

    def item(self, name: str) -> Item:
        """The object with this name."""
        return {item.name: item for item in self.objects}[name]

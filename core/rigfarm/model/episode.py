"""Everything that is in one episode, as data: what simulators load and renderers draw."""

import math

from rigfarm.model.data import Data, Vec3
from rigfarm.model.links import Link
from rigfarm.model.rig import Rig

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


class EpisodeModel(Data):
    """A rig, with the Scene's cameras and table in place of its own, and one layout of a task's objects."""

    rig: Rig
    objects: tuple[Item, ...]
    instruction: str

    @property
    def links(self) -> tuple[Link, ...]:
        """Every link: the robots', the table, then the objects'. Arrays over links are in this order."""
        return (*self.rig.links, self.rig.table.link(), *(link for item in self.objects for link in item.links))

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

"""Everything that is in one episode, as data: what simulators load and renderers draw."""

import math

from rigfarm.model.data import Data
from rigfarm.model.item import Item
from rigfarm.model.links import Link
from rigfarm.model.rig import Rig

LONGEST_PHYSICS_STEP = 0.002
LONGEST_CLOTH_STEP = 0.005
"""A step with cloth costs fifty times as much, and is taken implicitly."""


class Manner(Data):
    """How the planner does what is asked, where an operator would have a choice."""

    lift: float = 0.07
    """Metres by which things are lifted, where the arm can and nothing asks for more."""
    grasp: float = 0.0
    """How far from its favourite grasp it may stray: 0 never, and 1 to any good one."""
    aim: float = 0.0
    """Metres by which a reach misses the spot over its grasp, before it is put right."""
    seed: int = 0
    """Of that choice, and of the miss's direction."""


class EpisodeModel(Data):
    """A rig, with the Scene's cameras and table in place of its own, and one layout of a task's objects."""

    rig: Rig
    objects: tuple[Item, ...]
    instruction: str
    manner: Manner = Manner()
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
            "cloth": any(item.cloth for item in self.objects),
            "soft_contact": any(shape.softness for link in self.links for shape in link.colliders),
            "magnets": any(item.magnet for item in self.objects),
        }
        return frozenset(name for name, needed in present.items() if needed)

    @property
    def substeps(self) -> int:
        """Physics steps in one action."""
        longest = LONGEST_CLOTH_STEP if any(item.cloth for item in self.objects) else LONGEST_PHYSICS_STEP
        return math.ceil(1 / self.rig.rate / longest)

    @property
    def timestep(self) -> float:
        """Seconds in one physics step."""
        return 1 / self.rig.rate / self.substeps

    def item(self, name: str) -> Item:
        """The object with this name."""
        return {item.name: item for item in self.objects}[name]

    def cloth_rows(self, name: str) -> slice:
        """Where an object's vertices are among those of every cloth."""
        counts = {item.name: len(item.cloth.mesh.vertices) if item.cloth else 0 for item in self.objects}
        start = sum(list(counts.values())[: list(counts).index(name)])
        return slice(start, start + counts[name])

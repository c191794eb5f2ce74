"""An expert's views of objects and arms, which always show the latest snapshot."""

from dataclasses import dataclass

from rigfarm.errors import suggest
from rigfarm.expert.snapshot import Snapshot
from rigfarm.model import Pose, Vec3


@dataclass(eq=False)
class Present:
    """The latest snapshot."""

    snapshot: Snapshot


@dataclass(frozen=True)
class Thing:
    """An object of the task, or a named part of one."""

    _present: Present
    name: str
    part_name: str | None = None

    def part(self, name: str) -> "Thing":
        """Such as a cabinet's `drawer`."""
        parts = self._present.snapshot.objects[self.name].parts
        if name not in parts:
            raise LookupError(f'{self.name} has no part "{name}". {suggest(name, parts)}')
        return Thing(self._present, self.name, name)

    @property
    def pose(self) -> Pose:
        """Where it is now. An object's origin is the middle of its underside."""
        state = self._present.snapshot.objects[self.name]
        return state.parts[self.part_name] if self.part_name else state.pose

    @property
    def size(self) -> Vec3:
        """The edges of the box around the whole object, in its own axes."""
        return self._present.snapshot.objects[self.name].size

    @property
    def position(self) -> float:
        """How far a part has been slid or turned, in metres or radians."""
        return self._present.snapshot.objects[self.name].joints[self.part_name or ""]


@dataclass(frozen=True)
class ArmView:
    """An arm, without its skills."""

    _present: Present
    name: str

    @property
    def tool(self) -> Pose:
        """Where its grasp point is now: +z is the approach, and the jaws close along y."""
        return self._present.snapshot.arms[self.name].tool

    @property
    def holding(self) -> Thing | None:
        """What is between its jaws."""
        name = self._present.snapshot.arms[self.name].holding
        return Thing(self._present, name) if name else None

"""A robot on its way from a file to a `Robot`. Readers fill it in, and each step of the analysis amends it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rigfarm.model import WORLD, Floats, Joint, Link, Pose, Visual, invert, joint_position, joints_of, rigid_bodies

UNRATED = 1e9
"""Stands for an effort or a speed that the file does not give."""
UNLIMITED = 1e9
"""Stands for a limit of travel that the file does not give."""
MAX_LINKS = 500
LONGEST_LISTING = 8


@dataclass(frozen=True)
class Tie:
    """One joint's position as a polynomial in another's, from the constant upwards."""

    follower: str
    leader: str
    coefficients: tuple[float, ...]


@dataclass(frozen=True)
class Pin:
    """A point that two links share, which closes a loop. It is given in the frame of each."""

    links: tuple[str, str]
    points: tuple[Floats, Floats]


@dataclass
class Description:
    """Links, with what a `Robot` has no place for."""

    name: str
    links: dict[str, Link] = field(default_factory=dict)
    """Parents come first. Until the analysis has made them, links have no colliders and joints mimic nothing."""
    solids: dict[str, list[Visual]] = field(default_factory=dict)
    """Each link's collision shapes as the file gives them, convex or not."""
    ties: list[Tie] = field(default_factory=list)
    pins: list[Pin] = field(default_factory=list)
    springs: dict[str, tuple[float, float]] = field(default_factory=dict)
    """Stiffness and resting position, by joint."""
    motors: list[str] = field(default_factory=list)
    """The joints that the file gives a motor."""
    home: dict[str, float] = field(default_factory=dict)
    excluded: list[tuple[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def base(self) -> str:
        """The first link."""
        return next(iter(self.links))

    @property
    def joints(self) -> dict[str, Joint]:
        """The joints by name."""
        return joints_of(self.links.values())

    def link_of(self, joint: str) -> str:
        """The link that a joint moves."""
        return next(name for name, link in self.links.items() if link.joint and link.joint.name == joint)

    def path_to(self, name: str) -> list[Link]:
        """The links from the base to this one, both included."""
        path: list[Link] = []
        while name != WORLD:
            path.insert(0, self.links[name])
            name = path[0].parent
        return path

    def joints_to(self, name: str) -> list[str]:
        """The joints between the base and a link."""
        return list(joints_of(self.path_to(name)))

    def body(self, name: str) -> list[str]:
        """A link and all that are fixed to it, the uppermost first."""
        bodies = rigid_bodies(self.links.values())
        return [other for other in self.links if bodies[other] == bodies[name]]

    def shapes(self, name: str) -> list[Visual]:
        """The truest shapes that a link has: those that are drawn, or else those that collide."""
        return list(self.links[name].visuals) or self.solids.get(name, [])

    def amend(self, name: str, /, **changes: Any) -> None:
        """Change a link."""
        self.links[name] = self.links[name].but(**changes)

    def amend_joint(self, name: str, /, **changes: Any) -> None:
        """Change a joint."""
        self.amend(self.link_of(name), joint=self.joints[name].but(**changes))

    def unused(self, name: str) -> str:
        """A name like this one that no link has."""
        return self.unused(f"{name}_") if name in self.links else name

    def insert_above(self, name: str, frame: Link) -> None:
        """Put a new link in the place of one, which then hangs from it."""
        links = list(self.links.values())
        links.insert(list(self.links).index(name), frame)
        self.links = {link.name: link for link in links}
        self.amend(name, parent=frame.name, pose=Pose(), joint=None if frame.joint else self.links[name].joint)

    def keep(self, names: Iterable[str]) -> None:
        """Drop every other link, with whatever speaks of it."""
        kept = set(names)
        self.links = {name: link for name, link in self.links.items() if name in kept}
        joints = self.joints
        self.solids = {name: shapes for name, shapes in self.solids.items() if name in kept}
        self.ties = [tie for tie in self.ties if tie.follower in joints and tie.leader in joints]
        self.pins = [pin for pin in self.pins if kept.issuperset(pin.links)]
        self.excluded = [pair for pair in self.excluded if kept.issuperset(pair)]

    def note(self, sentence: str, names: Iterable[str] | None = None) -> None:
        """Record a guess or a repair. With `names`, they take the place of `{}`, and no names means no note."""
        if names is not None:
            sentence = sentence.replace("{}", listed) if (listed := listing(names)) else ""
        if sentence and sentence not in self.notes:
            self.notes.append(sentence)


def listing(names: Iterable[str]) -> str:
    """Names as a sentence lists them."""
    *others, last = list(dict.fromkeys(names)) or [""]
    if len(others) >= LONGEST_LISTING:
        return f"{', '.join(others[: LONGEST_LISTING - 2])} and {len(others) + 3 - LONGEST_LISTING} more"
    return f"{', '.join(others)} and {last}" if others else last


def nearest_zero(joint: Joint) -> float:
    """The position within a joint's limits that is nearest to zero."""
    return min(max(0.0, joint.lower), joint.upper)


class Kinematics:
    """Forward kinematics of links as they are now, for analyses that try many positions."""

    def __init__(self, description: Description) -> None:
        self._links = [(link, link.pose.matrix) for link in description.links.values()]

    def __call__(self, positions: Mapping[str, float]) -> dict[str, Floats]:
        """`base_from_link` for every link."""
        base_from = {WORLD: np.eye(4)}
        for link, parent_from_link in self._links:
            base_from[link.name] = base_from[link.parent] @ parent_from_link
            if link.joint:
                base_from[link.name] @= link.joint.motion(joint_position(link.joint, positions))
        return base_from

    def seen_from(self, link: str) -> dict[str, Floats]:
        """Every link in the frame of one, with the joints at zero."""
        base_from = self({})
        return {name: invert(base_from[link]) @ matrix for name, matrix in base_from.items()}

"""What the checks leave behind, for the journal and the certificate."""

from collections.abc import Mapping

from rigfarm.model import Data


class Hashes(Data):
    """What a certificate speaks of. Names of folders, comments and line ends do not count."""

    task: str
    goal: str
    expert: str
    """With the skills of the user's library that it imports."""
    rig: str
    scene: str | None
    simulator: str
    library: str
    """Rigfarm's own objects, skills, predicates and audits."""


class NearMiss(Data):
    """An episode that was made to go wrong, and what the goal said of it."""

    what: str
    """What the robot does."""
    cause: str | None
    """Why the goal refuses it; None if it accepts it."""
    surely_wrong: bool = True
    """False where only the request tells: another order, say, may be just as good. The reviewer then decides."""


class Frozen(Data):
    """A task and a goal that have passed their checks. Only the contract writer can open them again."""

    task: str
    goal: str
    near_misses: tuple[NearMiss, ...]


class Try(Data):
    """One go at held-out layouts. It ends as soon as too many have failed."""

    number: int
    """From 1. With the journal's secret it gives the layouts."""
    of: str
    """A hash of its `Hashes`."""
    layouts: int
    passed: int
    admitted: bool
    causes: Mapping[str, int]


class Repair(Data):
    """An earlier role's work, sent back."""

    by: str
    to: str
    evidence: str


class Exhibit(Data):
    """An episode that the goal accepts, for the reviewer."""

    seed: int
    near_miss: str | None = None
    """What it does unlike the expert; None for the expert's own."""

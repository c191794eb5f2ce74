"""The requests that wait for a post, and which post may have which."""

from collections.abc import Collection
from dataclasses import dataclass, field

from rigfarm.farm.cluster.seats import Machine, Seat
from rigfarm.farm.wire import Parcel

MOST_PROVEN, MOST_OPINIONS = 3, 10
"""An error is a request's own once it comes from so many machines: that have done its stage before, and in all."""


@dataclass(frozen=True)
class Setback:
    """A machine's error over a request."""

    error: str
    successes: int
    """How often the machine had done that stage by then."""


@dataclass(eq=False)
class Request:
    """One of the coordinator's, until it is answered."""

    parcel: Parcel
    losses: int = 0
    errors: dict[Machine, Setback] = field(default_factory=dict)

    @property
    def stage(self) -> str:
        """As the worker knows it."""
        return self.parcel.header["stage"]

    def suits(self, seat: Seat) -> bool:
        """Whether the seat has what its stage needs."""
        return seat.films or self.stage != "film"

    def untried(self, seats: Collection[Seat]) -> set[Machine]:
        """The machines that could do it, and have not failed at it."""
        return {seat.machine for seat in seats if self.suits(seat)} - self.errors.keys()

    def hopeful(self, seats: Collection[Seat]) -> bool:
        """Whether another machine is worth asking."""
        proven = sum(each.successes > 0 for each in self.errors.values())
        return proven < MOST_PROVEN and len(self.errors) < MOST_OPINIONS and bool(self.untried(seats))


class Backlog:
    """First come, first served, but for what is done again."""

    def __init__(self) -> None:
        self._waiting: list[Request] = []

    def add(self, request: Request) -> None:
        """One that has been out before goes first, as others may be waiting for it."""
        self._waiting.insert(0 if request.losses or request.errors else len(self._waiting), request)

    def take(self, seat: Seat, seats: Collection[Seat]) -> Request | None:
        """Work for one of the seats. One that can film prefers to."""
        for request in sorted(self._waiting, key=lambda request: request.stage != "film"):
            if request.suits(seat) and not (seat.machine in request.errors and request.untried(seats)):
                self._waiting.remove(request)
                return request
        return None

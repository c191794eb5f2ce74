"""Which of a cluster's cores and GPUs a run asks for."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Machine:
    """One of Ray's nodes."""

    id: str
    name: str
    cores: int
    gpus: float


@dataclass(frozen=True)
class Appetite:
    """What a job's renderer takes in each worker."""

    gpus: float = 0.0
    heavy: bool = False


@dataclass(frozen=True)
class Seat:
    """A core for one worker. Any may execute an attempt."""

    machine: Machine
    number: int
    gpus: float
    films: bool


def seats_on(machines: Sequence[Machine], appetite: Appetite, most: int, taken: Collection[Seat] = ()) -> list[Seat]:
    """Up to `most`, spread evenly. Those that can film come first, and those that others have `taken` last."""
    seats = []
    for machine in machines:
        # Without a GPU, a machine is trusted to hold one copy of a model.
        filming = int(machine.gpus / appetite.gpus) if appetite.gpus else 1 if appetite.heavy else machine.cores
        for number in range(min(machine.cores, most)):
            seats.append(Seat(machine, number, appetite.gpus if number < filming else 0.0, number < filming))
    return sorted(seats, key=lambda seat: (not seat.films, seat in taken, seat.number))[:most]

"""Keeping a post in every seat, and every request with a post until it is answered."""

import json
import math
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from rigfarm.errors import InputError, RigfarmError
from rigfarm.farm.cluster.backlog import Backlog, Request, Setback
from rigfarm.farm.cluster.post import Post
from rigfarm.farm.cluster.seats import Appetite, Machine, Seat, seats_on
from rigfarm.farm.pool import longest_wait
from rigfarm.farm.software import describe, mismatch
from rigfarm.farm.wire import Parcel, from_bytes, refusal, to_bytes

MOST_LOSSES = 5
"""Posts that may be lost over one request before the run stops."""
MOST_FALSE_STARTS = 3
"""Posts in a row that may fail to start in one seat before its machine is left out."""
MOST_FAULTS = 3
"""Requests of one stage in a row that may fail on a machine and succeed on another, before it is left out."""
GRACE = 600
"""Seconds for a post's answer to arrive, after it must have given up on its worker."""
SLOW_START = 60
"""Seconds after which a seat is thought to be taken by other work."""


@dataclass(eq=False)
class _Hand:
    """A post, as seen from here."""

    seat: Seat
    actor: Any
    hired: float = field(default_factory=time.monotonic)
    ready: bool = False
    briefed: bool = False
    request: Request | None = None
    due: float = math.inf


Event = Parcel | tuple[_Hand, Future[bytes]]
"""From the coordinator, or from a post."""


class Foreman:
    """One thread calls it. Ray's threads only `report` events, which that thread then hands to `handle`."""

    def __init__(
        self, appetite: Appetite, most: int, send: Callable[[Parcel], None], report: Callable[[Event], None]
    ) -> None:
        self._appetite, self._most, self._send, self._report = appetite, most, send, report
        self._post: Any = ray.remote(Post)
        self._software = describe()
        self._job: Any = None
        self._backlog = Backlog()
        self._seats: set[Seat] = set()
        self._hands: dict[Seat, _Hand] = {}
        self._taken: set[Seat] = set()
        self._barred: dict[Machine, str] = {}
        self._false_starts: Counter[Seat] = Counter()
        self._faults: Counter[tuple[Machine, str]] = Counter()
        self._successes: Counter[tuple[Machine, str]] = Counter()
        self._has_gpus = False
        self._size = 0
        self._trouble: str | None = None

    def call_the_roll(self) -> None:
        """Hire on the machines that have come, and take back the work of those that have gone."""
        alive = _machines()
        usable = [machine for machine in alive if machine not in self._barred]
        if not usable and (barred := [machine for machine in alive if machine in self._barred]):
            raise InputError(f"--ray: no machine can be used. {barred[0].name}: {self._barred[barred[0]]}")
        # Once there has been a GPU, the run waits for one, and does not fall back on hours of a CPU.
        self._has_gpus |= any(machine.gpus for machine in usable)
        appetite = self._appetite if self._has_gpus else replace(self._appetite, gpus=0.0)
        seats = seats_on(usable, appetite, self._most, self._taken)
        self._seats = set(seats)
        for seat, hand in list(self._hands.items()):
            if seat.machine not in alive or (time.monotonic() > hand.due if hand.request else seat not in self._seats):
                self._dismiss(hand)
                if hand.request and seat.machine in alive:
                    self._doubt(seat.machine)
            elif not hand.ready and time.monotonic() - hand.hired > SLOW_START:
                self._taken.add(seat)
        for seat in seats:
            if seat not in self._hands:
                self._hire(seat)
        self._explain(seats)
        self._dispatch()

    def handle(self, event: Event) -> None:
        """The coordinator's first parcel is the job."""
        if not isinstance(event, Parcel):
            self._hear(*event)
        elif self._job is None:
            self._job = ray.put(to_bytes(event))
        else:
            self._backlog.add(Request(event))
        self._dispatch()

    def _hire(self, seat: Seat) -> None:
        there = NodeAffinitySchedulingStrategy(seat.machine.id, soft=False)
        actor = self._post.options(num_cpus=1, num_gpus=seat.gpus, scheduling_strategy=there).remote()
        self._hands[seat] = _Hand(seat, actor)
        self._await(self._hands[seat], actor.software.remote())

    def _await(self, hand: _Hand, answer: Any) -> None:
        answer.future().add_done_callback(lambda future: self._report((hand, future)))

    def _hear(self, hand: _Hand, answer: Future[bytes]) -> None:
        machine = hand.seat.machine
        if self._hands.get(hand.seat) is not hand:
            return
        if error := answer.exception():
            self._dismiss(hand)
            self._false_starts[hand.seat] += not hand.ready
            if self._false_starts[hand.seat] >= MOST_FALSE_STARTS:
                self._bar(machine, f"No worker starts there: {str(error).strip().splitlines()[-1]}")
            if hand.ready:
                self._doubt(machine)
        elif hand.request:
            request, hand.request = hand.request, None
            self._weigh(request, machine, from_bytes(answer.result()))
        elif difference := mismatch(self._software, json.loads(answer.result())):
            self._dismiss(hand)
            self._bar(machine, difference)
        else:
            hand.ready = True
            self._taken.discard(hand.seat)
            del self._false_starts[hand.seat]

    def _doubt(self, machine: Machine) -> None:
        """It may be gone or frozen, and still be listed. Its idle posts get no work until they have answered again."""
        for hand in self._hands.values():
            if hand.seat.machine == machine and hand.ready and not hand.request:
                hand.ready, hand.hired = False, time.monotonic()
                self._await(hand, hand.actor.software.remote())

    def _weigh(self, request: Request, machine: Machine, answer: Parcel) -> None:
        """An error may be the machine's: a full disk, or no Blender."""
        if error := answer.header.get("error"):
            request.errors[machine] = Setback(error, self._successes[machine, request.stage])
            if request.hopeful(self._seats - self._taken):
                return self._backlog.add(request)
            return self._answer(request, Parcel({**answer.header, "error": f"On {machine.name}: {error}"}))
        self._successes[machine, request.stage] += 1
        del self._faults[machine, request.stage]
        for other, setback in request.errors.items():
            # One that has succeeded since was only unlucky.
            self._faults[other, request.stage] += setback.successes == self._successes[other, request.stage]
            if self._faults[other, request.stage] >= MOST_FAULTS:
                self._bar(other, f"What fails there succeeds elsewhere: {setback.error}")
        self._answer(request, answer)

    def _bar(self, machine: Machine, why: str) -> None:
        if machine not in self._barred:
            self._barred[machine] = why
            self._seats = {seat for seat in self._seats if seat.machine != machine}
            if any(other not in self._barred for other in _machines()):
                self._send(Parcel({"notice": f"{machine.name} is left out. {why}"}))

    def _dismiss(self, hand: _Hand) -> None:
        del self._hands[hand.seat]
        ray.kill(hand.actor)
        if request := hand.request:
            request.losses += 1
            if request.losses < MOST_LOSSES:
                self._send(Parcel({"notice": f"A worker on {hand.seat.machine.name} was lost. Its work is redone."}))
                self._backlog.add(request)
            else:
                self._answer(
                    request, refusal(RigfarmError(f"{MOST_LOSSES} workers were lost over it. Is memory short?"))
                )

    def _answer(self, request: Request, parcel: Parcel) -> None:
        self._send(Parcel({**parcel.header, "ticket": request.parcel.header["ticket"]}, parcel.files))

    def _dispatch(self) -> None:
        ready = [hand for seat, hand in self._hands.items() if hand.ready and seat in self._seats]
        if len(ready) != self._size:
            self._size = len(ready)
            self._send(Parcel({"size": self._size}))
        ours = self._seats - self._taken
        # Those who cannot film take the rest first.
        for hand in sorted((hand for hand in ready if not hand.request), key=lambda hand: hand.seat.films):
            if request := self._backlog.take(hand.seat, ours):
                answer = hand.actor.answer.remote(None if hand.briefed else self._job, to_bytes(request.parcel))
                hand.request, hand.briefed = request, True
                hand.due = time.monotonic() + longest_wait(request.parcel.header["patience"]) + GRACE
                self._await(hand, answer)

    def _explain(self, seats: list[Seat]) -> None:
        """Say once why the run waits, or is slow."""
        filming = [seat for seat in seats if seat.films]
        if not filming:
            trouble = f"The cluster has no {'GPU' if seats else 'core'} to give. The run waits for a machine to join."
        elif self._taken.issuperset(filming):
            trouble = "Other work holds the cluster. The run waits for it."
        elif self._appetite.gpus and not self._has_gpus:
            trouble = "The cluster has no GPU, so the renderer draws on its CPUs."
        else:
            trouble = None
        if trouble and trouble != self._trouble:
            self._send(Parcel({"notice": trouble}))
        self._trouble = trouble


def _machines() -> list[Machine]:
    """Those that are alive and lend a core."""
    found = []
    for node in sorted(ray.nodes(), key=lambda node: node["NodeID"]):
        if node["Alive"] and (cores := int(node["Resources"].get("CPU", 0))):
            name = f"{node['NodeManagerAddress']} (node {node['NodeID'][:6]})"
            found.append(Machine(node["NodeID"], name, cores, node["Resources"].get("GPU", 0.0)))
    return found

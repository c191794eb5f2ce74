"""What a cluster's foreman does about machines that die, ail, hang and join. Ray is a stand-in here."""

import importlib
import json
import sys
from collections import Counter, deque
from concurrent.futures import Future
from types import SimpleNamespace

import pytest

from rigfarm.errors import RigfarmError
from rigfarm.farm.cluster.seats import Appetite
from rigfarm.farm.wire import Parcel, refusal, to_bytes

SOFTWARE = {"packages": {}, "code": "same"}
MODULE = "rigfarm.farm.cluster.foreman"


class Site:
    """Machines, and the calls to them that are under way. Ray goes on listing one that has died."""

    frozen = ()

    def __init__(self):
        self.cores, self.dead, self.calls, self.events, self.said, self.now = {}, set(), [], deque(), [], 0

    def nodes(self):
        return [
            {"NodeID": name, "NodeManagerAddress": name, "Alive": True, "Resources": {"CPU": cores}}
            for name, cores in self.cores.items()
        ]

    def actor(self, machine):
        def call(result=None):
            future = Future()
            if machine in self.dead:
                future.set_exception(RuntimeError("the actor died"))
            elif result:
                if machine not in self.frozen:
                    future.set_result(result)
            else:
                self.calls.append((machine, future))
            return SimpleNamespace(future=lambda: future)

        software = SimpleNamespace(remote=lambda: call(json.dumps(SOFTWARE)))
        return SimpleNamespace(software=software, answer=SimpleNamespace(remote=lambda *_: call()))

    def begin(self, most, **cores):
        self.foreman = self.module.Foreman(
            Appetite(), most, lambda each: self.said.append(each.header), self.events.append
        )
        self.join(**cores)
        self.foreman.handle(Parcel({}))

    def join(self, **cores):
        self.cores |= cores
        self.foreman.call_the_roll()
        self.settle()

    def settle(self):
        while self.events:
            self.foreman.handle(self.events.popleft())

    def ask(self, count):
        for ticket in range(count):
            self.foreman.handle(Parcel({"stage": "film", "ticket": ticket, "patience": 100}))
        self.settle()

    def finish(self, failing=()):
        """Returns how many requests each machine was given."""
        given = Counter()
        while self.calls:
            machine, future = self.calls.pop(0)
            given[machine] += 1
            future.set_result(to_bytes(refusal(RigfarmError("no Blender")) if machine in failing else Parcel({})))
            self.settle()
        return given

    def heard(self, key):
        return [header[key] for header in self.said if key in header]


@pytest.fixture
def site(monkeypatch):
    site = Site()
    post = SimpleNamespace(
        options=lambda scheduling_strategy, **_: SimpleNamespace(remote=lambda: site.actor(scheduling_strategy))
    )
    ray = SimpleNamespace(nodes=site.nodes, put=bytes, kill=id, remote=lambda _: post)
    strategies = SimpleNamespace(NodeAffinitySchedulingStrategy=lambda machine, soft: machine)
    for name, module in {"ray": ray, "ray.util.scheduling_strategies": strategies}.items():
        monkeypatch.setitem(sys.modules, name, module)
    site.module = importlib.import_module(MODULE)
    monkeypatch.setattr(site.module, "describe", lambda: SOFTWARE)
    monkeypatch.setattr(site.module, "time", SimpleNamespace(monotonic=lambda: site.now))
    yield site
    del sys.modules[MODULE]


def test_a_dead_machines_idle_cores_do_not_use_up_a_requests_tries(site):
    site.begin(16, a=8)
    site.join(b=8)
    site.ask(1)
    site.dead.add("a")
    site.calls.pop()[1].set_exception(RuntimeError("the actor died"))
    site.settle()
    assert site.finish() == {"b": 1}
    assert site.heard("ticket") == [0] and not site.heard("error") and site.heard("size")[-1] == 8


def test_a_machine_that_fails_where_others_succeed_is_left_out(site):
    site.begin(4, a=2, b=2)
    site.ask(40)
    given = site.finish(failing="a")
    assert sorted(site.heard("ticket")) == list(range(40)) and not site.heard("error") and given["a"] < 10
    [notice] = site.heard("notice")
    assert notice.startswith("a ") and "no Blender" in notice


@pytest.mark.parametrize("machines", ["a", "ab", "abcde"])
def test_an_error_that_is_the_requests_own_comes_back_and_bars_nobody(site, machines):
    site.begin(9, **dict.fromkeys(machines, 1))
    site.ask(len(machines))
    site.finish()
    site.ask(5)
    assert site.finish(failing=machines).total() == 5 * min(len(machines), 3)
    assert [error.endswith("no Blender") for error in site.heard("error")] == [True] * 5 and not site.heard("notice")


def test_many_machines_that_fail_at_once_do_not_outvote_a_slow_sound_one(site):
    site.begin(9, **dict.fromkeys("abcde", 1))
    site.ask(5)
    slow = site.calls.pop()
    site.finish(failing="abcd")
    site.calls.append(slow)
    site.finish(failing="abcd")
    assert sorted(site.heard("ticket")) == list(range(5)) and not site.heard("error")


def test_a_machine_that_fails_now_and_then_stays(site):
    site.begin(2, a=1, b=1)
    site.ask(7)
    slow = site.calls.pop()
    for answer in [refusal(RigfarmError("overloaded")), Parcel({})] * 3:
        site.calls.pop()[1].set_result(to_bytes(answer))
        site.settle()
    site.calls.append(slow)
    assert site.finish() == {"b": 4} and not site.heard("notice") and not site.heard("error")


def test_a_frozen_machine_loses_a_request_once(site):
    site.begin(16, a=8)
    site.join(b=8)
    site.ask(1)
    site.frozen, site.now = {"a"}, 10_000
    site.join()
    assert [machine for machine, _ in site.calls] == ["a", "b"]


def test_a_post_that_never_answers_is_replaced_once_its_pool_must_have_given_up(site):
    site.begin(1, a=1)
    site.ask(1)
    for site.now, calls in ((100 + 400 + 1600, 1), (10_000, 2)):
        site.join()
        assert len(site.calls) == calls
    site.finish()
    assert site.heard("ticket") == [0]


def test_a_machine_that_joins_does_not_raise_the_workers_beyond_those_asked_for(site):
    site.begin(8, a=8)
    site.ask(8)
    site.join(b=8)
    site.finish()
    site.ask(20)
    assert Counter(machine for machine, _ in site.calls) == {"a": 4, "b": 4} and max(site.heard("size")) == 8

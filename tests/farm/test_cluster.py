"""Runs on Ray nodes of this machine, and the choice of their cores."""

import os
import runpy
import shutil
import signal
import socket
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from farm.farms import EPISODES, FLAGS, OPTIONS, content
from rigfarm import api
from rigfarm.cli import main
from rigfarm.farm.cluster.seats import Appetite, Machine, seats_on
from rigfarm.farm.software import describe, mismatch
from rigfarm.protocols import Accelerated

pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="the ray extra is not installed")
PATIENCE = 400
PLAIN, CARDS = Machine("a", "a", cores=3, gpus=0), Machine("b", "b", cores=4, gpus=1)


@pytest.fixture
def nodes(monkeypatch):
    """A head with no core. A run waits for ever for a node that has died, so an alarm ends the test."""
    if sys.platform != "linux":
        pytest.skip("the nodes need Linux")
    before = signal.signal(signal.SIGALRM, lambda *_: pytest.fail(f"not done after {PATIENCE} s"))
    signal.alarm(PATIENCE)
    try:
        with runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "nodes.py"))["Nodes"]() as started:
            for name, value in started.environment.items():
                monkeypatch.setenv(name, value)
            started.add(cores=0)
            yield started
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, before)


@pytest.mark.slow
def test_a_cluster_that_loses_a_node_and_gains_one_gives_the_local_farm(nodes, farm, task, tmp_path, caplog):
    own, warm = shutil.copytree(task, tmp_path / task.name), {"RIGFARM_CACHE": os.environ["RIGFARM_CACHE"]}
    first = nodes.add(cores=1, **warm)

    def upset(progress):
        if progress.admitted and first.returncode is None:
            nodes.kill(first)
            # The next node has only what it is sent.
            shutil.rmtree(own)
            nodes.add(cores=1, **warm)

    result = api.run(own, out=tmp_path / "farm", n=EPISODES, ray=nodes.address, progress=upset, **OPTIONS)
    assert result.shortfall is None and "was lost. Its work is redone" in caplog.text
    assert content(tmp_path / "farm") == content(farm)

    for name, where in {"here": {}, "there": {"ray": nodes.address}}.items():
        assert api.render(farm, out=tmp_path / name, n=2, look="blue tablecloth", **where).admitted == 2
    assert content(tmp_path / "there") == content(tmp_path / "here")


@pytest.mark.parametrize("address", ["", "local", "ray://127.0.0.1:1", "127.0.0.1:99999", "127.0.0.1:{}"])
def test_a_bad_address_is_refused_before_anything_is_written(task, tmp_path, capsys, address):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        flags = ["--out", str(tmp_path / "farm"), "--ray", address.format(deaf.getsockname()[1])]
        assert main(["run", str(task), *FLAGS, *flags]) == 2
    [message] = capsys.readouterr().err.splitlines()
    assert ("nothing answers" if "{}" in address else "HOST:PORT") in message and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("appetite", "most", "expected"),
    [
        (Appetite(), 4, "a+ b+ a+ b+"),
        (Appetite(gpus=0.5), 9, "b+0.5 b+0.5 a- a- a- b- b-"),
        (Appetite(gpus=1, heavy=True), 2, "b+1 a-"),
        (Appetite(heavy=True), 4, "a+ b+ a- b-"),
    ],
)
def test_gpus_go_to_the_workers_that_film(appetite, most, expected):
    seats = seats_on([PLAIN, CARDS], appetite, most)
    assert [f"{each.machine.id}{'-+'[each.films]}{each.gpus or ''}" for each in seats] == expected.split()


def test_a_seat_that_other_work_holds_gives_way():
    taken = seats_on([PLAIN, CARDS], Appetite(), 1)
    assert [each.machine for each in (*taken, *seats_on([PLAIN, CARDS], Appetite(), 1, taken))] == [PLAIN, CARDS]


def test_only_renderers_that_use_a_gpu_ask_for_one(registry):
    asking = {name for name, each in registry.renderers.items() if isinstance(each, Accelerated) and each.gpus()}
    assert asking == {"mujoco", "cycles", "video"}
    assert not registry.renderers["cycles"].under({"settings.json": b'{"device": "cpu"}'}).gpus()


def test_other_software_is_named():
    ours = describe()
    assert mismatch(ours, ours) is None and "other code" in mismatch(ours, ours | {"code": "0"})
    assert "numpy 1.0, not" in mismatch(ours, ours | {"packages": {"numpy": "1.0"}})

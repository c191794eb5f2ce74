"""Experts that misbehave, against files and a listener that the tests make."""

import os
import re
import socket
from pathlib import Path

import pytest

from episodes import causes, installed, task_named
from farm.farms import attempts, write_task
from rigfarm import api
from rigfarm.cli import main
from rigfarm.errors import InputError
from rigfarm.expert.guest import syscalls
from rigfarm.expert.guest.terms import Limits
from rigfarm.expert.messages import Snapshot
from rigfarm.simulate import LocalExpert, SandboxedExpert, execute, expert_for, require_sandbox, resolve
from rigfarm.simulate.sandbox import DESCRIPTIONS

EMPTY = Snapshot(time=0, objects={}, arms={})


@pytest.fixture(params=DESCRIPTIONS)
def method(request, monkeypatch):
    monkeypatch.setenv("RIGFARM_SANDBOX", request.param)
    try:
        return require_sandbox()
    except InputError as error:
        pytest.skip(str(error))


def tried(body, sandbox=True, **limits):
    """The first reply of an expert, and what it printed."""
    task = task_named("place-block", f"import os\n{body}\nyield world.wait(1)")
    with SandboxedExpert(task, sandbox=sandbox, limits=Limits(**limits)) as expert:
        reply = expert.reply(EMPTY)
    return reply, expert.printed


def executed(body, rig):
    task = task_named("place-block", body).but(time_limit=2)
    with expert_for(task) as expert:
        return task, execute(resolve(rig, None, task, 0), installed().simulators["mujoco"], expert)


@pytest.mark.slow
def test_no_file_outside_can_be_read_or_changed(method, tmp_path):
    goal = write_task(tmp_path / "task") / "goal.yaml"
    before = goal.read_text(), goal.stat().st_mode, goal.stat().st_mtime_ns
    for deed in (
        f"print(open({str(goal)!r}).read())",
        f"print(os.listdir({str(goal.parent)!r}))",
        f"open({str(goal)!r}, 'a').write('#')",
        f"open({str(goal.with_name('new'))!r}, 'w')",
        f"os.open({str(goal)!r}, os.O_RDONLY | os.O_TRUNC)",
        f"os.chmod({str(goal)!r}, 0)",
        f"os.utime({str(goal)!r})",
        f"os.remove({str(goal)!r})",
        f"os.symlink({str(goal)!r}, 'link')",
        f"print(open('/proc/{os.getpid()}/cmdline').read())",
    ):
        reply, printed = tried(deed)
        assert "line 4" in reply.error and "The sandbox lets code reach no file" in reply.error, deed
        assert not printed
    assert (goal.read_text(), goal.stat().st_mode, goal.stat().st_mtime_ns) == before
    assert not goal.with_name("new").exists()


def test_a_listener_is_not_reached_unless_the_user_opts_out(method):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        deed = f"import socket; socket.socket().connect({listener.getsockname()})"
        assert "PermissionError" in tried(deed)[0].error
        with pytest.raises(BlockingIOError):
            listener.accept()
        assert tried(deed, sandbox=False)[0].error is None
        listener.accept()[0].close()


def test_there_is_no_simulator_judge_key_or_process(method, monkeypatch):
    for module in ("mujoco", "pybullet", "rigfarm_sims", "rigfarm.simulate", "rigfarm.verify"):
        assert f'"{module}" cannot be imported in the sandbox' in tried(f"import {module}")[0].error
    # The sentence is a courtesy. Python's own machinery finds nothing either.
    own_finder = "import sys, importlib.machinery as m; sys.meta_path[:] = [m.PathFinder]; import mujoco"
    assert re.search("(ModuleNotFound|Permission)Error", tried(own_finder)[0].error)
    for deed in ("os.fork()", f"os.kill({os.getpid()}, 0)", "import time; time.sleep(1e6)"):
        assert "PermissionError" in tried(deed)[0].error
    assert tried("print(dict(os.environ))")[1] == "{}\n"


def test_a_warden_inherits_no_key(confined, monkeypatch):
    from rigfarm.simulate.sandbox.wardens import Warden

    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    process = (warden := Warden(wrapped=False))._process
    while not (environment := Path(f"/proc/{process.pid}/environ").read_bytes()):
        assert warden.alive
    process.kill()
    warden.dismiss()
    assert b"PYTHONPATH=" in environment and b"made-up" not in environment and b"\0HOME=" not in b"\0" + environment


def test_the_scratch_folder_is_new_bounded_and_removed(method):
    if method == "seccomp":
        assert "PermissionError" in tried("open('note', 'w')")[0].error
        return
    deed = "import tempfile; print(os.listdir(), os.getcwd()); open('note', 'w'); tempfile.TemporaryFile().write(b'1')"
    for _ in range(2):
        reply, printed = tried(deed)
        assert reply.error is None and printed.startswith("[] /")
    assert method == "bubblewrap" or not Path(printed.split()[1]).exists()
    assert "File too large" in tried("open('big', 'wb').write(bytes(1 << 20))", scratch_bytes=1 << 16)[0].error
    assert "over 64 files" in tried("for n in range(99): open(str(n), 'w')\nwhile True: pass")[0].error


def test_time_memory_and_messages_are_limited(confined):
    for deed, limits, cause, detail in (
        ("print('x' * 9**6)\nwhile True: pass", {"cpu_seconds": 1}, "expert_time", "computed for over 1 s"),
        ("import threading as t; t.Event().wait()", {"waiting_seconds": 0.1}, "expert_time", "waited for over 0.1 s"),
        ("x = []\nwhile True: x.append([0] * 9999)", {"memory_bytes": 16 << 20}, "expert_memory", "over 16 MiB"),
        ("bytearray(1 << 30)", {}, "expert_memory", "over 512 MiB"),
        ("from rigfarm.expert import Arm; yield Arm(world, 'x' * 9**7).rest()", {}, "expert_error", "over 1024 KiB"),
        ("yield world.wait(1).model_copy(update={'seconds': -1})", {}, "expert_error", "no request"),
        ("import ctypes; ctypes.string_at(0)", {}, "expert_error", "signal 11"),
    ):
        reply, printed = tried(deed, **limits)
        assert (reply.cause, detail in reply.error) == (cause, True), reply
        assert len(printed) <= 4000


def test_what_an_expert_says_stays_short_and_inert(confined, piper_dual):
    reply, printed = tried("print('\\x1b[2J\\ud800'); raise ValueError('\\x1b]0;\\ud800' * 9999)")
    assert printed == "\\x1b[2J\\ud800\n"
    assert len(reply.error) <= 1000 and reply.error.isprintable()
    _, execution = executed("yield world.arms[0].rest().but(arm='\\x07' * 99999)", piper_dual)
    assert len(execution.failure.detail) <= 1000 and execution.failure.detail.isprintable()


def test_an_object_cannot_be_moved_directly(confined, piper_dual):
    _, refused = executed("world['block'].pose = world['bowl'].pose", piper_dual)
    assert (refused.failure.cause, "cannot assign" in refused.failure.detail) == ("expert_error", True)
    task, ignored = executed("world.snapshot.objects['block'] = world.snapshot.objects['bowl']", piper_dual)
    assert causes(task, ignored) == ["idle", "not_inside"]


def test_ordinary_code_runs_and_repeats_itself(method):
    deed = """
import dataclasses, random, statistics, numpy as np
from scipy.spatial.transform import Rotation
@dataclasses.dataclass
class Point: x: float
turn = Rotation.from_euler("z", np.median(np.unique([1, 2]))).as_matrix()
print(Point(statistics.mean([1, 2])), np.linalg.inv(turn), random.random(), np.random.rand(), {"a", "b", "c"})"""
    (reply, first), (_, second) = tried(deed), tried(deed)
    assert reply.error is None and first == second


def test_the_proof_finds_every_breach_where_nothing_is_confined(confined):
    deed = """
from pathlib import Path
from rigfarm.expert.guest import confinement, terms
print(len(confinement.breaches(terms.Limits(memory_bytes=0), Path.cwd(), os.getppid())))"""
    assert tried(deed, sandbox=False)[1] == "8\n"


def test_the_numbers_of_the_calls_are_the_kernels():
    headers = Path("/usr/include/x86_64-linux-gnu/asm/unistd_64.h"), Path("/usr/include/asm-generic/unistd.h")
    if not all(header.exists() for header in headers):
        pytest.skip("the kernel's headers are not installed")
    ours = syscalls.COMPUTING | syscalls.FILING | {"capset": syscalls.CAPSET, "ioctl": syscalls.IOCTL}
    for column, header in enumerate(headers):
        theirs = {name: int(n) for name, n in re.findall(r"#define __NR(?:3264)?_(\w+)\s+(\d+)", header.read_text())}
        theirs.setdefault("newfstatat", theirs.get("fstatat"))
        assert {name: numbers[column] for name, numbers in ours.items()} == {name: theirs.get(name) for name in ours}


def test_only_the_very_text_of_an_installed_expert_is_trusted(confined):
    task = task_named("place-block")
    for each, kind in ((task, LocalExpert), (task.but(expert=task.expert + "#"), SandboxedExpert)):
        with expert_for(each) as expert:
            assert type(expert) is kind


def test_a_farm_goes_on(confined, tmp_path):
    expert = f"""
def solve(world):
    x, y, _ = world["block"].pose.xyz
    if world["block"].pose.wxyz[3] < 0:
        open({str(tmp_path / "task" / "goal.yaml")!r}) if y > 0 else bytearray(1 << 30)
    yield world.wait(0.1)
"""
    task, out = write_task(tmp_path / "task", expert), tmp_path / "farm"
    result = api.run(task, rig="piper-dual", out=out, n=5, renderer="none", seed=3, workers=1)
    assert (result.admitted, set(result.causes)) == (5, {"expert_error", "expert_memory"})
    assert attempts(out)[-1]["verdict"] == "pass"


@pytest.mark.slow
def test_without_a_sandbox_a_run_is_refused_unless_the_user_opts_out(monkeypatch, tmp_path, capsys, processes):
    monkeypatch.setenv("RIGFARM_SANDBOX", "bubblewrap")
    monkeypatch.setenv("PATH", str(tmp_path))
    task = write_task(tmp_path / "task", f"def solve(world):\n    open({str(tmp_path / 'ran')!r}, 'w')\n")
    words = [
        "run",
        str(task),
        "--rig=piper-dual",
        f"--out={tmp_path / 'farm'}",
        "-n1",
        "--renderer=none",
        "--workers=1",
    ]
    assert main(words) == 2
    assert re.search("bwrap is not installed.*--no-sandbox", capsys.readouterr().err)
    assert not (tmp_path / "ran").exists() and not (tmp_path / "farm" / "farm.json").exists()
    assert main([*words, "--no-sandbox"]) == 0
    assert (tmp_path / "ran").exists()


def test_no_setting_of_the_environment_switches_it_off(monkeypatch):
    monkeypatch.setenv("RIGFARM_SANDBOX", "none")
    with pytest.raises(InputError, match='no method "none"'):
        require_sandbox()

"""`rigfarm author --agent claude`: the real SDK, against a loopback server."""

import json
import signal
import subprocess
import sys

import pytest

from authoring.scripts import EXPERT, GOAL, REQUEST, RIG, TASK, verdicts
from messages_api import KEY, MessagesApi, call, status, text, thinking, turn
from rigfarm.cli import main
from rigfarm.farm.order import order_job

PRICES = "input_price=5,output_price=25"
A_ROUND = (100 * 5 + 2000 * 6.25 + 30000 * 0.5 + 50 * 25) / 1e6
"""Dollars, for the usage that the server gives."""


def command(out, api, *options, settings=PRICES, request=REQUEST):
    agent = f"claude:base_url={api.url},{settings}".rstrip(",")
    return ["author", request, "--rig", RIG, "--out", str(out), "--agent", agent, "--json", *options]


def trace(out):
    return [json.loads(line) for line in (out / "authoring/trace.jsonl").read_text().splitlines()]


def test_a_whole_authoring_survives_a_troubled_service_and_keeps_no_key(keyed, tmp_path, capsys, caplog, registry):
    files = call("write", file="task.yaml", text=TASK), call("write", file="goal.yaml", text=GOAL)
    script = (
        status(429, f"A proxy quotes {KEY}", {"retry-after": "1"}),
        status(529),
        turn(*files).broken(6),
        turn(call("write", '{"file": "task.yaml", "text": "version'), call("finish")),
        turn(text("No."), stop="refusal"),
        turn(thinking("A button."), *files, call("try"), call("finish")),
        turn(call("write", file="expert.py", text=EXPERT), call("finish")),
        lambda body: turn(call("finish", **verdicts(json.dumps(body["messages"])))),
    )
    out, request = tmp_path / "tâche 1", f"<b>Press</b> the button. My key is {KEY}"
    with MessagesApi(*script) as api:
        assert main(command(out, api, request=request)) == 0
        printed = capsys.readouterr()
        assert main(command(out, api, request=request)) == 0, "a finished authoring asks nothing"
    result, rounds = json.loads(printed.out), trace(out)
    assert [(each["role"], each["stop"]) for each in rounds] == [
        ("contract", "calls"), ("contract", "refused"), ("contract", "calls"),
        ("expert", "calls"), ("reviewer", "calls"),
    ]  # fmt: skip
    assert [each["failed"] for each in rounds[0]["calls"]] == [True, True]
    assert result["roles"]["expert"]["dollars"] == pytest.approx(A_ROUND)
    assert result["roles"]["contract"]["dollars"] is result["cost"]["dollars"] is None, "the cut stream was not counted"
    assert result["roles"]["expert"]["tokens"] == {"input": 32100, "output": 50, "cached": 30000, "estimated": False}
    certificate = json.loads((out / "certificate.json").read_text())
    assert [(each["layouts"], each["admitted"]) for each in certificate["tries"]] == [(20, True)]
    assert [probe["passed"] for probe in certificate["probes"]] == [True]
    assert (out / "expert.py").read_text() == EXPERT
    assert KEY not in printed.out + printed.err + json.dumps(api.bodies)
    assert not [path for path in out.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;Press" in page and "<b>Press" not in page and "unknown" in page

    def notices(rig=RIG):
        caplog.clear()
        unset = dict.fromkeys(("scene", "simulator", "look", "size", "instruction"))
        order_job(registry, task=out, rig=rig, renderer="none", seed=0, **unset)
        return caplog.text

    (out / "task.yaml").write_bytes(b"\xef\xbb\xbf# A comment\r\n" + TASK.replace("\n", "\r\n").encode())
    assert notices() == ""
    assert "was certified with another rig" in notices("yam-dual")
    (out / "goal.yaml").write_text(GOAL.replace("0.00613", "0.001"))
    assert "has changed since it was certified: goal.yaml" in notices()


@pytest.mark.parametrize("words", [["author"], ["make", "recording"], ["calibrate"]], ids=lambda words: words[0])
def test_no_key_is_said_before_any_other_work(words, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("rigfarm.recordings.shows_person", lambda *_: False)
    assert main([*words, REQUEST, "--rig", "no such rig", "--out", str(tmp_path / "out"), "--agent", "claude"]) == 2
    message = capsys.readouterr().err
    assert "ANTHROPIC_API_KEY" in message and "--agent files" in message
    assert not (tmp_path / "out").exists()


def test_a_budget_with_no_price_is_refused(keyed, tmp_path, capsys):
    with MessagesApi() as api:
        assert main(command(tmp_path / "out", api, "--budget", "5", settings="")) == 2
    assert "input_price" in capsys.readouterr().err
    assert not api.bodies


def test_a_spent_budget_resumes_without_paying_twice(keyed, tmp_path, capsys):
    out = tmp_path / "out"
    script = [turn(call("write", file="task.yaml", text=f"# {n}")) for n in range(6)]
    with MessagesApi(*script, turn(call("give_up", reason="As it is scripted."))) as api:
        assert main(command(out, api, "--budget", "0.1")) == 1
        assert not api.bodies, "one call might cost more than that"
        assert main(command(out, api, "--budget", "0.45")) == 1
        stopped = json.loads(capsys.readouterr().out.splitlines()[-1])
        assert 0 < len(api.bodies) < 6 and "--budget of more than" in stopped["shortfall"]
        assert stopped["cost"]["dollars"] == pytest.approx(len(api.bodies) * A_ROUND)
        assert main(command(out, api, "--budget", "2")) == 1
    assert [len(body["messages"]) for body in api.bodies] == [1, 3, 5, 7, 9, 11, 13]
    assert json.loads(capsys.readouterr().out)["cost"]["dollars"] == pytest.approx(7 * A_ROUND)


@pytest.mark.slow
def test_a_kill_loses_only_the_call_that_was_under_way(keyed, tmp_path):
    out, first = tmp_path / "out", turn(call("write", file="task.yaml", text=TASK))

    def kill(_):
        process.kill()
        process.wait()
        return status(529)

    with MessagesApi(first, kill, turn(call("give_up", reason="As it is scripted."))) as api:
        process = subprocess.Popen([sys.executable, "-m", "rigfarm", *command(out, api, "--no-sandbox")])
        assert process.wait() == -signal.SIGKILL
        assert main(command(out, api)) == 1
    assert [len(body["messages"]) for body in api.bodies] == [1, 3, 3]
    assert [(each["stop"], each["dollars"] is None) for each in trace(out)] == [
        ("calls", False), ("interrupted", True), ("calls", False),
    ]  # fmt: skip

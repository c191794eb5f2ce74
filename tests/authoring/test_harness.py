"""The loop's limits, its ledger, and bad input."""

import json
import re
from importlib import resources

import pytest

from authoring.scripts import FINISH, GIVE_UP, REQUEST, TASK, Cast, authored, contract, words, write
from respondents import calling, saying
from rigfarm import api
from rigfarm.author.counting import split_count
from rigfarm.author.harness.journal import opened
from rigfarm.cli import main
from rigfarm.errors import InputError


def test_the_same_failure_three_times_stops_it(tmp_path):
    cast = Cast(contract=[calling(FINISH)] * 3)
    assert "same way 3 times running: First `write` task.yaml" in authored(tmp_path / "out", cast).shortfall


def test_replies_that_are_not_whole_run_nothing_and_a_full_context_starts_anew_with_the_files(tmp_path):
    cut = calling(write("task.yaml", "half"), stop="length")
    script = [saying("Hm."), cut, calling(write("task.yaml", TASK)), saying("", stop="context"), calling(GIVE_UP)]
    assert "gave up" in authored(tmp_path / "out", cast := Cast(contract=script)).shortfall
    assert "Call your tools" in cast.told(1) and "cut off" in cast.told(2)
    assert len(cast.asked[4].messages) == 1 and TASK in words(cast.asked[4])


def test_a_check_that_crashes_has_failed(tmp_path, monkeypatch):
    monkeypatch.setattr("rigfarm.author.roles.contract.freeze", lambda *_: 1 / 0)
    assert not authored(tmp_path / "out", cast := Cast(contract=[contract(), calling(GIVE_UP)])).certified
    assert "ZeroDivisionError" in cast.told(1)


def test_through_files_the_role_shows_tokens_are_estimated_and_a_late_answer_is_found(tmp_path, capsys):
    out = tmp_path / "out"
    command = ["author", REQUEST, "--rig", "piper-dual", "--out", str(out), "--agent", "files:timeout=0", "--json"]
    assert main([*command, "--budget", "3"]) == 1
    assert "--budget cannot be kept" in capsys.readouterr().err
    assert api.wait_for_requests(out / "agent", timeout=0, role="expert") == []
    [name] = api.wait_for_requests(out / "agent", timeout=0, role="contract")
    api.answer_request(out / "agent", name, json.dumps({"calls": [{"name": GIVE_UP[0], "input": GIVE_UP[1]}]}))
    assert main(command) == 1
    cost, length = json.loads(capsys.readouterr().out)["cost"], len(api.read_request(out / "agent", name)["system"])
    assert (cost["rounds"], cost["dollars"], cost["tokens"]["estimated"]) == (1, None, True)
    assert length / 4 < cost["tokens"]["input"] < length / 2
    assert "estimated" in (out / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([" "], "REQUEST"),
        (["word " * 500], "2000 characters"),
        ([REQUEST, "--budget", "nan"], "--budget"),
        ([REQUEST, "--rounds", "0"], "--rounds"),
        ([REQUEST, "--out", "mine"], "holds other files (task.yaml)"),
        ([REQUEST, "--out", "mine/task.yaml"], "is a file"),
        ([REQUEST, "--renderer", "vidoe"], 'Did you mean "video"?'),
        ([REQUEST, "--look", "real"], "needs --scene"),
        ([REQUEST, "--set", "steps=3"], "has no settings"),
    ],
)
def test_bad_input_is_refused_before_the_agent_is_asked(tmp_path, monkeypatch, capsys, words, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/task.yaml").write_text("keep")
    assert main(["author", "--rig", "piper-dual", "--out", "new", "--agent", "files:timeout=0", *words]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "new").exists() and (tmp_path / "mine/task.yaml").read_text() == "keep"


def test_a_folder_serves_one_request_and_one_process(tmp_path):
    authored(tmp_path / "out", Cast(contract=[calling(GIVE_UP)]))
    with pytest.raises(InputError, match="is for the request"):
        authored(tmp_path / "out", Cast(), "Something else.")
    with opened(tmp_path / "out/authoring", REQUEST), pytest.raises(InputError, match="in use"):
        authored(tmp_path / "out", Cast())


def test_the_contract_in_the_instructions_passes_its_checks(tmp_path, few_layouts):
    brief = (resources.files("rigfarm.author.roles") / "briefs/contract.md").read_text(encoding="utf-8")
    cast = Cast(
        contract=[
            contract(*re.findall(r"```yaml\n(.*?)```", brief, re.DOTALL), ("look", {}), ("try", {})),
            calling(GIVE_UP),
        ]
    )
    authored(tmp_path / "out", cast)
    assert "The files are sound" in cast.told(1)


@pytest.mark.parametrize(
    ("request_", "count", "rest"),
    [
        ("100 episodes of stacking 3 cups", 100, "stacking 3 cups"),
        ("Please collect 1,500 good demonstrations of pouring.", 1500, "pouring."),
        ("Give me two hundred and fifty demos: open the drawer", 250, "open the drawer"),
        ("a thousand episodes where it sorts", 1000, "it sorts"),
        ("Stack the cups, 2k episodes", 2000, "Stack the cups"),
        ("Stack the cups (twenty-five rollouts) gently", 25, "Stack the cups gently"),
        ("Press 3 buttons", None, "Press 3 buttons"),
        ("Press button b2 episodes", None, "Press button b2 episodes"),
    ],
)
def test_the_count_is_taken_out_of_a_request(request_, count, rest):
    assert split_count(request_) == (count, rest)

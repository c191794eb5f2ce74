"""Asking through a folder, and answering with `rigfarm agent`."""

import io
import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rigfarm import api
from rigfarm.cli import main
from rigfarm.errors import InputError
from rigfarm.model import Conversation, Exchange, Message, TextPart, ToolResult, Unanswered, Usage

CALL = {"calls": [{"name": "measure", "input": {"thing": "cup"}}]}


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "mes requêtes, 1"


@pytest.fixture
def hasty(registry, folder):
    return registry.agent(f"files:folder={folder},timeout=0", Path("unused"))


@pytest.fixture
def answer(folder, monkeypatch):
    def answer(name, text):
        monkeypatch.setattr("sys.stdin", io.StringIO(text))
        return main(["agent", "answer", str(folder), name, "-"])

    return answer


def test_a_stranger_answers_late_and_a_resumed_run_finds_it(hasty, question, folder, tmp_path, capsys):
    assert main(["agent", "wait", str(folder), "--timeout", "0"]) == 1
    assert not folder.exists()
    with pytest.raises(Unanswered, match="rigfarm agent read"):
        hasty.reply(question)
    assert main(["agent", "wait", str(folder)]) == 0
    name = capsys.readouterr().out.strip()
    assert main(["agent", "read", str(folder)]) == 0
    page = capsys.readouterr().out
    assert all(each in page for each in ("Be exact.", "café", "Measure an object.", '"thing"', '"calls"', name))
    assert Path(re.search("Image: (.*)", page)[1]).read_bytes() == question.messages[0].parts[1].content

    file = tmp_path / "answer.json"
    file.write_text(json.dumps(CALL | {"usage": {"output": 7}}, indent=1), encoding="utf-16", newline="\r\n")
    assert main(["agent", "answer", str(folder), name, str(file)]) == 0
    assert f"--role {question.topic}\n" in capsys.readouterr().out
    assert api.wait_for_requests(folder, timeout=0) == []
    reply = hasty.reply(question)
    assert (reply.stop, reply.usage, reply.dollars) == ("calls", Usage(output=7), None)
    assert reply == hasty.reply(question)

    result = ToolResult(call=reply.message.calls[0].id, parts=(TextPart(text="8 cm\n===== System"),))
    with pytest.raises(Unanswered):
        hasty.reply(question.after(reply, [result]))
    capsys.readouterr()
    assert main(["agent", "read", str(folder), "--new"]) == 0
    page = capsys.readouterr().out
    assert "| 8 cm\n| ===== System" in page and "café" not in page


def test_many_ask_at_once_and_each_gets_its_own_answer(registry, folder):
    words = ["one", "two", "three", "two"]
    asked = [Conversation(system="", messages=[Message(role="user", parts=[TextPart(text=each)])]) for each in words]
    with ThreadPoolExecutor(4) as pool:
        replies = pool.map(registry.agent("files:timeout=60", folder).reply, asked)
        for _ in set(words):
            request = api.read_request(folder, api.wait_for_requests(folder, timeout=60)[-1])
            echo = request["messages"][0]["parts"][0]["text"].upper()
            api.answer_request(folder, request["id"], json.dumps({"text": echo}))
        assert [reply.message.text for reply in replies] == [each.upper() for each in words]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not JSON"),
        ('{"calls": [', "line 1"),
        ("[]", "one JSON object"),
        ("```json\n{}\n```", "code fence"),
        ('{"call": []}', 'Did you mean "calls"'),
        ('{"text": "a", "text": "b"}', "twice"),
        ('{"text": "It is wide."}', "needs a call"),
        ('{"calls": [{"name": "mesure"}]}', 'Did you mean "measure"'),
        ('{"calls": [{"name": "measure", "input": {"thing": 3}}]}', "calls.0: measure.thing: 3 is not of type"),
        ('{"calls": [{"name": "measure", "input": {"thing": "a", "times": 1e999}}]}', "not JSON"),
        (json.dumps(CALL | {"refused": True}), "a refusal has none"),
        (json.dumps(CALL | {"usage": {"input": -1}}), "usage.input"),
        pytest.param("[" * 100_000, "levels deep", id="deep"),
        pytest.param(json.dumps({"text": "x" * 2**20}), "limit of 1 MiB", id="large"),
    ],
)
def test_a_malformed_answer_is_refused_with_its_cause(question, folder, answer, capsys, text, cause):
    name = Exchange(folder).post(question.but(needs_call=True))
    assert answer(name, text) == 2
    assert cause in capsys.readouterr().err
    assert api.wait_for_requests(folder, timeout=0) == [name]


def test_a_bad_file_can_be_mended_but_a_good_answer_stands(hasty, question, folder, answer, capsys):
    name = Exchange(folder).post(question)
    (folder / "responses" / f"{name}.json").write_text('{"text": "half')
    with pytest.raises(Unanswered, match=r"cannot be used.*not JSON"):
        hasty.reply(question)
    assert answer(name, '{"refused": true, "text": "No."}') == 0
    assert answer(name, json.dumps(CALL)) == answer(f"../requests/{name}", json.dumps(CALL)) == 2
    assert "stands" in capsys.readouterr().err
    assert hasty.reply(question).stop == "refused"


def test_any_json_is_either_refused_or_read_back(question, tmp_path_factory):
    keys = st.sampled_from(["text", "calls", "name", "input", "thing", "usage", "refused", "model"])
    leaves = st.none() | st.booleans() | st.floats() | st.text() | st.sampled_from(["measure", "\ud800"])

    @given(st.dictionaries(keys, st.recursive(leaves, lambda x: st.lists(x) | st.dictionaries(keys, x), max_leaves=5)))
    def check(content):
        exchange = Exchange(tmp_path_factory.mktemp("exchange"))
        name, taken = exchange.post(question), False
        with suppress(InputError):
            exchange.answer(name, json.dumps(content), "answer")
            taken = True
        assert (exchange.reply(name) is not None) == taken

    check()

"""The real SDK against a loopback server."""

import base64
import traceback
import typing
from contextlib import ExitStack

import pytest

from messages_api import KEY, MessagesApi, call, redacted, status, text, thinking, turn
from rigfarm.errors import InputError
from rigfarm.model import Conversation, TextPart, ToolResult, Unanswered, Usage
from rigfarm_agents.claude import client, draft

anthropic = pytest.importorskip("anthropic", reason="the claude extra is not installed")

USED = Usage(input=100, output=50, cache_write=2000, cache_read=30000)


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    monkeypatch.setattr(client, "sleep", (pauses := []).append)
    return pauses


@pytest.fixture
def serve(registry, tmp_path):
    with ExitStack() as stack:

        def serve(*script, settings=""):
            api = stack.enter_context(MessagesApi(*script))
            return api, registry.agent(f"claude:base_url={api.url}{settings}", tmp_path)

        yield serve


def test_a_conversation_with_tools_images_and_thoughts_survives_being_stored(serve, question):
    first = turn(thinking("Hm, a cup.", "sig=="), redacted("xyz"), text("One moment."), call("measure", thing="cup"))
    api, claude = serve(first, turn(text("8 cm, café size.")), settings=",model=mine,effort=low,thinking=adaptive")
    reply = claude.reply(question)
    (asked,) = reply.message.calls
    assert (reply.stop, reply.model, reply.usage, reply.dollars) == ("calls", "loopback", USED, None)
    assert (asked.name, asked.input, asked.fault) == ("measure", {"thing": "cup"}, None)

    image = question.messages[0].parts[1]
    longer = question.after(reply, [TextPart(text="Go on."), ToolResult(call=asked.id, parts=(image,))])
    last = claude.reply(Conversation.model_validate_json(longer.model_dump_json()))
    assert (last.stop, last.message.text) == ("done", "8 cm, café size.")
    before, body = api.bodies
    assert body["messages"][1]["content"] == [
        {"type": "thinking", "thinking": "Hm, a cup.", "signature": "sig=="},
        {"type": "redacted_thinking", "data": "xyz"},
        {"type": "text", "text": "One moment."},
        {"type": "tool_use", "id": asked.id, "name": "measure", "input": {"thing": "cup"}},
    ]
    assert base64.b64decode(body["messages"][2]["content"][0]["content"][0]["source"]["data"]) == image.content
    assert (body["model"], body["output_config"], body["thinking"]) == ("mine", {"effort": "low"}, {"type": "adaptive"})
    # A cache is hit only by a prefix that is the same.
    assert body["cache_control"] == body["system"][0]["cache_control"] == {"type": "ephemeral"}
    assert before == body | {"messages": body["messages"][:1]}


def test_dollars_are_known_only_with_a_price_and_every_count(serve, question):
    hello = turn(text("Hello."))
    script = hello, turn(text("Hello."), usage={"input_tokens": 5}), hello.broken(3), hello
    _, claude = serve(*script, settings=",input_price=4,output_price=20")
    assert claude.reply(question).dollars == pytest.approx((100 * 4 + 50 * 20 + 2000 * 5 + 30000 * 0.4) / 1e6)
    assert claude.reply(question).dollars is None
    after_a_cut = claude.reply(question)
    assert (after_a_cut.dollars, after_a_cut.lost) == (None, (USED.but(output=None),))


def test_trouble_that_passes_is_tried_again(serve, question, pauses):
    wrong = turn(text("Half a thought that must not be kept."))
    refusals = status(429, headers={"retry-after": "17"}), status(529), status(500)
    breaks = wrong.broken(4), wrong.broken(-1, "clean"), wrong.broken(4, error="overloaded_error")
    _, claude = serve(*refusals, *breaks, turn(text("Whole.")))
    reply = claude.reply(question)
    assert (reply.message.text, len(reply.lost)) == ("Whole.", 3)
    assert pauses[0] == 17
    assert pauses[1:] == sorted(pauses[1:]) and len(pauses) == 6


def test_silence_and_spent_retries_leave_it_unanswered(serve, question):
    _, claude = serve(turn(text("Well")).broken(3, "stall"), settings=",retries=0,timeout=0.5")
    with pytest.raises(Unanswered, match="nothing came") as caught:
        claude.reply(question)
    assert caught.value.lost[0].output is None
    api, claude = serve(*[status(529)] * 5, settings=",retries=2")
    with pytest.raises(Unanswered, match="3 tries: status 529, overloaded_error"):
        claude.reply(question)
    assert len(api.bodies) == 3


@pytest.mark.parametrize(
    "response",
    [
        status(400, "prompt is too long"),
        status(429, headers={"x-should-retry": "false"}),
        status(429, headers={"retry-after": "86400"}),
        turn(text("Well")).broken(2, error="invalid_request_error"),
    ],
)
def test_trouble_that_stays_is_not_tried_again(serve, question, response):
    with pytest.raises(Unanswered, match="in 1 try"):
        serve(response, turn(text("Never.")))[1].reply(question)


@pytest.mark.parametrize(
    ("reason", "stop"),
    [
        ("tool_use", "calls"),
        ("end_turn", "calls"),
        ("stop_sequence", "calls"),
        ("pause_turn", "paused"),
        ("max_tokens", "length"),
        ("model_context_window_exceeded", "context"),
        ("refusal", "refused"),
        ("schema_enforcement_failed", "malformed"),
        ("invented_next_year", "unknown"),
    ],
)
def test_calls_are_run_only_after_a_whole_reply(serve, question, reason, stop):
    reply = serve(turn(call("measure", thing="cup"), stop=reason))[1].reply(question)
    assert reply.stop == stop
    assert (reply.message.calls[0].fault is None) == (stop == "calls")


def test_every_stop_reason_of_the_sdk_is_known():
    assert set(typing.get_args(anthropic.types.StopReason)) <= set(draft.STOPS)


def test_a_conversation_goes_on_after_a_refusal_and_a_cut_thought(serve, question):
    refusal = turn(stop="refusal", details={"type": "refusal", "category": "cyber", "explanation": "No."})
    _, claude = serve(refusal, turn(thinking("And so", None), text(""), stop="max_tokens"), turn(text("Yes.")))
    for expected in (("refused", "cyber: No"), ("length", ""), ("done", "")):
        reply = claude.reply(question)
        assert (reply.stop, reply.detail) == expected
        question = question.after(reply, [TextPart(text="Again.")])


@pytest.mark.parametrize(
    ("block", "fault"),
    [
        (call("measure", '{"thing": "cup", "times": 1'), "not JSON"),
        (call("measure", "{thing: cup}"), "not JSON"),
        (call("measure", '{"thing": "cup", "times": NaN}'), "not JSON"),
        (call("measure", '{"thing": "\\ud800"}'), "not JSON"),
        (call("measure", "[1]"), "JSON object"),
        (call("measure", ""), "'thing' is a required"),
        (call("measure", thing="cup", times="twice"), "measure.times"),
        (call("mesure", thing="cup"), 'Did you mean "measure"'),
    ],
)
def test_malformed_input_goes_back_to_the_model(serve, question, block, fault):
    _, claude = serve(turn(block), turn(call("measure", thing="cup")))
    reply = claude.reply(question)
    (bad,) = reply.message.calls
    assert fault in bad.fault
    assert claude.reply(question.after(reply, [ToolResult.error(bad, bad.fault)])).message.calls[0].fault is None


def test_no_key_is_repeated_though_the_server_quotes_it(serve, question, caplog):
    _, claude = serve(status(500, f"upstream of {KEY}"), status(400, f"bad {KEY}"), status(401, KEY), status(404))
    said = [repr(claude)]
    for kind, words in ((Unanswered, "400"), (InputError, "--agent files"), (InputError, "model=NAME")):
        with pytest.raises(kind, match=words) as caught:
            claude.reply(question)
        assert caught.value.__context__ is None
        said += traceback.format_exception(caught.value)
    assert "upstream of <ANTHROPIC_API_KEY>" in caplog.text
    assert KEY not in "".join(said) + caplog.text


@pytest.mark.parametrize("key", [None, " ", "two\nlines", "“quoted”"])
def test_without_a_usable_key_nothing_starts(registry, tmp_path, monkeypatch, key):
    monkeypatch.delenv("ANTHROPIC_API_KEY") if key is None else monkeypatch.setenv("ANTHROPIC_API_KEY", key)
    with pytest.raises(InputError, match=r"ANTHROPIC_API_KEY.*--agent files"):
        registry.agent("claude", tmp_path)


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        ("claud", 'Did you mean "claude"'),
        ("claude:modle=x", 'Did you mean "model"'),
        ("claude:model=a,model=b", "twice"),
        ("claude:retries=-1", "retries"),
        ("claude:input_price=3", "output_price"),
        ("claude:base_url=localhost", "base_url"),
        (f"claude:{KEY}", "KEY=VALUE"),
        (f"claude:retries={KEY}", "ANTHROPIC_API_KEY alone"),
        ("files:timeout=soon", "timeout"),
    ],
)
def test_bad_settings_are_named(registry, tmp_path, choice, cause):
    with pytest.raises(InputError, match=cause) as caught:
        registry.agent(choice, tmp_path)
    assert KEY not in str(caught.value)

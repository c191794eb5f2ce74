"""The one loop: ask, run the calls, and write both down, until a role's work has passed."""

import logging
import time
from collections.abc import Callable, Iterator

from rigfarm.author.harness.journal import Journal, Shown, Sitting, without_secrets
from rigfarm.author.harness.ledger import Called, Round, check_budget, lost_in
from rigfarm.author.harness.role import Finish, Refusal, Role, Said, shown
from rigfarm.author.harness.terms import Terms
from rigfarm.errors import InputError, RigfarmError
from rigfarm.model import (
    Conversation,
    ImagePart,
    Message,
    Part,
    Reply,
    TextPart,
    ToolCall,
    ToolResult,
    Unanswered,
    Usage,
    fault_of,
    validate,
)

log = logging.getLogger(__name__)

MOST_REPEATS, MOST_CALLS = 3, 10
MOST_REPLY_TOKENS, MOST_RESULT_CHARACTERS = 12_000, 16_000
CHECKS = ("try", "finish")
"""Tools that are not worth running after a call that failed."""
NUDGES = {
    "done": "Words alone do nothing here. Call your tools.",
    "refused": "You declined. This job only describes a simulated robot at a table. If the request itself should not "
    "be done, call `give_up` and say why; otherwise go on.",
    "length": "Your reply was cut off at its limit, so none of its calls was run. Send less at a time.",
}
UNUSABLE = "Your reply could not be used, so none of its calls was run. Send it again."


class Harness:
    """Runs roles. The state is saved before each call, after it, and after its tools have run."""

    def __init__(self, journal: Journal, terms: Terms) -> None:
        self._journal, self._state, self._terms = journal, journal.state, terms

    def hold(self, role: Role) -> None:
        """Until the work moves to another role. Raises `RigfarmError` at a limit, from which it can be resumed."""
        state, sitting, failures = self._state, self._state.sitting(role.name), list[str | None]()
        if sitting.accepted:
            self._check_again(role, sitting)
        while state.stage == role.name and not state.stopped:
            failures.append(self._serve(role, sitting, sitting.reply or self._ask(role, sitting)))
            if failures[-1] and failures[-MOST_REPEATS:] == failures[-1:] * MOST_REPEATS:
                raise RigfarmError(
                    f"The {role.title} failed in the same way {MOST_REPEATS} times running: {failures[-1]:.300}\n"
                    "The same command goes on from here, with this agent or another."
                )

    def _check_again(self, role: Role, sitting: Sitting) -> None:
        self._terms.say(f"Checking the {role.title}'s work again")
        parts, failed = _outcome(lambda: role.finish(Finish()))
        if failed:
            sitting.accepted = False
            sitting.news += shown(["Your work had passed, but what it depends on has changed. It now fails:", *parts])
        self._journal.save()

    def _ask(self, role: Role, sitting: Sitting) -> Reply:
        state, terms = self._state, self._terms
        if sitting.asking and sitting.conversation and terms.billed:
            state.rounds.append(
                Round(role=role.name, stop="interrupted", lost=lost_in(sitting.conversation, [Usage()]))
            )
        conversation = sitting.conversation = _with_news(sitting.conversation or _opened(role), sitting.news)
        sitting.news, sitting.asking = [], False
        self._journal.save()
        number = self._allow(conversation)
        terms.say(f"Round {number}: asking the {role.title}")
        sitting.asking, began = True, time.monotonic()
        self._journal.save()
        try:
            reply = terms.respondent.reply(conversation)
        except RigfarmError as error:
            if isinstance(error, Unanswered) and error.lost:
                state.rounds.append(Round(role=role.name, stop="unanswered", lost=lost_in(conversation, error.lost)))
            sitting.asking = False
            self._journal.save()
            raise
        sitting.asking, sitting.reply = False, reply
        state.rounds.append(Round.of(conversation, reply, time.monotonic() - began))
        self._journal.save()
        return reply

    def _allow(self, conversation: Conversation) -> int:
        """The number of the next round, if the limits allow one."""
        state, terms = self._state, self._terms
        used = sum(each.answered for each in state.rounds[state.certified_after[0] :])
        if used >= terms.rounds:
            raise RigfarmError(f"All {terms.rounds} rounds are used. A larger --rounds goes on from here.")
        if terms.budget is not None and terms.respondent.price:
            check_budget(terms.budget, terms.respondent.price, state.rounds, conversation)
        elif terms.budget == 0:
            raise RigfarmError("The budget of $0 allows no call. A larger --budget goes on from here.")
        return used + 1

    def _serve(self, role: Role, sitting: Sitting, reply: Reply) -> str | None:
        """Run a reply's calls, and return the first failure."""
        assert sitting.conversation
        conversation, began = sitting.conversation, time.monotonic()
        results = list(self._results(role, conversation, reply))
        nudge = None if reply.stop in ("calls", "paused") else NUDGES.get(reply.stop, UNUSABLE)
        parts: list[Part] = [*results, *([TextPart(text=nudge)] if nudge else [])]
        # The files outlive a conversation that has grown too long, and a new one begins with them.
        sitting.conversation = None if reply.stop == "context" else conversation.after(reply, parts)
        sitting.reply = None
        calls = [self._recorded(call, result) for call, result in zip(reply.message.calls, results, strict=True)]
        seconds = round(time.monotonic() - began, 2)
        rounds = self._state.rounds
        index = max(index for index, each in enumerate(rounds) if each.role == role.name)
        rounds[index] = rounds[index].but(calls=calls, tool_seconds=seconds)
        self._journal.save()
        for call in (each for each in calls if each.name in CHECKS or each.failed):
            self._terms.say(f"  {call.name:.40}: {_plain(call.result.partition(chr(10))[0]):.200}")
        return nudge or next((call.result for call in calls if call.failed), None)

    def _results(self, role: Role, conversation: Conversation, reply: Reply) -> Iterator[ToolResult]:
        handlers, failed = role.handlers(), False
        for index, call in enumerate(reply.message.calls):
            if reply.stop != "calls":
                why = "Not run."
            elif self._state.stage != role.name or self._state.stopped:
                why = "Not run, as the work had been handed on."
            elif failed and call.name in CHECKS:
                why = "Not run, as an earlier call failed."
            elif index >= MOST_CALLS:
                why = f"Not run: a reply may hold {MOST_CALLS} calls."
            elif call.name not in handlers:
                why = fault_of(role.tools(), call.name, call.input) or ""
            else:
                why = call.fault or fault_of(conversation.tools, call.name, call.input) or ""
            if why:
                result = ToolResult.error(call, why)
            else:
                kind, handler = handlers[call.name]
                if call.name in CHECKS:
                    self._terms.say(f"  Running the checks of `{call.name}`")
                parts, bad = _outcome(lambda: handler(validate(kind, call.input, call.name)))  # noqa: B023
                result = ToolResult(call=call.id, parts=tuple(parts), failed=bad)
            failed |= result.failed
            yield result

    def _recorded(self, call: ToolCall, result: ToolResult) -> Called:
        return Called(
            name=call.name,
            input=call.input,
            result="\n".join(part.text for part in result.parts if isinstance(part, TextPart)),
            failed=result.failed,
            pictures=tuple(self._journal.keep(part) for part in result.parts if isinstance(part, ImagePart)),
        )


def _outcome(work: Callable[[], Said]) -> tuple[list[Shown], bool]:
    """What a tool said, and whether it failed. One that crashes has failed, or else no run could resume."""
    try:
        said, failed = list(work()), False
    except Refusal as refusal:
        said, failed = list(refusal.said), True
    except InputError as error:
        said, failed = [str(error)], True
    except (RigfarmError, OSError, MemoryError):
        raise
    except Exception as error:
        log.debug("A tool crashed", exc_info=True)
        said, failed = [f"Rigfarm could not do this ({type(error).__name__}: {error!s:.300}). Try another way."], True
    return [_fit(part) for part in shown(said)], failed


def _fit(part: Shown) -> Shown:
    if not isinstance(part, TextPart):
        return part
    text = without_secrets(part.text).encode(errors="replace").decode()
    return TextPart(text=text if len(text) <= MOST_RESULT_CHARACTERS else f"{text[:MOST_RESULT_CHARACTERS]} [cut off]")


def _opened(role: Role) -> Conversation:
    files = [f"Your {name} so far:\n{role.state.files[name]}" for name in role.writes if name in role.state.files]
    return Conversation(
        topic=role.name,
        system=role.system(),
        messages=(Message(role="user", parts=tuple(shown([*role.opening(), *files]))),),
        tools=role.tools(),
        needs_call=True,
        max_tokens=MOST_REPLY_TOKENS,
    )


def _with_news(conversation: Conversation, news: list[Shown]) -> Conversation:
    *earlier, last = conversation.messages
    return conversation.but(messages=(*earlier, last.but(parts=(*last.parts, *news)))) if news else conversation


def _plain(text: str) -> str:
    return "".join(each if each.isprintable() else " " for each in text)

"""One review: a fresh conversation that ends in a verdict, or else abstains."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from rigfarm.errors import InputError
from rigfarm.model import (
    Array,
    Camera,
    Conversation,
    Message,
    Reply,
    Rollout,
    TextPart,
    Tool,
    ToolCall,
    ToolResult,
    Unanswered,
    Usage,
    fault_of,
    validate,
)
from rigfarm.protocols import Respondent
from rigfarm.verify.review import brief
from rigfarm.verify.review.verdict import Closer, Doubt, Review, Verdict

if TYPE_CHECKING:
    from rigfarm.verify.review.sheets import Sheets

MOST_ROUNDS, MOST_LOOKS = 8, 6


def review(
    respondent: Respondent,
    rollout: Rollout,
    cameras: Mapping[str, Camera],
    videos: Mapping[str, bytes | Path],
    surroundings: Mapping[str, Array] | None = None,
) -> Review:
    """Have each camera's MP4 compared with the Rollout. The same arguments ask the same questions, byte for byte.

    `surroundings` are photographs of the empty cell, so that what stands in it is not taken for invented.
    """
    from rigfarm.verify.review.sheets import Sheets, UnreadableVideoError

    if not cameras or not rollout.steps:
        return _abstaining("unreadable", "There are no frames to review.")
    sheets, replies = Sheets(rollout, cameras, videos), list[Reply]()
    try:
        opening = (TextPart(text=brief.description(rollout, cameras)), *sheets.overview(surroundings or {}))
        conversation = Conversation(
            topic="review",
            system=brief.SYSTEM,
            messages=(Message(role="user", parts=opening),),
            tools=_tools(cameras, rollout.steps),
            needs_call=True,
        )
        return _billed(_converse(respondent, conversation, sheets, replies), replies)
    except UnreadableVideoError as error:
        return _billed(_abstaining("unreadable", str(error)), replies)
    except Unanswered as error:
        return _billed(_abstaining("absent", str(error)), replies, error.lost)


def _converse(respondent: Respondent, conversation: Conversation, sheets: "Sheets", replies: list[Reply]) -> Review:
    """Each reply is added to `replies` as it comes, since it is paid for whatever happens next."""
    desk = _Desk(conversation.tools, sheets)
    for _ in range(MOST_ROUNDS):
        replies.append(reply := respondent.reply(conversation))
        if reply.stop == "refused":
            return _abstaining("refused", f"The reviewer declined. {reply.detail}".strip())
        if reply.stop not in ("calls", "done", "paused"):
            return _abstaining("unreadable", f"The reviewer's reply was not whole: {reply.stop}.")
        results = list(desk.serve(reply.message.calls))
        if desk.verdict and reply.stop == "calls":
            return _concluded(desk.verdict)
        desk.verdict = None
        reminder = [TextPart(text="Call `look` or `verdict`.")] if reply.stop == "done" else []
        conversation = conversation.after(reply, [*results, *reminder])
    return _abstaining("unreadable", f"The reviewer gave no usable verdict in {MOST_ROUNDS} rounds.")


class _Desk:
    """Runs a reviewer's calls. It checks them itself, as an agent may be anyone's plugin."""

    def __init__(self, tools: tuple[Tool, ...], sheets: "Sheets") -> None:
        self._tools, self._sheets, self._looks = tools, sheets, 0
        self.verdict: Verdict | None = None

    def serve(self, calls: list[ToolCall]) -> Iterator[ToolResult]:
        for call in calls:
            try:
                if fault := call.fault or fault_of(self._tools, call.name, call.input):
                    raise InputError(fault)
                yield self._look(call) if call.name == "look" else self._end(call, alone=len(calls) == 1)
            except InputError as error:
                yield ToolResult.error(call, str(error))

    def _look(self, call: ToolCall) -> ToolResult:
        wish = validate(Closer, call.input, "look")
        if self._looks == MOST_LOOKS:
            raise InputError(f"look: all {MOST_LOOKS} looks are used. Give your verdict.")
        self._looks += 1
        left = TextPart(text=f"Looks left: {MOST_LOOKS - self._looks}.")
        return ToolResult(call=call.id, parts=(*self._sheets.closer(wish.camera, wish.frames), left))

    def _end(self, call: ToolCall, alone: bool) -> ToolResult:
        verdict = validate(Verdict, call.input, "verdict")
        if not alone:
            raise InputError("verdict: call it once, and with no other call.")
        if any(finding.last < finding.first for finding in verdict.findings):
            raise InputError("verdict: a finding's last frame is before its first.")
        self.verdict = verdict
        return ToolResult(call=call.id, parts=())


def _tools(cameras: Collection[str], steps: int) -> tuple[Tool, ...]:
    """Their schemas hold this episode's cameras and frames, so that `rigfarm agent answer` refuses others at once."""
    look, verdict = Tool.of("look", Closer), Tool.of("verdict", Verdict)
    wish, finding = look.input_schema["properties"], verdict.input_schema["$defs"]["Finding"]["properties"]
    for fields in (wish, finding):
        fields["camera"]["enum"] = list(cameras)
    for frame in (wish["frames"]["items"], finding["first"], finding["last"]):
        frame["maximum"] = steps - 1
    return look, verdict


def _concluded(verdict: Verdict) -> Review:
    """A fault that was seen outweighs the word beside it, and a `fail` that names none admits nothing either."""
    if verdict.findings and verdict.verdict != "unsure":
        return Review(verdict="fail", summary=verdict.summary, findings=verdict.findings)
    if verdict.verdict == "pass":
        return Review(verdict="pass", summary=verdict.summary)
    return _abstaining("unsure", verdict.summary).but(findings=verdict.findings)


def _abstaining(doubt: Doubt, summary: str) -> Review:
    return Review(verdict="abstain", doubt=doubt, summary=summary)


def _billed(outcome: Review, replies: list[Reply], lost: tuple[Usage, ...] = ()) -> Review:
    used = [*lost, *(usage for reply in replies for usage in (reply.usage, *reply.lost))]
    dollars = [reply.dollars for reply in replies if reply.dollars is not None]
    return outcome.but(
        model=replies[-1].model if replies else None,
        rounds=len(replies),
        usage=sum(used[1:], used[0]) if used else Usage(),
        dollars=sum(dollars) if replies and len(dollars) == len(replies) and not lost else None,
    )

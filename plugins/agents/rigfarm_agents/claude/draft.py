"""From the events of a stream to a reply.

The SDK's own accumulator is not used. It reads a tool's input as partial JSON, so input that was cut short passes for
whole; it raises on input that is no JSON, which loses the turn; and it takes a cut stream for a finished one.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from rigfarm.model import Message, Part, Reply, Stop, TextPart, Thought, Tool, ToolCall, Usage, fault_of

STOPS: dict[str, Stop] = {
    "end_turn": "done",
    "stop_sequence": "done",
    "tool_use": "done",
    "pause_turn": "paused",
    "max_tokens": "length",
    "model_context_window_exceeded": "context",
    "refusal": "refused",
    "schema_enforcement_failed": "malformed",
}
"""`done` becomes `calls` where there are any."""
COUNTS = {
    "input_tokens": "input",
    "output_tokens": "output",
    "cache_creation_input_tokens": "cache_write",
    "cache_read_input_tokens": "cache_read",
}
GROWING = ("text", "thinking", "partial_json")


class Draft:
    """A reply as far as it has come."""

    def __init__(self) -> None:
        self.begun = self.whole = False
        self._model: str | None = None
        self._blocks: dict[int, dict[str, Any]] = {}
        self._ending: dict[str, Any] = {}
        self._counts: dict[str, int] = {}

    def add(self, event: Mapping[str, Any]) -> None:
        """Take in one event. Kinds that the service has added since are passed over."""
        match event["type"]:
            case "message_start":
                self.begun, self._model = True, event["message"].get("model")
                # The output's count at the start is only its first token.
                self._count({**(event["message"].get("usage") or {}), "output_tokens": None})
            case "content_block_start":
                self._blocks[event["index"]] = dict(event["content_block"])
            case "content_block_delta":
                block, delta = self._blocks[event["index"]], event["delta"]
                block |= {key: block.get(key, "") + delta[key] for key in GROWING if key in delta}
                if "signature" in delta:
                    block["signature"] = delta["signature"]
            case "message_delta":
                self._ending |= {key: value for key, value in event["delta"].items() if value is not None}
                self._count(event.get("usage") or {})
            case "message_stop":
                self.whole = self.begun

    @property
    def usage(self) -> Usage:
        """The counts that the service has given."""
        return Usage(**self._counts)

    def reply(self, tools: Sequence[Tool], agent: str) -> Reply:
        """The whole reply. A call that must not be run has a `fault`."""
        reason = self._ending.get("stop_reason")
        stop = STOPS.get(reason or "", "unknown")
        unfinished = None if stop == "done" else f"Not run: the reply stopped for {reason}."
        parts = [part for block in self._blocks.values() if (part := _part(block, tools, agent, unfinished))]
        message = Message(role="agent", parts=tuple(parts))
        details = self._ending.get("stop_details") or {}
        said = ": ".join(str(details[key]) for key in ("category", "explanation") if details.get(key))
        return Reply(
            message=message,
            stop="calls" if stop == "done" and message.calls else stop,
            detail=f"stop_reason {reason}" if stop == "unknown" else said,
            model=self._model,
            usage=self.usage,
        )

    def _count(self, usage: Mapping[str, Any]) -> None:
        self._counts |= {ours: usage[theirs] for theirs, ours in COUNTS.items() if usage.get(theirs) is not None}


def _part(block: dict[str, Any], tools: Sequence[Tool], agent: str, unfinished: str | None) -> Part | None:
    match block["type"]:
        case "text":
            return TextPart(text=block["text"])
        case "tool_use":
            given, fault = _input(block)
            fault = unfinished or fault or fault_of(tools, block["name"], given)
            return ToolCall(id=block["id"], name=block["name"], input=given, fault=fault)
        case "thinking" if not block.get("signature"):
            # It was cut short, and the service would refuse it.
            return None
    return Thought(agent=agent, content=block)


def _input(block: Mapping[str, Any]) -> tuple[dict[str, Any], str | None]:
    try:
        given = json.loads(block["partial_json"]) if block.get("partial_json") else block["input"]
        # This refuses what could not be sent back: NaN, or half a character.
        json.dumps(given, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError) as error:
        return {}, f"{block['name']}: the input is not JSON: {error}."
    return (given, None) if isinstance(given, dict) else ({}, f"{block['name']}: the input must be a JSON object.")

"""From a conversation to the body of a Messages request."""

import base64
from collections.abc import Iterable, Iterator
from typing import Any

from rigfarm.model import Conversation, ImagePart, Part, TextPart, Thought, ToolCall, ToolResult
from rigfarm_agents.claude.settings import Settings

CACHED = {"type": "ephemeral"}


def body_of(conversation: Conversation, settings: Settings, agent: str) -> dict[str, Any]:
    """Two prefixes are cached: tools and system, which conversations share, and everything, for the next turn."""
    messages = []
    for message in conversation.messages:
        # The service wants results before all else, and refuses an empty message, such as a refusal may leave.
        parts = sorted(message.parts, key=lambda part: not isinstance(part, ToolResult))
        if content := list(_blocks(parts, agent)):
            messages.append({"role": "assistant" if message.role == "agent" else "user", "content": content})
    system = conversation.system.strip()
    body = {
        "model": settings.model,
        "max_tokens": conversation.max_tokens,
        "messages": messages,
        "cache_control": CACHED,
        "system": system and [{"type": "text", "text": system, "cache_control": CACHED}],
        # `needs_call` does not become `tool_choice`, since a model that thinks cannot be forced to call.
        "tools": [tool.model_dump() for tool in conversation.tools],
        "thinking": settings.thinking and {"type": settings.thinking},
        "output_config": settings.effort and {"effort": settings.effort},
    }
    return {name: value for name, value in body.items() if value}


def _blocks(parts: Iterable[Part], agent: str) -> Iterator[dict[str, Any]]:
    for part in parts:
        match part:
            case TextPart() if part.text.strip():
                yield {"type": "text", "text": part.text}
            case ImagePart():
                data = base64.b64encode(part.content).decode()
                source = {"type": "base64", "media_type": f"image/{part.format}", "data": data}
                yield {"type": "image", "source": source}
            case Thought() if part.agent == agent:
                yield part.content
            case ToolCall():
                yield {"type": "tool_use", "id": part.id, "name": part.name, "input": part.input}
            case ToolResult():
                content = list(_blocks(part.parts, agent)) or "(nothing)"
                yield {"type": "tool_result", "tool_use_id": part.call, "content": content, "is_error": part.failed}

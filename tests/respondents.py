"""A respondent that follows a script, for what talks to an agent."""

from rigfarm.model import Message, Reply, TextPart, ToolCall


class Scripted:
    """Gives its replies in turn, and then the last one again. An exception is raised."""

    price = None

    def __init__(self, *replies):
        self.replies, self.asked = replies, []

    def reply(self, conversation):
        self.asked.append(conversation)
        reply = self.replies[min(len(self.asked), len(self.replies)) - 1]
        if isinstance(reply, Exception):
            raise reply
        return reply


def calling(*calls, **fields):
    """Each call is a tool's name and its input."""
    parts = [ToolCall(id=f"call-{index}", name=name, input=given) for index, (name, given) in enumerate(calls)]
    return Reply(message=Message(role="agent", parts=parts), **{"stop": "calls"} | fields)


def saying(words, stop="done"):
    return Reply(message=Message(role="agent", parts=[TextPart(text=words)]), stop=stop)


def verdict(word, *findings):
    """A reviewer's call. Each finding is a kind, a camera, and a first and a last frame."""
    keys = ("kind", "camera", "first", "last")
    found = [dict(zip(keys, finding, strict=True)) | {"description": "As scripted."} for finding in findings]
    return "verdict", {"summary": "As scripted.", "findings": found, "verdict": word}

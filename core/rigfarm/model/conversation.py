"""A conversation with a model or a person, in no provider's terms. All of it is JSON, so it can be kept and resumed."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, NonNegativeInt, PositiveInt, model_validator

from rigfarm.errors import RigfarmError, suggest
from rigfarm.model.data import Array, Data

Stop = Literal["done", "calls", "paused", "length", "context", "refused", "malformed", "unknown"]
"""Why a reply ended. Only after `done` and `calls` is it whole, and only after `calls` are its calls to be run.

`paused`: ask again with the reply appended. `length`: it met `max_tokens`. `context`: the conversation is too long.
`malformed`: the provider found that it misses a schema.
"""
JPEG_QUALITY = 88


class TextPart(Data):
    """Words."""

    type: Literal["text"] = "text"
    text: str


class ImagePart(Data):
    """An image file's content."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    type: Literal["image"] = "image"
    format: Literal["jpeg", "png"]
    content: bytes = Field(repr=False)

    @classmethod
    def of(cls, rgb: Array) -> Self:
        """H x W x 3 8-bit sRGB, as a JPEG. The same pixels give the same bytes."""
        import io

        from PIL import Image

        file = io.BytesIO()
        Image.fromarray(rgb).save(file, "jpeg", quality=JPEG_QUALITY, subsampling=0)
        return cls(format="jpeg", content=file.getvalue())


class Thought(Data):
    """A model's own reasoning. It goes back unchanged to the agent that gave it, and to no other."""

    type: Literal["thought"] = "thought"
    agent: str
    content: dict[str, Any]


class ToolCall(Data):
    """A request to run a tool. The next message must hold its result."""

    type: Literal["call"] = "call"
    id: str
    name: str
    input: dict[str, Any] = Field(default_factory=dict)
    fault: str | None = None
    """Why it must not be run: no such tool, or input that is no JSON or misses the schema. Send this as the result."""


class ToolResult(Data):
    """What a call gave."""

    type: Literal["result"] = "result"
    call: str
    """The call's id."""
    parts: tuple[Annotated[TextPart | ImagePart, Field(discriminator="type")], ...]
    failed: bool = False

    @classmethod
    def error(cls, call: ToolCall, why: str) -> Self:
        """The result of a call that was not run."""
        return cls(call=call.id, parts=(TextPart(text=why),), failed=True)


Part = Annotated[TextPart | ImagePart | Thought | ToolCall | ToolResult, Field(discriminator="type")]


class Message(Data):
    """One turn. Thoughts and calls are the agent's; images and results are the user's."""

    role: Literal["user", "agent"]
    parts: tuple[Part, ...]

    @property
    def text(self) -> str:
        """Its words."""
        return "\n".join(part.text for part in self.parts if isinstance(part, TextPart))

    @property
    def calls(self) -> list[ToolCall]:
        """Its calls, in order."""
        return [part for part in self.parts if isinstance(part, ToolCall)]


class Tool(Data):
    """Something that an agent may call."""

    name: str = Field(pattern=r"^[a-zA-Z0-9_-]{1,64}$")
    description: str
    input_schema: dict[str, Any]
    """A JSON Schema of an object."""

    @classmethod
    def of(cls, name: str, kind: type[BaseModel]) -> Self:
        """A tool whose input is a pydantic model, and which that model's docstring describes."""
        schema = kind.model_json_schema()
        return cls(name=name, description=schema.pop("description", ""), input_schema=schema)


def fault_of(tools: Sequence[Tool], name: str, given: object) -> str | None:
    """What is wrong with calling a tool on this input, if anything."""
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match
    from referencing import Registry

    schemas = {tool.name: tool.input_schema for tool in tools}
    if name not in schemas:
        return f'no tool "{name:.80}". {suggest(name, schemas)}'
    if not isinstance(given, dict):
        return f"{name}: the input must be a JSON object."
    # With a registry of its own, the validator fetches no schema from the network.
    error = best_match(Draft202012Validator(schemas[name], registry=Registry()).iter_errors(given))
    if error is None:
        return None
    message = error.message if len(error.message) < 400 else f"{error.message[:150]} ... {error.message[-200:]}"
    return f"{'.'.join(map(str, (name, *error.absolute_path)))}: {message}."


class Conversation(Data):
    """All that an agent is given for one reply. It remembers nothing else."""

    topic: str = Field(default="request", pattern=r"^[a-z][a-z0-9-]{0,39}$")
    """A label for people, such as `review`. To `files`, the same words under another topic are another question."""
    system: str
    messages: tuple[Message, ...] = Field(min_length=1)
    tools: tuple[Tool, ...] = ()
    needs_call: bool = False
    """Whether words alone are of no use. A model may give them all the same."""
    max_tokens: PositiveInt = 16_000
    """Of the reply, thoughts included."""

    @model_validator(mode="after")
    def _every_call_has_its_result(self) -> Self:
        waiting: list[str] = []
        for index, message in enumerate(self.messages):
            answered = [part.call for part in message.parts if isinstance(part, ToolResult)]
            if sorted(answered) != sorted(waiting):
                raise ValueError(f"message {index} has results for {answered}, after the calls {waiting}")
            waiting = [call.id for call in message.calls]
        if waiting:
            raise ValueError(f"the calls {waiting} have no results")
        return self

    def after(self, reply: "Reply", parts: Iterable[Part] = ()) -> Self:
        """The conversation with a reply, and then with the user's results and words if there are any."""
        turn = Message(role="user", parts=tuple(parts))
        return self.but(messages=(*self.messages, reply.message, *([turn] if turn.parts else [])))


class Usage(Data):
    """Tokens, each counted once. None is unknown, which is not zero."""

    input: NonNegativeInt | None = None
    """Those that were neither read from a cache nor written to it."""
    output: NonNegativeInt | None = None
    cache_write: NonNegativeInt | None = None
    cache_read: NonNegativeInt | None = None

    def __add__(self, other: "Usage") -> "Usage":
        theirs = dict(other)
        return Usage(**{kind: None if None in (n, theirs[kind]) else n + theirs[kind] for kind, n in self})


class Price(Data):
    """US dollars for a million tokens."""

    input: NonNegativeFloat
    output: NonNegativeFloat
    cache_write: NonNegativeFloat
    cache_read: NonNegativeFloat

    def of(self, usage: Usage) -> float | None:
        """Dollars, or None if any count is unknown."""
        counts = dict(usage)
        return None if None in counts.values() else sum(rate * counts[kind] for kind, rate in self) / 1e6


class Reply(Data):
    """An agent's turn, and what it cost."""

    message: Message
    stop: Stop
    detail: str = ""
    """What the provider said of a refusal or an unknown stop."""
    model: str | None = None
    usage: Usage = Usage()
    lost: tuple[Usage, ...] = ()
    """Earlier tries that broke off after they had begun. They may be billed too."""
    dollars: float | None = None
    """For all the tries. None if the price or any count is unknown."""


class Unanswered(RigfarmError):
    """No reply came, within the retries or the time allowed. The same conversation may be tried again later."""

    def __init__(self, message: str, lost: Iterable[Usage] = ()) -> None:
        super().__init__(message)
        self.lost = tuple(lost)

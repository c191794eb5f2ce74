"""What each round said and cost, and whether the budget allows another."""

import io
import json
import math
from collections.abc import Iterable, Sequence
from typing import Any, Literal, Self

from rigfarm.errors import RigfarmError
from rigfarm.model import Conversation, Data, ImagePart, Part, Price, Reply, TextPart, ToolResult, Usage

CHARACTERS_A_TOKEN, PIXELS_A_TOKEN = 3.3, 750
"""For estimates. Prompts full of figures and code take more tokens than prose."""
SAFETY = 1.3
"""By which an estimate is raised before the budget relies on it."""


class Tokens(Data):
    """Every call's input holds the whole conversation again, and is counted again."""

    input: int = 0
    output: int = 0
    cached: int = 0
    """The part of `input` that was read from a cache."""
    estimated: bool = False
    """Whether any of them were estimated from the text, as the agent gave no count."""

    def __add__(self, other: "Tokens") -> "Tokens":
        sums = {kind: getattr(self, kind) + getattr(other, kind) for kind in ("input", "output", "cached")}
        return Tokens(**sums, estimated=self.estimated or other.estimated)

    @classmethod
    def of(cls, conversation: Conversation, usage: Usage, output: int) -> Self:
        """As counted, or else with the conversation's length and `output` in the place of what was not."""
        counted = None if usage.input is None else usage.input + (usage.cache_write or 0) + (usage.cache_read or 0)
        return cls(
            input=length_of(conversation) if counted is None else counted,
            output=output if usage.output is None else usage.output,
            cached=usage.cache_read or 0,
            estimated=counted is None or usage.output is None,
        )

    def at_most(self, price: Price) -> float:
        """Dollars, if all that was not read from a cache was written to one."""
        fresh = (self.input - self.cached) * max(price.input, price.cache_write) * (SAFETY if self.estimated else 1)
        return (fresh + self.cached * price.cache_read + self.output * price.output) / 1e6


class Called(Data):
    """A call, and the words of its result."""

    name: str
    input: dict[str, Any]
    result: str
    failed: bool
    pictures: tuple[str, ...] = ()
    """Files in the journal's folder."""


class Round(Data):
    """One line of `trace.jsonl`: one call of the agent, and of the tools that it named."""

    version: Literal[1] = 1
    role: str
    stop: str
    """As the reply's; or `unanswered`, or `interrupted` for a call during which the process ended."""
    model: str | None = None
    text: str = ""
    calls: tuple[Called, ...] = ()
    tokens: Tokens = Tokens()
    lost: Tokens = Tokens()
    """The most that tries which broke off may have used."""
    dollars: float | None = None
    """None is unknown."""
    agent_seconds: float = 0.0
    tool_seconds: float = 0.0

    @classmethod
    def of(cls, conversation: Conversation, reply: Reply, seconds: float) -> Self:
        """Before its calls are run."""
        return cls(
            role=conversation.topic,
            stop=reply.stop,
            model=reply.model,
            text=reply.message.text or reply.detail,
            tokens=Tokens.of(conversation, reply.usage, _length(reply.message.parts)),
            lost=lost_in(conversation, reply.lost),
            dollars=reply.dollars,
            agent_seconds=round(seconds, 2),
        )

    @property
    def answered(self) -> bool:
        """Whether a reply came."""
        return self.stop not in ("unanswered", "interrupted")


class Cost(Data):
    """The sum of some rounds."""

    rounds: int
    tokens: Tokens
    dollars: float | None
    """None if those of any call are unknown."""
    agent_seconds: float
    tool_seconds: float

    @classmethod
    def of(cls, rounds: Sequence[Round]) -> Self:
        """Their sum."""
        known = [each.dollars for each in rounds if each.dollars is not None]
        return cls(
            rounds=sum(each.answered for each in rounds),
            tokens=sum((each.tokens for each in rounds), Tokens()),
            dollars=round(sum(known), 6) if len(known) == len(rounds) else None,
            agent_seconds=round(sum(each.agent_seconds for each in rounds), 1),
            tool_seconds=round(sum(each.tool_seconds for each in rounds), 1),
        )

    def __str__(self) -> str:
        tokens = f"{self.tokens.input:,} tokens in and {self.tokens.output:,} out"
        dollars = "dollars unknown" if self.dollars is None else f"${self.dollars:.2f}"
        seconds = f"{self.agent_seconds:.0f} s of the agent and {self.tool_seconds:.0f} s of tools"
        rounds = f"{self.rounds} round{'s' * (self.rounds != 1)}"
        return f"{rounds}, {tokens}{' (estimated)' * self.tokens.estimated}, {dollars}, {seconds}"


def by_role(rounds: Sequence[Round]) -> dict[str, Cost]:
    """In the order in which the roles began."""
    roles = dict.fromkeys(each.role for each in rounds)
    return {role: Cost.of([each for each in rounds if each.role == role]) for role in roles}


def lost_in(conversation: Conversation, tries: Iterable[Usage]) -> Tokens:
    """The most that tries which broke off may have used."""
    return sum((Tokens.of(conversation, usage, conversation.max_tokens) for usage in tries), Tokens())


def check_budget(budget: float, price: Price, rounds: Sequence[Round], conversation: Conversation) -> None:
    """Raise `RigfarmError` unless the budget covers the most that the next call could cost."""
    spent = sum((each.tokens + each.lost).at_most(price) if each.dollars is None else each.dollars for each in rounds)
    coming = lost_in(conversation, [Usage()]).at_most(price)
    if spent + coming > budget:
        enough = math.ceil(100 * (spent + coming)) / 100
        bound = "up to " * any(each.dollars is None for each in rounds)
        raise RigfarmError(
            f"The budget of ${budget:g} is spent: {bound}${spent:.2f} has gone, and the next call may cost "
            f"${coming:.2f}. Repeat the command with a --budget of more than {enough:g} to go on from here."
        )


def length_of(conversation: Conversation) -> int:
    """An estimate, in tokens."""
    fixed = conversation.system + "".join(tool.model_dump_json() for tool in conversation.tools)
    return _length([TextPart(text=fixed), *(part for message in conversation.messages for part in message.parts)])


def _length(parts: Iterable[Part]) -> int:
    from PIL import Image

    total = 0.0
    for part in parts:
        match part:
            case ImagePart():
                total += math.prod(Image.open(io.BytesIO(part.content)).size) / PIXELS_A_TOKEN
            case ToolResult():
                total += _length(part.parts)
            case TextPart():
                total += len(part.text) / CHARACTERS_A_TOKEN
            case _:
                total += len(json.dumps(part.model_dump(mode="json"))) / CHARACTERS_A_TOKEN
    return math.ceil(total)

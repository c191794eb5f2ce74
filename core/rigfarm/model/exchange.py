"""A folder through which any program or person answers conversations.

    requests/<id>.json     a conversation, and how to answer it
    images/<hash>.jpeg     the images that requests name
    responses/<id>.json    an `Answer`

An id is a hash of the conversation. So askers need no lock, and one that is started again finds its answer.
"""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Literal, NoReturn

from filelock import FileLock
from pydantic import Field

from rigfarm.errors import InputError, suggest
from rigfarm.model.conversation import (
    Conversation,
    ImagePart,
    Message,
    Part,
    Reply,
    TextPart,
    Thought,
    Tool,
    ToolCall,
    ToolResult,
    Usage,
    fault_of,
)
from rigfarm.model.data import Data
from rigfarm.model.reading import read_text, without_repeats
from rigfarm.model.storage import write_atomically
from rigfarm.model.validation import validate

MAX_ANSWER_BYTES, MAX_REQUEST_BYTES = 1 << 20, 64 << 20
MAX_ANSWER_DEPTH = 32
HOW_TO_ANSWER = """\
You are the agent in the conversation that this request holds: its system text says what your job is, and the last \
message awaits your turn. Open and look at every image file that it names. Your answer is one JSON object:

  {"text": "your words, if any", "calls": [{"name": "a tool's name", "input": {"what its schema": "asks for"}}]}

You do not run the tools. You name calls, and their results come back in a new request that repeats the conversation \
so far. You may add "model" (who you are) and "usage" ({"input": tokens, "output": tokens}, only if you know them). \
To decline, answer {"refused": true, "text": "why"}."""


class Call(Data):
    """A call in an answer."""

    name: str
    input: dict[str, Any] = Field(default_factory=dict)


class Answer(Data):
    """What a response file holds."""

    version: Literal[1] = 1
    text: str = ""
    calls: tuple[Call, ...] = ()
    refused: bool = False
    model: str | None = None
    usage: Usage = Usage()


class Request(Data):
    """What a request file holds. An image is `{"type": "image", "path": ...}`, from the exchange's folder."""

    version: Literal[1] = 1
    id: str
    how_to_answer: str
    system: str
    tools: tuple[Tool, ...]
    needs_call: bool
    messages: tuple[dict[str, Any], ...]


@dataclass(frozen=True)
class Exchange:
    """The folder. Any number of processes may ask and answer in it at once."""

    folder: Path

    def post(self, conversation: Conversation) -> str:
        """Write a request unless it is there, and return its id. Its images are whole before it appears."""
        name = f"{conversation.topic}-{conversation.digest()[:12]}"
        messages = tuple(
            {"role": each.role, "parts": [self._stored(part) for part in each.parts if not isinstance(part, Thought)]}
            for each in conversation.messages
        )
        if not self._request_path(name).exists():
            where = (
                f"Give it to `rigfarm agent answer FOLDER {name} FILE`, which checks it, or save it yourself as "
                f"FOLDER/responses/{name}.json. FOLDER holds requests/, and the images' paths start there."
            )
            given = {field: getattr(conversation, field) for field in ("system", "tools", "needs_call")}
            request = Request(id=name, how_to_answer=f"{HOW_TO_ANSWER}\n\n{where}", messages=messages, **given)
            (self.folder / "responses").mkdir(parents=True, exist_ok=True)
            write_atomically(self._request_path(name), request.model_dump_json(indent=1))
        return name

    def request(self, name: str) -> Request:
        """The request with this id."""
        path = self._request_path(name)
        if not re.fullmatch(r"[\w-]{1,80}", name) or not path.is_file():
            raise InputError(f'{self.folder}: no request "{name}". {suggest(name, self.unanswered()[:20])}')
        return validate(Request, _parsed(read_text(path, MAX_REQUEST_BYTES), path), path)

    def unanswered(self) -> list[str]:
        """The ids of the requests that have no usable answer, oldest first."""
        waiting = [path for path in self.folder.glob("requests/[!.]*.json") if not self._is_answered(path.stem)]
        return [path.stem for path in sorted(waiting, key=lambda path: (path.stat().st_mtime_ns, path.name))]

    def answer(self, name: str, text: str, origin: Path | str) -> None:
        """Check an answer's JSON, which came from `origin`, and store it. The first usable answer stands."""
        _checked(self.request(name), text, origin)
        with FileLock(self.folder / ".answering"):
            if self._is_answered(name):
                raise InputError(f"{self.response_path(name)}: this request has its answer already, which stands.")
            write_atomically(self.response_path(name), text)

    def reply(self, name: str) -> Reply | None:
        """The answer to a request, if there is one yet. Raises `InputError` for one that cannot be used."""
        path = self.response_path(name)
        if not path.exists():
            return None
        answer = _checked(self.request(name), read_text(path, MAX_ANSWER_BYTES), path)
        calls = [ToolCall(id=f"{name}-{n}", name=call.name, input=call.input) for n, call in enumerate(answer.calls)]
        words = [TextPart(text=answer.text)] if answer.text.strip() else []
        return Reply(
            message=Message(role="agent", parts=(*words, *calls)),
            stop="refused" if answer.refused else "calls" if calls else "done",
            detail=answer.text if answer.refused else "",
            model=answer.model,
            usage=answer.usage,
        )

    def response_path(self, name: str) -> Path:
        """Where the answer to a request is looked for."""
        return self.folder / "responses" / f"{name}.json"

    def _request_path(self, name: str) -> Path:
        return self.folder / "requests" / f"{name}.json"

    def _is_answered(self, name: str) -> bool:
        try:
            status = self.response_path(name).stat()
        except FileNotFoundError:
            return False
        return _is_usable(self, name, (status.st_ino, status.st_mtime_ns, status.st_size))

    def _stored(self, part: Part) -> dict[str, Any]:
        if isinstance(part, ToolResult):
            return {**dict(part), "parts": [self._stored(each) for each in part.parts]}
        if not isinstance(part, ImagePart):
            return part.model_dump(mode="json", exclude_none=True)
        path = f"images/{hashlib.sha256(part.content).hexdigest()[:16]}.{part.format}"
        if not (self.folder / path).exists():
            write_atomically(self.folder / path, part.content)
        return {"type": "image", "path": path}


@lru_cache(maxsize=1 << 16)
def _is_usable(exchange: Exchange, name: str, stamp: tuple[int, ...]) -> bool:
    """Remembered while the file stays the same, since whoever waits looks at every old answer again and again."""
    try:
        return exchange.reply(name) is not None
    except InputError:
        return False


def _checked(request: Request, text: str, origin: Path | str) -> Answer:
    if len(text.encode(errors="replace")) > MAX_ANSWER_BYTES:
        raise InputError(f"{origin}: larger than the limit of {MAX_ANSWER_BYTES >> 20} MiB.")
    content = _parsed(text, origin, MAX_ANSWER_DEPTH)
    if not isinstance(content, dict):
        raise InputError(f'{origin}: expected one JSON object, with "text" or "calls".')
    answer = validate(Answer, content, origin)
    for index, call in enumerate(answer.calls):
        if fault := fault_of(request.tools, call.name, call.input):
            raise InputError(f"{origin}: calls.{index}: {fault}")
    if answer.refused and answer.calls:
        raise InputError(f"{origin}: calls: a refusal has none.")
    if request.needs_call and not (answer.calls or answer.refused):
        tools = ", ".join(tool.name for tool in request.tools)
        raise InputError(f"{origin}: calls: this request needs a call, not words alone. Tools: {tools}.")
    if not (answer.text.strip() or answer.calls or answer.refused):
        raise InputError(f'{origin}: the answer is empty. Give "text" or "calls".')
    return answer


def _parsed(text: str, origin: Path | str, max_depth: int = 2 * MAX_ANSWER_DEPTH) -> Any:
    def not_a_number(word: str) -> NoReturn:
        raise ValueError(f"{word} is no number")

    try:
        hook = partial(without_repeats, origin)
        content = json.loads(text.removeprefix("\ufeff"), object_pairs_hook=hook, parse_constant=not_a_number)
        # This refuses what could not be written again: half a character, or a number that overflows.
        json.dumps(content, ensure_ascii=False, allow_nan=False).encode()
        if _depth(content) > max_depth:
            raise RecursionError
    except RecursionError:
        raise InputError(f"{origin}: more than {max_depth} levels deep.") from None
    except json.JSONDecodeError as error:
        found = error.doc[error.pos : error.pos + 20]
        hint = "Give the object alone, with no code fence, comment or trailing comma"
        raise InputError(f"{origin}: not JSON: {error}, at {repr(found) if found else 'its end'}. {hint}.") from None
    except ValueError as error:
        raise InputError(f"{origin}: not JSON: {error}.") from None
    return content


def _depth(value: Any) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)

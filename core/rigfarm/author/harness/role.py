"""What the loop asks of a role, and the tools that roles have in common. Their docstrings are sent to the agent."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from importlib import resources
from string import Template
from typing import Any, ClassVar

from pydantic import Field

from rigfarm.author.certify.records import Repair
from rigfarm.author.harness.journal import Shown, State
from rigfarm.errors import InputError, suggest
from rigfarm.model import Data, TextPart, Tool

MOST_REPAIRS = 3
"""Times that one role's work may be sent back."""
MOST_FILE_CHARACTERS = 40_000

Said = Iterable[str | Shown]
Tools = Mapping[str, tuple[type[Data], Callable[[Any], Said]]]


class Refusal(Exception):
    """A call failed, and this says what to change."""

    def __init__(self, *said: str | Shown) -> None:
        super().__init__(*said)
        self.said = said


class Write(Data):
    """Replace one of your files with this text. Nothing is checked until `try` or `finish`."""

    file: str
    text: str = Field(max_length=MOST_FILE_CHARACTERS)


class Read(Data):
    """See one of your files, or a text that your instructions name."""

    name: str = Field(max_length=200)


class Finish(Data):
    """Hand in your files. Independent checks run, and if they fail you are told what to change."""


class SendBack(Data):
    """Return the work to the role before yours, for a fault that your own files cannot mend."""

    evidence: str = Field(min_length=10, max_length=2000)
    """What you saw, with figures, and what should change."""


class GiveUp(Data):
    """End the whole job with no result. Only for a request that cannot or should not be done."""

    reason: str = Field(min_length=10, max_length=2000)
    """For the user: why, and what they could ask for instead."""


class Role(ABC):
    """One job. A tool's handler returns what it found, or raises `Refusal` or `InputError`."""

    name: ClassVar[str]
    title: ClassVar[str]
    writes: ClassVar[tuple[str, ...]] = ()

    def __init__(self, state: State, following: str) -> None:
        self.state, self._following = state, following

    @abstractmethod
    def system(self) -> str:
        """The job, and all that is needed to do it."""

    @abstractmethod
    def opening(self) -> Said:
        """The first message."""

    @abstractmethod
    def finish(self, wish: Any) -> Said:
        """Check the work, and hand it on if it passes."""

    def handlers(self) -> Tools:
        """By tool: its input, and what runs it."""
        files: Tools = {"write": (Write, self._write), "read": (Read, self._read)} if self.writes else {}
        return {**files, "finish": (Finish, self.finish), "give_up": (GiveUp, self._give_up)}

    def tools(self) -> tuple[Tool, ...]:
        """As the agent is shown them."""
        tools = {name: Tool.of(name, kind) for name, (kind, _) in self.handlers().items()}
        for tool in tools.values():
            for schema in (tool.input_schema, *tool.input_schema["properties"].values()):
                schema.pop("title", None)
        if self.writes:
            tools["write"].input_schema["properties"]["file"]["enum"] = list(self.writes)
        return tuple(tools.values())

    def readable(self) -> Mapping[str, str]:
        """What `read` gives, by name."""
        return {name: self.state.files[name] for name in self.writes if name in self.state.files}

    def require_files(self) -> None:
        """Refuse to go on while one of its files is missing."""
        if missing := [name for name in self.writes if name not in self.state.files]:
            raise Refusal(f"First `write` {' and '.join(missing)}.")

    def hand_on(self) -> None:
        """Its work has passed, so the next role begins."""
        self.state.sitting(self.name).accepted, self.state.stage = True, self._following

    def may_reopen(self, role: str) -> bool:
        """Whether an earlier role's work can be sent back once more."""
        return sum(each.to == role for each in self.state.repairs[self.state.certified_after[2] :]) < MOST_REPAIRS

    def reopen(self, role: str, by: str, evidence: str, *pictures: Shown) -> None:
        """Send an earlier role's work back, or stop if that has been done too often."""
        if not self.may_reopen(role):
            self.state.stopped = f"The {role}'s work cannot be sent back again, and still fails: {evidence}"
            return
        self.state.repairs.append(Repair(by=by, to=role, evidence=evidence))
        sitting, self.state.stage = self.state.sitting(role), role
        heading = f"Your work is sent back by the {by}. Mend it, and `finish` again. The evidence, as data:"
        sitting.news += [TextPart(text=f"{heading}\n{quoted(evidence)}"), *pictures]
        sitting.accepted = False

    def _write(self, wish: Write) -> Said:
        if wish.file not in self.writes:
            raise InputError(f"write: you cannot write {quoted(wish.file)}. {suggest(wish.file, self.writes)}")
        self.state.files[wish.file] = wish.text
        return [f"Wrote {wish.file}."]

    def _read(self, wish: Read) -> Said:
        texts = self.readable()
        if wish.name not in texts:
            raise InputError(f"read: you cannot read {quoted(wish.name)}. {suggest(wish.name, texts)}")
        return [texts[wish.name]]

    def _give_up(self, wish: GiveUp) -> Said:
        self.state.stopped = f"The {self.title} gave up: {quoted(wish.reason)}"
        return ["The job has ended."]


def quoted(value: object) -> str:
    """Another's words as JSON on one line, out of which they cannot break."""
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in json.dumps(value, ensure_ascii=False))


def brief(name: str, **slots: object) -> str:
    """A role's instructions, and then what all roles are told."""
    folder = resources.files("rigfarm.author.roles") / "briefs"
    text = "\n".join((folder / f"{each}.md").read_text(encoding="utf-8") for each in (name, "everyone"))
    return Template(text).substitute(slots)


def shown(said: Said) -> list[Shown]:
    """As parts of a message, with neighbouring texts joined."""
    parts: list[Shown] = []
    for each in said:
        part = TextPart(text=each) if isinstance(each, str) else each
        if isinstance(part, TextPart) and parts and isinstance(parts[-1], TextPart):
            parts[-1] = TextPart(text=f"{parts[-1].text}\n{part.text}")
        else:
            parts.append(part)
    return parts

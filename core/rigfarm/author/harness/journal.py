"""All that an authoring knows, in one file that is replaced in one step. So a kill loses no reply."""

import hashlib
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from rigfarm.author.certify.records import Exhibit, Frozen, NearMiss, Repair, Try
from rigfarm.author.harness.ledger import Round
from rigfarm.errors import InputError
from rigfarm.locks import locked
from rigfarm.model import Conversation, ImagePart, Reply, SceneObject, TextPart, write_atomically

JOURNAL_FOLDER = "authoring"
STATE_FILE, TRACE_FILE = "journal.json", "trace.jsonl"
SHORTEST_SECRET = 12

Shown = TextPart | ImagePart


class _Mutable(BaseModel):
    model_config = ConfigDict(extra="forbid", ser_json_bytes="base64", val_json_bytes="base64")


class Sitting(_Mutable):
    """One role's conversation."""

    conversation: Conversation | None = None
    asking: bool = False
    """Whether a call was under way when this was saved."""
    reply: Reply | None = None
    """One that has been paid for, and whose calls have yet to be run."""
    news: list[Annotated[Shown, Field(discriminator="type")]] = []
    """What the role is told when it is next asked."""
    accepted: bool = False
    """Whether its work has passed once and has not been sent back. It is then checked again with no call."""


class State(_Mutable):
    """`journal.json`."""

    version: Literal[1] = 1
    request: str
    setting: str = ""
    """A hash of the rig, the scene and the simulator that the checks so far were made with."""
    secret: int = Field(default_factory=lambda: secrets.randbits(60))
    """From which held-out layouts are drawn."""
    stage: str = ""
    """The role at work."""
    stopped: str | None = None
    """Why nothing more can be done."""
    files: dict[str, str] = {}
    sittings: dict[str, Sitting] = {}
    rounds: list[Round] = []
    repairs: list[Repair] = []
    calibrated: tuple[SceneObject, ...] | None = None
    """The scene's objects before the grounder corrected them."""
    frozen: Frozen | None = None
    faulted: list[tuple[str, str]] = []
    """The hashes of each task and goal that was found to accept what it should not."""
    tries: list[Try] = []
    near_misses: list[NearMiss] = []
    """Those made from the expert's own plan."""
    exhibits: list[Exhibit] = []
    review: str = ""
    rehearsed: list[str] = []
    """Each text of a render contract that was tried."""
    published: bool = False
    """Whether the task's files have been put in its folder since they were last checked."""
    certified_after: tuple[int, int, int] = (0, 0, 0)
    """How many rounds, tries and repairs there were when a certified task was changed. Limits count from there."""

    def sitting(self, role: str) -> Sitting:
        """A role's, begun if need be."""
        return self.sittings.setdefault(role, Sitting())


class Journal:
    """The state, and the folder that keeps it."""

    def __init__(self, folder: Path, request: str) -> None:
        self.folder, path = folder, folder / STATE_FILE
        try:
            self.state = State.model_validate_json(path.read_bytes()) if path.exists() else State(request=request)
        except ValidationError:
            raise InputError(f"{path}: damaged, or from another version. Give another --out.") from None

    def save(self) -> None:
        """Write the state, and the trace that follows from it."""
        write_atomically(self.folder / STATE_FILE, self.state.model_dump_json())
        write_atomically(self.folder / TRACE_FILE, "".join(f"{each.model_dump_json()}\n" for each in self.state.rounds))

    def keep(self, picture: ImagePart) -> str:
        """Store a picture, and return its name in the folder."""
        name = f"pictures/{hashlib.sha256(picture.content).hexdigest()[:16]}.{picture.format}"
        write_atomically(self.folder / name, picture.content)
        return name


@contextmanager
def opened(folder: Path, request: str) -> Iterator[Journal]:
    """A folder's journal, which no other process then writes."""
    with locked(folder, folder.parent):
        yield Journal(folder, request)


def without_secrets(text: str) -> str:
    """With the name of each key in the environment in the place of its value."""
    for name, value in os.environ.items():
        if len(value.strip()) >= SHORTEST_SECRET and re.search(r"(KEY|TOKEN|SECRET|PASSWORD)$", name):
            text = text.replace(value.strip(), f"<{name}>")
    return text

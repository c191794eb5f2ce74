"""The agent that needs no key: requests wait in a folder for any model or person to answer."""

import logging
import shlex
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import NonNegativeFloat

from rigfarm.errors import InputError
from rigfarm.model import Conversation, Data, Exchange, Reply, Unanswered, validate

log = logging.getLogger(__name__)

POLL_SECONDS = 0.2


class Settings(Data):
    """What may follow `--agent files:`."""

    folder: str = ""
    timeout: NonNegativeFloat = 3600
    """Seconds to wait for each answer."""


class Files:
    """Asks through an `Exchange`."""

    name = "files"

    def connect(self, settings: Mapping[str, str], folder: Path) -> "Correspondent":
        """Raises `InputError` for a bad setting, or for a folder that cannot be made."""
        chosen = validate(Settings, dict(settings), "--agent files")
        folder = (Path(chosen.folder).expanduser() if chosen.folder else folder).absolute()
        nearest = next(path for path in (folder, *folder.parents) if path.exists())
        if not nearest.is_dir():
            raise InputError(f"--agent files: folder: {nearest} is a file. Name a folder, as in files:folder=DIR.")
        return Correspondent(Exchange(folder), chosen.timeout)


@dataclass(frozen=True)
class Correspondent:
    """Posts a request, and waits."""

    exchange: Exchange
    timeout: float
    price: None = None
    billed = False
    """Rigfarm pays nothing for an answer, and one that comes after a kill is kept."""

    def reply(self, conversation: Conversation) -> Reply:
        """The answer, which may have been given before. An unusable one may still be mended, or be half written."""
        name, deadline = self.exchange.post(conversation), time.monotonic() + self.timeout
        command = f"rigfarm agent read {shlex.quote(str(self.exchange.folder))} {name}"
        told = None
        while True:
            try:
                if reply := self.exchange.reply(name):
                    return reply
                state = f"To answer it, run: {command}"
            except InputError as error:
                state = f"The one given cannot be used: {error}"
            if time.monotonic() >= deadline:
                raise Unanswered(f"The request {name} got no answer in {self.timeout:g} s, and stays open. {state}")
            if state != told:
                log.warning("The request %s waits for an answer. %s", name, state)
                told = state
            time.sleep(POLL_SECONDS)

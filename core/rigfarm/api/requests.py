"""Answering the requests of `--agent files`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rigfarm.api.arguments import Where
from rigfarm.errors import InputError
from rigfarm.farm.folders import AGENT_FOLDER

if TYPE_CHECKING:
    from rigfarm.model import Exchange

POLL_SECONDS = 0.5


def wait_for_requests(folder: Where, *, timeout: float = 600.0, role: str | None = None) -> list[str]:
    """The ids of the unanswered requests, oldest first, as soon as there is one. The folder need not exist yet.

    An id begins with the role that is asked, such as `expert`. With `role`, the others are passed over.
    """
    if not timeout >= 0:
        raise InputError(f"--timeout: expected seconds, from 0 up, not {timeout}.")
    exchange, deadline = _exchange(folder), time.monotonic() + timeout
    while True:
        names = [name for name in exchange.unanswered() if role in (None, name.rpartition("-")[0])]
        if names or (left := deadline - time.monotonic()) <= 0:
            return names
        time.sleep(min(POLL_SECONDS, left))


def read_request(folder: Where, request: str | None = None) -> dict[str, Any]:
    """A request as its file holds it, by default the oldest that is unanswered. Images' paths start at `folder`."""
    exchange = _exchange(folder)
    names = [request] if request is not None else exchange.unanswered()
    if not names:
        raise InputError(f"{folder}: no request is waiting. `rigfarm agent wait` waits for one.")
    return exchange.request(names[0]).model_dump(mode="json")


def answer_request(folder: Where, request: str, answer: str, *, origin: str = "the answer") -> None:
    """Check an answer, given as JSON text, and hand it over. One that is refused leaves the request open."""
    _exchange(folder).answer(request, answer, origin)


def _exchange(folder: Where) -> "Exchange":
    from rigfarm.model import Exchange

    path = Path(folder)
    if path.exists() and not path.is_dir():
        raise InputError(f"{path}: a file. Name the folder that holds requests/.")
    if not (path / "requests").is_dir() and (path / AGENT_FOLDER / "requests").is_dir():
        raise InputError(f"{path}: its requests are in {path / AGENT_FOLDER}. Name that folder.")
    return Exchange(path)

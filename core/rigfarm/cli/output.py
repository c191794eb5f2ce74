"""What all commands share: results go to stdout, and everything else to stderr. No text is read as markup."""

import dataclasses
import json
import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any, TextIO

import typer

DONE, FELL_SHORT, BAD_INPUT = 0, 1, 2

JsonFlag = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]


def say(*lines: str) -> None:
    """Print a result."""
    _write(sys.stdout, "\n".join(lines))


def say_json(result: Any) -> None:
    """Print a dataclass or a dictionary as one object."""
    say(json.dumps(result, default=_plain))


def tell(message: str) -> None:
    """Print progress, a notice or an error."""
    _write(sys.stderr, message)


def count(number: int, noun: str) -> str:
    """Such as `1 episode` or `1,200 frames`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def aligned(rows: Sequence[Sequence[str]], names: int) -> list[str]:
    """The lines of a table whose first `names` columns are words, and whose others are figures."""
    columns = [
        [(str.ljust if index < names else str.rjust)(cell, max(map(len, cells))) for cell in cells]
        for index, cells in enumerate(zip(*rows, strict=True))
    ]
    return ["  ".join(row) for row in zip(*columns, strict=True)]


@contextmanager
def notices() -> Iterator[None]:
    """Show what Rigfarm and its plugins log."""
    handler = _Notices(logging.WARNING)
    logging.getLogger().addHandler(handler)
    try:
        yield
    finally:
        logging.getLogger().removeHandler(handler)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(f"Note: {record.getMessage()}")


def _plain(value: Any) -> Any:
    return vars(value) if dataclasses.is_dataclass(value) else str(value)


def _write(stream: TextIO, text: str) -> None:
    # A path may hold what the terminal's encoding cannot.
    encoding = getattr(stream, "encoding", None) or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)

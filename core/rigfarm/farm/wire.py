"""What crosses between processes: JSON and named bytes, and never a pickle."""

import io
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import IO, Any

from rigfarm.errors import InputError, RigfarmError

_SIZE_BYTES = 8


@dataclass(frozen=True)
class Parcel:
    """A request to a worker, or its answer."""

    header: Mapping[str, Any]
    files: Mapping[str, bytes] = field(default_factory=dict)


def refusal(error: RigfarmError) -> Parcel:
    """The answer of work that raised."""
    return Parcel({"error": str(error), "bad_input": isinstance(error, InputError)})


def error_in(answer: Parcel) -> RigfarmError | None:
    """The inverse of `refusal`, and None for any other answer."""
    if "error" not in answer.header:
        return None
    return (InputError if answer.header["bad_input"] else RigfarmError)(answer.header["error"])


def send(pipe: IO[bytes], parcel: Parcel) -> None:
    """Write a parcel to a buffered pipe."""
    sizes = {name: len(content) for name, content in parcel.files.items()}
    label = json.dumps([parcel.header, sizes]).encode()
    pipe.writelines([len(label).to_bytes(_SIZE_BYTES), label, *parcel.files.values()])
    pipe.flush()


def receive(pipe: IO[bytes]) -> Parcel:
    """Wait for a parcel. Raises `EOFError` when the other end is gone, also in the middle of one."""
    header, sizes = json.loads(_read(pipe, int.from_bytes(_read(pipe, _SIZE_BYTES))))
    return Parcel(header, {name: _read(pipe, size) for name, size in sizes.items()})


def to_bytes(parcel: Parcel) -> bytes:
    """What `send` would write."""
    send(buffer := io.BytesIO(), parcel)
    return buffer.getvalue()


def from_bytes(content: bytes) -> Parcel:
    """The inverse of `to_bytes`."""
    return receive(io.BytesIO(content))


def _read(pipe: IO[bytes], size: int) -> bytes:
    content = pipe.read(size)
    if len(content) < size:
        raise EOFError
    return content

"""Messages between Rigfarm and Blender: JSON and plain arrays, never pickles."""

import io
import json
from collections.abc import Mapping
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

Message = Mapping[str, Any]
"""Each value is an array, or something that JSON can hold."""


def send(connection: Connection, message: Message) -> None:
    """Raises `OSError` if the other side has gone."""
    arrays: dict[str, Any] = {key: value for key, value in message.items() if isinstance(value, np.ndarray)}
    rest = json.dumps({key: value for key, value in message.items() if key not in arrays})
    content = io.BytesIO()
    np.savez(content, json=np.frombuffer(rest.encode(), np.uint8), **arrays)
    connection.send_bytes(content.getbuffer())


def receive(connection: Connection) -> Message:
    """Raises `EOFError` or `OSError` if the other side has gone."""
    with np.load(io.BytesIO(connection.recv_bytes()), allow_pickle=False) as stored:
        arrays = dict(stored)
    return {**json.loads(arrays.pop("json").tobytes()), **arrays}

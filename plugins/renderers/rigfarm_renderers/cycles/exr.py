"""The one kind of OpenEXR file that Blender is told to write: one part, uncompressed lines, 32-bit floats.

A file is the only way by which Blender's passes come out, and OpenCV reads no layers.
"""

import io
import struct
from collections.abc import Iterator

import numpy as np

from rigfarm.model import Array

_MAGIC = b"\x76\x2f\x31\x01\x02"
_LONG_NAMES = 0x04
_FLOAT = 2


def read_channels(content: bytes) -> dict[str, Array]:
    """H x W floats, top row first, by names such as `Combined.R`. Raises `ValueError` for any other kind of file."""
    if content[:5] != _MAGIC or content[5] & ~_LONG_NAMES:
        raise ValueError("not an OpenEXR file of one part in lines")
    stream = io.BytesIO(content)
    stream.seek(8)
    header = dict(_attributes(stream))
    names, kinds = zip(*_channels(io.BytesIO(header["channels"])), strict=True)
    if header["compression"] != b"\0" or set(kinds) != {_FLOAT}:
        raise ValueError("not an OpenEXR file of uncompressed 32-bit floats")
    left, top, right, bottom = struct.unpack("<4i", header["dataWindow"])
    width, height = right - left + 1, bottom - top + 1
    line = np.dtype([("y", "<i4"), ("size", "<i4"), ("values", "<f4", (len(names), width))])
    lines = np.frombuffer(content, line, height, stream.tell() + 8 * height)
    values = lines["values"][np.argsort(lines["y"])]
    return {".".join(name.split(".")[-2:]): values[:, index] for index, name in enumerate(names)}


def _word(stream: io.BytesIO) -> str:
    return b"".join(iter(lambda: stream.read(1).strip(b"\0"), b"")).decode()


def _attributes(stream: io.BytesIO) -> Iterator[tuple[str, bytes]]:
    while name := _word(stream):
        _word(stream)
        yield name, stream.read(int.from_bytes(stream.read(4), "little"))


def _channels(stream: io.BytesIO) -> Iterator[tuple[str, int]]:
    while name := _word(stream):
        yield name, int.from_bytes(stream.read(16)[:4], "little")

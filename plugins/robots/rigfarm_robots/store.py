"""Data with its meshes as one file in the cache."""

import io
import zlib
from pathlib import Path
from typing import TypeVar
from zipfile import BadZipFile, ZipFile

from rigfarm.model import Data, pack, unpack, write_atomically

D = TypeVar("D", bound=Data)
INDEX = "data.json"


def save(path: Path, data: Data) -> None:
    """Write the file, whole or not at all."""
    text, assets = pack(data)
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        archive.writestr(INDEX, text)
        for digest, asset in assets.items():
            archive.writestr(digest, asset.to_bytes())
    write_atomically(path, content.getvalue())


def load(path: Path, kind: type[D]) -> D | None:
    """What was saved, or None if the file is absent, damaged or of another version."""
    try:
        with ZipFile(path) as archive:
            return unpack(kind, archive.read(INDEX), archive.read)
    except (OSError, ValueError, KeyError, EOFError, NotImplementedError, BadZipFile, zlib.error):
        return None

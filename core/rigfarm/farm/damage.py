"""Which of an episode's files are no longer those that were admitted, by their hashes."""

import hashlib
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from rigfarm.errors import InputError
from rigfarm.farm.job import File
from rigfarm.farm.records import META, ROLLOUT, Attempt, Fingerprint, Meta, seal_of
from rigfarm.farm.store import MOST_META_BYTES, Farm, content_of
from rigfarm.model import Image, Mesh, read_json, validate
from rigfarm.model.archives import MAX_ARCHIVE_BYTES, read_arrays

MENDING = "The command that made the farm replaces what is missing or damaged, if it is run again."
_ASSET_NAME = re.compile(rb'"([0-9a-f]{32})"')
_ASSETS_REMEMBERED = 4096


@dataclass(frozen=True)
class Condition:
    """How an episode was found."""

    meta: Meta | None
    """None if it cannot be trusted. Nothing else has then been looked at."""
    faults: Mapping[Path, str]
    """What is wrong with each file that is not as it was."""
    rollout_assets: frozenset[str] = frozenset()
    """The hashes that its rollout names, if that is whole."""


class Survey:
    """One look through a farm. An asset that many episodes share is read once."""

    def __init__(self, farm: Farm) -> None:
        self.farm = farm
        self._has_asset = lru_cache(_ASSETS_REMEMBERED)(lambda digest: whole_asset(farm, digest) is not None)

    def of(self, attempt: Attempt) -> Condition:
        """The condition of the episode that a line of the ledger names."""
        folder = self.farm.folder_of(attempt)
        if not folder.is_dir():
            return Condition(None, {folder: "missing"})
        if (meta := _trusted(folder / META, attempt)) is None:
            return Condition(None, {folder / META: _fault(folder / META)})
        faults = {
            folder / name: _fault(folder / name) for name, was in meta.files.items() if not _is(folder / name, was)
        }
        named: set[str] = set()
        if folder / ROLLOUT not in faults:
            try:
                named = assets_of(content_of(folder / ROLLOUT, MAX_ARCHIVE_BYTES) or b"")
            except ValueError:
                faults[folder / ROLLOUT] = _fault(folder / ROLLOUT)
        for digest in sorted(named | _names_in(json.dumps(meta.appearance).encode())):
            if not self._has_asset(digest):
                faults[self.farm.asset(digest)] = _fault(self.farm.asset(digest))
        return Condition(meta, faults, frozenset(named))


def assets_of(rollout: bytes) -> set[str]:
    """The hashes that a `rollout.npz` names."""
    return _names_in(read_arrays(rollout, ["header"])["header"].tobytes())


def whole_asset(farm: Farm, digest: str) -> bytes | None:
    """Its file's content, if that still has the hash which is its name."""
    content = content_of(farm.asset(digest), MAX_ARCHIVE_BYTES)
    for kind in (Mesh, Image, File) if content else ():
        with suppress(ValueError):
            if content and kind.from_bytes(content).digest == digest:
                return content
    return None


def is_other_video(path: Path, was: Fingerprint) -> bool:
    """Whether someone has put another MP4 file there: its boxes fill it exactly, and it has another length.

    Encoding anew all but never gives the same length, and damage that changes the length leaves the boxes wrong.
    """
    with suppress(OSError):
        size, end, kinds = path.stat().st_size, 0, set()
        if path.suffix != ".mp4" or not path.is_file() or size == was.size:
            return False
        with path.open("rb") as file:
            while end < size:
                file.seek(end)
                box = file.read(16)
                length = int.from_bytes(box[8:] if box[:4] == b"\0\0\0\1" else box[:4])
                if length < 8:
                    return False
                end += length
                kinds.add(box[4:8])
        return end == size and kinds >= {b"moov", b"mdat"}
    return False


def _names_in(text: bytes) -> set[str]:
    return {name.decode() for name in _ASSET_NAME.findall(text)}


def _trusted(path: Path, attempt: Attempt) -> Meta | None:
    """Raises `InputError` for a whole file of a later version, which must not be taken for a damaged one."""
    try:
        fields = read_json(path, MOST_META_BYTES)
    except InputError:
        return None
    if not isinstance(fields, dict) or fields.get("seal") not in (None, seal_of(fields)):
        return None
    try:
        meta = validate(Meta, fields, path)
    except InputError:
        if fields.get("seal") and fields.get("version") != 1:
            raise
        return None
    return meta if meta.attempt == attempt else None


def _is(path: Path, was: Fingerprint) -> bool:
    with suppress(OSError):
        if path.is_file() and path.stat().st_size == was.size:
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == was.sha256
    return False


def _fault(path: Path) -> str:
    return "it is not the file that was admitted" if path.exists() else "missing"

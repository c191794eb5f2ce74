"""Where each episode's files are. The files that are there count, whatever the metadata promises."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from rigfarm.errors import InputError
from rigfarm_sources.json_table import read_json_lines
from rigfarm_sources.lerobot.info import INFO, Info, camera_keys, read_info
from rigfarm_sources.lerobot.parquet import records

V2_PATHS = (
    "data/chunk-{episode_chunk:03d}/episode_{episode_index:06d}.parquet",
    "videos/chunk-{episode_chunk:03d}/{video_key}/episode_{episode_index:06d}.mp4",
)
V3_PATHS = (
    "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet",
    "videos/{video_key}/chunk-{chunk_index:03d}/file-{file_index:03d}.mp4",
)
FIELD = re.compile(r"\{(\w+)(:0?[0-9]?d)?\}")


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One episode."""

    table: Path
    videos: Mapping[str, Path]
    """By feature."""
    seconds: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """Its part of each video, where files hold several episodes."""
    shares_files: bool = False
    instruction: str | None = None

    def missing(self) -> list[Path]:
        """Those of its files that are not there."""
        return [path for path in (self.table, *self.videos.values()) if not path.is_file()]


@dataclass(frozen=True)
class Catalogue:
    """A dataset's episodes, by number."""

    info: Info
    entries: Mapping[int, Entry]
    present: tuple[int, ...]
    tasks: Mapping[int, str]


def catalogue_of(root: Path) -> Catalogue:
    """Kept while the dataset's files stay as they are, since a whole dataset may be read an episode at a time."""
    folders = [root / name for name in ("meta", "data", "videos")]
    watched = [*(root / "meta").rglob("*.*"), *(Path(each) for top in folders for each, *_ in os.walk(top))]
    return _catalogue(root, tuple((path, path.stat().st_mtime_ns) for path in watched if path.exists()))


@lru_cache(maxsize=2)
def _catalogue(root: Path, stamps: tuple[tuple[Path, int], ...]) -> Catalogue:
    info = read_info(root)
    videos = [key for key in camera_keys(info).values() if info.features[key].dtype == "video"]
    tables = sorted((root / "meta/episodes").glob("*/[!.]*.parquet"))
    if not tables and "3" in str(info.version)[:2]:
        raise InputError(f"{root / 'meta/episodes'}: missing, and only it says where the episodes are. Copy it again.")
    entries = _shared_files(root, info, videos, tables) if tables else _own_files(root, info, videos)
    present = tuple(sorted(number for number, entry in entries.items() if not entry.missing()))
    return Catalogue(info, entries, present, _tasks(root))


def _own_files(root: Path, info: Info, videos: list[str]) -> dict[int, Entry]:
    listed = {row["episode_index"]: row for row in _lines(root / "meta/episodes.jsonl", "episode_index")}
    found = {int(match[0]) for file in root.glob("data/**/[!.]*.parquet") if (match := re.search("[0-9]+$", file.stem))}
    entries = {}
    for number in found | set(listed):
        place = {"episode_chunk": number // info.chunks_size, "episode_index": number}
        entries[number] = Entry(
            table=_path(root, info.data_path, V2_PATHS[0], place),
            videos={key: _path(root, info.video_path, V2_PATHS[1], place | {"video_key": key}) for key in videos},
            instruction=_first_task(listed.get(number, {})),
        )
    return entries


def _shared_files(root: Path, info: Info, videos: list[str], tables: list[Path]) -> dict[int, Entry]:
    def entry(row: Mapping[str, Any]) -> Entry:
        def place(prefix: str) -> dict[str, int | str]:
            return {name: int(row[f"{prefix}/{name}"]) for name in ("chunk_index", "file_index")}

        spans = {key: [float(row[f"videos/{key}/{end}_timestamp"]) for end in ("from", "to")] for key in videos}
        places = {key: place(f"videos/{key}") | {"video_key": key} for key in videos}
        return Entry(
            table=_path(root, info.data_path, V3_PATHS[0], place("data")),
            videos={key: _path(root, info.video_path, V3_PATHS[1], places[key]) for key in videos},
            seconds={key: (start, end) for key, (start, end) in spans.items()},
            shares_files=True,
            instruction=_first_task(row),
        )

    entries: dict[int, Entry] = {}
    for table in tables:
        try:
            entries |= {int(row["episode_index"]): entry(row) for row in records(table)}
        except KeyError as error:
            raise InputError(f"{table}: no column {error}.") from None
        except (TypeError, ValueError):
            raise InputError(f"{table}: an episode's place in its files is not a number.") from None
    return entries


def _path(root: Path, template: str | None, usual: str, values: Mapping[str, Any]) -> Path:
    """By the dataset's template, or by the usual one where only that leads to a file."""

    def filled(match: re.Match[str]) -> str:
        value = values.get(match[1], match[0])
        return format(value, (match[2] or ":")[1:]) if isinstance(value, int) else str(value)

    given, fallback = (root / FIELD.sub(filled, each) for each in (template or usual, usual))
    if "\0" in str(given) or not Path(os.path.normpath(given.absolute())).is_relative_to(
        os.path.normpath(root.absolute())
    ):
        raise InputError(f"{root / INFO}: the path {template!r:.80} leads out of the dataset.")
    return given if given == fallback or given.exists() or not fallback.exists() else fallback


def _lines(path: Path, key: str) -> list[dict[str, Any]]:
    rows = read_json_lines(path) if path.is_file() else []
    return [row for row in rows if isinstance(row, dict) and isinstance(row.get(key), int)]


def _first_task(row: Mapping[str, Any]) -> str | None:
    tasks = row.get("tasks")
    task = tasks[0] if isinstance(tasks, list) and tasks else tasks
    return task if isinstance(task, str) else None


def _tasks(root: Path) -> dict[int, str]:
    table = root / "meta/tasks.parquet"
    rows = records(table) if table.is_file() else _lines(root / "meta/tasks.jsonl", "task_index")
    # In a parquet file the text is pandas's index, whose column has had several names.
    texts = {row.get("task_index"): [cell for cell in row.values() if isinstance(cell, str)] for row in rows}
    return {index: found[0] for index, found in texts.items() if isinstance(index, int) and found}

"""LeRobot datasets: v2.0, v2.1 and v3.0."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model import Log, RecordedCamera, Recording, Rig, decode
from rigfarm_sources.episodes import Shortened, choose, common_length, spans
from rigfarm_sources.lerobot.catalogue import Catalogue, catalogue_of
from rigfarm_sources.lerobot.info import INFO, action_keys, camera_keys, column_names, state_keys
from rigfarm_sources.lerobot.keys import keys_of, obstacles
from rigfarm_sources.lerobot.parquet import Rows, StoredImages
from rigfarm_sources.video import Video

DEEPEST_FILE = 5
CLOCK_TOLERANCE = 0.1


class LeRobotSource:
    """Reads a dataset's folder, or one of its parquet or video files."""

    name = "lerobot"

    def reads(self, path: Path) -> bool:
        """Whether this is, or lies in, a folder with `meta/info.json`."""
        return _root(path) is not None

    def read(self, path: Path, rig: Rig, episode: int | None = None) -> Recording:
        """The recording, in metres and radians."""
        if not (root := _root(path)):
            raise InputError(f"{path}: holds no {INFO}.")
        catalogue = catalogue_of(root)
        episodes = _episodes(path, root, catalogue, episode)
        return decode(_log(root, catalogue, choose(path, episode, episodes), episodes), rig)


def _root(path: Path) -> Path | None:
    inside = path.suffix.lower() in (".parquet", ".mp4") or path.name == INFO.name
    folders = [path] if path.is_dir() else list(path.absolute().parents)[:DEEPEST_FILE] if inside else []
    return next((folder for folder in folders if (folder / INFO).is_file()), None)


def _episodes(path: Path, root: Path, catalogue: Catalogue, wanted: int | None) -> tuple[int, ...]:
    """Those that `path` holds."""
    entries, present = catalogue.entries, catalogue.present
    held = list(entries)
    if path.is_file() and path.suffix.lower() != ".json":
        held = [n for n, entry in entries.items() if path.absolute() in (entry.table, *entry.videos.values())]
    whole = tuple(number for number in present if number in set(held)) if len(held) < len(entries) else present
    lost = wanted if wanted is not None else min(held) if held and not whole else None
    if lost in held and lost not in present:
        others = f"Whole episodes: {spans(present)}." if present else "No episode is whole."
        raise InputError(
            f"{root}: episode {lost} is listed, but {entries[lost].missing()[0].relative_to(root)} is missing. "
            f"Copy or download it again. {others}"
        )
    return whole


def _log(root: Path, catalogue: Catalogue, episode: int, episodes: tuple[int, ...]) -> Log:
    info, entry = catalogue.info, catalogue.entries[episode]
    rows, keys = Rows(entry.table, episode if entry.shares_files else None), camera_keys(info)
    state, action = ({key: rows.numbers(key) for key in each} for each in (state_keys(info, root), action_keys(info)))
    widths = [{key: table.shape[1] for key, table in each.items()} for each in (state, action)]
    videos = {key: Video(file, str(root), False, entry.seconds.get(key)) for key, file in entry.videos.items()}
    length, notices = common_length(len(rows), {entry.videos[key]: video for key, video in videos.items()})
    pictures = {name: videos[key] if key in videos else StoredImages(rows, key, root) for name, key in keys.items()}
    codecs = {key: video.codec for key, video in videos.items()}
    dataset = keys_of(root, info, widths[0], widths[1], keys, next(iter(codecs.values()), ""))
    return Log(
        path=root,
        state=np.hstack(list(state.values()))[:length],
        state_names=column_names(info, list(state), list(widths[0].values())),
        action=np.hstack(list(action.values()))[:length] if action else None,
        action_names=column_names(info, list(action), list(widths[1].values())),
        cameras={name: RecordedCamera(images=Shortened(each, length)) for name, each in pictures.items()},
        fps=info.fps,
        keys=dataset,
        instruction=_instruction(rows, catalogue) or entry.instruction,
        episode=episode,
        episodes=episodes,
        notices=(*notices, *_oddities(rows, catalogue), *obstacles(info, dataset, codecs)),
    )


def _instruction(rows: Rows, catalogue: Catalogue) -> str | None:
    index = rows.numbers("task_index")[0, 0] if "task_index" in rows.columns else 0 if len(catalogue.tasks) == 1 else -1
    return catalogue.tasks.get(int(index)) if np.isfinite(index) else None


def _oddities(rows: Rows, catalogue: Catalogue) -> Iterator[str]:
    if absent := sorted(set(catalogue.entries) - set(catalogue.present)):
        yield f"These episodes are listed, but files of theirs are missing: {spans(absent)}."
    if "timestamp" in rows.columns and len(rows) > 1 and (seconds := float(np.ptp(rows.numbers("timestamp")))) > 0:
        rate, stated = (len(rows) - 1) / seconds, catalogue.info.fps
        if abs(rate / stated - 1) > CLOCK_TOLERANCE:
            yield (
                f"The timestamps give {rate:.3g} frames a second, and info.json {stated:g}. Row i is paired with "
                f"frame i, and time is counted at {stated:g}, as training counts it."
            )

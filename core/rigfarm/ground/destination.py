"""A scene's folder appears whole or not at all, and replaces nothing but an earlier scene."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rigfarm.errors import InputError, RigfarmError
from rigfarm.ground.effort import EFFORT_FILE
from rigfarm.ground.scene_file import MAX_SCENE_BYTES, PICTURE_FOLDERS, SCENE_FILE
from rigfarm.model import read_json

REPORT_FILE = "report.html"
AGENT_FOLDER = "agent"
"""What a grounder was asked and answered. It outlives the scene, so that the same answer is not paid for again."""
SEMANTICS_FILE, TASK_FOLDER, TRIAL_FILE = "scene_semantics.json", "task", "trial.mp4"
TASK_FILES = ("task.yaml", "goal.yaml", "expert.py")
FOLDERS = ("overlays", *PICTURE_FOLDERS)
FILE_BROWSER_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")


def check_destination(out: Path) -> None:
    """Refuse a folder that cannot be written, or that holds anything but an earlier scene."""
    target = out.resolve()
    try:
        if target.exists() and not target.is_dir():
            raise InputError(f"{out}: a file, but a scene is a folder. Choose another --out.")
        above = next(parent for parent in target.parents or (target,) if parent.exists())
        if not above.is_dir() or not os.access(above, os.W_OK):
            raise InputError(f"{out}: cannot be made, as {above} is no folder that can be written to.")
        stranger = _stranger(target) if target.exists() else None
    except OSError as error:
        raise InputError(f"{out}: {error.strerror}.") from error
    if stranger:
        raise InputError(
            f'{out}: holds "{stranger.relative_to(target)}", which is not part of an earlier scene. '
            "Choose a new or empty folder for --out."
        )
    if target == Path.cwd():
        raise InputError(f"{out}: the working directory cannot be replaced by a scene. Choose a folder inside it.")


def _stranger(folder: Path) -> Path | None:
    entries = sorted(each for each in folder.iterdir() if each.name not in FILE_BROWSER_LITTER)
    entries = [each for each in entries if not (each.name == AGENT_FOLDER and each.is_dir())]
    if entries and not _is_scene(folder / SCENE_FILE):
        return entries[0]
    for entry in entries:
        if entry.name in FOLDERS and entry.is_dir():
            for file in sorted(entry.rglob("*")):
                if not (file.is_dir() or file.suffix == ".png" or file.name in FILE_BROWSER_LITTER):
                    return file
        elif entry.name == TASK_FOLDER and entry.is_dir() and (folder / SEMANTICS_FILE).is_file():
            if added := sorted(it for it in entry.iterdir() if it.name not in (*TASK_FILES, *FILE_BROWSER_LITTER)):
                return added[0]
        elif (
            entry.name not in (SCENE_FILE, REPORT_FILE, SEMANTICS_FILE, TRIAL_FILE, EFFORT_FILE) or not entry.is_file()
        ):
            return entry
    return None


def _is_scene(file: Path) -> bool:
    try:
        content = read_json(file, MAX_SCENE_BYTES)
    except InputError:
        return False
    return isinstance(content, dict) and isinstance(content.get("cameras"), dict) and "table" in content


@contextmanager
def replacing(out: Path) -> Iterator[Path]:
    """An empty folder to write in, which takes the place of `out` if the block ends well."""
    target = out.resolve()
    token = uuid.uuid4().hex[:12]
    partial, earlier = (target.with_name(f".scene-{token}.{state}") for state in ("partial", "earlier"))
    try:
        partial.mkdir(parents=True)
        yield partial
        # Something may have been put there while the cameras were fitted.
        check_destination(out)
        if target.exists():
            target.rename(earlier)
        partial.rename(target)
        if (earlier / AGENT_FOLDER).is_dir():
            (earlier / AGENT_FOLDER).rename(target / AGENT_FOLDER)
    except OSError as error:
        raise RigfarmError(f"{out}: the scene could not be written: {error.strerror}.") from error
    finally:
        if earlier.exists() and not target.exists():
            earlier.rename(target)
        shutil.rmtree(partial, ignore_errors=True)
        shutil.rmtree(earlier, ignore_errors=True)

"""Output folders: refusing one before anything is touched, and filling one so that a kill leaves no half."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rigfarm.errors import InputError

SCRATCH = ".partial"
LOCK = ".lock"
MAKE_FILE, MAKE_SCENE, MAKE_TASK = "make.json", "scene", "task"
"""What `rigfarm make` puts in a farm before its run."""
_NOT_CONTENT = {SCRATCH, LOCK, ".DS_Store", "lost+found"}


def require_writable(out: Path) -> None:
    """Refuse a path that is no folder to write in, and cannot become one."""
    try:
        nearest = next(path for path in (out, *out.absolute().parents) if path.is_symlink() or path.exists())
    except OSError as error:
        raise InputError(f"--out: {out}: {error.strerror}.") from error
    if not nearest.is_dir():
        raise InputError(f"--out: {nearest} is a file, not a folder.")
    if not os.access(nearest, os.R_OK | os.W_OK | os.X_OK):
        raise InputError(f"--out: {nearest} cannot be written to.")


def require_empty(out: Path) -> None:
    """Refuse a folder that holds anything but the leavings of a run that was killed as it began."""
    made = {MAKE_FILE, MAKE_SCENE, MAKE_TASK, "agent"} if (out / MAKE_FILE).is_file() else set()
    names = sorted({path.name for path in out.iterdir()} - _NOT_CONTENT - made) if out.is_dir() else []
    if names:
        shown = ", ".join(names[:3]) + (", ..." if len(names) > 3 else "")
        raise InputError(f"--out: {out} holds other files ({shown}). Give a new or an empty folder.")


def create(out: Path) -> None:
    """Make the folder, where the file system turns out to agree."""
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"--out: {out} cannot be created: {error.strerror}.") from error


@contextmanager
def draft(root: Path) -> Iterator[Path]:
    """An empty folder out of sight under `root`. What has not been moved out of it in the end is deleted."""
    folder = root / SCRATCH / uuid.uuid4().hex
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(root / SCRATCH, ignore_errors=True)


@contextmanager
def replacing(target: Path, root: Path) -> Iterator[Path]:
    """A path to write a file or a folder at, which then takes the place of `target` in one step."""
    with draft(root) as folder:
        yield folder / "new"
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.is_dir():
            target.rename(folder / "old")
        (folder / "new").replace(target)

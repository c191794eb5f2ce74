"""Output folders: refusing one before anything is touched, and filling one so that a kill leaves no half."""

import errno
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rigfarm.errors import InputError
from rigfarm.locks import LOCK, locked

SCRATCH = ".partial"
MAKE_FILE, MAKE_SCENE, MAKE_TASK = "make.json", "scene", "task"
"""What `rigfarm make` puts in a farm before its run."""
AGENT_FOLDER = "agent"
"""Where an agent may keep files, in the `--out` of any command."""
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NOT_CONTENT = {SCRATCH, LOCK, ".DS_Store", "lost+found"}
_DRAFT = re.compile(r"\.(scene-)?[0-9a-f]+\.(partial|earlier)")
_CANNOT_SYNC = (errno.EINVAL, errno.ENOTSUP, errno.EACCES, errno.EBADF)
"""What some file systems say, of folders above all."""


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
    made = {MAKE_FILE, MAKE_SCENE, MAKE_TASK, AGENT_FOLDER} if (out / MAKE_FILE).is_file() else set()
    found = {path.name for path in out.iterdir() if not _DRAFT.fullmatch(path.name)} if out.is_dir() else set()
    if names := sorted(found - _NOT_CONTENT - made):
        shown = ", ".join(names[:3]) + (", ..." if len(names) > 3 else "")
        raise InputError(f"--out: {out} holds other files ({shown}). Give a new or an empty folder.")


def require_unused(out: Path) -> None:
    """Refuse a folder that another run is using."""
    if (out / LOCK).exists():
        with locked(out):
            pass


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
    """A path to write a file or a folder at, which then takes the place of `target` in one step.

    It is on the disk before it has its name, so a power cut too leaves it whole or absent.
    """
    with draft(root) as folder:
        yield folder / "new"
        for parent, _, names in os.walk(folder):
            for name in (*names, "."):
                sync(Path(parent, name))
        if not target.parent.is_dir():
            target.parent.mkdir(parents=True)
            sync(target.parent.parent)
        if target.is_dir():
            target.rename(folder / "old")
        (folder / "new").replace(target)
        sync(target.parent)


def sync(path: Path) -> None:
    """Wait until a file, or the names in a folder, are on the disk."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        if error.errno not in _CANNOT_SYNC:
            raise

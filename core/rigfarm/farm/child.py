"""A process of ours that takes and gives parcels over pipes: the parent's end, and the child's."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO, NoReturn

from rigfarm.farm.wire import Parcel, receive, send

_SCRATCH_PREFIX, _LOCK, _LOCKED = "rigfarm-worker-", ".lock", ".locked"


class Child:
    """It is a fresh interpreter, so a user's script is not imported again and needs no guard."""

    def __init__(self, module: str, settings: Mapping[str, str]) -> None:
        self._scratch = Path(tempfile.mkdtemp(prefix=_SCRATCH_PREFIX))
        # In a session of its own it does not hear Ctrl-C; its parent ends it.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", module, str(self._scratch)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **settings, "PYTHONPATH": os.pathsep.join(str(Path(p).absolute()) for p in sys.path)},
            start_new_session=True,
        )
        self._ending = threading.Lock()
        # Imported only now, so that the child is on its way meanwhile.
        from filelock import FileLock

        self._lock = FileLock(self._scratch / _LOCK, blocking=False, thread_local=False)
        with contextlib.suppress(OSError):
            self._lock.acquire()
            (self._scratch / _LOCKED).touch()

    def send(self, parcel: Parcel) -> None:
        """Raises `OSError` if it has ended."""
        assert self._process.stdin
        send(self._process.stdin, parcel)

    def receive(self) -> Parcel:
        """Raises `EOFError` if it has ended."""
        assert self._process.stdout
        return receive(self._process.stdout)

    def kill(self) -> None:
        """End it, and what it has started. Any thread may."""
        with self._ending, contextlib.suppress(OSError):
            # Once it has been waited for, its number may be another's.
            if self._process.returncode is None:
                if sys.platform == "win32":
                    self._process.kill()
                else:
                    os.killpg(self._process.pid, signal.SIGKILL)

    def bury(self) -> int:
        """End it, free its pipes and temporary files, and return its exit status."""
        self.kill()
        with self._ending:
            with contextlib.suppress(BrokenPipeError), self._process:
                pass
            status = self._process.wait()
        self._lock.release()
        shutil.rmtree(self._scratch, ignore_errors=True)
        return status


def sweep() -> None:
    """Delete the temporary files of children that were killed together with their parent."""
    from filelock import FileLock

    for mark in list(Path(tempfile.gettempdir()).glob(f"{_SCRATCH_PREFIX}*/{_LOCKED}")):
        # A lock that is held raises an OSError too.
        with contextlib.suppress(OSError), FileLock(mark.with_name(_LOCK), blocking=False):
            shutil.rmtree(mark.parent, ignore_errors=True)


class Parent:
    """The child's end. A thread keeps reading while the child works, so that a killed parent is noticed at once."""

    def __init__(self, deliver: Callable[[Parcel], None], gone: Callable[[], None] | None = None) -> None:
        """Without `gone`, the process ends when the parent does."""
        self.scratch = tempfile.tempdir = sys.argv[1]
        self._gone = gone or self.leave
        # The pipes move off the standard streams, which experts and C libraries feel free to use.
        inlet, self._outlet = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        threading.Thread(target=self._listen, args=(inlet, deliver), daemon=True).start()

    def send(self, parcel: Parcel) -> None:
        """Hand something back."""
        try:
            send(self._outlet, parcel)
        except BrokenPipeError:
            self._gone()

    def leave(self) -> NoReturn:
        """Delete the temporary files, and end this process."""
        shutil.rmtree(self.scratch, ignore_errors=True)
        os._exit(0)

    def _listen(self, inlet: IO[bytes], deliver: Callable[[Parcel], None]) -> None:
        try:
            with contextlib.suppress(EOFError):
                while True:
                    deliver(receive(inlet))
        finally:
            self._gone()

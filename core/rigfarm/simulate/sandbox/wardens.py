"""Starting the processes that guests are forked from, and keeping them for the next."""

import atexit
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from rigfarm.errors import RigfarmError
from rigfarm.expert.guest.terms import Ending, Order
from rigfarm.expert.messages import tame

_SETTINGS = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"),
    "PYTHONHASHSEED": "0",
    "PYTHONIOENCODING": "utf-8:backslashreplace",
    "PYTHONUTF8": "1",
}
_NEEDED_TO_START = ("LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPYCACHEPREFIX", "PYTHONDONTWRITEBYTECODE")
"""All that a warden inherits of the environment. It forgets even these before its first guest."""


class Unavailable(RigfarmError):
    """A guest could not be started, or not be confined."""


class Warden:
    """A process that ends when its socket closes, and so never outlives this one."""

    def __init__(self, wrapped: bool) -> None:
        self.key = (os.getpid(), wrapped)
        folder = str(Path(tempfile.gettempdir()).resolve())
        command = [*(_bubblewrap(folder) if wrapped else ()), sys.executable, "-Pu", "-m", "rigfarm.expert", folder]
        inherited = {name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ}
        path = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path if entry)
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                command,
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                cwd="/",
                env=inherited | _SETTINGS | {"PYTHONPATH": path},
                start_new_session=True,
            )

    @property
    def alive(self) -> bool:
        """Whether it still runs."""
        return self._process.poll() is None

    def begin(self, order: Order, pipes: Sequence[int]) -> None:
        """Have a guest started on these pipes: its input, its replies, and what it prints."""
        with suppress(ConnectionError):
            socket.send_fds(self._socket, [order.model_dump_json().encode()], pipes)

    def end(self) -> Ending:
        """Have the guest killed, if it still lives. Raises `Unavailable` if the warden itself is gone."""
        with suppress(ConnectionError):
            self._socket.sendall(b".")
            if answer := self._socket.recv(4096):
                return Ending.model_validate_json(answer)
        raise Unavailable(self.dismiss() or f"its process ended with status {self._process.returncode}")

    def dismiss(self) -> str:
        """End it, and return the last line that it wrote."""
        # A process that was forked from this one may hold the socket too.
        with self._socket, suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        last_lines = self._process.communicate()[1].decode(errors="replace").strip().splitlines()[-1:]
        return tame("".join(last_lines))


_idle: list[Warden] = []
_lock = threading.Lock()


def borrow(wrapped: bool) -> Warden:
    """A warden that has no guest, inside bubblewrap or not."""
    with _lock:
        for warden in [each for each in _idle if each.key == (os.getpid(), wrapped)]:
            _idle.remove(warden)
            if warden.alive:
                return warden
            warden.dismiss()
    return Warden(wrapped)


def give_back(warden: Warden) -> None:
    """Keep one whose guest has ended."""
    with _lock:
        _idle.append(warden)


@atexit.register
def dismiss_all() -> None:
    """End those that have no guest."""
    while _idle:
        if (warden := _idle.pop()).key[0] == os.getpid():
            warden.dismiss()


def _bubblewrap(folder: str) -> list[str]:
    """The warden still sees the machine's files, to import from. Each guest takes its scratch folder for its root."""
    if not (program := shutil.which("bwrap")):
        raise Unavailable("bwrap is not installed")
    mounts = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--bind", folder, folder]
    return [program, "--unshare-all", "--as-pid-1", "--cap-drop", "ALL", "--cap-add", "CAP_SYS_CHROOT", *mounts, "--"]

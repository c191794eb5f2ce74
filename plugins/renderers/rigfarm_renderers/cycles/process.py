"""Blender in a process of its own, which lasts from one episode to the next and no longer than ours."""

import shutil
import socket
import subprocess
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from multiprocessing.connection import Connection
from pathlib import Path

from rigfarm.errors import InputError, RigfarmError
from rigfarm.model import Data
from rigfarm_renderers.cycles.finding import HOW, VARIABLE, command, environment, find_blender
from rigfarm_renderers.cycles.studio.wire import Message, receive, send

OLDEST = (3, 4)
STARTING = 300
"""Seconds that a program has to answer at all."""
_CODE = "import sys; sys.path.append(sys.argv[-3]); import studio.serving; studio.serving.main()"
_LIBRARIES = "sudo apt install libgl1 libsm6 libx11-6 libxext6 libxfixes3 libxi6 libxkbcommon0 libxrender1 libxt6"


class BlenderDied(RigfarmError):
    """The process has gone."""


class Abilities(Data):
    """What a Blender can do."""

    version: tuple[int, ...]
    gpu: str
    """The names of the GPUs that Cycles would use. Empty without any."""
    denoiser: bool
    hdris: tuple[str, ...]


class Blender:
    """It starts with the first request, and again with the first after it has died."""

    def __init__(self, program: str) -> None:
        self.program = program
        self._running: _Process | None = None

    @cached_property
    def abilities(self) -> Abilities:
        """Raises `InputError` if the program is no Blender that can be used."""
        try:
            abilities = Abilities(**self.ask({"do": "describe"}, STARTING))
        except RigfarmError as error:
            way = f"Run: {_LIBRARIES}" if "shared object" in str(error) else f"Check {VARIABLE}. {HOW}"
            raise InputError(f"{self.program} does not work as Blender: {error} {way}") from None
        if abilities.version < OLDEST:
            found, oldest = (".".join(map(str, version)) for version in (abilities.version, OLDEST))
            raise InputError(f"{self.program} is Blender {found}, and cycles needs {oldest} or later. {HOW}")
        return abilities

    @property
    def pid(self) -> int | None:
        """Its process, if it has one."""
        return self._running.process.pid if self._running else None

    def ask(self, request: Message, patience: float | None = None) -> Message:
        """Raises `BlenderDied` if no answer comes, and `RigfarmError` if the answer is an error."""
        running = self._running = self._running or _Process(self.program)
        try:
            send(running.connection, request)
            if not running.connection.poll(patience):
                raise TimeoutError
            answer = receive(running.connection)
        except BaseException as error:
            # After an interruption, too, the next answer would be to the wrong request.
            ending, self._running = running.end(), None
            if isinstance(error, EOFError | OSError):
                raise BlenderDied(ending) from None
            raise
        if "error" in answer:
            raise RigfarmError(f"Blender failed: {answer['error']}.")
        return answer


class _Process:
    def __init__(self, program: str) -> None:
        folder = Path(tempfile.mkdtemp(prefix="rigfarm-blender-"))
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        ours, theirs = socket.socketpair()
        self.connection = Connection(ours.detach())
        try:
            # In a session of its own it does not hear Ctrl-C. It leaves when the socket closes, however we end.
            self.process = subprocess.Popen(
                [*command(program, _CODE), str(Path(__file__).parent), str(theirs.fileno()), str(folder)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._log,
                pass_fds=[theirs.fileno()],
                cwd=folder,
                env=environment(program) | {"TMPDIR": str(folder)},
                start_new_session=True,
            )
        except OSError as error:
            folder.rmdir()
            raise RigfarmError(f"it cannot be started: {error.strerror}.") from None
        finally:
            theirs.close()
        self._bury = weakref.finalize(self, _bury, self.process, self.connection, folder)

    def end(self) -> str:
        """End it, and say how it went and what its last words were."""
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(0.5)
        status = self.process.poll()
        self._bury()
        with self._log:
            self._log.seek(0)
            words = self._log.read()[-2000:].decode(errors="replace").strip().splitlines()[-1:]
        if status is None:
            return "it stopped answering."
        if status < 0:
            return f"it was killed by signal {-status}."
        return f"it ended with status {status}{''.join(f' ({line[:300]})' for line in words)}."


def _bury(process: "subprocess.Popen[bytes]", connection: Connection, folder: Path) -> None:
    connection.close()
    process.kill()
    process.wait()
    shutil.rmtree(folder, ignore_errors=True)


_idle: dict[str, Blender] = {}


@contextmanager
def borrowed() -> Iterator[Blender]:
    """A Blender that nothing else in this process is using. One is kept for the next caller."""
    program = find_blender()
    blender = _idle.pop(program, None) or Blender(program)
    try:
        yield blender
    finally:
        _idle[program] = blender

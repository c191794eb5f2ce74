"""A process gives up its rights for good, and then proves that it has."""

import ctypes
import mmap
import os
import resource
import signal
import socket
import struct
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from rigfarm.expert.guest import syscalls
from rigfarm.expert.guest.terms import Limits, Method

MOST_OPEN_FILES = 16

_SET_PDEATHSIG, _SET_DUMPABLE, _SET_SECCOMP, _SET_NO_NEW_PRIVS = 1, 4, 22, 38
_SECCOMP_FILTER = 2
_CAPABILITIES_V3 = 0x20080522
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_LANDLOCK_WITH_TRUNCATE = 3
_EVERY_ACCESS = (1 << 15) - 1
_WRITE_FILE, _READ_FILE, _READ_DIR, _REMOVE_FILE, _MAKE_FILE, _TRUNCATE = (1 << bit for bit in (1, 2, 3, 5, 8, 14))


def confine(method: Method, limits: Limits, scratch: Path) -> None:
    """Confine this process, which must have one thread. Raises `OSError` if that fails or does not hold."""
    warden = os.getppid()
    os.chdir(scratch)
    _limit(limits)
    if method == "none":
        return
    column, _ = syscalls.architecture()
    _call("prctl", _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    if method == "bubblewrap":
        os.chroot(".")
    elif method == "landlock":
        _landlock(scratch)
    # Root keeps none of its powers, and no crash reporter is handed the guest's memory.
    _call("syscall", syscalls.CAPSET[column], struct.pack("Ii", _CAPABILITIES_V3, 0), bytes(24))
    _call("prctl", _SET_DUMPABLE, 0, 0, 0, 0)
    _call("prctl", _SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
    code = syscalls.program(files=method != "seccomp")
    kept = ctypes.create_string_buffer(code)
    described = struct.pack("HP", len(code) // syscalls.INSTRUCTION.size, ctypes.addressof(kept))
    _call("prctl", _SET_SECCOMP, _SECCOMP_FILTER, described, 0, 0)
    if possible := breaches(limits, scratch, warden):
        raise OSError(f"confined code could still {', '.join(possible)}")


def breaches(limits: Limits, scratch: Path, warden: int) -> list[str]:
    """What this process can do, and a guest must not. Each is really tried, in a way that harms nothing."""
    trials: dict[str, Callable[[], object]] = {
        "read a file": lambda: os.close(os.open(__file__, os.O_RDONLY)),
        "read another process": lambda: os.close(os.open(f"/proc/{warden}/cmdline", os.O_RDONLY)),
        "write outside its folder": lambda: tempfile.NamedTemporaryFile(dir=scratch.parent).close(),
        "open a socket": lambda: socket.socket().close(),
        "start a process": lambda: os.waitpid(os.fork() or os._exit(0), 0),
        "signal a process": lambda: os.kill(warden, 0),
        "change its limits": lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)),
        "exceed its memory": lambda: mmap.mmap(-1, limits.memory_bytes + (64 << 20), mmap.MAP_PRIVATE).close(),
    }
    possible = []
    for name, trial in trials.items():
        with suppress(OSError, ValueError):
            trial()
            possible.append(name)
    return possible


def _limit(limits: Limits) -> None:
    wanted = {
        resource.RLIMIT_CPU: (limits.cpu_seconds, limits.cpu_seconds + 1),
        resource.RLIMIT_FSIZE: (limits.scratch_bytes,) * 2,
        resource.RLIMIT_NOFILE: (MOST_OPEN_FILES,) * 2,
        resource.RLIMIT_CORE: (0, 0),
    }
    # Where there is no /proc, the proof finds that memory is not limited.
    with suppress(OSError):
        taken = int(Path("/proc/self/statm").read_text().split()[0]) * mmap.PAGESIZE
        wanted[resource.RLIMIT_AS] = (taken + limits.memory_bytes,) * 2
    for kind, (soft, hard) in wanted.items():
        ceiling = resource.getrlimit(kind)[1]
        ceiling = hard if ceiling == resource.RLIM_INFINITY else ceiling
        resource.setrlimit(kind, (min(soft, ceiling), min(hard, ceiling)))


def _landlock(scratch: Path) -> None:
    if _call("syscall", _CREATE_RULESET, 0, 0, 1) < _LANDLOCK_WITH_TRUNCATE:
        raise OSError("before Linux 6.2, Landlock cannot keep files from being truncated")
    rules, folder = (
        _call("syscall", _CREATE_RULESET, struct.pack("Q", _EVERY_ACCESS), 8, 0),
        os.open(scratch, os.O_PATH),
    )
    allowed = _WRITE_FILE | _READ_FILE | _READ_DIR | _REMOVE_FILE | _MAKE_FILE | _TRUNCATE
    _call("syscall", _ADD_RULE, rules, 1, struct.pack("=Qi", allowed, folder), 0)
    _call("syscall", _RESTRICT_SELF, rules, 0)
    os.close(rules)
    os.close(folder)


def _call(function: str, *arguments: int | bytes) -> int:
    call = getattr(ctypes.CDLL(None, use_errno=True), function)
    result: int = call(*(each if isinstance(each, bytes) else ctypes.c_long(each) for each in arguments))
    if result < 0:
        raise OSError(f"the kernel refused {function} {arguments[0]!r}: {os.strerror(ctypes.get_errno())}")
    return result

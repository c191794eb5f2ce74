"""A seccomp filter that allows computing and talking to the host, and nothing else."""

import errno
import platform
import struct

_ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
"""Each one's column in the tables below, and the AUDIT_ARCH by which the kernel knows it."""

COMPUTING = {
    "read": (0, 63),
    "write": (1, 64),
    "close": (3, 57),
    "fstat": (5, 80),
    "lseek": (8, 62),
    "mmap": (9, 222),
    "mprotect": (10, 226),
    "munmap": (11, 215),
    "brk": (12, 214),
    "rt_sigaction": (13, 134),
    "rt_sigprocmask": (14, 135),
    "rt_sigreturn": (15, 139),
    "readv": (19, 65),
    "writev": (20, 66),
    "sched_yield": (24, 124),
    "mremap": (25, 216),
    "madvise": (28, 233),
    "getpid": (39, 172),
    "exit": (60, 93),
    "getcwd": (79, 17),
    "gettimeofday": (96, 169),
    "gettid": (186, 178),
    "futex": (202, 98),
    "restart_syscall": (219, 128),
    "clock_gettime": (228, 113),
    "exit_group": (231, 94),
    "getrandom": (318, 278),
}
FILING = {
    "open": (2, None),
    "stat": (4, None),
    "lstat": (6, None),
    "ftruncate": (77, 46),
    "unlink": (87, None),
    "getdents64": (217, 61),
    "openat": (257, 56),
    "newfstatat": (262, 79),
    "unlinkat": (263, 35),
}
"""Enough for a flat folder of plain files. Landlock does not govern chmod, chown or utime, so they stay denied."""
CAPSET, IOCTL = (126, 91), (16, 29)
_CLOSE_ON_EXEC = 0x5451
"""The one ioctl that is allowed. Python asks for it as it opens a temporary file."""

_LOAD, _IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_NUMBER, _ARCHITECTURE, _SECOND_ARGUMENT = 0, 4, 24
_ALLOW, _DENY, _KILL = 0x7FFF0000, 0x00050000 | errno.EPERM, 0
INSTRUCTION = struct.Struct("HBBI")


def architecture() -> tuple[int, int]:
    """This machine's column and AUDIT_ARCH. Raises `OSError` where there is no table."""
    if platform.system() != "Linux" or platform.machine() not in _ARCHITECTURES or struct.calcsize("P") != 8:
        raise OSError(f"it needs Linux on x86_64 or aarch64, and this is {platform.system()} on {platform.machine()}")
    return _ARCHITECTURES[platform.machine()]


def program(*, files: bool) -> bytes:
    """The filter, in classic BPF. With `files`, something else has to say which."""
    column, audit_arch = architecture()
    steps = [
        (_LOAD, 0, 0, _ARCHITECTURE),
        (_IF_EQUAL, 1, 0, audit_arch),
        (_RETURN, 0, 0, _KILL),
        (_LOAD, 0, 0, _NUMBER),
    ]
    for numbers in (*COMPUTING.values(), *(FILING.values() if files else ())):
        if (number := numbers[column]) is not None:
            steps += [(_IF_EQUAL, 0, 1, number), (_RETURN, 0, 0, _ALLOW)]
    steps += [(_IF_EQUAL, 0, 3, IOCTL[column]), (_LOAD, 0, 0, _SECOND_ARGUMENT)]
    steps += [(_IF_EQUAL, 0, 1, _CLOSE_ON_EXEC), (_RETURN, 0, 0, _ALLOW)]
    return b"".join(INSTRUCTION.pack(*step) for step in (*steps, (_RETURN, 0, 0, _DENY)))

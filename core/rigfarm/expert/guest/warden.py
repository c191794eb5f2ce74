"""The process that guests are forked from. It has the libraries loaded, and never sees a line of their code."""

import gc
import json
import os
import select
import shutil
import signal
import socket
import sys
import tempfile
import traceback
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from rigfarm.expert.guest import imports, jobs
from rigfarm.expert.guest.confinement import confine
from rigfarm.expert.guest.terms import OUT_OF_MEMORY, Ending, Limits, Order

WATCH_SECONDS = 0.05


def serve(host: socket.socket, folder: str) -> None:
    """Keep one guest at a time, with a scratch folder in `folder`, until the host goes."""
    imports.preload()
    os.environ.clear()
    # A guest's collector would otherwise touch, and so copy, every page.
    gc.freeze()
    while True:
        message, pipes, _, _ = socket.recv_fds(host, 4096, 3)
        if not message:
            return
        order, scratch = Order.model_validate_json(message), Path(tempfile.mkdtemp(prefix="rigfarm-", dir=folder))
        if (guest := os.fork()) == 0:
            _be_guest(order, scratch, pipes)
        for pipe in pipes:
            os.close(pipe)
        try:
            crowded = _watch(host, guest, scratch, order.limits)
        finally:
            os.kill(guest, signal.SIGKILL)
            _, status, usage = os.wait4(guest, 0)
            shutil.rmtree(scratch, ignore_errors=True)
        seconds = usage.ru_utime + usage.ru_stime
        ending = Ending(status=os.waitstatus_to_exitcode(status), cpu_seconds=seconds, crowded=crowded)
        host.sendall(ending.model_dump_json().encode())


def _watch(host: socket.socket, guest: int, scratch: Path, limits: Limits) -> bool:
    """Wait for the host to be done. Returns whether the guest had to be killed before, for filling its folder."""
    crowded = False
    while not crowded and not select.select([host], [], [], WATCH_SECONDS)[0]:
        with os.scandir(scratch) as entries:
            sizes = [_size(entry) for entry in entries]
        if crowded := len(sizes) > limits.scratch_files or sum(sizes) > limits.scratch_bytes:
            os.kill(guest, signal.SIGKILL)
    host.recv(1)
    return crowded


def _size(entry: os.DirEntry[str]) -> int:
    with suppress(FileNotFoundError):
        return entry.stat(follow_symlinks=False).st_size
    return 0


def _be_guest(order: Order, scratch: Path, pipes: list[int]) -> NoReturn:
    status = 1
    try:
        # The standard streams stay free for the guest's own use, and its input is empty.
        inlet, outlet, prints = pipes
        empty = os.open(os.devnull, os.O_RDONLY)
        for old, new in ((empty, 0), (prints, 1), (prints, 2)):
            os.dup2(old, new)
        for number in set(range(3, 256)) - {inlet, outlet}:
            with suppress(OSError):
                os.close(number)
        # Only the exit closes these, so the host that sees them closed is told the true status.
        lines, replies = os.fdopen(inlet, "rb"), os.fdopen(outlet, "w", encoding="utf-8")
        fault = _settle(order, scratch)
        print(json.dumps(fault), file=replies, flush=True)
        for answer in () if fault else jobs.answers(lines):
            print(answer, file=replies, flush=True)
        status = 0
    except MemoryError:
        status = OUT_OF_MEMORY
    except BaseException:
        traceback.print_exc(file=sys.stderr)
    finally:
        os._exit(status)


def _settle(order: Order, scratch: Path) -> str | None:
    """Confine this process, or say why that cannot be done."""
    try:
        confine(order.method, order.limits, scratch)
    except OSError as error:
        return str(error)
    tempfile.tempdir = str(Path.cwd())
    if order.method != "none":
        imports.refuse_the_rest()
    return None

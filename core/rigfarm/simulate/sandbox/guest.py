"""Talking to a confined process, which may say anything or nothing."""

import json
import os
import selectors
import signal
import time
from contextlib import ExitStack, suppress
from typing import Self

from rigfarm.expert.guest.terms import OUT_OF_MEMORY, Ending, Limits, Method, Order
from rigfarm.expert.messages import Cause, tame
from rigfarm.simulate.sandbox.wardens import Unavailable, borrow, give_back

STARTING_SECONDS = 600
_CHUNK = 1 << 16


class Stopped(Exception):
    """The guest broke a limit or ended. The message goes on from the name of what it was running."""

    def __init__(self, cause: Cause, message: str, *, doubtful: bool = False) -> None:
        super().__init__(message)
        self.cause: Cause = cause
        self.doubtful = doubtful
        """Whether the machine may be to blame: it stood still, or something else killed the guest."""


class Guest:
    """A new process, which has proved its confinement before it is told anything. Use it in a `with` statement."""

    def __init__(self, method: Method, limits: Limits | None = None) -> None:
        self._limits = limits or Limits()
        self._warden = borrow(wrapped=method == "bubblewrap")
        self._ending: Ending | None = None
        self._unsent, self._unread, self._printed = b"", b"", b""
        (inlet, self._to), (self._from, outlet), (self._prints, printer) = os.pipe(), os.pipe(), os.pipe()
        self._pipes = ExitStack()
        for pipe in (self._to, self._from, self._prints):
            self._pipes.callback(os.close, pipe)
            os.set_blocking(pipe, False)
        self._warden.begin(Order(method=method, limits=self._limits), [inlet, outlet, printer])
        for pipe in (inlet, outlet, printer):
            os.close(pipe)
        self._patience: float = STARTING_SECONDS
        try:
            fault = json.loads(self.ask())
        except Stopped as error:
            fault = f"its first process {error}"
        if fault:
            self.close()
            raise Unavailable(fault)
        self._patience = self._limits.waiting_seconds

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def printed(self) -> str:
        """The end of what it has printed."""
        most = self._limits.printed_characters
        text = tame(self._printed.decode(errors="replace"), 16 * most)
        return text if len(text) <= most else "..." + text[3 - most :]

    def ask(self, *lines: str) -> bytes:
        """Send lines, and wait for one. Raises `Stopped` if none comes."""
        if self._ending:
            raise Stopped("expert_error", "has ended")
        self._unsent += "".join(f"{line}\n" for line in lines).encode()
        deadline = time.monotonic() + self._patience
        with selectors.DefaultSelector() as selector:
            selector.register(self._from, selectors.EVENT_READ)
            selector.register(self._prints, selectors.EVENT_READ)
            selector.register(self._to, selectors.EVENT_WRITE)
            while b"\n" not in self._unread[: self._limits.message_bytes]:
                if len(self._unread) >= self._limits.message_bytes:
                    raise self._stop("expert_error", f"sent a message of over {self._limits.message_bytes >> 10} KiB")
                if (left := deadline - time.monotonic()) <= 0:
                    waited = f"was waited for over {self._limits.waiting_seconds:g} s"
                    raise self._stop("expert_time", waited, doubtful=True)
                for key, _ in selector.select(left):
                    if not self._move(key.fd):
                        selector.unregister(key.fd)
        self._patience = deadline - time.monotonic()
        line, _, self._unread = self._unread.partition(b"\n")
        return line

    def close(self) -> Ending:
        """Kill it, and remove its scratch folder."""
        if self._ending is None:
            # Should the warden be gone, there is nothing to end a second time.
            self._ending = Ending(status=-signal.SIGKILL, cpu_seconds=0, crowded=False)
            with self._pipes:
                self._ending = self._warden.end()
                give_back(self._warden)
                with suppress(BlockingIOError):
                    while self._move(self._prints):
                        pass
        return self._ending

    def _move(self, pipe: int) -> bool:
        """Write to or read from a pipe that is ready. Returns whether there may be more to come."""
        if pipe == self._to:
            try:
                self._unsent = self._unsent[os.write(pipe, self._unsent[:_CHUNK]) :]
            except BrokenPipeError:
                self._unsent = b""
            return bool(self._unsent)
        chunk = os.read(pipe, _CHUNK)
        if pipe == self._prints:
            self._printed = (self._printed + chunk)[-4 * self._limits.printed_characters :]
        elif chunk:
            self._unread += chunk
        else:
            raise self._post_mortem()
        return bool(chunk)

    def _stop(self, cause: Cause, message: str, *, doubtful: bool = False) -> Stopped:
        self.close()
        return Stopped(cause, message, doubtful=doubtful)

    def _post_mortem(self) -> Stopped:
        ending, limits = self.close(), self._limits
        if ending.crowded:
            most = f"{limits.scratch_files} files or {limits.scratch_bytes >> 20} MiB"
            return Stopped("expert_error", f"wrote over {most} in its scratch folder")
        if ending.status == OUT_OF_MEMORY:
            return Stopped("expert_memory", f"needed over {limits.memory_bytes >> 20} MiB of memory")
        if ending.status == -signal.SIGXCPU or ending.cpu_seconds >= limits.cpu_seconds:
            return Stopped("expert_time", f"computed for over {limits.cpu_seconds} s. Does a loop never end?")
        how = f"status {ending.status}" if ending.status >= 0 else f"signal {-ending.status}"
        killed = -ending.status in (signal.SIGKILL, signal.SIGTERM)
        return Stopped("expert_error", f"ended with {how}, and without a reply", doubtful=killed)

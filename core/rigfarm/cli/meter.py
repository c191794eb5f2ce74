"""A run's progress: a bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rigfarm.api import Progress
from rigfarm.cli import output

SECONDS_BETWEEN_LINES = 5


@contextmanager
def meter() -> Iterator[Callable[[Progress], None]]:
    """A function to report progress to. Nothing shows before its first call, so bad input gets its message alone."""
    try:
        with _display() as show:
            yield show
    except KeyboardInterrupt:
        output.tell("Interrupted. Finished episodes are kept, and the same command resumes.")
        raise


@contextmanager
def _display() -> Iterator[Callable[[Progress], None]]:
    if not sys.stderr.isatty():
        yield _Lines().show
        return
    from rich import console, progress

    bar = progress.Progress(
        progress.SpinnerColumn(),
        progress.BarColumn(bar_width=24),
        progress.TextColumn("{task.description}", markup=False),
        console=console.Console(stderr=True),
        refresh_per_second=4,
        redirect_stdout=False,
        transient=True,
    )
    task = bar.add_task("")

    def show(state: Progress) -> None:
        bar.update(task, completed=state.admitted, total=state.wanted, description=describe(state))
        bar.start()

    try:
        yield show
    finally:
        bar.stop()


def describe(state: Progress) -> str:
    """Such as `3/10 episodes, 1 rejected, about 20 s left`."""
    parts = [f"{state.admitted}/{state.wanted} episodes"]
    if rejected := state.attempts - state.admitted:
        parts.append(f"{rejected} rejected")
    if state.seconds_left:
        parts.append(f"about {_duration(state.seconds_left)} left")
    return ", ".join(parts)


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(round(seconds), 1)} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


class _Lines:
    def __init__(self) -> None:
        self._due = time.monotonic()

    def show(self, state: Progress) -> None:
        if time.monotonic() >= self._due or state.admitted >= state.wanted:
            self._due = time.monotonic() + SECONDS_BETWEEN_LINES
            output.tell(describe(state))

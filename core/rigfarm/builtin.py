"""The plugin that registers the built-in rigs and tasks."""

from collections.abc import Callable
from pathlib import Path

from rigfarm.hookspecs import hookimpl


def _data() -> Path:
    """The folder that holds `rigs` and `tasks`: beside this package in a wheel, and at the top of a checkout."""
    beside = Path(__file__).parent.with_name("rigfarm_data")
    return beside if beside.is_dir() else Path(__file__).parents[2]


@hookimpl
def register_rigs(register: Callable[[Path], None]) -> None:
    """Register `rigs/*.yaml`."""
    for path in sorted(_data().glob("rigs/*.yaml")):
        register(path)


@hookimpl
def register_tasks(register: Callable[[Path], None]) -> None:
    """Register `tasks/*`."""
    for path in sorted(_data().glob("tasks/*/task.yaml")):
        register(path.parent)

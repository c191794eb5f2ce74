"""An example plugin: it hands Rigfarm a rig file."""

from collections.abc import Callable
from pathlib import Path

from rigfarm.hookspecs import hookimpl


@hookimpl
def register_rigs(register: Callable[[Path], None]) -> None:
    """Register `piper-solo`, which is named after its file."""
    register(Path(__file__).with_name("piper-solo.yaml"))

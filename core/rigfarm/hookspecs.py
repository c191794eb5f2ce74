"""The seven hooks. A plugin is a module in the `rigfarm` entry-point group that implements any of them."""

from collections.abc import Callable
from pathlib import Path

import pluggy

from rigfarm.protocols import Agent, NamedRobot, Renderer, RobotFormat, Simulator, Source

hookimpl = pluggy.HookimplMarker("rigfarm")
_hookspec = pluggy.HookspecMarker("rigfarm")


@_hookspec
def register_robots(register: Callable[[NamedRobot | RobotFormat], None]) -> None:
    """Register robots, and readers of robot descriptions."""


@_hookspec
def register_rigs(register: Callable[[Path], None]) -> None:
    """Register rig files. A rig is named after its file."""


@_hookspec
def register_tasks(register: Callable[[Path], None]) -> None:
    """Register task folders. A task is named after its folder."""


@_hookspec
def register_simulators(register: Callable[[Simulator], None]) -> None:
    """Register physics engines."""


@_hookspec
def register_sources(register: Callable[[Source], None]) -> None:
    """Register readers of recordings."""


@_hookspec
def register_renderers(register: Callable[[Renderer], None]) -> None:
    """Register renderers."""


@_hookspec
def register_agents(register: Callable[[Agent], None]) -> None:
    """Register agents."""

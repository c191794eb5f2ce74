"""Physics engines."""

from collections.abc import Callable

from rigfarm.hookspecs import hookimpl
from rigfarm.protocols import Simulator
from rigfarm_sims.mujoco import MuJoCo


@hookimpl
def register_simulators(register: Callable[[Simulator], None]) -> None:
    """Register `mujoco`."""
    register(MuJoCo())

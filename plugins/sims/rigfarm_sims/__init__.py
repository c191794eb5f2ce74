"""Physics engines."""

from collections.abc import Callable

from rigfarm.hookspecs import hookimpl
from rigfarm.protocols import Simulator
from rigfarm_sims.mujoco import MuJoCo
from rigfarm_sims.pybullet import PyBullet


@hookimpl
def register_simulators(register: Callable[[Simulator], None]) -> None:
    """Register `mujoco` and `pybullet`."""
    register(MuJoCo())
    register(PyBullet())

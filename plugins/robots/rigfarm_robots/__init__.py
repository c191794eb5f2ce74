"""Built-in robots, and readers of URDF, xacro and MJCF."""

from collections.abc import Callable

from rigfarm.hookspecs import hookimpl
from rigfarm.protocols import NamedRobot, RobotFormat
from rigfarm_robots.builtin.robot import DATA, BuiltinRobot
from rigfarm_robots.formats import Mjcf, Urdf


@hookimpl
def register_robots(register: Callable[[NamedRobot | RobotFormat], None]) -> None:
    """Offer every data sheet, and the readers."""
    for path in sorted(DATA.glob("*.yaml")):
        register(BuiltinRobot(path))
    register(Urdf())
    register(Mjcf())

"""Conformance suites: what Rigfarm relies on in a plugin, as tests that its author inherits.

    class TestMine(SimulatorSuite):
        simulator = Mine()

pytest collects such a class. The suites themselves need no test framework.
"""

from rigfarm.testing.renderers import RendererSuite
from rigfarm.testing.robots import RobotSuite
from rigfarm.testing.simulators import SimulatorSuite
from rigfarm.testing.sources import SourceSuite

__all__ = ["RendererSuite", "RobotSuite", "SimulatorSuite", "SourceSuite"]

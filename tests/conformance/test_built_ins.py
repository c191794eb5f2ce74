"""Every plugin that is installed meets its suite."""

from functools import partial

import pytest

from aria_files import aria
from episodes import installed
from people import egodex
from recordings import SAMPLES
from rigfarm.protocols import Chunked, Diagnosable
from rigfarm.testing import RendererSuite, RobotSuite, SimulatorSuite, SourceSuite

DESCRIPTIONS = {"urdf": "**/so101*.urdf", "mjcf": "**/xarm7_nohand.xml"}


class TestSimulators(SimulatorSuite):
    @pytest.fixture(autouse=True, params=sorted(installed().simulators))
    def each(self, request):
        self.simulator = installed().simulators[request.param]


class TestRenderers(RendererSuite):
    @pytest.fixture(autouse=True, params=sorted(installed().renderers))
    def each(self, request):
        self.renderer = installed().renderers[request.param]
        if isinstance(self.renderer, Chunked):
            pytest.skip("a video model may draw anything: test_video.py runs this suite with a stand-in for it")
        if isinstance(self.renderer, Diagnosable):
            for need in self.renderer.needs():
                if not need.met:
                    pytest.skip(need.detail)


class TestRobots(RobotSuite):
    @pytest.fixture(autouse=True, params=sorted(installed().robots))
    def each(self, request):
        self.robot = installed().robots[request.param]


class TestRobotFormats(RobotSuite):
    @pytest.fixture(autouse=True, params=sorted(DESCRIPTIONS))
    def each(self, request, shared):
        self.reader = installed().robot_formats[request.param]
        self.path = min((shared / "robots").glob(DESCRIPTIONS[request.param]))

    def load(self):
        return self.reader.read(self.path)


class TestSources(SourceSuite):
    rig = "piper-dual"

    @pytest.fixture(autouse=True, params=sorted(installed().sources))
    def each(self, request, tmp_path):
        write = (SAMPLES | {"egodex": egodex, "aria": partial(aria, side=88)})[request.param]
        self.source, self.sample = installed().sources[request.param], write(tmp_path)

import os
from pathlib import Path

import pytest
from hypothesis import settings

from crews import Inline
from rigfarm.farm.pool import Pool
from rigfarm.registry import Registry

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def empty_cache(tmp_path_factory):
    """No test sees the meshes that a user has fetched. A session's processes share its robots, grasps and probes."""
    own = tmp_path_factory.getbasetemp()
    (folder := (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "cache").mkdir(exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RIGFARM_CACHE", str(folder))
        yield


@pytest.fixture(scope="session", autouse=True)
def no_workers():
    """Runs work in the test's own process, unless it asks for `processes`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("rigfarm.farm.crews.Pool", Inline)
        yield


@pytest.fixture
def processes(monkeypatch):
    monkeypatch.setattr("rigfarm.farm.crews.Pool", Pool)


@pytest.fixture(scope="session")
def shared():
    """The makers' robot descriptions and the real recordings, which are not part of the project."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "robots").is_dir():
        pytest.skip("../shared, with the makers' robots and the real recordings, is absent")
    return folder


@pytest.fixture(scope="session")
def registry():
    return Registry()


@pytest.fixture(scope="session")
def piper_dual(registry):
    return registry.rig("piper-dual")

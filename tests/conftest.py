from pathlib import Path

import pytest
from hypothesis import settings

from rigfarm.registry import Registry

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def empty_cache(tmp_path_factory):
    """No test sees the meshes that a user has fetched."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RIGFARM_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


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

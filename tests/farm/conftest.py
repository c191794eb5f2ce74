import shutil

import pytest

from farm.farms import EPISODES, OPTIONS, Inline, write_task
from rigfarm import api
from rigfarm.farm import crews, stages


@pytest.fixture(scope="session")
def task(tmp_path_factory):
    return write_task(tmp_path_factory.mktemp("tâches ici") / "point")


@pytest.fixture(scope="session")
def first_run(task, tmp_path_factory):
    seen = []
    out = tmp_path_factory.mktemp("farms") / "ma ferme é #1"
    return out, api.run(task, out=out, n=EPISODES, workers=2, progress=seen.append, **OPTIONS), seen


@pytest.fixture
def inline(monkeypatch):
    """For tests that are not about processes: a new worker takes seconds to import and load its kernels."""
    monkeypatch.setattr(crews, "Pool", Inline)
    stages._installed.cache_clear()
    yield
    stages._installed.cache_clear()


@pytest.fixture
def farm(first_run):
    return first_run[0]


@pytest.fixture
def copy(farm, tmp_path):
    return shutil.copytree(farm, tmp_path / "copy")

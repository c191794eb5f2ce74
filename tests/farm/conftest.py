import shutil

import pytest

from farm.farms import EPISODES, OPTIONS, write_task
from rigfarm import api


@pytest.fixture(scope="session")
def task(tmp_path_factory):
    return write_task(tmp_path_factory.mktemp("tâches ici") / "point")


@pytest.fixture(scope="session")
def first_run(task, tmp_path_factory):
    seen = []
    out = tmp_path_factory.mktemp("farms") / "ma ferme é #1"
    return out, api.run(task, out=out, n=EPISODES, progress=seen.append, **OPTIONS), seen


@pytest.fixture
def farm(first_run):
    return first_run[0]


@pytest.fixture
def copy(farm, tmp_path):
    return shutil.copytree(farm, tmp_path / "copy")

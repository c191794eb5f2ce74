import pytest

from rigfarm.errors import InputError
from rigfarm.simulate import require_sandbox


@pytest.fixture(autouse=True)
def own_library(monkeypatch, tmp_path):
    monkeypatch.setenv("RIGFARM_TOOLS", str(tmp_path / "library"))


@pytest.fixture
def confined():
    """The method that this machine uses."""
    try:
        return require_sandbox()
    except InputError as error:
        pytest.skip(str(error))

from types import SimpleNamespace

import pytest

from rigfarm.errors import InputError
from rigfarm.hookspecs import hookimpl
from rigfarm.registry import Registry


class Stranger:
    def __init__(self, rig, simulator):
        self.rig, self.simulator = rig, simulator

    @hookimpl
    def register_rigs(self, register):
        register(self.rig)

    @hookimpl
    def register_simulators(self, register):
        register(self.simulator)


@pytest.fixture
def rig(tmp_path):
    path = tmp_path / "theirs.yaml"
    path.write_text("version: 1\narms: {arm: {robot: piper}}\n")
    return path


def test_a_strangers_plugin_is_used_by_name(rig):
    registry = Registry([Stranger(rig, SimpleNamespace(name="theirs", capabilities=frozenset(), load=print))])
    assert registry.rig("theirs").arms[0].robot == "piper"
    assert {"theirs", "mujoco"} <= set(registry.simulators)


@pytest.mark.parametrize("simulator", [object(), SimpleNamespace(name="mujoco", capabilities=(), load=print)])
def test_a_broken_plugin_is_named_and_left_out_whole(rig, simulator):
    registry = Registry([Stranger(rig, simulator)])
    assert list(registry.broken) == ["Stranger"]
    assert "theirs" not in registry.rigs
    assert registry.simulators["mujoco"] is not simulator


def test_an_unknown_name_lists_the_choices(registry):
    with pytest.raises(InputError, match='Did you mean "piper-dual"'):
        registry.rig("piper_dual")

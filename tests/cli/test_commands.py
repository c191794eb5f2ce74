import inspect
import json
import subprocess
import sys

import pytest

from rigfarm import api, installation
from rigfarm.cli import main
from rigfarm.cli.meter import describe
from rigfarm.protocols import Need
from rigfarm.registry import Registry

RUN = ["run", "place-block", "--rig", "piper-dual", "--out", "new", "--workers", "1"]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/notes.txt").write_text("keep")
    (tmp_path / "typo.yaml").write_text("version: 1\narms:\n  arm: {robot: piper}\ncamras: {}\n")
    (tmp_path / "short.yaml").write_text("version: 1\narms:\n  arm: {robot: piper, home: [0, 0]}\n")
    (tmp_path / "blind.yaml").write_text("version: 1\narms:\n  arm: {robot: piper}\n")
    return tmp_path


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["run", "stack-cup", *RUN[2:]], 'Did you mean "stack-cups"?'),
        ([*RUN, "--rig", "piper"], "piper-dual"),
        ([*RUN, "--rig", "typo.yaml"], 'typo.yaml: camras: no such key. Did you mean "cameras"?'),
        ([*RUN, "--rig", "short.yaml"], "short.yaml: arms.arm.home"),
        ([*RUN, "--rig", "blind.yaml"], "has no cameras"),
        ([*RUN, "--sim", "mujoko"], 'Did you mean "mujoco"?'),
        ([*RUN, "--renderer", "[/raster]"], 'no renderer "[/raster]"'),
        ([*RUN, "--look", "real"], "needs --scene"),
        ([*RUN, "--scene", "mine"], "scene.json"),
        ([*RUN, "--size", "big"], "such as 640x480"),
        ([*RUN, "--size", "641x480"], "even"),
        ([*RUN, "--seed", "-1"], "--seed"),
        ([*RUN, "--workers", "0"], "--workers"),
        ([*RUN, "--instruction", " "], "--instruction"),
        ([*RUN, "--instruction", "word " * 500], "at most 2000"),
        ([*RUN, "-n", "0"], "1 or more"),
        ([*RUN, "-n", "many"], "'-n'"),
        ([*RUN, "--out", "mine"], "holds other files (notes.txt)"),
        ([*RUN, "--out", "mine/notes.txt/farm"], "notes.txt is a file"),
        ([*RUN, "--sede", "1"], "--seed"),
        (RUN[:2], "--rig"),
        (["rnu"], "'run'"),
        (["export", "mine", "--format", "mjcf", "--out", "new"], "not a farm"),
        (["calibrate", "absent", "--rig", "piper-dual", "--out", "new"], "absent: no such file"),
        (["calibrate", "mine", "--rig", "piper-dual", "--out", "new"], "recording.yaml"),
        (["calibrate", "mine", "--rig", "piper-dual", "--out", "new", "--source", "foldr"], 'Did you mean "folder"?'),
        (["rig", "new", "absent.urdf", "--out", "new.yaml"], "absent.urdf"),
        (["meshes", "fetch", "pipper", "--from", "mine"], 'Did you mean "piper"?'),
        (["meshes", "fetch", "piper", "--from", "mine"], "mine"),
    ],
)
@pytest.mark.slow
def test_bad_input_gets_status_2_and_one_message_and_touches_nothing(here, capsys, words, message):
    before = set(here.rglob("*"))
    assert main(words) == 2
    printed = capsys.readouterr()
    [line] = printed.err.splitlines()
    assert message in line and not printed.out
    assert set(here.rglob("*")) == before


def test_an_error_is_also_one_json_object(capsys):
    assert main([*RUN, "-n", "0", "--json"]) == 2
    printed = capsys.readouterr()
    assert json.loads(printed.out) == {"error": printed.err.strip()}


def test_list(capsys):
    assert main(["list", "--json"]) == 0
    listed = json.loads(capsys.readouterr().out)
    assert list(listed) == ["robots", "rigs", "tasks", "simulators", "sources", "renderers", "agents"]
    assert "piper-dual" in listed["rigs"] and {"place-block", "stack-cups"} <= set(listed["tasks"])


def test_rig_new_writes_a_rig_that_loads(registry, capsys):
    assert main(["rig", "new", "piper", "--out", "my rig.yaml", "--json"]) == 0
    assert [arm.name for arm in registry.rig(json.loads(capsys.readouterr().out)["rig"]).arms] == ["arm"]


@pytest.mark.slow
def test_doctor_gives_the_command_for_a_missing_library(capsys, monkeypatch):
    # None of these is needed, and each takes seconds to try.
    monkeypatch.delenv("RIGFARM_BLENDER", raising=False)
    for extra in ("transformers", "diffusers", "anthropic", "ray"):
        monkeypatch.setitem(sys.modules, extra, None)
    assert main(["doctor"]) == 0
    monkeypatch.setitem(sys.modules, "pinocchio", None)
    assert main(["doctor"]) == 1
    assert "pip install --force-reinstall pin" in capsys.readouterr().out


@pytest.mark.slow
def test_doctor_shows_what_a_plugin_lacks_and_fails_for_a_broken_one():
    class Oracle:
        name = "oracle"

        def needs(self):
            return [Need("sdk", False, "pip install oracle-sdk")]

    registry = Registry()
    registry.agents["oracle"] = Oracle()
    diagnosis = installation.Diagnosis.of(lambda: registry)
    assert diagnosis.passed
    assert api.Check("agent oracle: sdk", False, "pip install oracle-sdk", required=False) in diagnosis.checks
    registry.broken["stranger"] = "ImportError: no"
    assert not installation.Diagnosis.of(lambda: registry).passed


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "rigfarm", "run", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "--workers" in done.stdout
    assert "typer" in loaded and "numpy" not in loaded


@pytest.mark.parametrize(
    ("left", "end"),
    [(None, ""), (0.2, ", about 1 s left"), (200, ", about 3 min left"), (7190, ", about 2 h 0 min left")],
)
def test_time_left(left, end):
    assert (
        describe(api.Progress(admitted=3, wanted=9, attempts=5, seconds_left=left)) == f"3/9 episodes, 2 rejected{end}"
    )


def test_every_type_that_the_api_returns_can_be_imported_from_it():
    offered = {name: getattr(api, name) for name in api.__all__}
    for function in filter(inspect.isfunction, offered.values()):
        returned = function.__annotations__["return"]
        if isinstance(returned, str) or getattr(returned, "__module__", "").startswith("rigfarm"):
            assert inspect.isclass(offered[getattr(returned, "__name__", returned)])

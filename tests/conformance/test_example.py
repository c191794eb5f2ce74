"""The example plugin as its user meets it: installed by pip, beside a plugin that is broken."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "rigfarm-solo"


@pytest.fixture(scope="module")
def rigfarm(tmp_path_factory):
    """The command, with both plugins installed in a folder of their own."""
    folder = tmp_path_factory.mktemp("plugins")
    broken = shutil.copytree(EXAMPLE, folder / "rigfarm-broken")
    (broken / "pyproject.toml").write_text((EXAMPLE / "pyproject.toml").read_text().replace("solo", "broken"))
    (broken / "rigfarm_solo").rename(broken / "rigfarm_broken")
    (broken / "rigfarm_broken" / "__init__.py").write_text("import a_library_that_is_missing\n")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--target", folder / "site", EXAMPLE, broken], check=True)

    def run(*arguments):
        command, env = [sys.executable, "-m", "rigfarm", *arguments], os.environ | {"PYTHONPATH": str(folder / "site")}
        return subprocess.run(command, env=env, cwd=folder, capture_output=True, text=True)

    return run


def test_its_rig_is_listed_and_the_broken_plugin_is_named(rigfarm):
    done = rigfarm("list", "--json")
    assert {"piper-solo", "piper-dual"} <= set(json.loads(done.stdout)["rigs"])
    assert "rigfarm_broken" in done.stderr and "a_library_that_is_missing" in done.stderr
    assert "Traceback" not in done.stderr


def test_its_rig_runs_and_pybullet_adds_nothing_to_the_output(rigfarm):
    options = ["--sim", "pybullet", "--renderer", "none", "--workers", "1", "--json"]
    done = rigfarm("run", "place-block", "--rig", "piper-solo", "--out", "farm", "-n", "1", *options)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["admitted"] == 1
    assert "build time" not in done.stderr

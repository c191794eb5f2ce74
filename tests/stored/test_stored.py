"""What earlier releases stored still opens. `write.py` made the samples."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from rigfarm import api
from rigfarm.author.certify.certificate import hashes_of, read_certificate
from rigfarm.farm.cost.setup import Setup
from rigfarm.farm.manifest import Manifest
from rigfarm.farm.origin import job_in
from rigfarm.farm.store import Farm
from rigfarm.simulate import load_task

HERE = Path(__file__).parent


@pytest.fixture(params=sorted(path.name for path in HERE.glob("v[0-9]*")))
def stored(request, tmp_path):
    return shutil.copytree(HERE / request.param, tmp_path / "stored")


def test_a_farm_is_verified_exported_and_priced(stored):
    farm = stored / "farm"
    assert [each.verdict for each in api.verify(farm, workers=1).episodes] == ["pass"]
    job = job_in(Farm.open(farm))
    assert (job.task.instruction, job.rig.rate, list(job.scene.cameras)) == ("Press the button.", 20, ["front"])
    api.export(farm, format="lerobot-v3", out=stored / "dataset")
    info = json.loads((stored / "dataset/meta/info.json").read_text())
    with np.load(farm / "episodes/000000/rollout.npz") as rollout:
        assert (info["total_frames"], *info["features"]["action"]["shape"]) == rollout["action"].shape
    cost = api.cost(farm, save=True)
    assert cost.prices["worker_hour"] == 0.05 and [each.name for each in cost.once] == ["calibration", "authoring"]
    assert "button&#39;s cap" in (farm / "report.html").read_text()


def test_stored_hashes_still_hold_so_that_a_farm_resumes_and_a_task_stays_certified(stored):
    job = job_in(Farm.open(stored / "farm"))
    assert Manifest.read(stored / "farm" / "farm.json").differences(Manifest.of(job)) == []
    now, was = hashes_of(job.task, job.rig, job.scene, job.simulator), read_certificate(stored / "press").hashes
    assert now.but(library=was.library) == was


def test_a_rig_an_authored_task_and_a_tool_are_read(stored, registry, monkeypatch):
    monkeypatch.setenv("RIGFARM_TOOLS", str(stored / "tools"))
    assert [tool.name for tool in api.list_tools()] == ["post"]
    assert registry.rig(stored / "rig.yaml").action_channels[0].unit == "deg"
    assert list(load_task(stored / "press").objects) == ["button", "post"]
    assert read_certificate(stored / "press").request == "Press the button."
    [authoring] = Setup.of(stored / "press", None).once
    assert authoring.gap is None and authoring.tokens.input > 0


@pytest.mark.parametrize("name", ["farm.json", "episodes/000000/meta.json", "prices.json"])
def test_a_later_version_is_named_as_such(stored, name):
    path = stored / "farm" / name
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 99}))
    with pytest.raises(api.InputError, match=rf"{path.name}: .*99"):
        api.cost(stored / "farm", save=True)


def test_no_sample_names_a_place_on_a_machine(stored):
    for path in filter(Path.is_file, stored.rglob("*")):
        content = path.read_bytes()
        if path.suffix == ".npz":
            with np.load(path) as arrays:
                content = b"".join(arrays[name].tobytes() for name in arrays)
        assert not [place for place in (b"/tmp", b"/home/", b"/root/", b"/tests/") if place in content], path

"""What is found out before the first attempt."""

import json

import pytest

from episodes import task_named
from rigfarm import api
from rigfarm.cli import main
from rigfarm.errors import RigfarmError
from rigfarm.simulate import qualification, qualify

WHY = {"reason": "Because."}


@pytest.fixture
def mujoco(registry):
    return registry.simulators["mujoco"]


@pytest.fixture
def gripping(tmp_path):
    def rig_file(arms=("left", "right"), **grip):
        path = tmp_path / "mine.yaml"
        path.write_text(
            json.dumps({"version": 1, "extends": "piper-dual", "arms": {arm: {"grip": grip} for arm in arms}})
        )
        return path

    return rig_file


def refusal(rig, task, simulator):
    with pytest.raises(RigfarmError) as raised:
        qualify(rig, None, task, simulator).require()
    return str(raised.value)


@pytest.mark.parametrize(
    ("name", "rig", "probed"),
    [
        ("place-block", "piper-dual", {"lift block"}),
        ("stack-cups", "piper-dual", {"lift cup_a", "lift cup_b"}),
        ("weigh-apple", "piper-dual", {"lift apple"}),
        ("beat-drum", "piper-dual", {"lift stick"}),
        ("pull-drawer", "piper-dual", {"pull cabinet's drawer", "lift block"}),
        ("fold-towel", "piper-dual", {"pinch towel"}),
        pytest.param("serve-bread", "tianji-sharpa", {"lift bread"}, marks=pytest.mark.slow),
        pytest.param("water-flowers", "tianji-sharpa", {"pull faucet's lever", "pull head"}, marks=pytest.mark.slow),
    ],
)
def test_every_built_in_task_qualifies_on_its_rig(registry, mujoco, name, rig, probed):
    found = qualify(registry.rig(rig), None, task_named(name), mujoco)
    assert [str(probe) for probe in found.probes if not probe.passed] == []
    assert {f"{probe.skill} {probe.object.partition(' as ')[0]}" for probe in found.probes} == probed


def test_a_gripper_too_narrow_for_the_apple_stops_the_run_before_any_attempt(gripping, tmp_path, capsys):
    out = tmp_path / "farm"
    assert main(["run", "weigh-apple", "--rig", str(gripping(opening=0.04)), "--out", str(out), "--workers", "1"]) == 1
    message = capsys.readouterr().err
    assert all(words in message for words in ("cannot lift apple", "too narrow", "opens to 40 mm", "grip.opening"))
    assert not out.exists()


def test_a_gripper_too_weak_for_the_apple_is_refused(gripping, registry, mujoco):
    message = refusal(registry.rig(gripping(force=0.4)), task_named("weigh-apple"), mujoco)
    assert all(words in message for words in ("cannot lift apple", "too weak", "with 0.4 N", "grip.force"))


def test_cloth_is_refused_on_a_simulator_without_cloth(tmp_path, capsys):
    flags = ["--rig", "piper-dual", "--sim", "pybullet", "--out", str(tmp_path / "farm"), "--workers", "1"]
    assert main(["run", "fold-towel", *flags]) == 1
    message = capsys.readouterr().err
    assert all(words in message for words in ("towel:", '"pybullet" cannot do cloth', "--sim"))


def test_fingers_without_friction_are_refused_for_cloth(gripping, registry, mujoco):
    assert "cannot pinch towel" in refusal(registry.rig(gripping(friction=0)), task_named("fold-towel"), mujoco)


@pytest.mark.parametrize(
    ("axis", "most", "words"), [("mass", 5, "too weak: lifting 5000 g"), ("size", 3, "too narrow")]
)
def test_the_far_end_of_an_axis_is_what_is_probed(piper_dual, mujoco, axis, most, words):
    task = task_named("place-block").but(axes={"objects": {"block": {axis: {"range": [0.2, most], **WHY}}}})
    assert words in refusal(piper_dual, task, mujoco)


def test_a_drawer_too_stiff_for_the_grip_is_refused(piper_dual, mujoco, monkeypatch):
    monkeypatch.setattr(qualification, "LAYOUTS", 1)
    task = task_named("pull-drawer").but(axes={})
    stiff = task.but(objects={**task.objects, "cabinet": task.objects["cabinet"].but(resistance=100)})
    [_, line] = refusal(piper_dual, stiff, mujoco).splitlines()
    assert all(words in line for words in ("cannot pull cabinet's drawer", "too weak", "100 N"))


def test_a_pass_is_cached_and_another_grip_is_probed_anew(piper_dual, gripping, registry, mujoco, monkeypatch):
    task = task_named("place-block")
    first = qualify(piper_dual, None, task, mujoco)
    monkeypatch.setattr(mujoco, "load", lambda model: pytest.fail("probed again"))
    assert qualify(piper_dual, None, task, mujoco) == first
    assert "too narrow" in refusal(registry.rig(gripping(opening=0.02)), task, mujoco)


def test_one_able_arm_is_enough_and_the_farm_keeps_what_was_found(gripping, tmp_path, caplog):
    task = tmp_path / "task"
    task.mkdir()
    built_in = task_named("place-block")
    (task / "task.yaml").write_text(built_in.model_dump_json(include={"version", "instruction", "objects"}))
    (task / "goal.yaml").write_text("{version: 1, all: [{type: carried, object: block}]}")
    (task / "expert.py").write_text("def solve(world):\n    yield world.arms[0].pick(world['block'])\n")
    out = tmp_path / "farm"
    assert api.run(task, rig=gripping(["right"], opening=0.02), out=out, n=1, workers=1, renderer="none").admitted == 1
    probes = json.loads((out / "qualification.json").read_text())["probes"]
    assert [(probe["arm"], probe["passed"]) for probe in probes] == [("right", False), ("left", True)]
    assert "too narrow" in caplog.text and "too narrow" in (out / "report.html").read_text()

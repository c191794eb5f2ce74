import pytest

from episodes import causes, run, task_named
from rigfarm.author.rig_draft import new_rig
from rigfarm.errors import InputError
from rigfarm.simulate import resolve


def test_a_new_rig_runs_as_it_is_and_never_replaces_an_edited_one(registry, tmp_path):
    path = new_rig(registry, "piper", tmp_path / "new folder" / "rig.yaml").path
    task = task_named("place-block")
    assert causes(task, run(task, registry.rig(path))) == []
    assert new_rig(registry, "piper", path).path == path
    edited = path.read_text() + "tempo: 0.5\n"
    path.write_text(edited)
    with pytest.raises(InputError, match="exists"):
        new_rig(registry, "piper", path)
    assert path.read_text() == edited


def test_the_panda_places_a_block(registry, shared, tmp_path):
    model = shared / "robots/panda"
    rig, task = registry.rig(new_rig(registry, model, tmp_path / "panda.yaml").path), task_named("place-block")
    assert (rig.arms[0].name, len(rig.action_channels)) == ("arm", 8)
    assert causes(task, run(task, rig)) == []


def test_an_arm_without_a_gripper_is_a_rig_that_refuses_tasks(registry, shared, tmp_path):
    draft = new_rig(registry, shared / "robots/xarm7/xarm7_nohand.xml", tmp_path / "xarm.yaml")
    assert any("no gripper" in note for note in draft.notes)
    with pytest.raises(InputError, match="no gripper"):
        resolve(registry.rig(draft.path), None, task_named("place-block"), 0)


@pytest.mark.slow
def test_a_doubled_arm_with_another_gripper(registry, tmp_path):
    path = new_rig(registry, "piper", tmp_path / "rig.yaml", gripper="yam", arms=2).path
    rig, task = registry.rig(path), task_named("place-block")
    assert [arm.name for arm in rig.arms] == ["left", "right"]
    assert "gripper: {robot: yam, xyz: [0, 0, 0], rpy: [0, 0, 0]}" in path.read_text()
    assert causes(task, run(task, rig)) == []


def test_a_robot_that_stands_gets_a_table_in_front_of_it(registry, tmp_path):
    rig = registry.rig(new_rig(registry, "tianji-marvin", tmp_path / "rig.yaml", gripper="piper").path)
    assert rig.table.centre[0] - rig.table.size[0] / 2 > 0.09
    task = task_named("place-block")
    assert causes(task, run(task, rig)) == []


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("sharpa-left", {}, "Give it as --gripper"),
        ("piper", {"arms": 3}, "Choices: 1, 2"),
        ("tianji-marvin", {"arms": 1}, "2 arms of its own"),
        ("piper", {"gripper": "tianji-marvin"}, "not one gripper"),
        ("piper", {"gripper": "sharpa"}, "Did you mean"),
    ],
)
def test_nothing_is_written_for_bad_input(registry, tmp_path, model, options, message):
    with pytest.raises(InputError, match=message):
        new_rig(registry, model, tmp_path / "rig.yaml", **options)
    assert not list(tmp_path.iterdir())

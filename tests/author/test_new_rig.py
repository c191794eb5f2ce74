import pytest

from episodes import causes, run, task_named
from rigfarm.author import new_rig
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
    model = shared / "robots/panda/panda_description/urdf/panda.urdf"
    rig, task = registry.rig(new_rig(registry, model, tmp_path / "panda.yaml").path), task_named("place-block")
    assert (rig.arms[0].name, len(rig.action_channels)) == ("arm", 8)
    assert causes(task, run(task, rig)) == []


def test_an_arm_without_a_gripper_is_a_rig_that_refuses_tasks(registry, shared, tmp_path):
    draft = new_rig(registry, shared / "robots/xarm7/xarm7_nohand.xml", tmp_path / "xarm.yaml")
    assert any("no gripper" in note for note in draft.notes)
    with pytest.raises(InputError, match="no gripper"):
        resolve(registry.rig(draft.path), None, task_named("place-block"), 0)

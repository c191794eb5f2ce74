import shutil

import pytest

from rigfarm.errors import InputError
from rigfarm.simulate import load_task


@pytest.fixture
def folder(tmp_path, registry):
    return shutil.copytree(registry.task_path("place-block"), tmp_path / "ma tâche")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_loading_runs_no_code(folder, tmp_path):
    edit(folder / "expert.py", "def solve", f"open({str(tmp_path / 'ran')!r}, 'w')\ndef solve")
    assert load_task(folder).name == "ma tâche"
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(folder, encoding):
    before = load_task(folder)
    for path in folder.glob("*.*"):
        path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    assert load_task(folder) == before


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("task.yaml", "instruction:", "instructoin:", 'Did you mean "instruction"'),
        ("task.yaml", "kind: bowl", "kind: bowel", 'Did you mean "bowl"'),
        ("task.yaml", "kind: bowl", "kind: bowl, hieght: 1", 'Did you mean "height"'),
        ("task.yaml", "  bowl:", "  block:", "given twice"),
        ("task.yaml", "  bowl:", "  table:", "is taken"),
        ("task.yaml", "version: 1", "version: 99", "version"),
        ("goal.yaml", "object: block", "object: blok", 'Did you mean "block"'),
        ("goal.yaml", "container: bowl", "container: block", "not hollow"),
        ("goal.yaml", "type: carried", "type: carryed", 'Did you mean "carried"'),
        ("expert.py", "def solve", "def solved", "solve"),
        ("expert.py", "-> Plan:", "-> Plan", "line 4"),
    ],
)
def test_a_mistake_is_named_with_its_file(folder, file, old, new, message):
    edit(folder / file, old, new)
    with pytest.raises(InputError, match=message) as caught:
        load_task(folder)
    assert file in str(caught.value)


def test_a_part_that_a_support_lacks_is_named_in_whole_sentences(folder):
    (folder / "goal.yaml").write_text("version: 1\nall: [{type: on, object: block, support: bowl, part: well}]")
    with pytest.raises(InputError, match=r'all.0.part: "bowl" has no part "well". There are none to choose from\.$'):
        load_task(folder)


def test_a_missing_file_is_named(folder):
    (folder / "goal.yaml").unlink()
    with pytest.raises(InputError, match=r"goal\.yaml"):
        load_task(folder)

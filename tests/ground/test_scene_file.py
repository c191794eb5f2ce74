import json
import shutil
from pathlib import Path

import pytest

from rigfarm.errors import InputError
from rigfarm.ground import load_scene
from rigfarm.ground.destination import check_destination, replacing
from rigfarm.ground.scene_file import save_scene

VERSION_1 = Path(__file__).with_name("scene_v1")


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(VERSION_1, tmp_path / "scène 1"))


def test_a_version_1_scene_loads_and_survives_saving(tmp_path):
    scene = load_scene(VERSION_1)
    front = scene.cameras["front"]
    assert (front.K[0], front.parent_from_camera[0]) == ((30, 0, 15.5), (0, 0.6, -0.8, 1))
    assert front.plate.pixels[3, 5].tolist() == [200, 120, 40]
    assert (scene.table.height, scene.table.provenance["height"].label) == (-0.02, "assumed")
    save_scene(scene, tmp_path)
    assert load_scene(tmp_path / "scene.json") == scene


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"widht": 3}, 'Did you mean "width"'),
        ({"width": 64}, "is 32x24, but the camera is 64x24"),
        ({"plate": "../front.png"}, "inside the scene's folder"),
        ({"parent_from_camera": [[-1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]}, "mirrors"),
    ],
)
def test_a_wrong_edit_is_named(folder, change, message):
    content = json.loads((folder / "scene.json").read_text())
    content["cameras"]["front"] |= change
    (folder / "scene.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=rf"scene\.json: cameras\.front.*{message}"):
        load_scene(folder)


def test_a_folder_with_other_files_is_refused(folder):
    check_destination(folder)
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match=r"notes\.txt"):
        check_destination(folder)


def test_an_interrupted_calibration_leaves_the_earlier_scene(folder):
    with pytest.raises(KeyboardInterrupt), replacing(folder) as partial:
        (partial / "scene.json").write_text("{")
        raise KeyboardInterrupt
    assert load_scene(folder) == load_scene(VERSION_1)
    assert list(folder.parent.iterdir()) == [folder]

from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from episodes import task_named
from rigfarm.errors import InputError
from rigfarm.model import Behaviour, Image, Scene, SceneCamera, SceneObject, SceneTable, look_at
from rigfarm.model.likeness import LIBRARY, color_word, extent_of, resized
from rigfarm.simulate import load_task, resolve, resolved
from rigfarm.simulate.binding import bound

BRICK = SceneObject(name="blue_block", position=(0.3, 0.12, 0), yaw=2.9, size=(0.05, 0.03, 0.02), color=(0.1, 0.3, 0.8))
APPLE = SceneObject(
    name="apple", kind="apple", position=(0.3, -0.1, 0), size=(0.06, 0.06, 0.055), color=(0.3, 0.7, 0.2)
)
SCENE = Scene(cameras={}, objects=(BRICK, APPLE))


def test_a_bound_object_has_the_real_ones_size_place_and_spread(piper_dual):
    scene = SCENE.but(objects=(BRICK.but(spread=(0.02, 0.005, 0.1)),))
    task = bound(task_named("place-block"), scene, {"block": "blue_block"})
    blocks = [resolve(piper_dual, scene, task, seed).item("block") for seed in range(30)]
    assert np.ptp(blocks[0].corners, axis=0) == pytest.approx(BRICK.size)
    poses = [block.links[0].pose for block in blocks]
    off = np.abs([np.subtract(pose.xyz, BRICK.position)[:2] for pose in poses]).max(axis=0)
    assert (off <= (0.02, 0.005)).all() and (off > (0.015, 0.003)).all()
    yaws = Rotation.from_quat([pose.wxyz for pose in poses], scalar_first=True).as_euler("xyz")[:, 2]
    assert np.abs(np.sin(yaws - BRICK.yaw)).max() <= 0.1


@pytest.mark.parametrize(
    ("task", "bindings", "sentence", "stale"),
    [
        ("place-block", {"block": "blue_block"}, "Put the blue block in the bowl.", ["red"]),
        ("place-block", {"block": "apple"}, "Put the green apple in the bowl.", ["red", "cube", "block"]),
        ("serve-bread", {"bread": "apple"}, "Put the apple on the plate.", ["bread", "roll"]),
    ],
)
def test_no_sentence_keeps_a_word_that_is_no_longer_true(task, bindings, sentence, stale):
    task = bound(task_named(task), SCENE, bindings)
    assert task.instruction == sentence
    said = " ".join(task.axes.wording.choices) if task.axes.wording else ""
    assert not any(word in said for word in stale)


def test_colours_are_swapped_at_once_and_a_cup_stays_hollow():
    task = bound(task_named("stack-cups"), SCENE, {"cup_b": "blue_block", "cup_c": "apple"})
    assert task.instruction == "Put the blue cup in the green cup, then put the red cup in the blue cup."


def test_an_instruction_replaces_every_wording():
    task = bound(task_named("place-block"), None, {}, "Tidy up.")
    assert (task.instruction, task.axes.wording) == ("Tidy up.", None)


@pytest.mark.parametrize(
    ("task", "scene", "bindings", "message"),
    [
        ("place-block", None, {"block": "apple"}, "needs --scene"),
        ("place-block", SCENE, {"apple": "block"}, "comes first: --bind block=apple"),
        ("place-block", SCENE, {"block": "blu_block"}, 'Did you mean "blue_block"'),
        ("place-block", SCENE, {"block": "apple", "bowl": "apple"}, "more than once"),
        ("pull-drawer", SCENE, {"cabinet": "blue_block"}, "a cabinet cannot be 50 x 30 x 20 mm"),
        ("stack-cups", SCENE, {"cup_a": "apple"}, "both be called the green cup.*--instruction"),
    ],
)
def test_a_wrong_binding_is_named(task, scene, bindings, message):
    with pytest.raises(InputError, match=message):
        bound(task_named(task), scene, bindings)


@pytest.mark.parametrize("kind", ["block", "cup", "bowl", "button", "bottle", "box", "jar", "plate", "peg", "orange"])
def test_library_objects_take_a_size(kind):
    size = extent_of(LIBRARY[kind]()) * 1.25
    assert extent_of(resized(LIBRARY[kind](), size)) == pytest.approx(size, abs=0.002)


def test_an_object_that_a_tool_builds_takes_the_real_size_and_keeps_its_name(caplog):
    task = load_task(Path(__file__).parents[1] / "stored" / "v1" / "press").but(instruction="Press it by the post.")
    task = bound(task, SCENE, {"post": "blue_block"})
    assert extent_of(task.objects["post"]).max() == pytest.approx(max(BRICK.size), abs=0.001)
    assert '"post" stays a post' in caplog.text and task.instruction == "Press it by the post."


def test_colours_have_their_everyday_names():
    css = {"pink": "ff69b4", "red": "b22222", "brown": "8b4513", "orange": "ff8c00", "yellow": "ffd700"}
    css |= {"green": "228b22", "blue": "4682b4", "purple": "663399", "grey": "808080", "white": "fffff0"}
    assert [color_word(np.array(list(bytes.fromhex(code))) / 255) for code in css.values()] == list(css)


def test_a_task_is_laid_out_where_the_real_objects_were(piper_dual):
    scene = SCENE.but(objects=(BRICK.but(position=(0.3, 0.2, 0)),))
    task = task_named("place-block")
    task = task.but(objects={"block": task.objects["block"].but(at=(0, 0))}, variation={"xy": 0})
    assert resolve(piper_dual, scene, task, 0).item("block").links[0].pose.xyz == pytest.approx((0.3, 0.2, 0))


def test_what_is_unsure_varies_but_no_camera_moves_over_its_plate(piper_dual):
    unsure = {"parent_from_camera": {"label": "fitted", "uncertainty": {"m": 0.004, "rad": 0.01}}}
    wrist = SceneCamera(**dict(piper_dual.cameras["cam_left_wrist"]), provenance=unsure)
    pose = look_at((0.9, 0, 0.9), (0.3, 0, 0)).tolist()
    front = wrist.but(parent="world", parent_from_camera=pose, plate=Image(np.zeros((480, 640, 3))))
    scene = Scene(
        cameras={"wrist": wrist, "front": front},
        table=SceneTable(height=-0.01, provenance={"height": {"label": "assumed", "range": {"m": (-0.02, 0.05)}}}),
        behaviour=Behaviour(provenance={"delay": {"label": "fitted", "uncertainty": {"s": 0.01}}}),
    )
    rig = piper_dual.but(servos={"delay": 0.1})
    drawn = [resolved(rig, scene, task_named("place-block"), seed) for seed in range(40)]
    rigs = [each.model.rig for each in drawn]
    heights = np.array([rig.table.height for rig in rigs])
    # The table does not rise over the bases that stand on it.
    assert -0.03 <= heights.min() < -0.025 and -0.005 < heights.max() <= 0
    assert heights + 0.01 == pytest.approx([each.draws["scene.table.height"] for each in drawn])
    assert [each.model.objects[0].links[0].pose.xyz[2] for each in drawn] == pytest.approx(heights)
    assert all(rig.cameras["front"] == front.camera() for rig in rigs)
    eyes = np.array([rig.cameras["wrist"].parent_from_camera for rig in rigs])[:, :3, 3]
    assert np.linalg.norm(eyes.std(axis=0)) == pytest.approx(0.004, rel=0.25)
    assert np.std([rig.servos.delay for rig in rigs]) == pytest.approx(0.01, rel=0.3)

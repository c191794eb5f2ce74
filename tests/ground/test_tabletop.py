from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ground.painted import CORNER, HEIGHT, SIZE, TOP, Stack, camera_at, paint, painted_cell
from rigfarm.ground import load_scene
from rigfarm.ground.destination import check_destination
from rigfarm.ground.scene_file import save_scene
from rigfarm.ground.tabletop import furnish
from rigfarm.ground.tabletop.extent import clear_of
from rigfarm.ground.tabletop.forms import FORMS
from rigfarm.ground.tabletop.height import from_points
from rigfarm.ground.tabletop.silhouettes import Witness
from rigfarm.ground.tabletop.surface import Surface
from rigfarm.ground.tabletop.views import View
from rigfarm.model import Pose, RecordedCamera, SceneTable, apply, forward_kinematics, invert, vertices_of
from rigfarm.model.objects import Block, Bowl

FRONT, SIDE = camera_at((0.95, 0.05, 0.75)), camera_at((0.55, -0.75, 0.8))
BLOCK, BOWL = Block(size=(0.07, 0.04, 0.04), color=(0.1, 0.25, 0.8)), Bowl(color=(0.15, 0.6, 0.2))


def standing(spec, x, y, yaw=0.0):
    return spec.build(spec.kind).at(Pose.at((x, y, HEIGHT), (0, 0, yaw)))


def quietly(step):
    pass


@pytest.fixture(scope="module")
def scene(piper_dual):
    items = [standing(BLOCK, 0.42, -0.12, 0.5), standing(BOWL, 0.4, 0.1)]
    return furnish(painted_cell(piper_dual, {"front": FRONT, "side": SIDE}, items), quietly)[0]


def test_two_cameras_give_the_table_and_the_objects(scene):
    assert scene.table.height == pytest.approx(HEIGHT, abs=0.003)
    assert scene.table.provenance["height"].label == "fitted"
    assert scene.table.size == pytest.approx(SIZE, abs=0.03)
    block, bowl = scene.objects
    assert (block.name, bowl.name) == ("blue_block", "green_bowl")
    assert [*block.position, *bowl.position] == pytest.approx([0.42, -0.12, HEIGHT, 0.4, 0.1, HEIGHT], abs=0.005)
    assert [*block.size, *bowl.size] == pytest.approx([*BLOCK.size, 0.15, 0.15, 0.045], abs=0.008)
    assert (block.yaw, bowl.yaw) == (pytest.approx(0.5, abs=0.12), None)


def test_objects_and_their_shadows_leave_the_plates_and_the_texture(scene):
    for name, camera in (("front", FRONT), ("side", SIDE)):
        pixels, _ = cv2.projectPoints(
            apply(
                invert(np.array(camera.parent_from_camera)),
                [(0.34, -0.2, HEIGHT), (0.34, 0.2, HEIGHT), (0.52, 0.2, HEIGHT), (0.52, -0.2, HEIGHT)],
            ),
            np.zeros(3),
            np.zeros(3),
            np.array(camera.K),
            None,
        )
        where = cv2.fillConvexPoly(np.zeros((240, 320), np.uint8), pixels.astype(np.int32), 1) > 0
        assert np.abs(scene.cameras[name].plate.pixels - paint(camera).astype(float))[where].max() < 40
    table, texture = scene.table, scene.table.texture.pixels
    x, y = np.meshgrid(*((np.arange(count) + 0.5) / count - 0.5 for count in texture.shape[1::-1]))
    world = apply(table.link().pose.matrix, np.dstack([x, -y, 0 * x]) * (*table.size, 0))
    true = cv2.remap(TOP, ((world[..., :2] - CORNER) * (500, -500) - 0.5).astype(np.float32), None, cv2.INTER_LINEAR)
    middle = (np.abs(world[..., 0] - 0.4) < 0.18) & (np.abs(world[..., 1]) < 0.35)
    assert np.abs(texture - true)[middle].max() < 45
    assert np.corrcoef(texture[middle, 0], true[middle, 0])[0, 1] > 0.6


def test_a_furnished_scene_survives_saving(scene, tmp_path):
    save_scene(scene, tmp_path / "scene")
    assert load_scene(tmp_path / "scene") == scene
    assert len(scene.references) == 3
    check_destination(tmp_path / "scene")


@pytest.mark.slow
def test_one_camera_leaves_the_height_assumed_and_episodes_give_the_spread(piper_dual):
    rig, ys = piper_dual.but(table=piper_dual.table.but(height=HEIGHT)), (-0.1, 0.02, -0.04)
    scene, messages = furnish(painted_cell(rig, {"front": FRONT}, *([standing(BLOCK, 0.42, y)] for y in ys)), quietly)
    (block,) = scene.objects
    assert (scene.table.provenance["height"].label, block.provenance["position"].label) == ("assumed", "assumed")
    assert "The table is assumed" in messages[0]
    assert block.position[:2] == pytest.approx((0.42, np.mean(ys)), abs=0.01)
    assert block.spread[0] < 0.015
    assert block.spread[1] == pytest.approx(np.sqrt(3) * np.std(ys, ddof=1), abs=0.01)


@pytest.mark.parametrize("trouble", ["poor", "noise"])
@pytest.mark.slow
def test_no_object_is_made_up(piper_dual, trouble):
    cell = painted_cell(piper_dual, {"front": FRONT}, [standing(BLOCK, 0.42, 0)])
    if trouble == "poor":
        cell = replace(cell, cameras={"front": FRONT.but(verdict="poor")})
    else:
        blotches = cv2.resize(np.random.default_rng(0).integers(0, 256, (24, 32, 3), np.uint8), (320, 240))
        cameras = {"front": RecordedCamera(images=Stack([blotches] * 5))}
        cell = replace(cell, recordings=[replace(cell.recordings[0], cameras=cameras)])
    scene, messages = furnish(cell, quietly)
    assert (scene.objects, scene.table.texture) == ((), None)
    assert "no objects and no texture" in messages[-1]


@given(st.integers(0, 10**6))
@settings(max_examples=15)
def test_a_plane_is_found_under_the_points_of_objects(seed):
    random = np.random.default_rng(seed)
    height, slope = random.uniform(-0.1, 0.1), random.choice([0, 0.04])
    points = random.uniform(-0.2, 0.2, (400, 3))
    points[:, 2] = height + slope * points[:, 0] + random.normal(0, 0.001, 400)
    points[:120, 2] += random.uniform(0.01, 0.06, 120)
    level = from_points(points, lowest=height + 0.02, doubt=0.002)
    assert (level.height, level.tilt) == (pytest.approx(height, abs=0.002), pytest.approx(slope, abs=0.006))


def view_of(camera):
    nothing = np.zeros((camera.height, camera.width), bool)
    pose, image = np.array(camera.parent_from_camera), np.zeros((*nothing.shape, 3), np.uint8)
    return View(name="", frame=0, camera=camera, world_from_camera=pose, image=image, hidden=nothing, doubt=0.001)


@given(st.integers(0, 10**6))
@settings(max_examples=15)
def test_a_view_projects_as_opencv_does(seed):
    random = np.random.default_rng(seed)
    view = view_of(FRONT.but(distortion=random.normal(0, (0.05, 0.02, 0.003, 0.003, 0.01, 0.01, 0.01, 0.01)).tolist()))
    points = random.uniform((0.1, -0.2, 0), (0.5, 0.2, 0), (20, 3))
    local, none = apply(invert(view.world_from_camera), points), np.zeros(3)
    pixels = cv2.projectPoints(local, none, none, np.array(FRONT.K), np.array(view.camera.distortion))[0][:, 0]
    assert view.project(points)[0] == pytest.approx(pixels)
    assert view.on_plane(pixels, 0) == pytest.approx(points, abs=1e-4)


@given(st.integers(0, 10**6))
@settings(max_examples=15)
def test_the_sum_along_an_outline_is_the_sum_within_it(seed):
    random, view = np.random.default_rng(seed), view_of(FRONT)
    things = cv2.GaussianBlur(random.normal(size=view.hidden.shape), (0, 0), 10) > 0
    masks = {"top": ~view.hidden, "bare": ~things, "shade": view.hidden, "things": things}
    witness = Witness(Surface(view=view, darkness=np.zeros(things.shape), **masks))
    points = FORMS[seed % len(FORMS)].points * random.uniform(0.15, 0.25, 3) + random.uniform(
        (0, -0.5, 0), (0.5, 0.5, 0)
    )
    inside = view.outline(points)
    assert witness.judge(points[None])[0][0] == pytest.approx(witness.votes[inside].sum(), abs=0.06 * inside.sum() + 30)


def test_a_table_that_is_higher_than_the_bases_ends_just_short_of_them(piper_dual):
    table = clear_of(SceneTable(height=0.05, centre=(0.2, 0), size=(1, 1.2)), piper_dual, np.array([0.5, 0]))
    world_from = forward_kinematics(piper_dual.links, piper_dual.home())
    bases = [link for link in piper_dual.links if link.name in {arm.base for arm in piper_dual.arms}]
    front = max(apply(world_from[link.name], vertices_of(link.colliders))[:, 0].max() for link in bases)
    assert front < table.centre[0] - table.size[0] / 2 < front + 0.04
    assert table.centre[0] + table.size[0] / 2 == pytest.approx(0.7, abs=0.002)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation
from scipy.stats import kstest

from episodes import task_named
from rigfarm.errors import InputError
from rigfarm.model import Scene, SceneCamera, SceneTable, apply, invert, look_at
from rigfarm.simulate import resolve
from rigfarm.simulate.footprints import overlap


def places(model):
    return np.array([item.links[0].pose.xyz for item in model.objects])


def scene_looking_at(target, height=0.0):
    camera = SceneCamera(
        width=640,
        height=480,
        K=((700, 0, 320), (0, 700, 240), (0, 0, 1)),
        parent_from_camera=look_at(np.add(target, (0.35, 0.1, 0.65)), target).tolist(),
    )
    return Scene(cameras={"side": camera}, table=SceneTable(height=height, size=(1.6, 2)))


def test_objects_are_drawn_uniformly_over_the_whole_range(piper_dual):
    task = task_named("place-block")
    task = task.but(objects={"block": task.objects["block"]})
    poses = [resolve(piper_dual, None, task, seed).objects[0].links[0].pose for seed in range(200)]
    xy = np.array([pose.xyz[:2] for pose in poses]) - piper_dual.workspace.centre - task.objects["block"].at
    yaw = Rotation.from_quat([pose.wxyz for pose in poses], scalar_first=True).as_euler("xyz", degrees=True)[:, 2]
    for values, limit in ((xy[:, 0], 0.07), (xy[:, 1], 0.07), (yaw, 35)):
        assert np.abs(values).max() <= limit
        assert kstest(values, "uniform", (-limit, 2 * limit)).pvalue > 0.01


def test_a_seed_gives_one_layout(piper_dual):
    first, again, other = (resolve(piper_dual, None, task_named("stack-cups"), seed) for seed in (5, 5, 6))
    assert first == again
    assert np.abs(places(first) - places(other)).max() > 0.01


def test_a_scene_moves_the_task_into_its_view_and_onto_its_table(piper_dual):
    scene = scene_looking_at((0.35, 0.42, -0.03), height=-0.03)
    camera = scene.cameras["side"]
    for seed in range(10):
        model = resolve(piper_dual, scene, task_named("place-block"), seed)
        assert camera.sees(apply(invert(np.array(camera.parent_from_camera)), places(model))).all()
        assert places(model)[:, 2] == pytest.approx(-0.03)
    assert list(model.rig.cameras) == ["side", "cam_left_wrist", "cam_right_wrist"]


def test_a_camera_that_sees_nothing_within_reach_is_refused(piper_dual):
    with pytest.raises(InputError, match="where the cameras point"):
        resolve(piper_dual, scene_looking_at((2.5, 0, 0)), task_named("place-block"), 0)


def test_objects_that_always_overlap_are_refused(piper_dual):
    task = task_named("place-block")
    objects = {name: spec.but(at=(0, 0)) for name, spec in task.objects.items()}
    with pytest.raises(InputError, match="overlap"):
        resolve(piper_dual, None, task.but(objects=objects, variation={"xy": 0.01}), 0)


@given(st.integers(0, 10**6))
def test_overlap_agrees_with_a_linear_program(seed):
    random = np.random.default_rng(seed)
    hulls = [ConvexHull(random.normal(size=(6, 2)) + random.normal(size=2) * 1.5) for _ in range(2)]
    planes = np.concatenate([hull.equations for hull in hulls])
    shared = linprog([0, 0], planes[:, :2], -planes[:, 2], bounds=(None, None)).success
    assert overlap(*(hull.points[hull.vertices] for hull in hulls)) == shared

"""Designed diversity, on the example of its own page of the manual."""

import json
import re
import shutil
from itertools import combinations
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
import yaml
from scipy.stats import fisher_exact, kstest

from episodes import causes, run, task_named
from farm.farms import GOAL, attempts
from rigfarm import api
from rigfarm.errors import InputError
from rigfarm.farm.survivors import CHANCE, Count
from rigfarm.model import Pose, Scene, SceneTable, apply, invert, joints_of
from rigfarm.simulate import Clock, left_out, load_task, resolve, resolved, site
from rigfarm.simulate.footprints import footprint, overlap, swept
from rigfarm.verify import judge

MANUAL = Path(__file__).parents[2] / "docs/diversity.md"
EXAMPLE = yaml.safe_load(re.search(r"```yaml\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1])
WHY = {"reason": "Because."}


def written(folder, **changes):
    folder.mkdir()
    (folder / "task.yaml").write_text(yaml.safe_dump(EXAMPLE | changes, sort_keys=False))
    (folder / "goal.yaml").write_text(GOAL)
    (folder / "expert.py").write_text("def solve(world):\n    yield world.wait(0.1)\n")
    return folder


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    return load_task(written(tmp_path_factory.mktemp("tasks") / "varied"))


@pytest.fixture(scope="module")
def drawn(task, piper_dual):
    return [resolved(piper_dual, None, task, seed) for seed in range(40)]


def test_what_is_recorded_is_what_the_episode_has(drawn, piper_dual):
    for each in drawn:
        model, draws, block = each.model, each.draws, each.model.item("block")
        assert np.ptp(block.corners, axis=0) == pytest.approx(0.035 * draws["block.size"], abs=1e-6)
        assert block.links[0].inertia.mass == pytest.approx(0.03 * draws["block.size"] ** 3, abs=1e-6)
        assert block.links[0].colliders[0].friction == draws["block.friction"]
        assert (model.item("dish").corners[:, 2].max() > 0.05) == (draws["dish.kind"] == "deep blue bowl")
        assert (block.links[0].pose.xyz[1] > 0) == (draws["layout"] == "from the left")
        assert (model.manner.lift, model.manner.grasp, model.rig.tempo) == (
            draws["lift"],
            draws["grasp"],
            draws["tempo"],
        )
        assert model.instruction == draws["wording"].replace("{dish}", draws["dish.kind"])
        assert len(model.objects) == 2 + draws["distractors"]
        off = np.subtract([arm.home for arm in model.rig.arms], [arm.home for arm in piper_dual.arms])
        assert draws["start_pose"] / 4 < np.abs(off).max() <= draws["start_pose"] + 1e-5


def test_ranges_are_drawn_uniformly_and_objects_in_a_few_steps(drawn):
    assert kstest([each.draws["lift"] for each in drawn], "uniform", (0.05, 0.05)).pvalue > 0.01
    assert {each.draws["block.size"] for each in drawn} == {0.85, 1.0, 1.15}
    assert {each.draws["distractors"] for each in drawn} == {0, 1, 2}


def test_leaving_an_axis_out_shifts_no_other(task, drawn, piper_dual):
    for axis in ("grasp", "tempo", "start_pose", "distractors", "wording", "camera"):
        fewer = resolved(piper_dual, None, task.but(axes=task.axes.but(**{axis: None})), 3).draws
        assert fewer == {name: value for name, value in drawn[3].draws.items() if name != axis}


def test_the_built_in_axes_leave_the_layouts_as_they_were(piper_dual):
    task = task_named("stack-cups")
    with_axes, without = (resolve(piper_dual, None, each, 4) for each in (task, task.but(axes={})))
    assert [item.links[0].pose for item in with_axes.objects] == [item.links[0].pose for item in without.objects]


def test_a_reach_misses_by_its_aim_and_ends_at_the_same_grasp(piper_dual):
    def hand_at(aim):
        task = task_named("place-block", "yield world.arms[1].pick(world['block'])")
        rollout = run(task.but(axes={"aim": {"choices": [aim], **WHY}}), piper_dual).rollout
        poses = rollout.poses("right/gripper_base")
        return {each.name: poses[each.start] for each in reversed(rollout.phases)}

    true, astray = (hand_at(aim) for aim in (0, 0.03))
    assert 0.02 < np.linalg.norm((astray["approach"] - true["approach"])[:3]) < 0.05
    assert astray["grasp"] == pytest.approx(true["grasp"], abs=0.002)


def test_the_site_is_not_looked_for_again(task, drawn, piper_dual, monkeypatch):
    monkeypatch.delattr(site, "_Search")
    assert resolve(piper_dual, None, task, 1000).item("block")


def test_a_start_pose_stays_inside_the_joints_limits(task, registry):
    rig, task = registry.rig("yam-dual"), task.but(axes={"start_pose": {"choices": [0.5], **WHY}})
    joints = joints_of(rig.links)
    for seed in range(10):
        home = resolve(rig, None, task, seed).rig.home()
        assert all(joints[name].lower <= home[name] <= joints[name].upper for arm in rig.arms for name in arm.joints)


def test_the_third_person_camera_moves_and_always_sees_the_task(drawn):
    eyes = []
    for each in drawn:
        camera = each.model.rig.cameras["cam_third_person"]
        places = [each.model.item(name).links[0].pose.xyz for name in ("block", "dish")]
        assert camera.sees(apply(invert(np.array(camera.parent_from_camera)), places)).all()
        eyes.append(camera.parent_from_camera[1][3])
    assert np.corrcoef(eyes, [each.draws["camera"] for each in drawn])[0, 1] > 0.95


def test_only_a_robot_beside_an_unmeasured_table_meets_another_height(task, drawn, piper_dual, registry):
    assert "stands on its table" in left_out(piper_dual, None, task)["table_height"]
    assert all(each.model.rig.table == piper_dual.table and "table_height" not in each.draws for each in drawn)
    beside = registry.rig("tianji-sharpa")
    raised = resolved(beside, None, task, 0)
    rig = raised.model.rig
    assert rig.table.height == raised.draws["table_height"] != 0
    assert {item.links[0].pose.xyz[2] for item in raised.model.objects} == {rig.table.height}
    assert (rig.links, rig.cameras["cam_head"]) == (beside.links, beside.cameras["cam_head"])
    scene = Scene(cameras={}, table=SceneTable(**dict(beside.table), provenance={"height": {"label": "measured"}}))
    assert "measured" in left_out(beside, scene, task)["table_height"]
    assert resolve(beside, scene, task, 0).rig.table.height == 0


def test_distractors_overlap_nothing_and_keep_out_of_a_drawers_way(piper_dual, task):
    task = task_named("pull-drawer").but(axes={"distractors": task.axes.distractors.but(range=(2, 2))})
    for seed in range(10):
        model = resolve(piper_dual, None, task, seed)
        cabinet, strays = model.item("cabinet"), [model.item("cup"), model.item("brick")]
        assert not any(overlap(footprint(a), footprint(b)) for a, b in combinations(model.objects, 2))
        opened = apply(cabinet.links[0].pose.matrix, cabinet.corners - (cabinet.joint_of("drawer").upper, 0, 0))
        for stray in strays:
            assert np.linalg.norm(opened[:, None, :2] - footprint(stray), axis=-1).min() > 0.07
            assert not overlap(swept(cabinet), footprint(stray))


def test_an_episode_that_touches_a_distractor_is_rejected(task, piper_dual):
    task = task.but(axes={"distractors": task.axes.distractors.but(range=(2, 2))})
    assert causes(task, run(task, piper_dual)) == []
    thief = task.but(expert="def solve(world):\n    yield world.arm_for(world['cup']).pick(world['cup'])\n")
    assert causes(thief, run(thief, piper_dual)) == ["disturbed"]


def test_a_distractor_that_bears_an_object_fails_the_goal_though_nothing_moves(task, piper_dual, registry):
    task = task.but(axes={"distractors": task.axes.distractors.but(range=(2, 2))})
    model = resolve(piper_dual, None, task, 0)
    brick = model.item("brick")
    on_top = model.item("block").at(Pose(xyz=np.add(brick.links[0].pose.xyz, (0, 0, 0.02)).tolist()))
    rollout = Clock(model.but(objects=(on_top, brick)), registry.simulators["mujoco"]).finish()
    assert [failure.detail[:6] for failure in judge(task.goal, rollout)] == ["brick,"]


@pytest.mark.parametrize("name", ["water-flowers", "fold-towel"])
def test_fixtures_docks_and_cloth_find_a_site_where_the_arms_do_not_work_by_default(name, piper_dual):
    task, rig = task_named(name), piper_dual.but(workspace={"centre": (0.72, 0.5)})
    first, second = (resolve(rig, None, task, seed) for seed in (0, 1))
    for item in first.objects:
        spec = task.objects[item.name]
        assert (item.links[0].pose == second.item(item.name).links[0].pose) == bool(spec.fixed or spec.docked)
        assert (np.abs(footprint(item) - rig.table.centre) < np.divide(rig.table.size, 2)).all()
        assert min(np.hypot(*np.subtract(item.links[0].pose.xyz[:2], (0, y))) for y in (-0.3, 0.3)) < 0.65


@pytest.mark.parametrize(
    ("axes", "message"),
    [
        ({"tempo": {"range": [0.9, 1.1]}}, "axes.tempo.reason: missing"),
        ({"tempi": {"range": [0.9, 1.1], **WHY}}, 'Did you mean "tempo"'),
        ({"tempo": {"range": [1.1, 0.9], **WHY}}, r"axes.tempo: `range` is \[least, most\]"),
        ({"tempo": WHY}, "axes.tempo: give either"),
        ({"lift": {"range": [5, 10], **WHY}}, "axes.lift: its values must be from 0.02 to 0.4"),
        ({"objects": {"blok": {}}}, 'axes.objects: no object "blok". Did you mean "block"'),
        ({"objects": {"block": {"weight": {"range": [1, 2], **WHY}}}}, "block.weight: a block has no such.* mass"),
        ({"objects": {"block": {"mass": {"range": [0, 2], **WHY}}}}, "block: at the ends of its ranges, mass 0"),
        ({"objects": {"dish": {"wall": {"range": [0.004, 0.03], **WHY}}}}, "dish: at the ends.*`wall` must be under"),
        ({"wording": {"choices": ["Take the {block}."], **WHY}}, '"block" has no `kind` axis'),
        ({"distractors": {"range": [0, 2], "objects": {"cup": {"kind": "cup"}}, **WHY}}, "whole numbers up to 1"),
        ({"distractors": {"range": [0, 1], "objects": {"twin": {"kind": "block"}}, **WHY}}, 'tell it from "block"'),
        ({"distractors": {"range": [0, 1], "objects": {"dish": {"kind": "cup"}}, **WHY}}, '"dish" is taken'),
    ],
)
def test_a_bad_axis_is_named(tmp_path, axes, message):
    with pytest.raises(InputError, match=rf"task\.yaml: .*{message}"):
        load_task(written(tmp_path / "bad", axes=axes))


def test_a_kind_that_the_goal_could_never_hold_of_is_named(piper_dual):
    kinds = {"choices": {"bowl": {"kind": "bowl"}, "brick": {"kind": "block"}}, **WHY}
    task = task_named("place-block").but(axes={"objects": {"bowl": {"kind": kinds}}})
    with pytest.raises(InputError, match=r"choices\.brick: .*not hollow"):
        resolve(piper_dual, None, task, 0)


@pytest.mark.parametrize("lost", range(0, 20, 3))
def test_a_value_is_called_scarce_as_fishers_test_would(lost):
    count = Count("kind", "", ["plain", "odd"])
    for value, admitted, times in (
        ("plain", True, 28),
        ("plain", False, 2),
        ("odd", True, 20 - lost),
        ("odd", False, lost),
    ):
        for _ in range(times):
            count.add(value, admitted)
    chance = fisher_exact([[20 - lost, lost], [28, 2]], alternative="less").pvalue
    assert [row.scarce for row in count.rows()] == [False, chance < CHANCE]


@pytest.mark.slow
def test_draws_reach_the_ledger_the_dataset_and_the_report(tmp_path, caplog):
    task, out = written(tmp_path / "varied"), tmp_path / "farm"
    picky = "def solve(world):\n    assert world['block'].size[0] < 0.032\n    yield world.wait(0.1)\n"
    (task / "expert.py").write_text(picky)
    options = {"rig": "piper-dual", "renderer": "none", "workers": 1}
    api.run(task, out=out, n=8, **options)
    assert "table_height is left out" in caplog.text
    lines = attempts(out)
    assert all((line["verdict"] == "pass") == (line["draws"]["block.size"] < 0.9) for line in lines)
    metas = [json.loads(path.read_text()) for path in sorted(out.glob("episodes/*/meta.json"))]
    assert [meta["attempt"]["draws"] for meta in metas] == [
        line["draws"] for line in lines if line["verdict"] == "pass"
    ]
    said = pq.read_table(out / "lerobot/meta/episodes")["tasks"].to_pylist()
    assert said == [[meta["instruction"]] for meta in metas] and len({each for [each] in said}) > 2
    page, large = (out / "report.html").read_text(), sum(line["draws"]["block.size"] > 1.1 for line in lines)
    assert re.search(rf"<th>1.15</th>.*>0 of {large}<", page) and re.search("<th>0.85</th>.*>8 of 8<", page)
    assert all(text in page for text in ("Paint wears.", "Left out: the rig"))
    shutil.rmtree(out)
    (task / "expert.py").write_text("def solve(world):\n    yield world.wait(0.1)\n")
    api.run(task, out=out, n=3, instruction="Wait.", **options)
    assert pq.read_table(out / "lerobot/meta/tasks.parquet")["task"].to_pylist() == ["Wait."]

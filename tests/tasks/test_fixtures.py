"""Jointed objects, the skills that work them, and the tasks `pull-drawer` and `water-flowers`."""

import math
import shutil

import mujoco
import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from episodes import causes, executed, installed, run, task_named
from rigfarm.errors import InputError
from rigfarm.model import Hose, Pose, apply, forward_kinematics, joints_of, matrices
from rigfarm.model.axes import Axes, changed
from rigfarm.model.goal.working import Over, PartAt, PartReached, StillHeld
from rigfarm.model.objects.furniture import Button, Cabinet, HingedBox
from rigfarm.model.objects.joinery import board, tube
from rigfarm.model.objects.plants import FlowerPot
from rigfarm.model.objects.plumbing import Faucet, SprayHead
from rigfarm.motion import Stage, setpoints
from rigfarm.optics import morphs_of
from rigfarm.simulate import load_task
from rigfarm.verify import audit, judge

HANDS = "tianji-sharpa"
WITH_THE_BLOCK_IN_HAND = """
cabinet, block = world["cabinet"], world["block"]
drawer = cabinet.part("drawer")
puller, carrier = world.arms_for(drawer, block)
yield together(puller.pull(drawer, opening=0.12), carrier.pick(block, to=drawer))
"""


def alone_with(spec, expert, rig="piper-dual"):
    """An episode with one object, `thing`, and the `arm` nearest to it."""
    task = task_named("place-block", f'thing = world["thing"]\narm = world.arm_for(thing)\n{expert}')
    return run(task.but(objects={"thing": spec.but(at=(0.04, -0.12))}, axes=Axes()), installed().rig(rig))


def position(rollout, joint):
    return rollout.trace.qpos[:, list(joints_of(rollout.model.links)).index(joint)]


def verdict(rollout, *predicates):
    return [failure.cause for failure in judge(task_named("pull-drawer").goal.but(all=predicates), rollout)]


@pytest.fixture(scope="module")
def watering():
    return executed("water-flowers", rig=HANDS)


@pytest.fixture
def plain_mujoco(watering, tmp_path):
    installed().simulators["mujoco"].export(watering.rollout.model, setpoints(watering.rollout), tmp_path)
    model = mujoco.MjModel.from_xml_path(str(tmp_path / "scene.xml"))
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, model.key("start").id)
    return model, data, np.load(tmp_path / "ctrl.npy")


def test_one_arm_works_the_drawer_and_the_other_fills_it():
    execution = executed("pull-drawer")
    assert causes(task_named("pull-drawer"), execution) == []
    assert position(execution.rollout, "cabinet/drawer").max() == pytest.approx(0.12, abs=0.003)
    arms = {phase.name: phase.arm for phase in execution.rollout.phases}
    assert arms["pull"] == arms["push"] != arms["lower"]


@pytest.mark.slow
def test_a_block_on_top_of_the_cabinet_fails():
    expert = f"""{WITH_THE_BLOCK_IN_HAND}
yield together(puller.rest(), carrier.place(on=cabinet))
yield together(carrier.rest(), puller.push(drawer))
"""
    execution = executed("pull-drawer", expert)
    assert causes(task_named("pull-drawer"), execution) == ["not_inside"]
    assert execution.rollout.poses("block")[-1, 2] == pytest.approx(Cabinet().size[2], abs=0.002)


@pytest.mark.slow
def test_a_drawer_left_ajar_fails():
    expert = f"""{WITH_THE_BLOCK_IN_HAND}
yield carrier.place(inside=drawer)
yield together(carrier.rest(), puller.push(drawer, opening=0.015))
"""
    execution = executed("pull-drawer", expert)
    assert causes(task_named("pull-drawer"), execution) == ["wrong_position"]
    assert verdict(execution.rollout, PartReached(object="cabinet", part="drawer", at_least=0.13)) == ["not_reached"]
    assert verdict(execution.rollout, StillHeld(object="cabinet", part="drawer")) == ["not_held"]


@pytest.mark.slow
def test_two_hands_water_the_flowers(watering):
    rollout = watering.rollout
    assert causes(task_named("water-flowers"), watering) == []
    assert math.degrees(position(rollout, "faucet/lever")[-1]) == pytest.approx(30, abs=5)
    nozzle = Over(object="head", part="nozzle", target="flowers")
    assert verdict(rollout, nozzle) == []
    for too_much in ({"seconds": 9}, {"max_height": 0.03}, {"target": "faucet"}, {"part": None, "max_tilt": 1}):
        assert verdict(rollout, nozzle.but(**too_much)) == ["not_over"], too_much


@pytest.mark.parametrize("then", ["", 'yield holder.hold(head.part("nozzle"), over=flowers, seconds=1.5)'])
@pytest.mark.slow
def test_the_lever_on_with_the_head_away_from_the_pot_fails_even_if_it_gets_there_later(then):
    expert = f"""
head, lever, flowers = world["head"], world["faucet"].part("lever"), world["flowers"]
holder, turner = world.arms_for(flowers, lever)
yield together(holder.pull(head, opening=0.05), turner.turn(lever, angle=0.5, let_go=False))
{then}
"""
    execution = executed("water-flowers", expert, rig=HANDS)
    assert causes(task_named("water-flowers"), execution) == ["not_over"]
    ends_there = not verdict(execution.rollout, Over(object="head", part="nozzle", target="flowers", seconds=2))
    assert ends_there == bool(then)


@pytest.mark.slow
def test_plain_mujoco_repeats_the_watering(watering, plain_mujoco):
    model, data, controls = plain_mujoco
    for row in controls:
        data.ctrl[:] = row
        mujoco.mj_step(model, data)
    mujoco.mj_kinematics(model, data)
    assert data.body("head").xpos == pytest.approx(watering.rollout.poses("head")[watering.rollout.steps, :3], abs=1e-3)
    # The magnet is the one thing that sticks, and it joins the two objects alone.
    assert not model.geom_adhesion.any()
    pairs = np.column_stack([model.pair_geom1, model.pair_geom2])[model.pair_adhesion > 0]
    assert [{model.body(body).name for body in model.geom_bodyid[pair]} for pair in pairs] == [{"head", "faucet"}]


@pytest.mark.slow
def test_the_head_comes_off_at_five_newtons(plain_mujoco):
    model, data, controls = plain_mujoco
    data.ctrl[:] = controls[0]
    head, docked = data.body("head"), model.body("head").pos[2]
    for pull in np.linspace(0, 8, 1600):
        head.xfrc_applied[2] = -pull
        mujoco.mj_step(model, data)
        if head.xpos[2] < docked - 0.001:
            break
    assert pull == pytest.approx(5, abs=0.2)


def test_a_lid_is_moved_twice_in_one_grip_stays_up_and_is_lowered():
    expert = """
lid = thing.part("lid")
yield arm.pull(lid, opening=1.2, let_go=False)
yield arm.turn(lid, angle=1.0)
yield world.wait(1)
assert abs(lid.position - 1) < 0.02
yield arm.push(lid)
"""
    execution = alone_with(HingedBox(), expert)
    assert (execution.failure, audit(execution.rollout)) == (None, [])
    assert [phase.name for phase in execution.rollout.phases].count("grasp") == 2
    assert verdict(execution.rollout, PartAt(object="thing", part="lid", at_most=0.02)) == []


@pytest.mark.slow
def test_a_part_stays_on_its_joint_however_often_the_planner_poses_it(watering):
    stage, faucet = Stage(watering.rollout.model), watering.rollout.model.item("faucet")
    lever = stage.mover("faucet", faucet.links[1])
    for angle in np.linspace(0, 1, 500):
        stage.put_part(lever, angle)
    expected = forward_kinematics(faucet.links, {"faucet/lever": 1.0})["faucet/blade"]
    assert stage.pose_of("faucet/blade") == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("rig", ["piper-dual", HANDS])
def test_a_button_stays_up_until_it_is_pressed(rig):
    execution = alone_with(Button(), 'yield arm.press(thing.part("cap"))', rig)
    assert (execution.failure, audit(execution.rollout)) == (None, [])
    cap = position(execution.rollout, "thing/cap")
    pressing = next(phase for phase in execution.rollout.phases if phase.name == "press")
    assert cap[: pressing.start].max() < 1e-4
    assert cap[-1] == pytest.approx(Button().travel, abs=0.001)


@pytest.mark.parametrize(
    ("spec", "expert", "told"),
    [
        (Cabinet(), 'arm.pull(thing.part("drawer"), opening=12)', "only moves from 0 to 0.139 metres"),
        (Cabinet(), 'arm.push(thing.part("drawer"), opening=0.1)', "`pull` opens it"),
        (Cabinet(), 'arm.turn(thing.part("drawer"), angle=0.1)', "slides"),
        (Cabinet(), 'arm.press(thing.part("drawer"))', "no button"),
        (Cabinet(), "arm.pull(thing, opening=0.1)", "drawer, drawer_2"),
        (Cabinet(), "arm.push(thing)", "drawer, drawer_2"),
        (Cabinet(), "arm.hold(thing, over=thing)", "does not hold"),
        (Cabinet(), 'arm.pull(thing.part("drawer"), opening=0.01, let_go=False)\nyield arm.rest()', "let go of it"),
        (Button(), 'arm.pull(thing.part("cap"), opening=0.005)', "no handle"),
    ],
)
@pytest.mark.slow
def test_an_experts_mistake_is_explained(spec, expert, told):
    assert told in alone_with(spec, f"yield {expert}").failure.detail


@pytest.mark.parametrize(
    ("name", "file", "old", "new", "told"),
    [
        ("pull-drawer", "goal", "part: drawer,", "part: drawr,", 'all.0.part: .* Did you mean "drawer"'),
        ("pull-drawer", "goal", "at_least: 0.08", "at_least: 8", "all.0.at_least: .* 0.139 metres"),
        ("pull-drawer", "goal", ", at_least: 0.08", "", "give `at_least`"),
        ("water-flowers", "goal", "part: lever", "part: dock", "all.1.part: .* does not move"),
        ("water-flowers", "goal", "{object: faucet, part: lever", "{object: faucet, part: tap", "all.2.whenever.part"),
        ("water-flowers", "task", "docked: faucet", "docked: flowers", "objects.head.docked: .* Choices: faucet"),
    ],
)
def test_a_mistake_in_a_tasks_files_is_named(tmp_path, name, file, old, new, told):
    folder = shutil.copytree(installed().task_path(name), tmp_path / name)
    path = folder / f"{file}.yaml"
    path.write_text(path.read_text(encoding="utf-8").replace(old, new, 1), encoding="utf-8")
    with pytest.raises(InputError, match=told):
        load_task(folder)


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        (Cabinet, {"drawers": 4}),
        (HingedBox, {"size": (0.1, 0.1, 0.01)}),
        (Faucet, {"height": 0.1}),
        (SprayHead, {"length": 1}),
        (FlowerPot, {"radius": 0.002}),
    ],
)
def test_impossible_sizes_are_refused(kind, fields):
    with pytest.raises(ValidationError, match=next(iter(fields))):
        kind(**fields)


@pytest.mark.parametrize("spec", [Cabinet(), HingedBox(), Faucet(), SprayHead(), FlowerPot()], ids=lambda s: s.kind)
def test_the_size_axis_makes_them_taller(spec):
    before, after = (each.build("thing").corners[:, 2].max() for each in (spec, changed(spec, {"size": 1.2})))
    assert after / before == pytest.approx(1.2, abs=0.03)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.tuples(*[st.floats(0.02, 0.5)] * 3))
def test_a_board_is_a_closed_solid_of_its_size(size):
    mesh = board(((0, 0, 0), size))
    solid = trimesh.Trimesh(mesh.vertices, mesh.faces)
    solid.merge_vertices(digits_vertex=5)
    assert solid.volume == pytest.approx(math.prod(size), rel=0.02)
    assert solid.extents == pytest.approx(size, abs=0.001)


def test_a_tube_faces_outwards():
    mesh = tube([(0, 0, 0), (0.01, 0.01, 0.1), (0.05, 0.05, 0.2)], 0.01)
    facing = trimesh.Trimesh(mesh.vertices, mesh.faces, process=False).face_normals
    assert (np.einsum("ij,ij->i", facing, mesh.normals[mesh.faces[:, 0]]) > 0.9).all()


def test_a_hose_leaves_its_dock_and_enters_its_head_along_their_axes():
    dock, head = Pose.at((0, 0, 0.3), (np.pi, 0, 0)).matrix, Pose.at((0.1, 0.1, 0.2), (2.8, 0, 0)).matrix
    path = Hose.path(dock, head, points=200)
    steps = np.diff(path, axis=0)[[0, -1]]
    assert path[[0, -1]] == pytest.approx(np.array([dock[:3, 3], head[:3, 3]]))
    assert steps / np.linalg.norm(steps, axis=1)[:, None] == pytest.approx(np.array([dock, head])[:, :3, 2], abs=0.03)


@pytest.mark.slow
def test_water_falls_from_the_nozzle_exactly_while_the_lever_is_past_its_mark(watering):
    rollout = watering.rollout
    lever = rollout.trace.qpos[: rollout.steps, list(joints_of(rollout.model.links)).index("faucet/lever")]
    water = morphs_of(rollout)[-1]
    drawn = [len(water.at(step).faces) > 0 for step in range(rollout.steps)]
    assert drawn == (lever >= math.radians(17.5)).tolist() and any(drawn) and not all(drawn)
    points = apply(matrices(rollout.poses("head")[rollout.steps - 1]), water.at(rollout.steps - 1).vertices)
    landing = points[points[:, 2] < rollout.model.rig.table.height + 0.001].mean(axis=0)
    assert landing == pytest.approx(rollout.poses("flowers")[-1, :3], abs=0.04)

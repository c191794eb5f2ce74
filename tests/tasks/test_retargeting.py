"""From what a person did to a task, and on to physics."""

import ast
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from episodes import causes
from rigfarm.author.demonstration import write_task
from rigfarm.errors import InputError
from rigfarm.model import apply, invert, matrices
from rigfarm.model.semantics import Outcome
from rigfarm.model.task import Variation
from rigfarm.motion.retargeting.trails import anchored, smoothed
from rigfarm.simulate import LocalExpert, execute, expert_for, load_task, resolve
from rigfarm.verify import judge
from stories import Story, arc, into_tray, lid_off, tidying


def written(story, folder):
    assert write_task(folder, story.semantics, story.scene, story.rig) == []
    return load_task(folder)


@pytest.fixture
def admitted(registry, tmp_path):
    def run(story, seed=1):
        task = written(story, tmp_path)
        execution = execute(
            resolve(story.rig, story.scene, task, seed), registry.simulators["mujoco"], LocalExpert(task)
        )
        assert causes(task, execution) == []
        return execution.rollout

    return run


def origins(rollout):
    return [(phase.arm, phase.name, phase.origin) for phase in rollout.phases if phase.origin]


def bow_and_rise(rollout, name):
    """How far its path strays to the right of the line between its ends, and above its start."""
    path = rollout.poses(name)[:, :3] - rollout.poses(name)[0, :3]
    flat = path[:, :2] @ (1, 1j)
    aside = -(flat * np.exp(-1j * np.angle(flat[-1]))).imag
    return aside[np.abs(aside).argmax()], path[:, 2].max()


@pytest.mark.parametrize(("side", "arm", "seed"), [(1, "right", 1), (-1, "left", 2)])
def test_the_persons_arm_grasp_path_and_place_follow_a_new_layout(piper_dual, admitted, side, arm, seed):
    rollout = admitted(into_tray(piper_dual, side, rise=0.12, bow=0.06), seed)
    assert origins(rollout) == [(arm, name, "demonstrated") for name in ("reach", "grasp", "carry", "rest")]
    bow, rise = bow_and_rise(rollout, "case")
    assert side * bow == pytest.approx(0.06, abs=0.02) and 0.125 < rise < 0.16
    case, tray = (matrices(rollout.poses(name)) for name in ("case", "tray"))
    tool = next(each.tool for each in piper_dual.arms if each.name == arm)
    tools = matrices(rollout.poses(tool.link)) @ tool.pose.matrix
    grasped = next(phase.stop for phase in rollout.phases if phase.name == "grasp")
    case_from_tool = invert(case[grasped]) @ tools[grasped]
    assert abs(case_from_tool[1, 1]) > 0.99 and case_from_tool[0, 3] > 0.004
    assert math.asin(case_from_tool[0, 2]) == pytest.approx(0.6, abs=0.3)
    tray_from_case = invert(tray[-1]) @ case[-1]
    assert tray_from_case[0, 3] == pytest.approx(-0.05, abs=0.02)
    assert math.atan2(tray_from_case[1, 0], tray_from_case[0, 0]) == pytest.approx(-1.3 * side, abs=0.3)
    assert np.linalg.norm(np.diff(tools[:, :3, 3], 2, axis=0), axis=1).max() * piper_dual.rate**2 < 2


@pytest.mark.slow
def test_a_hand_with_fingers_does_the_same(registry, admitted):
    rollout = admitted(into_tray(registry.rig("tianji-sharpa")))
    assert {("right", "grasp", "demonstrated"), ("right", "carry", "demonstrated")} <= set(origins(rollout))


def test_a_path_that_is_blocked_is_planned_and_recorded_so(piper_dual, admitted):
    rollout = admitted(into_tray(piper_dual, rise=-0.15))
    assert ("right", "carry", "planned") in origins(rollout)


def test_a_thing_is_let_fall_only_into_what_is_too_deep_for_the_gripper(piper_dual, admitted, tmp_path):
    story = Story(piper_dual).thing("die", "block", (0.03,) * 3, (0, -0.22), 0.3)
    story.thing("cup", "cup", (0.085, 0.085, 0.1), (0.03, 0))
    rollout = admitted(story.deed("right", "die", (30, 70), "inside", "cup", (0.03, 0, 0.004), 0.5, rise=0.15))
    strict = written(into_tray(piper_dual, name="die"), tmp_path).goal
    falls = strict.but(all=[each for each in strict.all if each.type == "set_down"])
    assert [each.cause for each in judge(falls, rollout)] == ["dropped"]


@pytest.mark.slow
def test_one_arm_steadies_a_cup_while_the_other_takes_its_lid_off(piper_dual, admitted, tmp_path):
    rollout = admitted(lid_off(piper_dual))
    assert [(it.arm, it.object) for it in rollout.phases if it.name == "grasp"] == [("left", "cup"), ("right", "lid")]
    assert rollout.poses("lid")[[0, -1], 2] == pytest.approx([0.107, 0], abs=0.001)
    goal = load_task(tmp_path).goal
    order = next(each for each in goal.all if each.type == "in_order")
    swapped = order.but(events=[order.events[index] for index in (1, 0, 2, 3)])
    assert [each.cause for each in judge(goal.but(all=[swapped]), rollout)] == ["out_of_order"]


def test_things_are_moved_in_turn_by_either_hand(piper_dual, admitted, registry, tmp_path):
    story = tidying(piper_dual)
    rollout, task = admitted(story), load_task(tmp_path)
    assert [(it.arm, it.object) for it in rollout.phases if it.name == "lift"] == [("left", "block"), ("right", "case")]
    idle = task.but(expert="def solve(world):\n    return\n")
    still = execute(rollout.model, registry.simulators["mujoco"], LocalExpert(idle)).rollout
    unmet = {each.type for each in task.goal.all if judge(task.goal.but(all=[each]), still)}
    assert unmet == {"carried", "in_order", "rests_on", "near"}


def test_objects_start_where_the_scene_has_them(piper_dual, tmp_path):
    story = tidying(piper_dual)
    task = written(story, tmp_path).but(variation=Variation(xy=0, yaw=0))
    for item in resolve(piper_dual, story.scene, task, 0).objects:
        thing, pose = story.things[item.name], item.links[0].pose.matrix
        assert pose[:3, 3] == pytest.approx(thing.position, abs=5e-4)
        assert thing.yaw is None or math.atan2(pose[1, 0], pose[0, 0]) == pytest.approx(thing.yaw, abs=2e-3)
    case, tray = map(resolve(piper_dual, None, load_task(tmp_path), 3).item, ("case", "tray"))
    there = apply(invert(tray.links[0].pose.matrix), case.links[0].pose.xyz)
    assert there == pytest.approx((*task.objects["case"].at, 0.003), abs=1e-4)


def test_a_tall_thing_counts_as_inside_a_tray_only_on_its_floor(piper_dual, registry, tmp_path):
    story = into_tray(piper_dual)
    task = written(story, tmp_path).but(expert="def solve(world):\n    return\n", from_scene=["tray"])
    inside = task.goal.but(all=[each for each in task.goal.all if each.type == "inside"])

    def verdict(size):
        case = task.objects["case"].but(upon="tray", at=(0, 0), yaw=math.pi / 2, size=size)
        model = resolve(piper_dual, None, task.but(objects={**task.objects, "case": case}), 0)
        return [
            it.cause for it in judge(inside, execute(model, registry.simulators["mujoco"], LocalExpert(task)).rollout)
        ]

    assert verdict((0.16, 0.04, 0.09)) == [] and verdict((0.25, 0.04, 0.05)) == ["not_inside"]


@pytest.mark.parametrize("name", ["import", "world 2.0-b", "kind", "no", "größe", "1e3"])
def test_names_and_sentences_stay_data(piper_dual, registry, tmp_path, name):
    story, sentence = into_tray(piper_dual, name=name), 'Put """it""" {in}\n# the: tray\\'
    write_task(tmp_path, story.semantics.but(instruction=sentence), story.scene, piper_dual)
    task = load_task(tmp_path)
    assert task.instruction == sentence and list(task.objects) == [name, "tray"]
    plain = written(into_tray(piper_dual), tmp_path / "plain").expert
    assert ast.dump(ast.parse(task.expert)) == ast.dump(ast.parse(plain)).replace("'case'", repr(name))


def test_the_expert_runs_in_the_sandbox_and_needs_no_fingers_or_wrists(piper_dual, registry, tmp_path):
    story = into_tray(piper_dual)
    story.subgoals, story.wrists = [story.subgoals[0].but(grasp=None, path=())], {}
    task = written(story, tmp_path)
    try:
        with expert_for(task) as expert:
            execution = execute(resolve(piper_dual, story.scene, task, 1), registry.simulators["mujoco"], expert)
    except InputError as error:
        pytest.skip(str(error))
    assert causes(task, execution) == [] and {origin for *_, origin in origins(execution.rollout)} == {"planned"}


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"action": "articulate", "goal": Outcome(type="changed")}, 'does more to "case"'),
        ({"action": "hold", "goal": Outcome(type="held")}, "nothing is moved"),
    ],
)
def test_anything_else_is_left_to_an_agent(piper_dual, tmp_path, change, why):
    story = into_tray(piper_dual)
    semantics = story.semantics.but(subgoals=[story.subgoals[0].but(**change)], instruction="Open the case.")
    (message,) = write_task(tmp_path / "task", semantics, story.scene, piper_dual)
    assert why in message and "Open the case." in message and "rigfarm author" in message
    assert not (tmp_path / "task").exists()


def test_one_arm_leaves_the_steadying_out_and_says_so(piper_dual, tmp_path):
    story = lid_off(piper_dual)
    alone = piper_dual.but(arms=[piper_dual.arms[0].but(grip=None), piper_dual.arms[1]])
    (message,) = write_task(tmp_path, story.semantics, story.scene, alone)
    assert "one arm" in message and "left" not in load_task(tmp_path).expert.partition("def solve")[2]


def test_a_stack_of_three_is_refused(piper_dual, tmp_path):
    story = Story(piper_dual).thing("a", "block", (0.08, 0.08, 0.03), (0, 0), 0)
    story.thing("b", "block", (0.06, 0.06, 0.03), (0, 0, 0.03), 0, support="a")
    story.thing("c", "block", (0.04, 0.04, 0.03), (0, 0, 0.06), 0, support="b")
    story.deed("right", "c", (30, 70), "at", to=(0, -0.2))
    assert "stack of three" in write_task(tmp_path, story.semantics, story.scene, piper_dual)[0]


places = st.tuples(*[st.floats(-0.5, 0.5)] * 3).map(np.array)


@given(places, places, places, st.booleans())
def test_a_trail_meets_both_anchors_and_is_unchanged_between_its_own(shown, start, end, keep_height):
    shape = smoothed(arc(np.zeros(3), shown, 40, 0.1, 0.03))
    assert anchored(shape, start, end, keep_height=keep_height)[[0, -1]] == pytest.approx(np.array([start, end]))
    assert anchored(shape, start, start + shape[-1], keep_height=keep_height) == pytest.approx(shape + start)

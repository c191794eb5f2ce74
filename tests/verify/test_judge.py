"""Bad experts are run for real, and good rollouts are spoiled one fact at a time."""

import dataclasses

import numpy as np
import pytest

from episodes import causes, executed, task_named
from rigfarm.simulate import replay
from rigfarm.verify import audit, judge

START = 'block, bowl = world["block"], world["bowl"]\narm = world.arm_for(block, bowl)\n'
OVER_BOWL = START + "yield arm.pick(block, to=bowl)\nx, y, _ = bowl.pose.xyz\n"


@pytest.mark.parametrize(
    ("expert", "cause"),
    [
        ("yield world.wait(1)", "idle"),
        ("return", "idle"),
        (START + "yield arm.move((0.3, -0.2, 0.2))", "not_carried"),
        (START + "yield arm.pick(bowl)", "wrong_object"),
        (OVER_BOWL + "yield arm.move((x, y, 0.09))\nyield arm.move((x, y, 0.026), straight=True)", "not_released"),
        (OVER_BOWL + "yield arm.move((x, y, 0.12))\nyield arm.grip()\nyield arm.rest()", "dropped"),
        (OVER_BOWL + "yield arm.place(at=(0.3, -0.35))", "not_inside"),
    ],
)
def test_each_bad_expert_has_its_own_cause(expert, cause):
    assert causes(task_named("place-block"), executed("place-block", expert))[0] == cause


def test_cups_nested_in_the_wrong_order_are_refused():
    expert = """
        for name, into in (("cup_a", "cup_c"), ("cup_b", "cup_a")):
            arm = world.arm_for(world[name])
            yield arm.pick(world[name], to=world[into])
            yield arm.place(inside=world[into])
            yield arm.rest()
    """
    assert causes(task_named("stack-cups"), executed("stack-cups", expert))[0] == "not_inside"


def test_a_gripper_driven_into_the_table_is_a_collision(registry):
    expert = "x, y, _ = world.arms[0].tool.xyz\nyield world.arms[0].move((x + 0.1, y, 0.06))"
    rollout = executed("place-block", expert).rollout
    assert audit(rollout) == []
    model = rollout.model
    raised = model.but(rig=model.rig.but(table=model.rig.table.but(height=0.06)), objects=())
    found = {failure.cause for failure in audit(replay(raised, registry.simulators["mujoco"], rollout.action))}
    assert {"collision", "force_spike"} <= found


def spoiled(name="place-block"):
    rollout = executed(name).rollout
    arrays = {field.name: getattr(rollout.trace, field.name).copy() for field in dataclasses.fields(rollout.trace)}
    return dataclasses.replace(rollout, trace=type(rollout.trace)(**arrays))


@pytest.mark.parametrize(
    ("array", "where", "value", "cause"),
    [
        ("qpos", (50, 0), 2.7, "joint_limit"),
        ("qvel", (50, 1), -6, "speed_limit"),
        ("effort", (50, 1), 31, "effort_limit"),
        ("qvel", (50, 1), np.nan, "diverged"),
        ("contacts", "depth", 0.0031, "penetration"),
        ("contacts", "force", 90, "force_spike"),
    ],
)
def test_each_audit_can_fail(array, where, value, cause):
    rollout = spoiled()
    getattr(rollout.trace, array)[where] = value
    assert [failure.cause for failure in audit(rollout)] == [cause]


@pytest.mark.parametrize(
    ("task", "name", "rows", "column", "change", "cause"),
    [
        ("place-block", "block", np.s_[-2:], 0, 0.004, "not_at_rest"),
        ("place-block", "block", np.s_[-2:], 0, 0.3, "not_inside"),
        ("place-block", "bowl", np.s_[10], 0, 0.02, "disturbed"),
        ("stack-cups", "cup_a", np.s_[-40:], 2, 0.02, "not_seated"),
        ("stack-cups", "cup_a", np.s_[-40:], 4, 0.15, "tipped"),
    ],
)
def test_success_must_hold_through_the_last_second(task, name, rows, column, change, cause):
    rollout = spoiled(task)
    rollout.poses(name)[rows, column] += change
    assert judge(task_named(task).goal, rollout)[0].cause == cause

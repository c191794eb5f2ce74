import numpy as np
import pytest

from episodes import causes, executed, run, task_named
from rigfarm.expert import World
from rigfarm.expert.snapshot import ArmState, ObjectState, Snapshot
from rigfarm.model import Pose


@pytest.mark.parametrize(
    ("expert", "cause", "detail"),
    [
        ("yield world.arms[0].pick(world['blok'])", "expert_error", 'line 3: LookupError: no object "blok"'),
        ("yield 3", "expert_error", "not a request"),
        ("yield world.arms[0].move((5, 0, 0))", "unreachable", "cannot take its tool"),
        ("yield world.arms[0].move((0.3, 0.3, -0.01))", "no_path", "table"),
        ("yield world.arms[0].place(inside=world['bowl'])", "nothing_held", "holds nothing"),
        ("while True: yield world.wait(0.5)", "time_limit", "2 s"),
    ],
)
def test_a_request_that_cannot_be_met_ends_the_attempt(piper_dual, expert, cause, detail):
    failure = run(task_named("place-block", expert).but(time_limit=2), piper_dual).failure
    assert failure.cause == cause
    assert detail in failure.detail


def test_an_object_too_wide_for_the_jaws_has_no_grasp(piper_dual):
    task = task_named("place-block")
    task = task.but(objects={**task.objects, "block": task.objects["block"].but(size=(0.11, 0.11, 0.03))})
    assert causes(task, run(task, piper_dual)) == ["no_grasp"]


def test_an_object_too_heavy_for_friction_is_not_lifted(piper_dual):
    task = task_named("place-block")
    task = task.but(objects={**task.objects, "block": task.objects["block"].but(mass=4)}, axes={})
    assert causes(task, run(task, piper_dual)) == ["grasp_failed"]


@pytest.mark.slow
def test_both_arms_move_at_once():
    action = executed("stack-cups").rollout.action
    left, right = (np.abs(np.diff(action[:, columns], axis=0)).max(axis=1) > 0.005 for columns in np.s_[:6, 7:13])
    assert (left & right).sum() > 30


def test_a_plan_for_two_arms_runs_on_one(registry, tmp_path):
    path = tmp_path / "one.yaml"
    path.write_text("version: 1\narms: {arm: {robot: piper}}\nworkspace: {centre: [0.33, 0]}\n")
    task = task_named("stack-cups")
    execution = run(task, registry.rig(path))
    assert causes(task, execution) == []
    assert [phase.name for phase in execution.rollout.phases].count("rest") == 1


def test_placing_on_the_table_and_on_another_object(piper_dual):
    task = task_named(
        "place-block",
        """
        arm = world.arm_for(world["block"])
        yield arm.pick(world["block"])
        yield arm.place(at=(0.3, -0.35))
        yield arm.pick(world["block"], to=world["bowl"])
        yield arm.place(on=world["bowl"])
        """,
    )
    slab = task.objects["block"].but(at=(0, 0), size=(0.08, 0.08, 0.03))
    rollout = run(task.but(objects={**task.objects, "bowl": slab}), piper_dual).rollout
    first_retreat = next(phase.stop for phase in rollout.phases if phase.name == "retreat")
    assert rollout.poses("block")[first_retreat, :3] == pytest.approx((0.3, -0.35, 0), abs=0.003)
    assert (rollout.poses("block") - rollout.poses("bowl"))[-1, :3] == pytest.approx((0, 0, 0.03), abs=0.003)


def test_motion_is_smooth_and_starts_at_once():
    rollout = executed("stack-cups").rollout
    rate, joints = rollout.model.rig.rate, rollout.action[:, [*range(6), *range(7, 13)]].astype(float)
    assert np.abs(np.diff(joints, axis=0)).max() * rate < 2.9
    assert np.abs(np.diff(joints, 2, axis=0)).max() * rate**2 < 15
    assert np.abs(joints[5] - joints[0]).max() > 0.002


@pytest.mark.parametrize(("bowl_y", "arm"), [(0.2, "right"), (0.34, "left")])
def test_the_arm_by_the_first_thing_is_chosen_while_the_others_are_in_easy_reach(bowl_y, arm):
    arms = {
        name: ArmState(base=(0, y, 0), length=0.75, tool=Pose(), opening=0.1, holding=None)
        for name, y in {"left": 0.3, "right": -0.3}.items()
    }
    objects = {
        name: ObjectState(kind=name, pose=Pose(xyz=(0.3, y, 0)), size=(0.04, 0.04, 0.04), parts={}, joints={})
        for name, y in {"block": -0.1, "bowl": bowl_y}.items()
    }
    world = World(Snapshot(time=0, objects=objects, arms=arms))
    assert world.arm_for(world["block"], world["bowl"]).name == arm

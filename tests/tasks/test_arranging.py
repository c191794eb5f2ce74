"""Sliding, and the predicates about where things end, on episodes that were really executed."""

import dataclasses
from functools import cache

import pytest

from episodes import installed, run
from rigfarm.model import Goal, Pose, Task
from rigfarm.verify import audit, judge

OBJECTS = {"a": {"kind": "block", "at": (0, -0.15)}, "b": {"kind": "block", "at": (0, -0.03)}}
PLANS = {
    "pushed": "yield arm.slide(a, to=(a.pose.xyz[0], a.pose.xyz[1] + 0.05))",
    "stacked": "yield arm.pick(a, to=b); yield arm.place(on=b)",
}


def goal(predicate):
    return Goal(version=1, all=[{"object": "a"} | predicate])


@cache
def rollout_of(plan):
    expert = f"def solve(world):\n    a, b = world['a'], world['b']; arm = world.arm_for(a)\n    {PLANS[plan]}"
    fields = {"version": 1, "name": plan, "instruction": plan, "objects": OBJECTS, "variation": {"xy": 0, "yaw": 0}}
    execution = run(Task(**fields, goal=goal({"type": "upright"}), expert=expert), installed().rig("piper-dual"))
    assert execution.failure is None and audit(execution.rollout) == []
    return execution.rollout


def cause(predicate, rollout):
    return next((each.cause for each in judge(goal(predicate), rollout)), None)


@pytest.mark.parametrize(
    ("plan", "predicate", "expected"),
    [
        ("pushed", {"type": "moved", "at_least": 0.045, "at_most": 0.055, "direction": "left"}, None),
        ("pushed", {"type": "moved", "at_least": 0.06}, "wrong_distance"),
        ("pushed", {"type": "moved", "at_least": 0.04, "direction": "farther"}, "wrong_direction"),
        ("pushed", {"type": "near", "target": "b", "at_most": 0.08, "direction": "right"}, None),
        ("pushed", {"type": "near", "target": "b", "at_most": 0.08, "direction": "left"}, "wrong_direction"),
        ("pushed", {"type": "near", "target": "b", "at_most": 0.05}, "wrong_distance"),
        ("pushed", {"type": "lifted", "never": True, "height": 0.005}, None),
        ("pushed", {"type": "lifted"}, "not_lifted"),
        ("pushed", {"type": "rests_on", "support": "table"}, None),
        ("pushed", {"type": "rests_on", "support": "b"}, "not_on"),
        ("stacked", {"type": "rests_on", "support": "b"}, None),
        ("stacked", {"type": "rests_on", "support": "table"}, "not_on"),
        ("stacked", {"type": "rests_on", "object": "b", "support": "a"}, "not_on"),
        ("stacked", {"type": "lifted"}, None),
        ("stacked", {"type": "lifted", "seconds": 9}, "too_brief"),
        ("stacked", {"type": "lifted", "never": True}, "lifted"),
    ],
)
def test_where_things_end(plan, predicate, expected):
    assert cause(predicate, rollout_of(plan)) == expected


def test_turns_add_up_past_half_a_circle_and_a_tilt_is_no_turn():
    rollout = rollout_of("pushed")

    def ending(roll, yaw):
        poses = rollout.trace.link_poses.copy()
        for tick in range(len(poses)):
            share = min(tick / 20, 1)
            poses[tick, rollout.link_index["a"], 3:] = Pose.at(rpy=(share * roll, 0, share * yaw)).wxyz
        return dataclasses.replace(rollout, trace=dataclasses.replace(rollout.trace, link_poses=poses))

    turned, tilted = {"type": "turned", "at_least": 3.9, "at_most": 4.1}, {"type": "tilted", "at_least": 1.4}
    assert [cause(turned, ending(*each)) for each in ((0, 4), (0, -4), (1.5, 0))] == [None, "wrong_turn", "wrong_turn"]
    assert [cause(tilted, ending(*each)) for each in ((1.5, 0), (1.3, 0), (0, 4))] == [None, "wrong_tilt", "wrong_tilt"]

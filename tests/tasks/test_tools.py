"""Beating a drum, inserting, pouring and handing over, each in physics."""

import textwrap
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from pydantic import ValidationError

from episodes import causes, executed, installed, run, task_named
from rigfarm.model import Goal, Task
from rigfarm.model.objects.containers import Bottle, OpenBox
from rigfarm.model.objects.drums import Drum, Drumstick
from rigfarm.verify import judge
from rigfarm.verify.evidence import Evidence

BEATING = """
drum, stick = world["drum"], world["stick"]
arm, (x, y, _) = world.arm_for(stick), stick.pose.xyz
yield arm.wield(stick)
for part in {parts}:
    yield arm.strike(drum.part(part))
yield arm.place(at=(x, y))
"""
STRUCK = {"type": "struck", "object": "drum", "part": "head", "by": "stick", "times": 3}
POURED = {"type": "poured", "object": "a", "container": "b"}


def judged(execution, *predicates):
    return [failure.cause for failure in judge(Goal(version=1, all=predicates), execution.rollout)]


def attempt(objects, body, *predicates):
    """The execution of a task with the objects `a` and `b`, and why the farm would reject it."""
    placed = {name: {**spec, "at": at} for name, spec, at in zip("ab", objects, [(0, -0.2), (0, 0)], strict=True)}
    lines = f'a, b = world["a"], world["b"]\narm, other = world.arms_for(a, b)\n{body}'
    expert = f"def solve(world):\n{textwrap.indent(lines, '    ')}"
    goal = Goal(version=1, all=predicates)
    task = Task(version=1, name="trial", instruction="Try.", objects=placed, goal=goal, expert=expert)
    execution = run(task, installed().rig("piper-dual"))
    return execution, causes(task, execution)


def test_the_drum_is_beaten_three_times():
    execution = executed("beat-drum")
    assert causes(task_named("beat-drum"), execution) == []
    # Counted again from the poses alone: the tip comes down to the head three times.
    evidence, stick = Evidence(execution.rollout), execution.rollout.model.item("stick")
    gap = evidence.frames("stick") @ stick.parts["tip"].pose.matrix[:, 3] - evidence.frames("drum/head")[:, :, 3]
    assert (np.diff((np.linalg.norm(gap, axis=1) < 0.012).astype(int)) == 1).sum() == 3


@pytest.mark.parametrize(
    ("parts", "cause"),
    [(["head"] * 2, "too_few_strikes"), (["head"] * 4, "too_many_strikes"), (["head", "head", "rim"], "off_target")],
)
@pytest.mark.slow
def test_near_misses_of_the_drum_fail(parts, cause):
    assert causes(task_named("beat-drum"), executed("beat-drum", BEATING.format(parts=parts))) == [cause]


@pytest.mark.parametrize(
    ("stricter", "cause"),
    [
        ({"min_interval": 1.5}, "not_apart"),
        ({"min_rebound": 0.15}, "no_rebound"),
        ({"min_force": 20}, "grazed"),
        ({"max_dwell": 0.01}, "pressed"),
        ({"max_slip": 0.001}, "slipped"),
    ],
)
def test_each_demand_on_a_strike_can_fail(stricter, cause):
    assert judged(executed("beat-drum"), STRUCK | stricter) == [cause]


@pytest.mark.parametrize(
    ("predicate", "expected"),
    [
        ({"object": "stick", "seconds": 3}, []),
        ({"object": "stick", "by": "table", "seconds": 1}, []),
        ({"object": "drum", "part": "rim", "by": "stick", "never": True}, []),
        ({"object": "drum", "by": "stick", "seconds": 1}, ["too_brief"]),
        ({"object": "drum", "by": "stick", "never": True}, ["touched"]),
        ({"object": "drum"}, ["not_touched"]),
    ],
)
def test_touches_are_timed(predicate, expected):
    assert judged(executed("beat-drum"), {"type": "touched", **predicate}) == expected


def test_events_are_ordered():
    def order(*events):
        return judged(executed("beat-drum"), {"type": "in_order", "object": "stick", "events": events})

    taken, released, hit = {"event": "taken"}, {"event": "released"}, {"event": "touched", "by": "drum"}
    assert order(taken, hit, hit, hit, released) == []
    assert order(taken, released, hit) == order(hit, taken) == ["out_of_order"]
    assert order(hit, hit, hit, hit) == order(taken, {"event": "taken", "object": "drum"}) == ["missing_event"]


def test_a_goal_that_names_no_part_is_told_which_there_are():
    (struck,) = Goal(version=1, all=[STRUCK | {"part": "haed"}]).all
    assert '"head"' in struck.objection({"drum": Drum().build("drum"), "stick": Drumstick().build("stick")})


@pytest.mark.parametrize(
    ("thing", "hollow"),
    [({"kind": "peg"}, "socket"), ({"kind": "lid"}, "box"), ({"kind": "lid", "fits": "jar"}, "jar")],
)
def test_what_is_inserted_is_seated(thing, hollow):
    gentle = [{"type": "set_down", "object": "a", "max_drop": 0.004}, {"type": "released", "object": "a"}]
    body = "yield arm.pick(a, to=b)\nyield arm.insert(b)"
    execution, failed = attempt([thing, {"kind": hollow}], body, *gentle, {"type": "unmoved", "object": "b"})
    assert failed == []
    rollout = execution.rollout
    seat = Evidence(rollout).frames("b")[-1] @ rollout.model.item("b").parts["dock"].pose.matrix[:, 3]
    assert rollout.poses("a")[-1, :3] == pytest.approx(seat[:3], abs=0.002)


def test_a_peg_that_is_too_thick_is_not_forced():
    objects, body = [{"kind": "peg", "radius": 0.016}, {"kind": "socket"}], "yield arm.pick(a)\nyield arm.insert(b)"
    assert attempt(objects, body, {"type": "carried", "object": "a"})[1] == ["no_fit"]


@cache
def pouring(tilt):
    body = f"yield arm.wield(a)\nyield arm.pour(b, tilt={tilt}, seconds=1)"
    return attempt([{"kind": "bottle"}, {"kind": "bowl"}], body, POURED, {"type": "upright", "object": "a"})


def test_a_bottle_is_poured_and_brought_back():
    execution, failed = pouring(1.6)
    assert failed == []
    assert judged(execution, POURED | {"seconds": 10}) == ["too_brief"]
    assert judged(execution, POURED | {"max_height": 0.01}) == ["spilled"]
    assert judged(execution, {"type": "handed_over", "object": "a"}) == ["not_handed_over"]


def test_a_bottle_that_is_tilted_by_55_degrees_does_not_pour():
    assert pouring(0.96)[1] == ["not_poured"]


def test_a_bottle_that_is_tilted_over_something_else_spills():
    execution, _ = pouring(1.6)
    rollout = execution.rollout
    bowl = rollout.model.item("b").cavity
    aside = bowl.but(points=np.add(bowl.points, (0.08, 0, 0)).tolist())
    model = rollout.model.but(objects=(rollout.model.item("a"), rollout.model.item("b").but(cavity=aside)))
    assert judged(replace(execution, rollout=replace(rollout, model=model)), POURED) == ["spilled"]


def test_a_block_is_handed_over_with_no_moment_unheld():
    body = "yield arm.pick(a)\nyield arm.hand_over(a, to=other)"
    execution, failed = attempt([{"kind": "block"}, {"kind": "peg"}], body, {"type": "handed_over", "object": "a"})
    assert failed == []
    evidence = Evidence(execution.rollout)
    left, right = (evidence.held_by("a", arm) for arm in evidence.model.rig.arms)
    lifted = int(np.argmax(right & ~evidence.supported("a")))
    assert (left | right)[lifted:].all() and left[-1] and not right[-1]


@pytest.mark.parametrize(
    ("kind", "fields"), [(Drum, {"radius": 1}), (Bottle, {"height": 0.01}), (OpenBox, {"size": (0.1, 0.1, 0.01)})]
)
def test_sizes_that_make_no_such_thing_are_refused(kind, fields):
    with pytest.raises(ValidationError, match=f"`{next(iter(fields))}` must be from"):
        kind(**fields)
